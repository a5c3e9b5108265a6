//! The three ways in which boosting fits a tree to residuals.

use super::Limits;
use super::columns::Sorted;
use super::criterion::{Grid, Variance, Weighted, WeightedVariance};
use super::grow::Grower;
use super::histogram::HistogramGrower;
use super::tree::Tree;
use crate::Seed;
use crate::simd::vectorized;

pub(super) enum Regressor<'a> {
    Exact(Grower<'a, Variance>),
    Weighted(Grower<'a, WeightedVariance>),
    Binned(HistogramGrower),
}

impl<'a> Regressor<'a> {
    pub(super) fn new(
        data: &'a Sorted,
        limits: Limits,
        weighted: bool,
        max_bins: Option<usize>,
    ) -> Self {
        match max_bins {
            Some(max_bins) => Self::Binned(HistogramGrower::new(data, limits, max_bins)),
            None if weighted => {
                Self::Weighted(Grower::new(data, limits, WeightedVariance::new(data.rows)))
            }
            None => Self::Exact(Grower::new(data, limits, Variance::new(data.rows))),
        }
    }

    /// Grows `tree` anew on the rows whose count is above 0. Residuals are within ±1, and weights
    /// average 1.
    pub(super) fn fit(
        &mut self,
        residuals: &[f64],
        weights: &[f64],
        counts: &[f32],
        seed: Seed,
        tree: &mut Tree,
    ) {
        let grid = Grid::new(residuals.len() as f64);
        let weigh = |criterion: &mut WeightedVariance| {
            for ((row, residual), &weight) in criterion.rows.iter_mut().zip(residuals).zip(weights)
            {
                *row = Weighted {
                    weight: grid.round_weight(weight),
                    target: grid.round(weight * residual),
                };
            }
        };
        match self {
            Self::Exact(grower) => {
                let targets = grower.criterion.targets.iter_mut().zip(residuals);
                vectorized(
                    #[inline(always)]
                    move || {
                        for (target, &residual) in targets {
                            *target = grid.round(residual);
                        }
                    },
                );
                grower.grow(counts, seed, tree, |_, _| ());
            }
            Self::Weighted(grower) => {
                weigh(&mut grower.criterion);
                grower.grow(counts, seed, tree, |_, _| ());
            }
            Self::Binned(grower) => {
                weigh(&mut grower.criterion);
                grower.grow(counts, seed, tree);
            }
        }
    }
}
