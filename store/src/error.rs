//! What can go wrong with a database.

use std::path::{Path, PathBuf};

use bakeoff_shared::CampaignError;
use rusqlite::ErrorCode;

/// Why a database could not be opened, read or written.
#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("{0} does not exist")]
    Missing(PathBuf),
    #[error("{0} is not a bakeoff database; it was left untouched")]
    Foreign(PathBuf),
    #[error(
        "{path} has format {found}, from a newer bakeoff; this one reads up to {known}. Upgrade bakeoff"
    )]
    Newer { path: PathBuf, found: usize, known: usize },
    #[error("another coordinator is running on {0}; stop it, or choose another database")]
    Locked(PathBuf),
    #[error("the database holds no campaign yet; run the campaign file again")]
    NoCampaign,
    #[error("{path}: {cause}")]
    Io { path: PathBuf, cause: std::io::Error },
    #[error("the database is damaged: {0}; {RESTORE}")]
    Damaged(String),
    #[error("cannot use the filter `{filter}`: {cause}")]
    Filter { filter: String, cause: String },
    #[error("{0}")]
    Conflict(String),
    #[error(transparent)]
    Campaign(#[from] CampaignError),
    #[error("{}; {}", .0, remedy(.0))]
    Sqlite(rusqlite::Error),
}

const RESTORE: &str = "restore it from a copy, or run the campaign into a new file";

fn remedy(error: &rusqlite::Error) -> &'static str {
    match error.sqlite_error_code() {
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => {
            "another program is using it, so close any open cursor or transaction on it"
        }
        Some(ErrorCode::DiskFull) => "free some space on its disk, and in the temporary folder",
        Some(ErrorCode::ReadOnly | ErrorCode::PermissionDenied | ErrorCode::CannotOpen) => {
            "check that it is a file, and that you may write both to it and to its folder"
        }
        Some(ErrorCode::SystemIoFailure | ErrorCode::FileLockingProtocolFailed) => {
            "check its disk, your quota and any limit on file size; a network file system needs \
             the `delete` journal"
        }
        Some(ErrorCode::OutOfMemory) => "free some memory",
        _ => RESTORE,
    }
}

// Not `#[from]`, which would print SQLite's message three times over as a chain of sources.
impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> Self {
        Self::Sqlite(error)
    }
}

impl StoreError {
    /// Whether its message says which file it is about, or is about none.
    #[doc(hidden)]
    pub fn names_its_file(&self) -> bool {
        !matches!(self, Self::NoCampaign | Self::Damaged(_) | Self::Sqlite(_))
    }

    /// Whether another program held the database.
    #[doc(hidden)]
    pub fn is_busy(&self) -> bool {
        matches!(self, Self::Sqlite(error) if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy))
    }

    /// For where there are several files.
    pub(crate) fn in_file(self, path: &Path) -> Self {
        if self.names_its_file() { self } else { Self::io(path)(std::io::Error::other(self)) }
    }

    pub(crate) fn damaged(cause: impl ToString) -> Self {
        Self::Damaged(cause.to_string())
    }

    pub(crate) fn io(path: &Path) -> impl Fn(std::io::Error) -> Self {
        move |cause| Self::Io { path: path.to_owned(), cause }
    }
}
