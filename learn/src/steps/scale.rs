//! Ways to scale a numeric column once its gaps are filled; those that stay gaps are passed over. A
//! column with no spread is only shifted.

use super::columns::quantiles;
use super::{Fit, NumericColumn, Scaling, Step};
use crate::moments::Moments;

pub(crate) const NONE: Step =
    Step::new("none", "Numbers stay as they are", Fit::Scale(none)).online();

pub(crate) const STANDARD: Step =
    Step::new("standard", "Less the mean, over the standard deviation", Fit::Scale(standard))
        .online();

pub(crate) const ROBUST: Step =
    Step::new("robust", "Less the median, over the interquartile range", Fit::Scale(robust));

pub(super) fn none(_: &NumericColumn, _: Option<f64>) -> Scaling {
    Scaling::new(0.0, 1.0)
}

pub(super) fn standard(column: &NumericColumn, fill: Option<f64>) -> Scaling {
    let count = column.rows as f64 - column.moments.count;
    let gaps = fill.map(|mean| Moments { count, mean, squares: 0.0 });
    let filled = column.moments.merge(gaps.unwrap_or_default());
    Scaling::new(filled.mean, filled.variance().sqrt())
}

fn robust(column: &NumericColumn, fill: Option<f64>) -> Scaling {
    let values = (column.values)().into_iter();
    let filled = values.filter_map(|value| if value.is_nan() { fill } else { Some(value) });
    let [lower, median, upper] = quantiles(filled.collect(), [0.25, 0.5, 0.75]);
    Scaling::new(median, upper - lower)
}
