//! Boosting's scores under the log-loss: one log-odds for two classes, or a softmax over more.

use std::ops::Range;

use ndarray::Array2;

use crate::Prediction;
use crate::simd::{exp, exp_in_place, vectorized};

pub(super) struct Scores {
    /// Score by score, a value for each row.
    values: Vec<f64>,
    rows: usize,
    classes: usize,
}

impl Scores {
    /// `prior` is the weight of each class.
    pub(super) fn new(prior: &[f64], rows: usize) -> Self {
        let values = match prior {
            [negative, positive] => vec![libm::log(positive / negative); rows],
            _ => prior.iter().flat_map(|&weight| vec![libm::log(weight); rows]).collect(),
        };
        Self { values, rows, classes: prior.len() }
    }

    /// How many scores a row has.
    pub(super) fn count(&self) -> usize {
        if self.classes == 2 { 1 } else { self.classes }
    }

    /// The class that a high `score` speaks for.
    pub(super) fn class_of(&self, score: usize) -> u32 {
        if self.classes == 2 { 1 } else { score as u32 }
    }

    /// Friedman's correction for the redundant score of a softmax.
    pub(super) fn newton_factor(&self) -> f64 {
        if self.classes == 2 { 1.0 } else { (self.classes - 1) as f64 / self.classes as f64 }
    }

    /// Moves `score` of each row by the step of its leaf.
    pub(super) fn add(&mut self, score: usize, leaves: &[u32], steps: &[f64]) {
        let last = steps.len() - 1;
        let step = |leaf: u32| steps[..=last][last.min(leaf as usize)];
        let (fours, rest) = self.values[score * self.rows..][..self.rows].as_chunks_mut::<4>();
        for (values, leaves) in fours.iter_mut().zip(leaves.as_chunks::<4>().0) {
            *values = std::array::from_fn(|lane| values[lane] + step(leaves[lane]));
        }
        for (value, &leaf) in rest.iter_mut().zip(&leaves[4 * fours.len()..]) {
            *value += step(leaf);
        }
    }

    /// Writes `y - p`, score by score, for the first rows, which have `labels`.
    pub(super) fn residuals(&self, labels: &[u32], residuals: &mut [f64]) {
        if self.classes == 2 {
            let sign = |label: u32| if label == 1 { 1.0 } else { -1.0 };
            // Short loops overlap their steps better than one long one.
            return vectorized(
                #[inline(always)]
                || {
                    for ((margin, value), &label) in
                        residuals.iter_mut().zip(&self.values).zip(labels)
                    {
                        *margin = tame(sign(label) * value);
                    }
                    exp_in_place(residuals);
                    for (odds, &label) in residuals.iter_mut().zip(labels) {
                        *odds = sign(label) / (1.0 + *odds);
                    }
                },
            );
        }
        self.softmax(0..labels.len(), residuals);
        for (residuals, class) in residuals.chunks_exact_mut(labels.len()).zip(0..) {
            for (residual, &label) in residuals.iter_mut().zip(labels) {
                *residual = f64::from(label == class) - *residual;
            }
        }
    }

    pub(super) fn predict(&self, rows: Range<usize>) -> Prediction {
        let shape = (rows.len(), self.classes);
        Prediction::most_probable(if self.classes == 2 {
            let values = &self.values[rows];
            Array2::from_shape_fn(shape, |(row, class)| {
                1.0 / (1.0 + exp(tame(if class == 1 { -values[row] } else { values[row] })))
            })
        } else {
            let mut by_class = vec![0.0; shape.0 * shape.1];
            self.softmax(rows, &mut by_class);
            Array2::from_shape_fn(shape, |(row, class)| by_class[class * shape.0 + row])
        })
    }

    /// Writes the probabilities of `rows`, class by class.
    fn softmax(&self, rows: Range<usize>, probabilities: &mut [f64]) {
        let len = rows.len();
        let values = |class: usize| &self.values[class * self.rows..][rows.clone()];
        let (mut largest, mut totals) = (vec![f64::MIN; len], vec![0.0; len]);
        vectorized(
            #[inline(always)]
            || {
                for class in 0..self.classes {
                    for (largest, &value) in largest.iter_mut().zip(values(class)) {
                        *largest = largest.max(value);
                    }
                }
                for class in 0..self.classes {
                    let (values, odds) = (values(class), &mut probabilities[class * len..][..len]);
                    for row in 0..len {
                        odds[row] = exp(tame(values[row] - largest[row]));
                        totals[row] += odds[row];
                    }
                }
                for class in 0..self.classes {
                    for (odds, total) in probabilities[class * len..].iter_mut().zip(&totals) {
                        *odds /= total;
                    }
                }
            },
        );
    }
}

/// Keeps odds far from the subnormal numbers, on which arithmetic is slow.
#[inline(always)]
fn tame(log_odds: f64) -> f64 {
    log_odds.clamp(-600.0, 600.0)
}
