//! The tree-structured Parzen estimator (Bergstra and others, 2011), in its multivariate form.
//!
//! Fit a density l to the best trials and a density g to the rest; draw some points from l, and try
//! the one with the largest l/g. The constants are Optuna's.

use std::collections::HashSet;

use super::parzen::Parzen;
use super::space::{Dimension, Point};
use super::{Trial, pareto};
use crate::seed::Rng;

/// Trials drawn at random before the densities are trusted.
pub(super) const RANDOM_START: usize = 10;
const DRAWS: usize = 24;
const MAX_GOOD: usize = 25;
/// A draw whose estimated promise is short of the best by this share cannot be the best.
const DOUBT: f64 = 1e-8;

pub(super) struct Tpe<'a> {
    dimensions: &'a [Dimension],
    /// As [`pareto::ranked`] keeps it.
    order: Vec<usize>,
    tried: HashSet<Vec<u64>>,
}

impl<'a> Tpe<'a> {
    pub(super) fn new(dimensions: &'a [Dimension]) -> Self {
        Self { dimensions, order: Vec::new(), tried: HashSet::new() }
    }

    /// A point not tried before. The space must still have one, and `trials` may only have grown.
    pub(super) fn propose(&mut self, trials: &[Trial], rng: &mut Rng) -> Point {
        let bits = |point: &Point| Vec::from_iter(point.iter().map(|value| value.to_bits()));
        self.tried.extend(trials[self.order.len()..].iter().map(|trial| bits(&trial.point)));
        let ranked = pareto::ranked(trials, &mut self.order);
        let (good, bad) = ranked.split_at(ranked.len().div_ceil(10).min(MAX_GOOD));
        let (good, bad) = (Parzen::new(self.dimensions, good), Parzen::new(self.dimensions, bad));
        loop {
            let draws = (0..DRAWS).map(|_| good.draw(rng));
            let draws: Vec<_> = draws.filter(|point| !self.tried.contains(&bits(point))).collect();
            if let Some(point) = most_promising(draws, &good, &bad) {
                return point;
            }
        }
    }
}

/// Estimates rule out most draws, and the densities themselves decide among any that are left.
fn most_promising(mut draws: Vec<Point>, good: &Parzen, bad: &Parzen) -> Option<Point> {
    if draws.len() > 1 {
        let estimates = good.estimates(&draws).into_iter().zip(bad.estimates(&draws));
        let promises: Vec<_> = estimates.map(|(good, bad)| good / bad).collect();
        let bar = promises.iter().copied().fold(0.0, f64::max) * (1.0 - DOUBT);
        let mut is_out = promises.iter().map(|&promise| promise < bar);
        draws.retain(|_| is_out.next() == Some(false));
    }
    if draws.len() == 1 {
        return draws.pop();
    }
    let promises =
        draws.into_iter().map(|point| (good.density(&point) / bad.density(&point), point));
    promises.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, point)| point)
}
