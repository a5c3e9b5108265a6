//! Ways to scale a numeric column once its gaps are filled. A column with no spread is only shifted.

use super::columns::quantiles;
use super::{Fit, NumericColumn, Scaling, Step};
use crate::moments::Moments;

pub(super) const NONE: Step = Step {
    name: "none",
    summary: "Numbers stay as they are",
    is_online: true,
    fit: Fit::Scale(none),
};

pub(super) const STANDARD: Step = Step {
    name: "standard",
    summary: "Less the mean, over the standard deviation",
    is_online: true,
    fit: Fit::Scale(standard),
};

pub(super) const ROBUST: Step = Step {
    name: "robust",
    summary: "Less the median, over the interquartile range",
    is_online: false,
    fit: Fit::Scale(robust),
};

pub(super) fn none(_: &NumericColumn, _: f64) -> Scaling {
    Scaling::new(0.0, 1.0)
}

fn standard(column: &NumericColumn, fill: f64) -> Scaling {
    let gaps = column.rows as f64 - column.moments.count;
    let filled = column.moments.merge(Moments { count: gaps, mean: fill, squares: 0.0 });
    Scaling::new(filled.mean, filled.variance().sqrt())
}

fn robust(column: &NumericColumn, fill: f64) -> Scaling {
    let filled =
        (column.values)().into_iter().map(|value| if value.is_nan() { fill } else { value });
    let [lower, median, upper] = quantiles(filled.collect(), [0.25, 0.5, 0.75]);
    Scaling::new(median, upper - lower)
}
