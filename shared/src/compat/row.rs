//! A row with the first sixteen measures.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use bakeoff_learn::{Measure, MeasureValues, Metric, Named};

use crate::{Axis, DataKind, DatasetId, FoldRow, Status, TaskRow, Times};

type Metrics = [Option<f64>; Metric::ALL.len()];

/// The earlier form of [`TaskRow`].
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
    pub metrics: Metrics,
    /// Under k-fold, for a file: each fold's `metrics`.
    pub folds: Vec<Metrics>,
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

impl<'a> From<&TaskRow<'a>> for Row<'a> {
    fn from(row: &TaskRow<'a>) -> Self {
        let metrics =
            |values: &MeasureValues| std::array::from_fn(|at| values[Metric::ALL[at].into()]);
        let folds = row.folds.iter().filter(|_| row.folds.len() > 1);
        Self {
            dataset: row.dataset,
            source: row.source,
            repetition: row.repetition,
            model: row.model,
            axes: row.axes,
            status: row.status,
            error: row.error,
            converged: row.converged,
            numerics: row.numerics,
            overlap: row.overlap,
            bayes_error: row.bayes_error,
            balanced_bayes_error: row.balanced_bayes_error,
            n_train: row.n_train,
            n_test: row.n_test,
            times: row.times,
            confusion: row.confusion,
            params: row.params,
            curves: row.curves,
            importance: row.importance,
            regret: row.measures[Measure::REGRET],
            metrics: metrics(&row.measures),
            folds: folds.map(|fold| metrics(&fold.measures)).collect(),
        }
    }
}

/// Its folds have no counts, and each source is a unit of its own.
impl<'a> From<&Row<'a>> for TaskRow<'a> {
    fn from(row: &Row<'a>) -> Self {
        let values = |metrics: &Metrics| -> MeasureValues {
            Metric::ALL.iter().map(|&metric| metric.into()).zip(*metrics).collect()
        };
        let mut measures = values(&row.metrics);
        measures[Measure::REGRET] = row.regret;
        let fold = |metrics| FoldRow::new(row.n_train.unwrap_or(0), Vec::new(), values(metrics));
        Self {
            position: 0,
            test_weight: None,
            dataset: row.dataset,
            source: row.source,
            repetition: row.repetition,
            model: row.model,
            axes: row.axes,
            status: row.status,
            error: row.error,
            converged: row.converged,
            numerics: row.numerics,
            overlap: row.overlap,
            bayes_error: row.bayes_error,
            balanced_bayes_error: row.balanced_bayes_error,
            n_train: row.n_train,
            n_test: row.n_test,
            times: row.times,
            confusion: row.confusion,
            params: row.params,
            curves: row.curves,
            importance: row.importance,
            data: row.axes[Axis::Alpha as usize].map_or(DataKind::File, |_| DataKind::Generated),
            unit: BuildHasherDefault::<DefaultHasher>::new().hash_one(row.source) as usize,
            measures,
            folds: row.folds.iter().map(fold).collect(),
        }
    }
}
