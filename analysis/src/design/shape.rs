//! How large a file is, as the models see it.

use bakeoff_shared::data::Dataset;
use serde::Serialize;

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub(crate) struct Shape {
    pub(crate) rows: usize,
    pub(crate) features: usize,
    pub(crate) categorical: usize,
    pub(crate) classes: usize,
    /// Its share of the rows.
    pub(crate) smallest_class: f64,
    /// Their share of the features' cells.
    pub(crate) missing: f64,
}

impl Shape {
    pub(super) fn of(dataset: &Dataset) -> Self {
        let (rows, cells) = (dataset.labels.len(), &dataset.features);
        let smallest = super::class_sizes(dataset, 0..rows).into_iter().min().unwrap_or(0);
        let missing = cells.iter().filter(|value| value.is_nan()).count();
        Self {
            rows,
            features: dataset.columns.len(),
            categorical: dataset.columns.iter().filter(|it| it.categories.is_some()).count(),
            classes: dataset.classes.len(),
            smallest_class: smallest as f64 / rows.max(1) as f64,
            missing: missing as f64 / cells.len().max(1) as f64,
        }
    }
}
