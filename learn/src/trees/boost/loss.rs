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
            [negative, positive] => vec![log_odds(*negative, *positive); rows],
            _ => prior.iter().flat_map(|&weight| vec![libm::log(weight); rows]).collect(),
        };
        Self { values, rows, classes: prior.len() }
    }

    pub(super) fn of_log_odds(values: Vec<f64>) -> Self {
        Self { rows: values.len(), values, classes: 2 }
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

    /// Writes `y - p`, score by score, for `rows`, which have `labels`.
    pub(super) fn residuals(&self, rows: &[u32], labels: &[u32], residuals: &mut [f64]) {
        if self.classes == 2 {
            let sign = |label: u32| if label == 1 { 1.0 } else { -1.0 };
            self.gather(0, rows, residuals);
            // Short loops overlap their steps better than one long one.
            return vectorized(
                #[inline(always)]
                move || {
                    for (margin, &label) in residuals.iter_mut().zip(labels) {
                        *margin = tame(sign(label) * *margin);
                    }
                    exp_in_place(residuals);
                    for (odds, &label) in residuals.iter_mut().zip(labels) {
                        *odds = sign(label) / (1.0 + *odds);
                    }
                },
            );
        }
        self.softmax(rows, residuals);
        vectorized(
            #[inline(always)]
            move || {
                for (residuals, class) in residuals.chunks_exact_mut(labels.len()).zip(0..) {
                    for (residual, &label) in residuals.iter_mut().zip(labels) {
                        *residual = f64::from(label == class) - *residual;
                    }
                }
            },
        );
    }

    fn gather(&self, score: usize, rows: &[u32], gathered: &mut [f64]) {
        let values = &self.values[score * self.rows..][..self.rows];
        for (value, &row) in gathered.iter_mut().zip(rows) {
            *value = values[row as usize];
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
            self.softmax(&Vec::from_iter(rows.map(|row| row as u32)), &mut by_class);
            Array2::from_shape_fn(shape, |(row, class)| by_class[class * shape.0 + row])
        })
    }

    /// Writes the probabilities of `rows`, class by class.
    fn softmax(&self, rows: &[u32], probabilities: &mut [f64]) {
        /// So many rows of every class stay in the nearest cache.
        const CHUNK: usize = 256;
        let len = rows.len();
        for class in 0..self.classes {
            self.gather(class, rows, &mut probabilities[class * len..]);
        }
        vectorized(
            #[inline(always)]
            move || {
                for start in (0..len).step_by(CHUNK) {
                    let (mut largest, mut totals) = ([f64::MIN; CHUNK], [0.0; CHUNK]);
                    let chunk = start..len.min(start + CHUNK);
                    for class in probabilities.chunks_exact(len) {
                        for (largest, &value) in largest.iter_mut().zip(&class[chunk.clone()]) {
                            *largest = largest.max(value);
                        }
                    }
                    for class in probabilities.chunks_exact_mut(len) {
                        let odds = &mut class[chunk.clone()];
                        for (value, largest) in odds.iter_mut().zip(&largest) {
                            *value = tame(*value - largest);
                        }
                        exp_in_place(odds);
                        for (total, odds) in totals.iter_mut().zip(odds) {
                            *total += *odds;
                        }
                    }
                    for class in probabilities.chunks_exact_mut(len) {
                        for (odds, total) in class[chunk.clone()].iter_mut().zip(&totals) {
                            *odds /= total;
                        }
                    }
                }
            },
        );
    }
}

/// The score that two classes of these weights start from.
pub(super) fn log_odds(negative: f64, positive: f64) -> f64 {
    libm::log(positive / negative)
}

/// Keeps odds far from the subnormal numbers, on which arithmetic is slow.
#[inline(always)]
pub(super) fn tame(log_odds: f64) -> f64 {
    log_odds.clamp(-600.0, 600.0)
}
