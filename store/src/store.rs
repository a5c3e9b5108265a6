//! The one writer of a database.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use bakeoff_shared::{Campaign, Plan};
use roaring::RoaringBitmap;
use rusqlite::{Connection, OptionalExtension};

use crate::lock::Lock;
use crate::patience::{AT_THE_START, Patience, ShouldStop};
use crate::{Journal, Result, StoreError, adopt, file, numerics, reader, rounds};

/// Keys of `recovery`. The first release's named tasks by position, and are not read.
pub(crate) const BLAME: &str = "blame_by_turn";
pub(crate) const IN_FLIGHT: &str = "in_flight_by_turn";

/// A database that is open for writing. No other can be, on the same file.
pub struct Store {
    pub(crate) connection: Connection,
    pub(crate) patience: Patience,
    /// The plan of the run under way, if it goes by rounds.
    pub(crate) in_rounds: Option<Plan>,
    path: PathBuf,
    _lock: Lock,
}

/// What a coordinator finds when it starts.
#[doc(hidden)]
pub struct Backlog {
    /// The positions that workers may run now.
    pub unfinished: RoaringBitmap,
    pub finished: u64,
    pub spared: u64,
    pub failed: u64,
    /// As the scheduler last wrote it.
    pub blame: Option<Vec<u8>>,
    /// The turns that the last coordinator's own worker held, if that coordinator never got to say goodbye.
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
        Ok(Self { connection, patience, in_rounds: None, path: path.to_owned(), _lock: lock })
    }

    /// Forgets the failures and timeouts of the current campaign, and returns their number.
    pub fn forget_failures(&mut self) -> Result<usize> {
        self.patience.clone().retry(AT_THE_START, || {
            let transaction = self.connection.transaction()?;
            let (mut forgotten, failed) = (0, "status != 'ok' AND position IS NOT NULL");
            while let rows @ 1.. = reader::count(&transaction, failed)? {
                forgotten += rows as usize;
                // An ensemble that went without one of them is blended again.
                let campaign = reader::read_campaign(&transaction)?;
                let blends = format!(
                    "DELETE FROM outcomes WHERE model = ? AND status = 'ok'
                     AND dataset IN (SELECT dataset FROM outcomes WHERE {failed})"
                );
                let models = campaign.named_models().iter();
                for ensemble in models.filter(|model| model.pipeline.members().is_some()) {
                    transaction.execute(&blends, [&ensemble.name])?;
                }
                transaction.execute(&format!("DELETE FROM outcomes WHERE {failed}"), [])?;
                // Decisions that rested on them are undone, and the rows that those spared return.
                if campaign.plan().rule().is_some() {
                    adopt::relocate(&transaction, &campaign)?;
                }
            }
            transaction.commit()?;
            Ok(forgotten)
        })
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

    /// Begins a run of the campaign that was adopted.
    #[doc(hidden)]
    pub fn backlog(&mut self, campaign: &Campaign) -> Result<Backlog> {
        let plan = campaign.plan();
        self.in_rounds = plan.rule().map(|_| plan.clone());
        let (unfinished, spared) = rounds::backlog(&self.connection, plan)?;
        let recall = |key| -> rusqlite::Result<Option<Vec<u8>>> {
            self.connection
                .query_row("SELECT value FROM recovery WHERE key = ?", [key], |row| row.get(0))
                .optional()
        };
        let in_flight = recall(IN_FLIGHT)?.map(|bytes| RoaringBitmap::deserialize_from(&*bytes));
        let any_remote = "SELECT EXISTS (SELECT 1 FROM workers WHERE remote)";
        Ok(Backlog {
            unfinished,
            finished: reader::count_finished(&self.connection)?,
            spared,
            failed: reader::count_failed(&self.connection)?,
            blame: recall(BLAME)?,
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
