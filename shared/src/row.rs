//! A row of the `results` view, as the analysis reads it.

use bakeoff_learn::{Metric, Named};

use crate::{Axis, DatasetId, Status, Times};

/// It borrows from the query, so that a million rows stream through without a million allocations.
#[derive(Clone, Debug)]
pub struct Row<'a> {
    pub dataset: DatasetId,
    pub source: &'a str,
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
    pub regret: Option<f64>,
    pub n_train: Option<u64>,
    pub n_test: Option<u64>,
    /// By [`Metric`].
    pub metrics: [Option<f64>; Metric::ALL.len()],
    /// Under k-fold, for a file: each fold's `metrics`.
    pub folds: Vec<[Option<f64>; Metric::ALL.len()]>,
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
