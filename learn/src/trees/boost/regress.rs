//! The ways in which boosting fits a tree to residuals, and which of them is the quickest.

use super::Boosting;
use super::bag::Bag;
use super::binned::{BinnedGrower, Binning, MOST_BINS};
use crate::Seed;
use crate::trees::Limits;
use crate::trees::columns::Sorted;
use crate::trees::criterion::{Variance, Weighted, WeightedVariance};
use crate::trees::grow::Grower;
use crate::trees::tree::Tree;

/// How trees are grown. But for [`Binning::Approximate`], all give the same trees.
#[derive(Clone, Copy, Debug)]
pub(super) enum Method {
    SortedLists,
    Histograms(Binning),
}

impl Method {
    /// A histogram costs a node time for each bin, and lists cost it more for each row.
    pub(super) fn quickest(boosting: &Boosting, data: &Sorted) -> Self {
        if let Some(bins) = boosting.max_bins {
            return Self::Histograms(Binning::Approximate(bins));
        }
        let bag = (boosting.subsample * data.rows as f64).max(2.0);
        let levels = (boosting.limits.max_depth.unwrap_or(usize::MAX) as f64).min(libm::log2(bag));
        let rows_per_node = bag * levels / (libm::exp2(levels) - 1.0).min(bag / 2.0);
        // Rough times for one feature of one node, where the scan of a list without ties takes 1.
        let (mut lists, mut histograms) = (0.0, 0.0);
        for &repeats in &data.repeats {
            lists += if repeats > data.rows / 4 { 2.5 } else { 1.0 };
            histograms += 0.4 + 0.6 * (data.rows - repeats).min(100) as f64 / rows_per_node;
        }
        if lists <= histograms {
            return Self::SortedLists;
        }
        // With more bins there are more to look at, and with fewer, more rows in those opened.
        let bins = ((3.0 * rows_per_node.sqrt()) as usize).clamp(16, MOST_BINS);
        Self::Histograms(Binning::Exact { values: (3 * bins).min(MOST_BINS), bins })
    }
}

pub(super) enum Regressor<'a> {
    Unweighted(Grower<'a, Variance>),
    Weighted(Grower<'a, WeightedVariance>),
    Binned(BinnedGrower<'a>),
}

impl<'a> Regressor<'a> {
    pub(super) fn new(data: &'a Sorted, limits: Limits, method: Method, weighted: bool) -> Self {
        match method {
            Method::Histograms(binning) => {
                Self::Binned(BinnedGrower::new(data, limits, binning, weighted))
            }
            Method::SortedLists if weighted => {
                Self::Weighted(Grower::new(data, limits, WeightedVariance::new(data.rows)))
            }
            Method::SortedLists => {
                Self::Unweighted(Grower::new(data, limits, Variance::new(data.rows)))
            }
        }
    }

    /// Grows `tree` anew on the bag's residuals. Those are within ±1, and weights average 1.
    pub(super) fn fit(&mut self, bag: &Bag, residuals: &[f64], seed: Seed, tree: &mut Tree) {
        let (grid, rows) = (bag.grid(), bag.rows().iter().map(|&row| row as usize).zip(residuals));
        let weigh = |targets: &mut [Weighted]| {
            for ((row, residual), &weight) in rows.clone().zip(&bag.weights) {
                let target = grid.round(weight * residual);
                targets[row] = Weighted { weight: grid.round_weight(weight), target };
            }
        };
        match self {
            Self::Unweighted(grower) => {
                let targets = &mut grower.criterion.targets[..];
                for (row, &residual) in rows {
                    targets[row] = grid.round(residual);
                }
                grower.grow(&bag.counts, seed, tree, |_, _| ());
            }
            Self::Weighted(grower) => {
                weigh(&mut grower.criterion.rows);
                grower.grow(&bag.counts, seed, tree, |_, _| ());
            }
            Self::Binned(grower) => {
                weigh(&mut grower.targets);
                grower.grow(&bag.counts, seed, tree);
            }
        }
    }
}
