//! A finished task, as it is read back from a database.

use bakeoff_learn::{MeasureValues, Named};

use crate::{Axis, DatasetId, Status, Times};

/// One row of the `results` view. It borrows from the query, so that a million rows stream through
/// without a million allocations.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TaskRow<'a> {
    /// In the campaign's plan.
    #[doc(hidden)]
    pub position: u32,
    pub dataset: DatasetId,
    /// The name of the sweep or the file.
    pub source: &'a str,
    pub data: DataKind,
    /// Sources that were read from one file share this number, as they are not independent.
    pub unit: usize,
    pub repetition: u32,
    pub model: &'a str,
    /// By [`Axis`]. A file has only its `points`, `dimensions` and `classes`.
    pub axes: [Option<f64>; Axis::ALL.len()],
    pub status: Status,
    pub error: Option<&'a str>,
    pub converged: Option<bool>,
    pub numerics: u32,
    pub overlap: Option<f64>,
    pub bayes_error: Option<f64>,
    pub balanced_bayes_error: Option<f64>,
    /// The mean over the folds.
    pub n_train: Option<u64>,
    /// The sum over the folds.
    pub n_test: Option<u64>,
    /// The sum of the test rows' weights, if they have any.
    pub test_weight: Option<f64>,
    pub measures: MeasureValues,
    /// For a file, each fold; a protocol with one split has one. For a sweep, none.
    pub folds: Vec<FoldRow>,
    pub times: Option<Times>,
    /// JSON: a list of rows, one per true class.
    pub confusion: Option<&'a str>,
    /// JSON: an object, or under k-fold a list of them.
    pub params: Option<&'a str>,
    /// JSON: [`crate::Curves`].
    pub curves: Option<&'a str>,
    /// JSON: an object from each feature's name to its importance.
    pub importance: Option<&'a str>,
}

/// Where a data set came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DataKind {
    Generated,
    File,
}

/// One fold of a [`TaskRow`].
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct FoldRow {
    pub n_train: u64,
    /// Classes × classes counts, row-major; rows are true classes.
    pub confusion: Vec<u64>,
    pub measures: MeasureValues,
}

impl<'a> TaskRow<'a> {
    /// A successful task on generated data, with every other field left to fill in.
    #[doc(hidden)]
    pub fn new(dataset: DatasetId, source: &'a str, repetition: u32, model: &'a str) -> Self {
        Self {
            position: 0,
            dataset,
            source,
            data: DataKind::Generated,
            unit: 0,
            repetition,
            model,
            axes: [None; Axis::ALL.len()],
            status: Status::Ok,
            error: None,
            converged: None,
            numerics: crate::NUMERICS,
            overlap: None,
            bayes_error: None,
            balanced_bayes_error: None,
            n_train: None,
            n_test: None,
            test_weight: None,
            measures: MeasureValues::default(),
            folds: Vec::new(),
            times: None,
            confusion: None,
            params: None,
            curves: None,
            importance: None,
        }
    }
}

impl FoldRow {
    #[doc(hidden)]
    pub fn new(n_train: u64, confusion: Vec<u64>, measures: MeasureValues) -> Self {
        Self { n_train, confusion, measures }
    }
}
