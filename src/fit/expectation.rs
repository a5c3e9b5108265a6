//! What a model should score on new rows.

use std::collections::HashSet;

use bakeoff_analysis::fold_interval_radius;
use bakeoff_execute::Pooled;
use bakeoff_shared::learn::{Costs, Prediction, Split, mean};
use serde::Serialize;

use crate::Measure;

const ALSO_SHOWN: [Measure; 5] = [
    Measure::COST,
    Measure::ACCURACY,
    Measure::BALANCED_ACCURACY,
    Measure::ROC_AUC,
    Measure::LOG_LOSS,
];

/// A score on rows that had no part in training the model, nor in any choice that
/// [`Results::fit`](crate::Results::fit) made.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Expectation {
    pub metric: Measure,
    pub expected: f64,
    /// At 95%, for the luck of which rows the file has. `None` where they are too few.
    pub interval: Option<[f64; 2]>,
}

/// Those that are defined, with `first` ahead of the usual ones. `parts` share no row.
pub(super) fn expectations(
    first: Measure,
    prediction: &Prediction,
    pooled: &Pooled,
    parts: &[Split],
    costs: Option<&Costs>,
) -> Vec<Expectation> {
    let score = |metric: Measure, rows: &[usize]| {
        let labels = Vec::from_iter(rows.iter().map(|&row| pooled.labels[row]));
        let weights =
            pooled.weights.as_ref().map(|all| Vec::from_iter(rows.iter().map(|&it| all[it])));
        metric.of_costed(&prediction.of_rows(rows), &labels, weights.as_deref(), costs)
    };
    // Parts that agree, as when none has a mistake, do not prove that new rows will: the rule of three.
    let least_radius = 3.0 / pooled.rows.iter().collect::<HashSet<_>>().len() as f64;
    let expect = |metric: Measure| {
        let values: Vec<_> = parts.iter().filter_map(|part| score(metric, &part.test)).collect();
        // Each part has its own blend, and pooling their scores would bias a measure of ranks.
        let expected = match metric.needs_scores() {
            true => mean(values.iter().copied())?,
            false => {
                metric.of_costed(prediction, &pooled.labels, pooled.weights.as_deref(), costs)?
            }
        };
        let [least, most] = metric.range();
        let around = |radius: f64| [(expected - radius).max(least), (expected + radius).min(most)];
        let interval = fold_interval_radius(&values).map(|it| around(it.max(least_radius)));
        Some(Expectation { metric, expected, interval })
    };
    let others = ALSO_SHOWN.into_iter().filter(|&other| other != first);
    [first].into_iter().chain(others).filter_map(expect).collect()
}
