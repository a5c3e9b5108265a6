//! Released items that today's code has outgrown, as adapters over it. Nothing of ours calls them.

use bakeoff_shared::{Address, Outcome, Row, Task};
use serde::Serialize;

pub use crate::ColumnValue as Cell;
use crate::{Counts, RESULT_COLUMNS, Reader, Result, StoreError, StoredRow};

/// The first release's [`Counts`], with the digest.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Progress {
    pub total: u64,
    pub done: u64,
    pub failed: u64,
    pub pending: u64,
    pub digest: String,
}

/// A stored row, with the task that would give it again.
pub struct StoredTask {
    pub task: Task,
    pub address: Address,
    row: StoredRow,
}

impl StoredTask {
    /// Describes each column in which `outcome` differs from the stored row.
    pub fn differences(&self, outcome: Outcome) -> Vec<String> {
        self.row.differences(outcome.into())
    }
}

impl Reader {
    pub fn status(&self) -> Result<Progress> {
        let Counts { total, done, failed, pending, .. } = self.counts()?;
        Ok(Progress { total, done, failed, pending, digest: self.digest()? })
    }

    pub fn stored_task(&self, position: u32) -> Result<StoredTask> {
        let row = self.stored_row(position)?;
        Ok(StoredTask { task: row.task.clone().into(), address: row.address.clone(), row })
    }

    /// Visits the cells of [`RESULT_COLUMNS`], in the plan's order. `filter` is an SQL condition.
    pub fn for_each_record<E: From<StoreError>>(
        &self,
        filter: Option<&str>,
        mut visit: impl FnMut(&[Cell]) -> Result<(), E>,
    ) -> Result<(), E> {
        self.for_each_export_record(filter, |cells| visit(&cells[..RESULT_COLUMNS.len()]))
    }

    /// The earlier form of [`Self::for_each_task`].
    pub fn for_each_row(&self, filter: Option<&str>, mut visit: impl FnMut(&Row)) -> Result<()> {
        self.for_each_task(filter, |row| visit(&row.into()))
    }

    /// The earlier form of [`Self::for_each_task_in_slices`].
    pub fn for_each_row_in_slices(&self, mut visit: impl FnMut(&Row)) -> Result<()> {
        self.for_each_task_in_slices(|row| visit(&row.into()))
    }
}
