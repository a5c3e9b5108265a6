//! Histogram gradient boosting: features are binned once, and each stage grows a tree for each
//! score, best leaf first, on the log-loss's gradients and hessians.
//!
//! With G and H their sums over a leaf's rows, the leaf steps by −G / (H + λ), and a split gains
//! the rise in Σ G² / (H + λ).
//!
//! Three rules make a model independent of how it is computed. Gradients and hessians are rounded
//! to integers, so their sums are exact in any order and under subtraction. A random draw is a hash
//! of its place, never the next of a stream. Of equal gains, the first wins.
//!
//! A [`booster`] adds stages, and keeps its rows' scores in a [`chunk`] for each few thousand. To
//! [`grow`] a tree is to open its [`nodes`]: part the [`rows`], sum the smaller side's [`histogram`]
//! a [`block`] at a time, and find each side's [`split`]. Threads do that [`together`].

mod bins;
mod block;
mod booster;
mod categories;
mod cells;
mod chunk;
mod criterion;
mod cuts;
mod ensemble;
mod features;
mod grow;
mod histogram;
mod lanes;
mod layout;
mod loss;
mod nodes;
mod pool;
mod rows;
mod split;
mod stopping;
mod sums;
#[cfg(test)]
mod tests;
mod together;
mod tree;

use std::sync::Arc;

use crate::trees::Limits;
use crate::{Context, Input, Learner, Metadata, Model, Result, Seed, Split, Training};
use bins::Column;
use booster::{Booster, Problem};
use ensemble::Ensemble;
use features::Features;
use layout::Layout;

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
    fn fit_with(
        &self,
        training: Training,
        metadata: Metadata,
        seed: Seed,
        context: &Context,
    ) -> Result<Box<dyn Model>> {
        let table = BinnedTable::new(training, metadata, self.max_bins, seed, context)?;
        Ok(Box::new(self.fit_binned(&table, training, metadata, seed, context)?))
    }

    fn accepts(&self, input: Input) -> bool {
        matches!(
            input,
            Input::MissingValues | Input::Categories | Input::Weights | Input::PickedRows
        )
    }
}

impl HistogramBoosting {
    /// `table` must be made of the same rows and seed, with the same `max_bins`.
    pub(crate) fn fit_binned(
        &self,
        table: &BinnedTable,
        training: Training,
        metadata: Metadata,
        seed: Seed,
        context: &Context,
    ) -> Result<impl Model + use<>> {
        let problem = Problem::new(self, &training, metadata, table, context);
        let on_all_rows = |stages| -> Result<_> {
            let all = Split { train: (0..training.y.len()).collect(), test: Vec::new() };
            let mut booster = Booster::new(&problem, &all, seed.derive("trees"));
            drop(all);
            booster.add_stages(stages)?;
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
            let (stages, boosters) = stopping::boost(&problem, folds, seed.derive("trees"))?;
            if metadata.ordered {
                // The latest rows validated, and they are the ones most like those to come.
                drop(boosters);
                on_all_rows(stages)?
            } else {
                boosters.into_iter().map(|booster| booster.into_trees(stages)).collect()
            }
        };
        let (features, prior) = (table.features.clone(), problem.loss.prior().to_vec());
        Ok(Ensemble { features, prior, members })
    }
}

/// The training rows in bins, which fits with other parameters can share.
pub(crate) struct BinnedTable {
    features: Arc<Features>,
    columns: Vec<Column>,
    layout: Layout,
}

impl BinnedTable {
    pub(crate) fn new(
        training: Training,
        metadata: Metadata,
        max_bins: Option<usize>,
        seed: Seed,
        context: &Context,
    ) -> Result<Self> {
        let (features, columns) =
            Features::fit(training, metadata, max_bins, seed.derive("features"), context)?;
        let layout = Layout::new(&columns, training.y.len(), context)?;
        Ok(Self { features: Arc::new(features), columns, layout })
    }
}
