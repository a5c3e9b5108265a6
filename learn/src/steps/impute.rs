//! What fills the gaps of a numeric column, as in scikit-learn's `SimpleImputer`.

use super::columns::quantiles;
use super::{Fit, NumericColumn, Step};

pub(crate) const MEAN: Step =
    Step::new("mean", "A missing number is its column's mean", Fit::Impute(mean)).online();

pub(crate) const MEDIAN: Step =
    Step::new("median", "A missing number is its column's median", Fit::Impute(median));

pub(crate) const INDICATOR: Step = Step::new(
    "indicator",
    "As mean, with a feature of 0 or 1 for each column of any kind that has gaps",
    Fit::ImputeAndMark(mean),
);

pub(super) fn mean(column: &NumericColumn) -> Option<f64> {
    Some(column.moments.mean)
}

fn median(column: &NumericColumn) -> Option<f64> {
    let mut present = (column.values)();
    present.retain(|value| !value.is_nan());
    Some(quantiles(present, [0.5])[0])
}
