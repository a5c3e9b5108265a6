//! One cloud of points, after Hirschberger, Qi and Steuer (2007).
//!
//! With e and v drawn from their ranges, the entries of an M × n matrix F are normal with mean
//! ê = √(e/n) and variance v̂ = −ê² + √(ê⁴ + v/n), so that the off-diagonal entries of the
//! covariance F·Fᵀ have mean e and variance v. The cloud is then shifted and turned.

use std::f64::consts::TAU;

use super::matrix::{cholesky, dot, gram};
use super::stream::Stream;
use crate::Recipe;
use crate::stop::to_the_end;

const SHIFT: [f64; 2] = [-20.0, 20.0];

/// The distribution of `mean + factor · z`, for standard normal z.
#[derive(Clone, Debug)]
pub(super) struct Cloud {
    pub class: usize,
    pub points: usize,
    pub mean: Vec<f64>,
    /// A row for each dimension, and at most as many columns.
    pub factor: Vec<f64>,
}

impl Cloud {
    pub(super) fn centred(recipe: &Recipe, class: usize, points: usize, rng: &mut Stream) -> Self {
        let dimensions = recipe.dimensions;
        let columns = recipe.covariance_columns.unwrap_or(points);
        let e = rng.uniform(recipe.covariance_mean) / columns as f64;
        let v = rng.uniform(recipe.covariance_variance) / recipe.alpha / columns as f64;
        // This form of v̂ does not cancel when v is small.
        let variance = if v > 0.0 { v / (e + (e * e + v).sqrt()) } else { 0.0 };
        let (centre, spread) = (e.sqrt(), variance.sqrt());
        let mut factor: Vec<f64> =
            (0..dimensions * columns).map(|_| centre + spread * rng.normal()).collect();
        // A square factor of the same covariance keeps the cost of a point independent of n.
        if columns > dimensions {
            factor = to_the_end(|never| {
                cholesky(gram(&factor, dimensions, 0.0, never)?, dimensions, never)
            });
        }
        Self { class, points, mean: vec![0.0; dimensions], factor }
    }

    /// Shifts the cloud, then turns it about the origin in the plane of two dimensions.
    pub(super) fn placed(mut self, rng: &mut Stream) -> Self {
        self.mean.fill_with(|| rng.uniform(SHIFT));
        let first = rng.below(self.mean.len());
        let second = rng.other_than(first, self.mean.len());
        let (sin, cos) = libm::sincos(rng.uniform([0.0, TAU]));
        let turn = |values: &mut [f64], i: usize, j: usize| {
            (values[i], values[j]) =
                (cos * values[i] - sin * values[j], sin * values[i] + cos * values[j]);
        };
        turn(&mut self.mean, first, second);
        let columns = self.columns();
        for column in 0..columns {
            turn(&mut self.factor, first * columns + column, second * columns + column);
        }
        self
    }

    pub(super) fn columns(&self) -> usize {
        self.factor.len() / self.mean.len()
    }

    /// Writes `mean + factor · z`.
    pub(super) fn transform(&self, z: &[f64], point: &mut [f64]) {
        for ((x, mean), row) in point.iter_mut().zip(&self.mean).zip(self.factor.chunks(z.len())) {
            *x = mean + dot(row, z);
        }
    }
}
