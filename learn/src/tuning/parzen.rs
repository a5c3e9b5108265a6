//! The densities of the tree-structured Parzen estimator.

use std::f64::consts::{SQRT_2, TAU};

use super::space::{Dimension, Point};
use crate::seed::Rng;
use crate::simd::{dot, exp_in_place, vectorized};

/// An even mixture of one kernel at each centre and of the uniform prior.
pub(super) struct Parzen<'a> {
    dimensions: &'a [Dimension],
    centres: &'a [&'a Point],
    /// The deviation of a kernel along a range.
    bandwidth: f64,
}

impl<'a> Parzen<'a> {
    pub(super) fn new(dimensions: &'a [Dimension], centres: &'a [&'a Point]) -> Self {
        let count = centres.len().max(1) as f64;
        let scott = 0.2 * libm::pow(count, -1.0 / (dimensions.len() + 4) as f64);
        Self { dimensions, centres, bandwidth: scott.max(1.0 / (count + 2.0).min(100.0)) }
    }

    /// The chance that a kernel keeps its centre's value in a list, rather than draw any.
    fn loyalty(&self, length: usize) -> f64 {
        1.0 / (1.0 + length as f64 / (self.centres.len() + 1) as f64)
    }

    pub(super) fn draw(&self, rng: &mut Rng) -> Point {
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

    /// The part of a kernel that lies within its range.
    fn mass(&self, centre: f64) -> f64 {
        let within = |reach: f64| libm::erf(reach / (self.bandwidth * SQRT_2)) / 2.0;
        within(centre) + within(1.0 - centre)
    }

    /// As a multiple of the prior's.
    pub(super) fn density(&self, point: &Point) -> f64 {
        let along = |((&dimension, &centre), &value): ((&Dimension, &f64), &f64)| match dimension {
            Dimension::Range => {
                let z = (value - centre) / self.bandwidth;
                libm::exp(-0.5 * z * z) / (self.bandwidth * TAU.sqrt() * self.mass(centre))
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

    /// The [densities](Self::density) of `points` up to rounding, in far less time: each kernel's
    /// height is found once, and its factors make one exponential, in vectors of kernels.
    pub(super) fn estimates(&self, points: &[Point]) -> Vec<f64> {
        let count = self.centres.len();
        let mut heights = vec![1.0; count];
        let mut coordinates = Vec::new();
        for (at, &dimension) in self.dimensions.iter().enumerate() {
            let centres: Vec<_> = self.centres.iter().map(|centre| centre[at]).collect();
            for (height, &centre) in heights.iter_mut().zip(&centres) {
                match dimension {
                    Dimension::Range => *height /= self.bandwidth * TAU.sqrt() * self.mass(centre),
                    Dimension::List(length) => *height *= 1.0 - self.loyalty(length),
                }
            }
            coordinates.push(centres);
        }
        let mut exponents = vec![0.0; count];
        let estimate = |point: &Point| {
            exponents.fill(0.0);
            for ((&dimension, centres), &value) in
                self.dimensions.iter().zip(&coordinates).zip(point)
            {
                match dimension {
                    Dimension::Range => {
                        let steepness = -0.5 / (self.bandwidth * self.bandwidth);
                        add(&mut exponents, centres, |at| steepness * (value - at) * (value - at));
                    }
                    Dimension::List(length) => {
                        let loyalty = self.loyalty(length);
                        let bonus = libm::log1p(loyalty * length as f64 / (1.0 - loyalty));
                        add(&mut exponents, centres, |at| if at == value { bonus } else { 0.0 });
                    }
                }
            }
            exp_in_place(&mut exponents);
            (1.0 + dot(&heights, &exponents)) / (count + 1) as f64
        };
        points.iter().map(estimate).collect()
    }
}

#[inline(always)]
fn add(sums: &mut [f64], centres: &[f64], term: impl Fn(f64) -> f64) {
    vectorized(
        #[inline(always)]
        move || {
            for (sum, &centre) in sums.iter_mut().zip(centres) {
                *sum += term(centre);
            }
        },
    );
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Seed;

    #[test]
    fn estimates_are_the_densities_up_to_rounding() {
        let (mut rng, range) = (Seed(6).rng(), Dimension::Range);
        let dimensions = [range, Dimension::List(2), range, Dimension::List(7)];
        for count in [0, 1, 30, 500] {
            let draw = |_| dimensions.iter().map(|dimension| dimension.draw(&mut rng)).collect();
            let points: Vec<Point> = (0..count + 20).map(draw).collect();
            let centres: Vec<_> = points[..count].iter().collect();
            let parzen = Parzen::new(&dimensions, &centres);
            let points = &points[count..];
            for (point, estimate) in points.iter().zip(parzen.estimates(points)) {
                assert!((estimate / parzen.density(point) - 1.0).abs() < 1e-12, "{count}");
            }
        }
    }
}
