//! Checking stored results by computing them again.

mod python;

use bakeoff_store::Sample;

pub use self::python::PythonVerification;
use crate::recompute::{Purpose, Recomputation};
use crate::{Control, Result, Results};

/// What [`Results::verify`] found, in tasks.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Verification {
    pub recomputed: usize,
    pub differing: Vec<Difference>,
    /// Skipped, as a version with other arithmetic computed them.
    pub other_numerics: u64,
    /// Skipped, as their models may give other bits each time. [`Results::verify_python`] takes up
    /// those in Python.
    pub not_reproducible: u64,
    /// Skipped, as they have no scores.
    pub failed: u64,
}

/// A stored task that its recomputation does not match.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Difference {
    /// Its id, as in the `task` column.
    pub task: String,
    pub model: String,
    /// A sentence for each column, measure or fold of predictions that differs.
    pub details: Vec<String>,
}

impl Results {
    /// Recomputes up to `tasks` stored tasks, picked at random, and compares all that is stored.
    pub fn verify(&self, tasks: u32, control: &mut Control) -> Result<Verification> {
        let Sample { positions, other_numerics, not_reproducible, failed } =
            self.read(|reader| reader.sample(tasks))?;
        let (recomputed, mut differing) = (positions.len(), Vec::new());
        let mut recomputation = Recomputation::start(self, positions, Purpose::Whole, control)?;
        while let Some((row, outcome)) = recomputation.next(control)? {
            let details = row.differences(outcome);
            if !details.is_empty() {
                differing.push(Difference {
                    task: row.task.id.to_string(),
                    model: row.address.model,
                    details,
                });
            }
        }
        Ok(Verification { recomputed, differing, other_numerics, not_reproducible, failed })
    }
}
