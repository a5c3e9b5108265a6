//! How models are tested: the campaign's `[evaluation]` table.

use bakeoff_learn::named;

named! {
    pub enum Protocol {
        Holdout = "holdout",
        Kfold = "kfold",
        TimeOrdered = "time_ordered",
        Prequential = "prequential",
    }
}

/// The defaults are frozen: a task's identity leaves them out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Evaluation {
    pub protocol: Protocol,
    pub test_fraction: f64,
    pub folds: usize,
    pub stratify: bool,
    pub overlap: bool,
    /// Trains on all the generated rows, and tests on a fresh sample of this size.
    pub test_points: Option<usize>,
    pub importance: bool,
}

impl Default for Evaluation {
    fn default() -> Self {
        Self {
            protocol: Protocol::Holdout,
            test_fraction: 0.25,
            folds: 5,
            stratify: false,
            overlap: true,
            test_points: None,
            importance: false,
        }
    }
}
