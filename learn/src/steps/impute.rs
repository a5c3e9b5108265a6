//! What fills the gaps of a numeric column, as in scikit-learn's `SimpleImputer`.

use super::columns::quantiles;
use super::{Fit, NumericColumn, Step};

pub(super) const MEAN: Step = Step {
    name: "mean",
    summary: "A missing number is its column's mean",
    is_online: true,
    fit: Fit::Impute(mean),
};

pub(super) const MEDIAN: Step = Step {
    name: "median",
    summary: "A missing number is its column's median",
    is_online: false,
    fit: Fit::Impute(median),
};

pub(super) fn mean(column: &NumericColumn) -> f64 {
    column.moments.mean
}

fn median(column: &NumericColumn) -> f64 {
    let mut present = (column.values)();
    present.retain(|value| !value.is_nan());
    quantiles(present, [0.5])[0]
}
