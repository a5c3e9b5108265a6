//! A booster's scores of some neighbouring rows. They stay in the cache for all that follows a stage.

use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::booster::Problem;
use super::rows::{self, Word};
use super::sums::Tally;
use super::tree::Tree;
use crate::simd::vectorized;
use crate::{Seed, Split};

/// A whole number of words.
const CHUNK_ROWS: usize = 4096;

pub(super) struct Chunk {
    rows: Range<usize>,
    /// The rows that the booster learns from. It scores the others too.
    learning: Vec<Word>,
    validating: Vec<usize>,
    /// Score by score, a value for each row.
    scores: Vec<f32>,
    probabilities: Vec<f32>,
}

/// What the next stage needs to know of a chunk.
pub(super) struct Summary {
    /// The rows that it learns from.
    pub(super) sample: Vec<Word>,
    /// For each score, the sum of the magnitudes of the gradients.
    pub(super) magnitudes: Vec<f32>,
    /// The weighted sum of the losses of the rows that validate.
    pub(super) loss: f64,
}

impl Chunk {
    /// All the training rows, at the prior. Both sides of `fold` rise.
    pub(super) fn all(problem: &Problem, fold: &Split) -> impl Iterator<Item = Self> {
        let loss = &problem.loss;
        (0..loss.rows()).step_by(CHUNK_ROWS).map(move |start| {
            let rows = start..loss.rows().min(start + CHUNK_ROWS);
            let within = |side: &[usize]| {
                side.partition_point(|&row| row < rows.start)
                    ..side.partition_point(|&row| row < rows.end)
            };
            let scores: Vec<_> = loss.prior().iter().flat_map(|&s| vec![s; rows.len()]).collect();
            Self {
                learning: rows::words(&fold.train[within(&fold.train)]),
                validating: fold.test[within(&fold.test)].to_vec(),
                probabilities: vec![0.0; scores.len()],
                scores,
                rows,
            }
        })
    }

    /// Adds a stage's trees, and draws the next stage's rows by `seed`.
    pub(super) fn advance(&mut self, problem: &Problem, trees: &[Tree], seed: Seed) -> Summary {
        let Problem { settings, loss, columns, .. } = problem;
        let Self { rows, learning, validating, scores, probabilities } = self;
        for (tree, scores) in trees.iter().zip(scores.chunks_mut(rows.len())) {
            tree.add_to(scores, columns, rows.start);
        }
        loss.probabilities(scores, probabilities);
        let of_scores = probabilities.chunks(rows.len()).enumerate();
        Summary {
            sample: if settings.subsample < 1.0 {
                rows::draw(learning, settings.subsample, seed).collect()
            } else {
                learning.clone()
            },
            magnitudes: of_scores.map(|(score, p)| loss.magnitude(p, score, rows.start)).collect(),
            loss: loss.total(probabilities, rows.clone(), validating),
        }
    }

    /// Writes its rows' tallies for score number `score` among those of all rows.
    pub(super) fn quantise(&self, problem: &Problem, score: usize, unit: f64, all: &[AtomicU64]) {
        /// Atomic stores do not vectorise, so this many tallies are made apart and then copied.
        const BATCH: usize = 256;
        let probabilities = &self.probabilities[score * self.rows.len()..][..self.rows.len()];
        let (mut tallies, scale) = ([Tally(0); BATCH], 1.0 / unit);
        for (batch, first) in probabilities.chunks(BATCH).zip(self.rows.clone().step_by(BATCH)) {
            vectorized(
                #[inline(always)]
                || {
                    let derivatives = problem.loss.derivatives(batch, score, first);
                    for (tally, (gradient, hessian)) in tallies.iter_mut().zip(derivatives) {
                        *tally =
                            Tally::of_row(f64::from(gradient) * scale, f64::from(hessian) * scale);
                    }
                },
            );
            for (place, tally) in all[first..][..batch.len()].iter().zip(&tallies) {
                place.store(tally.0, Relaxed);
            }
        }
    }
}
