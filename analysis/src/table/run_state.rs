//! What the rows do not show of the run that made them.

use std::path::PathBuf;

use serde::Serialize;

use super::Table;
use crate::words::{count, list};

/// Where the rows are stored, and which of them are missing.
#[derive(Clone, Debug, Default)]
#[doc(hidden)]
pub struct RunState {
    /// For the commands that an answer suggests.
    pub database: Option<PathBuf>,
    /// The campaign's tasks that have no row yet.
    pub pending: u64,
    /// The condition that selected the rows, if they are not all of them.
    pub filter: Option<String>,
    /// For a campaign with rungs.
    pub search: Option<SearchState>,
}

/// How far a search has come. Only the rows of its highest level are in the table.
#[derive(Clone, Debug, Default, Serialize)]
#[doc(hidden)]
pub struct SearchState {
    /// Whether that level is a rung, and not yet the campaign's own evaluation.
    pub is_on_rung: bool,
    /// The candidates that a lower rung ended.
    pub stopped_early: Vec<String>,
    /// Those that are still to be tried at that level.
    pub waiting: Vec<String>,
}

impl Table {
    #[doc(hidden)]
    pub fn set_run_state(&mut self, run: RunState) {
        self.run = run;
    }

    pub(crate) fn is_on_rung(&self) -> bool {
        self.run.search.as_ref().is_some_and(|search| search.is_on_rung)
    }
}

impl SearchState {
    /// Who is missing from the ranking, and why.
    pub(crate) fn absences(&self) -> Vec<String> {
        let kinds = [
            (&self.stopped_early, "stopped early, as cheaper ones did better in a short trial"),
            (&self.waiting, "did not get this far in the time"),
        ];
        let sentence = |(names, why): (&Vec<String>, &str)| {
            format!("{} {why}: {}.", count(names.len(), "candidate"), list(names, "and"))
        };
        kinds.into_iter().filter(|(names, _)| !names.is_empty()).map(sentence).collect()
    }
}
