//! The one writer of a database.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use bakeoff_shared::Campaign;
use roaring::RoaringBitmap;
use rusqlite::{Connection, OptionalExtension};

use crate::lock::Lock;
use crate::patience::{AT_THE_START, Patience, ShouldStop};
use crate::{Journal, Result, StoreError, file, numerics, reader};

/// A database that is open for writing. No other can be, on the same file.
pub struct Store {
    pub(crate) connection: Connection,
    pub(crate) patience: Patience,
    path: PathBuf,
    _lock: Lock,
}

/// What a coordinator finds when it starts.
#[doc(hidden)]
pub struct Backlog {
    pub unfinished: RoaringBitmap,
    pub failed: u64,
    /// As the scheduler last wrote it.
    pub blame: Option<Vec<u8>>,
    /// What the last coordinator's own worker held, if that coordinator never got to say goodbye.
    pub in_flight: RoaringBitmap,
    pub had_remote_workers: bool,
}

impl Store {
    /// Opens or creates the database, brings it to today's format, and keeps any other writer out.
    pub fn open(path: &Path, journal: Journal) -> Result<Self> {
        Self::open_unless(path, journal, Arc::new(|| false))
    }

    /// The same, but no wait for another program outlasts `should_stop`.
    #[doc(hidden)]
    pub fn open_unless(path: &Path, journal: Journal, should_stop: ShouldStop) -> Result<Self> {
        let lock = Lock::acquire(path)?;
        let patience = Patience::new(path, should_stop);
        let connection = patience.retry(AT_THE_START, || file::open_to_write(path, journal))?;
        Ok(Self { connection, patience, path: path.to_owned(), _lock: lock })
    }

    /// Forgets the failures and timeouts of the current campaign, and returns their number.
    pub fn forget_failures(&mut self) -> Result<usize> {
        let delete = "DELETE FROM outcomes WHERE status != 'ok' AND position IS NOT NULL";
        self.patience.retry(AT_THE_START, || Ok(self.connection.execute(delete, [])?))
    }

    /// Whether any row was computed by a version that gives other numbers than this one.
    pub fn has_other_numerics(&self) -> Result<bool> {
        match reader::read_campaign(&self.connection) {
            Err(StoreError::NoCampaign) => Ok(false),
            campaign => numerics::any_other(&self.connection, &campaign?),
        }
    }

    #[doc(hidden)]
    pub fn path(&self) -> &Path {
        &self.path
    }

    #[doc(hidden)]
    pub fn backlog(&self, campaign: &Campaign) -> Result<Backlog> {
        let finished = reader::positions(&self.connection, "true", [])?;
        let recall = |key| -> rusqlite::Result<Option<Vec<u8>>> {
            self.connection
                .query_row("SELECT value FROM recovery WHERE key = ?", [key], |row| row.get(0))
                .optional()
        };
        let in_flight = recall("in_flight")?.map(|bytes| RoaringBitmap::deserialize_from(&*bytes));
        let any_remote = "SELECT EXISTS (SELECT 1 FROM workers WHERE remote)";
        Ok(Backlog {
            unfinished: campaign.plan().positions() - finished,
            failed: reader::count_failed(&self.connection)?,
            blame: recall("blame")?,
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
