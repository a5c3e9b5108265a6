//! Probabilities from any scores, by temperature scaling with a bias for each class:
//!
//! ```text
//! p = softmax(a·z + b)
//! ```
//!
//! z is the logarithm of a probability, or a decision score in units of the scores' spread. The one
//! slope mends over-confidence, and the biases mend priors that class weights have moved. It has so
//! few parameters that a class of a few rows can be fitted.
//!
//! An ensemble's scaling has no biases, so it could not undo a weight on just one class.

use crate::Scores;
use crate::learner::softmax;
use crate::linear::minimise;
use crate::measures::Truth;
use crate::moments::Moments;
pub(super) use crate::stored::Tempering;

/// Added to a probability, since a tree's 0 does not mean impossible.
const LEAST_PROBABILITY: f64 = 1e-4;
/// In spreads below the row's highest. A class that the model never saw scores −∞ in effect.
const LOWEST_DECISION: f64 = -30.0;
/// Of a normal prior around a = 1 and b = 0, which keeps both finite where no row is mistaken.
const PRIOR_VARIANCE: f64 = 25.0;
const TOLERANCE: f64 = 1e-5;
const MAX_STEPS: usize = 100;

impl Tempering {
    /// By the least log-loss. `None` if the rows are all of one class.
    pub(super) fn fit(scores: &Scores, truth: Truth) -> Option<Self> {
        let (values, rows) = (scores.values(), Vec::from_iter(truth.rows()));
        let first = rows.first()?.1;
        if rows.iter().all(|&(_, label, _)| label == first) {
            return None;
        }
        let spread = matches!(scores, Scores::Decisions(_)).then(|| spread(values.iter()));
        let (classes, total) = (values.ncols(), rows.iter().map(|row| row.2).sum::<f64>());
        let mut heights = Vec::from_iter(rows.iter().flat_map(|row| values.row(row.0)).copied());
        heights.chunks_exact_mut(classes).for_each(|row| to_heights(row, spread));

        let ridge = 1.0 / (PRIOR_VARIANCE * rows.len() as f64);
        let mut shares = vec![0.0; classes];
        // The point is a − 1, and then the biases.
        let loss = |point: &[f64], gradient: &mut [f64]| {
            let mut loss = 0.0;
            for (slope, value) in gradient.iter_mut().zip(point) {
                *slope = ridge * value;
                loss += ridge * value * value / 2.0;
            }
            for (heights, &(_, label, weight)) in heights.chunks_exact(classes).zip(&rows) {
                for (class, share) in shares.iter_mut().enumerate() {
                    *share = (1.0 + point[0]) * heights[class] + point[1 + class];
                }
                let (own, weight) = (shares[label as usize], weight / total);
                let (highest, sum) = softmax(&mut shares[..]);
                loss += weight * (highest + libm::log(sum) - own);
                shares[label as usize] -= 1.0;
                for (class, error) in shares.iter().enumerate() {
                    gradient[0] += weight * error * heights[class];
                    gradient[1 + class] += weight * error;
                }
            }
            Ok(loss)
        };
        let mut point = vec![0.0; 1 + classes];
        // The loss cannot fail, and a search that stalls has come as near as rounding lets it.
        _ = minimise(&mut point, TOLERANCE, MAX_STEPS, loss);
        Some(Self { spread, slope: 1.0 + point.remove(0), biases: point })
    }

    pub(super) fn classes(&self) -> usize {
        self.biases.len()
    }

    /// Turns one row's scores into its probabilities.
    pub(super) fn apply(&self, scores: &mut [f64]) {
        to_heights(scores, self.spread);
        for (height, bias) in scores.iter_mut().zip(&self.biases) {
            *height = self.slope * *height + bias;
        }
        softmax(scores);
    }
}

fn to_heights(scores: &mut [f64], spread: Option<f64>) {
    let highest = scores.iter().copied().fold(f64::MIN, f64::max);
    for score in scores {
        *score = match spread {
            Some(spread) => ((*score - highest) / spread).max(LOWEST_DECISION),
            None => libm::log(score.max(0.0) + LEAST_PROBABILITY),
        };
    }
}

fn spread<'a>(scores: impl Iterator<Item = &'a f64>) -> f64 {
    let mut moments = Moments::default();
    for &score in scores.filter(|&&score| score > f64::MIN) {
        moments.add(score);
    }
    Some(moments.variance().sqrt()).filter(|spread| spread.is_normal()).unwrap_or(1.0)
}
