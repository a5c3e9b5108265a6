//! Keeps a second coordinator off a database.
//!
//! The lock is the operating system's, so it dies with its process. It is taken on a file of its
//! own, because closing any other descriptor of the database would drop SQLite's POSIX locks.

use std::fs::{self, File, TryLockError};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crate::{Result, StoreError};

pub(crate) struct Lock {
    path: PathBuf,
    _file: File,
}

impl Lock {
    pub(crate) fn acquire(database: &Path) -> Result<Self> {
        let mut path =
            database.canonicalize().unwrap_or_else(|_| database.to_owned()).into_os_string();
        path.push(".lock");
        let path = PathBuf::from(path);
        let io = StoreError::io(database);
        loop {
            let file = File::options().create(true).append(true).open(&path).map_err(&io)?;
            file.try_lock().map_err(|error| match error {
                TryLockError::WouldBlock => StoreError::Locked(database.to_owned()),
                TryLockError::Error(cause) => io(cause),
            })?;
            // The last holder may have removed the file between our opening and our locking it.
            let locked = file.metadata().map_err(&io)?.ino();
            if fs::metadata(&path).is_ok_and(|current| current.ino() == locked) {
                return Ok(Self { path, _file: file });
            }
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // A file that stays behind locks nobody out.
        let _ = fs::remove_file(&self.path);
    }
}
