//! The SQLite file that holds everything that was done. No SQL lives outside this module.

mod adopt;
mod columns;
mod commit;
mod file;
mod lock;
mod merge;
mod reader;
mod record;
mod slices;
mod verify;

use std::path::{Path, PathBuf};

use bakeoff_shared::{Campaign, CampaignError, NUMERICS};
use roaring::RoaringBitmap;
use rusqlite::{Connection, OptionalExtension};

pub use adopt::Adopted;
pub use columns::{Cell, ColumnType, RESULT_COLUMNS};
pub(crate) use commit::{Tally, Write};
pub use file::{Journal, is_database};
use lock::Lock;
pub use merge::merge;
pub use reader::{Progress, Reader};
pub(crate) use record::Entry;
pub use verify::{Sample, StoredTask};

use crate::scheduler::Blame;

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
    #[error("another coordinator is running on {0}; stop it, or choose another file with --db")]
    Locked(PathBuf),
    #[error("the database holds no campaign yet; run the campaign file again")]
    NoCampaign,
    #[error("{path}: {cause}")]
    Io { path: PathBuf, cause: std::io::Error },
    #[error("the database is damaged: {0}")]
    Damaged(String),
    #[error("cannot use the filter `{filter}`: {cause}")]
    Filter { filter: String, cause: String },
    #[error("{0}")]
    Conflict(String),
    #[error(transparent)]
    Campaign(#[from] CampaignError),
    #[error("{0}")]
    Sqlite(rusqlite::Error),
}

// Not `#[from]`, which would print SQLite's message three times over as a chain of sources.
impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> Self {
        Self::Sqlite(error)
    }
}

impl StoreError {
    fn damaged(cause: impl ToString) -> Self {
        Self::Damaged(cause.to_string())
    }

    fn io(path: &Path) -> impl Fn(std::io::Error) -> Self {
        move |cause| Self::Io { path: path.to_owned(), cause }
    }
}

type Result<T, E = StoreError> = std::result::Result<T, E>;

/// The one writer of a database.
pub struct Store {
    connection: Connection,
    path: PathBuf,
    _lock: Lock,
}

/// What a coordinator finds when it starts.
pub(crate) struct Backlog {
    pub(crate) unfinished: RoaringBitmap,
    pub(crate) failed: u64,
    pub(crate) blame: Blame,
    /// What the last coordinator's own worker held, if that coordinator never got to say goodbye.
    pub(crate) in_flight: RoaringBitmap,
    pub(crate) had_remote_workers: bool,
}

impl Store {
    /// Opens or creates the database, and keeps any other writer out.
    pub fn open(path: &Path, journal: Journal) -> Result<Self> {
        let lock = Lock::acquire(path)?;
        Ok(Self {
            connection: file::open_to_write(path, journal)?,
            path: path.to_owned(),
            _lock: lock,
        })
    }

    /// Forgets the failures and timeouts of the current campaign, and returns their number.
    pub fn forget_failures(&mut self) -> Result<usize> {
        let delete = "DELETE FROM outcomes WHERE status != 'ok' AND position IS NOT NULL";
        Ok(self.connection.execute(delete, [])?)
    }

    /// Whether any row was computed by a version that gives other numbers than this one.
    pub fn has_other_numerics(&self) -> Result<bool> {
        let query = "SELECT EXISTS (SELECT 1 FROM outcomes INDEXED BY outcomes_by_numerics WHERE numerics < ?1)
                         OR EXISTS (SELECT 1 FROM outcomes INDEXED BY outcomes_by_numerics WHERE numerics > ?1)";
        Ok(self.connection.query_row(query, [NUMERICS], |row| row.get(0))?)
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn backlog(&self, campaign: &Campaign) -> Result<Backlog> {
        let mut finished =
            self.connection.prepare("SELECT position FROM outcomes WHERE position IS NOT NULL")?;
        let finished: RoaringBitmap =
            finished.query_map([], |row| row.get::<_, u32>(0))?.collect::<Result<_, _>>()?;
        let recall = |key| -> rusqlite::Result<Option<Vec<u8>>> {
            self.connection
                .query_row("SELECT value FROM recovery WHERE key = ?", [key], |row| row.get(0))
                .optional()
        };
        let blame = recall("blame")?.map(|json| serde_json::from_slice(&json));
        let in_flight = recall("in_flight")?.map(|bytes| RoaringBitmap::deserialize_from(&*bytes));
        let any_remote = "SELECT EXISTS (SELECT 1 FROM workers WHERE remote)";
        Ok(Backlog {
            unfinished: campaign.plan().positions() - finished,
            failed: reader::count_failed(&self.connection)?,
            blame: blame.transpose().map_err(StoreError::damaged)?.unwrap_or_default(),
            in_flight: in_flight.transpose().map_err(StoreError::damaged)?.unwrap_or_default(),
            had_remote_workers: self.connection.query_row(any_remote, [], |row| row.get(0))?,
        })
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        file::settle(&self.connection);
    }
}
