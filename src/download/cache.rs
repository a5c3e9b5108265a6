//! Downloads on disk. A file gets its name only once it is whole and has passed its check, and
//! processes that share the cache take turns at each file.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use bakeoff_shared::ContentHash;

use super::http::{Client, Failure};
use crate::control::POLL;

/// Reads a file, or says how it is damaged.
pub(super) type Check<'a, T> = &'a dyn Fn(&Path) -> Result<T, String>;

/// The files from one server. Their names are ours, and never the server's.
pub(super) struct Cache<'a> {
    client: &'a Client,
    folder: PathBuf,
}

impl<'a> Cache<'a> {
    pub(super) fn new(client: &'a Client, repository: &str, address: &str) -> Result<Self, String> {
        let variable = |name| std::env::var_os(name).filter(|it| !it.is_empty()).map(PathBuf::from);
        let users =
            || variable("XDG_CACHE_HOME").or_else(|| Some(variable("HOME")?.join(".cache")));
        let root = variable("BAKEOFF_CACHE_DIR").or_else(|| Some(users()?.join("bakeoff")));
        let root = root.ok_or("there is no folder for downloads; set BAKEOFF_CACHE_DIR")?;
        // Another server may give the same number to another data set.
        let server = ContentHash::of(address.as_bytes());
        Ok(Self { client, folder: root.join(format!("{repository}-{server:.8}")) })
    }

    pub(super) fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    /// What `check` makes of the file, which is downloaded unless it is here and sound.
    pub(super) fn get<T>(&self, name: &str, url: &str, check: Check<T>) -> Result<T, Failure> {
        let (path, partial) = (self.path(name), self.path(&format!("{name}.part")));
        let cached = || path.exists().then(|| check(&path).ok()).flatten();
        if let Some(value) = cached() {
            return Ok(value);
        }
        let _turn = self.wait_for_turn(name)?;
        if let Some(value) = cached() {
            return Ok(value);
        }
        let downloaded = self.client.download(url, &partial, check).and_then(|value| {
            fs::rename(&partial, &path).map_err(|error| Failure::unwritable(&path, &error))?;
            Ok(value)
        });
        // After a success it is gone already.
        let _ = fs::remove_file(partial);
        downloaded
    }

    /// The system ends a turn with its process, however that dies.
    fn wait_for_turn(&self, name: &str) -> Result<File, Failure> {
        let locks = self.folder.join("locks");
        let unwritable = |error| Failure::unwritable(&self.folder, &error);
        let lock = fs::create_dir_all(&locks).and_then(|()| File::create(locks.join(name)));
        let lock = lock.map_err(unwritable)?;
        loop {
            match lock.try_lock() {
                Ok(()) => return Ok(lock),
                Err(TryLockError::WouldBlock) => self.client.sleep(POLL)?,
                Err(TryLockError::Error(error)) => return Err(unwritable(error)),
            }
        }
    }
}
