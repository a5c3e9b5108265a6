//! Users' own measures. They are stored among the named ones, under a key that changes with their code.

use bakeoff_shared::DeclaredMeasure;
use bakeoff_shared::learn::mean;
use rusqlite::params;

use crate::patience::AT_THE_START;
use crate::record::json;
use crate::{Result, Store, export_columns};

/// The columns of `outcomes` and of `folds` that the `results` view lacks.
const OTHER_COLUMNS: [&str; 7] =
    ["id", "position", "reproducible", "lost", "curves", "measures", "fold"];

/// One measure of one task.
#[doc(hidden)]
pub struct TaskValues {
    pub position: u32,
    pub of_task: Option<f64>,
    pub by_fold: Vec<Option<f64>>,
}

impl TaskValues {
    /// The task's value is the mean of its folds', where those are defined.
    pub fn averaged(position: u32, by_fold: Vec<Option<f64>>) -> Self {
        Self { position, of_task: mean(by_fold.iter().copied().flatten()), by_fold }
    }
}

/// Whether a measure of that name would clash with one of ours.
#[doc(hidden)]
pub fn is_column(name: &str) -> bool {
    let mut names = export_columns().map(|(name, _)| name).chain(OTHER_COLUMNS);
    names.any(|column| column.eq_ignore_ascii_case(name))
}

/// Where its value is in the `measures` column. A key has no quotes of either kind.
pub(crate) fn path(own: &DeclaredMeasure) -> String {
    format!("'$.\"{}\"'", own.key)
}

#[doc(hidden)]
impl Store {
    pub fn add_values(&mut self, own: &DeclaredMeasure, tasks: &[TaskValues]) -> Result<()> {
        // Our own JSON keeps every bit of a number.
        let set =
            format!("SET measures = json_set(coalesce(measures, '{{}}'), {}, json(?1))", path(own));
        self.patience.clone().retry(AT_THE_START, || {
            let transaction = self.connection.transaction()?;
            {
                let mut of_task =
                    transaction.prepare(&format!("UPDATE outcomes {set} WHERE position = ?2"))?;
                let mut of_fold = transaction.prepare(&format!(
                    "UPDATE fold_outcomes {set}
                     WHERE outcome = (SELECT id FROM outcomes WHERE position = ?2) AND fold = ?3"
                ))?;
                for task in tasks {
                    of_task.execute(params![json(&task.of_task), task.position])?;
                    for (fold, value) in (0_u32..).zip(&task.by_fold) {
                        of_fold.execute(params![json(value), task.position, fold])?;
                    }
                }
            }
            Ok(transaction.commit()?)
        })
    }
}
