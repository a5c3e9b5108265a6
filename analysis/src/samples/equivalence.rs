//! Whether two models are practically the same: two one-sided tests (Schuirmann, 1987), of a mean
//! difference below the margin and of one above its negative. Both must pass.
//!
//! A sample that happens to lack the cases where two models part has a small mean and a small
//! spread, and would pass too easily. Each design therefore has a guard against what it has not seen.

use super::{Basis, INTERVAL_ROWS, Sample, Samples};
use crate::stats::{self, Correction, MIN_PAIRS, MIN_RESAMPLES};

/// Across data sets, each test sees one more data set, which speaks against it by this many margins
/// or by the largest difference that was seen.
const UNSEEN_MARGINS: f64 = 3.0;

impl Samples<'_> {
    /// The p-value of "the means differ by `margin` or more", if there is enough to tell.
    pub(crate) fn equivalence_p(&self, a: &Sample, b: &Sample, margin: f64) -> Option<f64> {
        let differences = stats::differences(&a.values, &b.values);
        match self.basis {
            Basis::Units if differences.len() >= MIN_PAIRS => {
                let sizes = differences.iter().map(|difference| difference.abs());
                match sizes.fold(UNSEEN_MARGINS * margin, f64::max) {
                    // One failed where the other finished.
                    f64::INFINITY => Some(1.0),
                    // Skewed differences make a one-sided t-test err more often than it says, so
                    // each gets half the level.
                    unseen => two_one_sided(&differences, Some(unseen), margin, Correction::NONE)
                        .map(|p| (2.0 * p).min(1.0)),
                }
            }
            Basis::Resamples(correction) if differences.len() >= MIN_RESAMPLES => {
                let reaches = [a, b].into_iter().flat_map(|sample| sample.reach.of(INTERVAL_ROWS));
                if (a.mean - b.mean).abs() + reaches.fold(0.0, f64::max) >= margin {
                    return Some(1.0);
                }
                two_one_sided(&differences, None, margin, correction.doubled())
            }
            Basis::Stopped(unseen) => a.runs.minus(&b.runs).equivalence_p(unseen, margin),
            Basis::Units | Basis::Resamples(_) | Basis::TestRows(_) | Basis::Lacking(_) => None,
        }
    }
}

fn two_one_sided(
    differences: &[f64],
    unseen: Option<f64>,
    margin: f64,
    correction: Correction,
) -> Option<f64> {
    let one_sided = |side: f64| {
        let values = differences.iter().map(|difference| side * difference).chain(unseen);
        let excesses: Vec<f64> = values.map(|value| stats::snap(value - margin)).collect();
        let test = stats::t_test(&excesses, correction)?;
        Some(if test.statistic < 0.0 { test.p / 2.0 } else { 1.0 - test.p / 2.0 })
    };
    Some(one_sided(1.0)?.max(one_sided(-1.0)?))
}
