//! The log-loss, of one log-odds for two classes or a softmax over more. Scores are 32-bit floats,
//! stored score by score with a value for each row.

use std::ops::Range;

use crate::simd::vectorized;
use crate::{Metadata, Training};

/// The classes that have a score, each of which speaks for its class when high.
pub(super) fn scored_classes(classes: usize) -> Range<u32> {
    u32::from(classes == 2)..classes as u32
}

pub(super) struct LogLoss<'a> {
    y: &'a [u32],
    /// Relative to the heaviest row's, so that any weights fit in 32 bits.
    weights: Vec<f32>,
    pub(super) heaviest: f64,
    classes: usize,
    prior: Vec<f32>,
}

impl<'a> LogLoss<'a> {
    pub(super) fn new(training: &'a Training, metadata: Metadata, balanced: bool) -> Self {
        let weights = metadata.row_weights(*training, balanced);
        let heaviest = weights.iter().copied().fold(0.0, f64::max);
        let totals = Metadata { weights: Some(&weights), ..metadata }.class_totals(*training);
        let log_odds = |class: u32| libm::log(totals[class as usize]) - libm::log(totals[0]);
        Self {
            y: training.y,
            weights: weights.iter().map(|weight| (weight / heaviest) as f32).collect(),
            heaviest,
            classes: training.classes,
            prior: scored_classes(training.classes).map(|class| log_odds(class) as f32).collect(),
        }
    }

    pub(super) fn rows(&self) -> usize {
        self.y.len()
    }

    /// The scores with which every row starts.
    pub(super) fn prior(&self) -> &[f32] {
        &self.prior
    }

    /// Writes the probability that each score stands for.
    pub(super) fn probabilities(&self, scores: &[f32], probabilities: &mut [f32]) {
        let rows = scores.len() / self.prior.len();
        vectorized(
            #[inline(always)]
            || {
                if self.classes == 2 {
                    for (probability, score) in probabilities.iter_mut().zip(scores) {
                        *probability = 1.0 / (1.0 + exp(-score));
                    }
                    return;
                }
                let (mut highest, mut totals) = (vec![f32::MIN; rows], vec![0.0; rows]);
                for scores in scores.chunks_exact(rows) {
                    for (highest, &score) in highest.iter_mut().zip(scores) {
                        *highest = highest.max(score);
                    }
                }
                for (odds, scores) in probabilities.chunks_exact_mut(rows).zip(scores.chunks(rows))
                {
                    let each = odds.iter_mut().zip(&mut totals).zip(scores.iter().zip(&highest));
                    for ((odds, total), (score, highest)) in each {
                        *odds = exp(score - highest);
                        *total += *odds;
                    }
                }
                for odds in probabilities.chunks_exact_mut(rows) {
                    for (odds, total) in odds.iter_mut().zip(&totals) {
                        *odds /= total;
                    }
                }
            },
        );
    }

    /// The gradient and hessian of each row from `first_row` on, given the `probabilities` of score
    /// number `score`.
    #[inline(always)]
    pub(super) fn derivatives(
        &self,
        probabilities: &[f32],
        score: usize,
        first_row: usize,
    ) -> impl Iterator<Item = (f32, f32)> {
        let class = scored_classes(self.classes).start + score as u32;
        let rows = first_row..first_row + probabilities.len();
        probabilities.iter().zip(&self.y[rows.clone()]).zip(&self.weights[rows]).map(
            move |((&p, &label), weight)| {
                (weight * (p - f32::from(label == class)), weight * (p * (1.0 - p)))
            },
        )
    }

    /// The sum of the magnitudes of the gradients of [`Self::derivatives`].
    pub(super) fn magnitude(&self, probabilities: &[f32], score: usize, first_row: usize) -> f32 {
        const LANES: usize = 128;
        vectorized(
            #[inline(always)]
            || {
                let mut lanes = [0.0; LANES];
                for (at, batch) in probabilities.chunks(LANES).enumerate() {
                    let derivatives = self.derivatives(batch, score, first_row + at * LANES);
                    for (lane, (gradient, _)) in lanes.iter_mut().zip(derivatives) {
                        *lane += gradient.abs();
                    }
                }
                let mut eight = [0.0; 8];
                for lanes in lanes.as_chunks::<8>().0 {
                    for (sum, lane) in eight.iter_mut().zip(lanes) {
                        *sum += lane;
                    }
                }
                eight.into_iter().sum()
            },
        )
    }

    /// The weighted sum of the losses of `rows`, given the probabilities of the rows in `among`.
    pub(super) fn total(&self, probabilities: &[f32], among: Range<usize>, rows: &[usize]) -> f64 {
        let loss = |&row: &usize| {
            let at = row - among.start;
            let of_label = match (self.classes, self.y[row]) {
                (2, label) => (f32::from(label == 0) - probabilities[at]).abs(),
                (_, label) => probabilities[label as usize * among.len() + at],
            };
            f64::from(self.weights[row] * -libm::logf(of_label.max(f32::EPSILON)))
        };
        rows.iter().map(loss).sum()
    }

    /// The sum of the weights of `rows`.
    pub(super) fn weight(&self, rows: &[usize]) -> f64 {
        rows.iter().map(|&row| f64::from(self.weights[row])).sum()
    }
}

/// eˣ to six digits, by the method of [`crate::simd::exp`] in twice the lanes. It is level beyond
/// ±40, which keeps derivatives far from the subnormal numbers, on which arithmetic is slow.
#[inline(always)]
fn exp(x: f32) -> f32 {
    const ROUNDER: f32 = ((3 << 22) + 127) as f32;
    const LN_2_HIGH: f32 = 355.0 / 512.0;
    const LN_2_LOW: f32 = (std::f64::consts::LN_2 - LN_2_HIGH as f64) as f32;
    let x = x.clamp(-40.0, 40.0);
    let rounded = x * std::f32::consts::LOG2_E + ROUNDER;
    let k = rounded - ROUNDER;
    let r = (x - k * LN_2_HIGH) - k * LN_2_LOW;
    let r2 = r * r;
    let high = (1.0 / 24.0 + r * (1.0 / 120.0)) + r2 * (1.0 / 720.0);
    let series = 1.0 + (r + r2 * ((0.5 + r * (1.0 / 6.0)) + r2 * high));
    series * f32::from_bits(rounded.to_bits() << 23)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_exponential_has_six_digits() {
        for x in (-4000..=4000).map(|step| step as f32 / 100.0) {
            assert!((f64::from(super::exp(x)) / libm::exp(x.into()) - 1.0).abs() < 5e-7, "{x}");
        }
    }
}
