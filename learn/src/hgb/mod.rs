//! Histogram gradient boosting: features are binned once, and each stage grows a tree for each
//! score, best leaf first, on the log-loss's gradients and hessians.
//!
//! With G and H their sums over a leaf's rows, the leaf steps by −G / (H + λ), and a split gains
//! the rise in Σ G² / (H + λ).
//!
//! Three rules make a model independent of how it is computed. Gradients and hessians are rounded
//! to integers, so their sums are exact in any order and under subtraction. A random draw is a hash
//! of its place, never the next of a stream. Of equal gains, the first wins.

mod bins;
mod booster;
mod categories;
mod ensemble;
mod features;
mod grow;
mod histogram;
mod loss;
mod split;
mod stopping;
mod sums;
#[cfg(test)]
mod tests;
mod tree;

use crate::trees::Limits;
use crate::{Context, Input, Learner, Metadata, Model, Result, Seed, Training};
use booster::{Booster, Problem};
use ensemble::Ensemble;
use features::Features;

/// A leaf's number fits in 16 bits.
pub(crate) const MOST_LEAVES: usize = 1 << 16;

/// The checked parameters.
#[derive(Clone, Copy, Debug)]
pub(crate) struct HistogramBoosting {
    pub(crate) stages: usize,
    pub(crate) learning_rate: f64,
    pub(crate) subsample: f64,
    pub(crate) limits: Limits,
    pub(crate) max_leaves: usize,
    pub(crate) l2: f64,
    /// `None` leaves it to the number of rows.
    pub(crate) max_bins: Option<usize>,
    /// `None` tries every cut.
    pub(crate) rows_per_cut: Option<usize>,
    pub(crate) early_stopping: bool,
    pub(crate) balanced: bool,
}

impl Learner for HistogramBoosting {
    fn fit(&self, training: Training, seed: Seed, context: &Context) -> Result<Box<dyn Model>> {
        self.fit_with(training, Metadata::default(), seed, context)
    }

    fn fit_with(
        &self,
        training: Training,
        metadata: Metadata,
        seed: Seed,
        context: &Context,
    ) -> Result<Box<dyn Model>> {
        let (features, columns) =
            Features::fit(training, metadata, self.max_bins, seed.derive("features"), context)?;
        let problem = Problem::new(self, &training, metadata, columns, context)?;
        let on_all_rows = |stages| -> Result<_> {
            let rows = (0..training.y.len() as u32).collect();
            let mut booster = Booster::new(&problem, rows, seed.derive("trees"));
            for _ in 0..stages {
                booster.add_stage(context)?;
            }
            Ok(vec![booster.into_trees(stages)])
        };

        let folds = if self.early_stopping {
            stopping::folds(training.y, metadata, seed.derive("validation"))
        } else {
            Vec::new()
        };
        let members = if folds.is_empty() {
            on_all_rows(self.stages)?
        } else {
            let (stages, boosters) =
                stopping::boost(&problem, &folds, seed.derive("trees"), context)?;
            if metadata.ordered {
                // The latest rows validated, and they are the ones most like those to come.
                drop(boosters);
                on_all_rows(stages)?
            } else {
                boosters.into_iter().map(|booster| booster.into_trees(stages)).collect()
            }
        };
        Ok(Box::new(Ensemble { features, prior: problem.loss.prior().to_vec(), members }))
    }

    fn accepts(&self, input: Input) -> bool {
        matches!(input, Input::MissingValues | Input::Categories | Input::Weights)
    }
}

/// The draw from `0..bound` that `seed` stands for.
#[inline(always)]
fn draw_below(seed: Seed, bound: usize) -> usize {
    (((seed.0 >> 32) * bound as u64) >> 32) as usize
}
