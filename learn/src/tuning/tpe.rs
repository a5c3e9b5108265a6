//! The tree-structured Parzen estimator (Bergstra and others, 2011), in its multivariate form.
//!
//! Fit a density l to the best trials and a density g to the rest; draw some points from l, and try
//! the one with the largest l/g. The constants are Optuna's.

use std::f64::consts::{SQRT_2, TAU};

use super::space::{Dimension, Point};
use super::{Trial, pareto};
use crate::seed::Rng;

/// Trials drawn at random before the densities are trusted.
pub(super) const RANDOM_START: usize = 10;
const DRAWS: usize = 24;
const MAX_GOOD: usize = 25;

/// A point not tried before. The space must still have one.
pub(super) fn propose(dimensions: &[Dimension], trials: &[Trial], rng: &mut Rng) -> Point {
    let ranked = pareto::ranked(trials);
    let (good, bad) = ranked.split_at(ranked.len().div_ceil(10).min(MAX_GOOD));
    let (good, bad) = (Parzen::new(dimensions, good), Parzen::new(dimensions, bad));
    loop {
        let draws = (0..DRAWS).map(|_| good.draw(rng)).filter(|point| !ranked.contains(&point));
        let promise = draws.map(|point| (good.density(&point) / bad.density(&point), point));
        if let Some((_, point)) = promise.max_by(|a, b| a.0.total_cmp(&b.0)) {
            return point;
        }
    }
}

/// An even mixture of one kernel at each centre and of the uniform prior.
struct Parzen<'a> {
    dimensions: &'a [Dimension],
    centres: &'a [&'a Point],
    /// The deviation of a kernel along a range.
    bandwidth: f64,
}

impl<'a> Parzen<'a> {
    fn new(dimensions: &'a [Dimension], centres: &'a [&'a Point]) -> Self {
        let count = centres.len().max(1) as f64;
        let scott = 0.2 * libm::pow(count, -1.0 / (dimensions.len() + 4) as f64);
        Self { dimensions, centres, bandwidth: scott.max(1.0 / (count + 2.0).min(100.0)) }
    }

    /// The chance that a kernel keeps its centre's value in a list, rather than draw any.
    fn loyalty(&self, length: usize) -> f64 {
        1.0 / (1.0 + length as f64 / (self.centres.len() + 1) as f64)
    }

    fn draw(&self, rng: &mut Rng) -> Point {
        let centre = self.centres.get(rng.below(self.centres.len() + 1));
        let coordinate = |(at, &dimension): (usize, &Dimension)| match (centre, dimension) {
            (Some(centre), Dimension::Range) => loop {
                let radius = (-2.0 * libm::log(1.0 - rng.unit())).sqrt();
                let value = centre[at] + self.bandwidth * radius * libm::cos(TAU * rng.unit());
                if (0.0..=1.0).contains(&value) {
                    break value;
                }
            },
            (Some(centre), Dimension::List(length)) if rng.unit() < self.loyalty(length) => {
                centre[at]
            }
            _ => dimension.draw(rng),
        };
        self.dimensions.iter().enumerate().map(coordinate).collect()
    }

    /// As a multiple of the prior's.
    fn density(&self, point: &Point) -> f64 {
        let along = |((&dimension, &centre), &value): ((&Dimension, &f64), &f64)| match dimension {
            Dimension::Range => {
                let z = (value - centre) / self.bandwidth;
                let within = |reach: f64| libm::erf(reach / (self.bandwidth * SQRT_2)) / 2.0;
                let mass = within(centre) + within(1.0 - centre);
                libm::exp(-0.5 * z * z) / (self.bandwidth * TAU.sqrt() * mass)
            }
            Dimension::List(length) => {
                let loyalty = self.loyalty(length);
                1.0 - loyalty + f64::from(value == centre) * loyalty * length as f64
            }
        };
        let kernel = |centre: &&Point| {
            self.dimensions.iter().zip(*centre).zip(point).map(along).product::<f64>()
        };
        (1.0 + self.centres.iter().map(kernel).sum::<f64>()) / (self.centres.len() + 1) as f64
    }
}
