//! Reading every row without holding up a run.

use bakeoff_shared::Row;

use super::{Reader, Result};

const POSITIONS_PER_SLICE: u64 = 1_000;

impl Reader {
    /// As [`Reader::for_each_row`], but the rows are not of one moment: the database is let go
    /// between slices, since a long read blocks commits, or makes the write-ahead log grow.
    pub fn for_each_row_in_slices(&self, mut visit: impl FnMut(&Row)) -> Result<()> {
        let last = u64::from(self.campaign().plan().positions().max().unwrap_or_default());
        for slice in 0..=last / POSITIONS_PER_SLICE {
            let start = slice * POSITIONS_PER_SLICE;
            let within =
                format!("position >= {start} AND position < {}", start + POSITIONS_PER_SLICE);
            self.for_each_row(Some(&within), &mut visit)?;
            self.connection.execute_batch("COMMIT; BEGIN")?;
        }
        Ok(())
    }
}
