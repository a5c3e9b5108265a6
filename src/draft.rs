//! A file that takes its name only once it is whole.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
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
        let mode = old.map_or(0o666, |old| old.permissions().mode());
        // Not `tempfile_in`, whose errors name the draft, which would only puzzle.
        let create = |own: &Path| File::options().write(true).create_new(true).mode(mode).open(own);
        let folder = path.with_file_name("");
        let draft = tempfile::Builder::new().prefix(".bakeoff-").make_in(folder, create)?;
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
