//! A file that takes its name only once it is whole.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use tempfile::TempPath;

/// Dropped unfinished, it leaves whatever had the name as it was.
pub struct Draft {
    file: File,
    /// Its own path and the one that it is for. A pipe or a device is written directly.
    paths: Option<(TempPath, PathBuf)>,
}

impl Draft {
    pub fn of(path: &Path) -> io::Result<Self> {
        let old = fs::metadata(path).ok();
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            return Ok(Self { file: File::create(path)?, paths: None });
        }
        // A link stays a link.
        let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let permissions = old.map_or(Permissions::from_mode(0o666), |old| old.permissions());
        let draft = (tempfile::Builder::new().prefix(".bakeoff-").permissions(permissions))
            .tempfile_in(path.with_file_name(""))
            // The draft's own name would only puzzle.
            .map_err(|error| io::Error::from(error.kind()))?;
        let (file, own) = draft.into_parts();
        Ok(Self { file, paths: Some((own, path)) })
    }

    pub fn file(&self) -> &File {
        &self.file
    }

    pub fn finish(self) -> io::Result<()> {
        let Some((own, path)) = self.paths else { return Ok(()) };
        self.file.sync_all()?;
        Ok(own.persist(path)?)
    }
}
