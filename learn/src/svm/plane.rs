//! A linear SVM on explicit features: scaling them for the interior-point solver, and reading the
//! separating plane from its answer.

use super::interior::Problem;
use super::pairs::Pair;
use crate::simd::add_scaled;
use crate::{Context, Result};

/// Keeps the solver's products finite. A feature with such a penalty has no effect anyway.
const LARGEST_PENALTY: f64 = 1e200;

pub(super) struct Plane {
    weights: Vec<f64>,
    bias: f64,
    pub(super) converged: bool,
}

impl Plane {
    /// `features` holds all training rows, column by column.
    pub(super) fn fit(
        features: &[Vec<f64>],
        pair: &Pair,
        max_steps: usize,
        context: &Context,
    ) -> Result<Self> {
        // Neither centring nor scaling changes the optimum: the bias takes up the first, and each
        // weight's penalty the second.
        let largest_cost = pair.costs.iter().copied().fold(0.0, f64::max);
        let mut problem = Problem {
            columns: vec![pair.signs.clone()],
            penalties: vec![0.0],
            costs: pair.costs.iter().map(|cost| cost / largest_cost).collect(),
        };
        let mut scales = Vec::new();
        for feature in features {
            let mut column: Vec<_> = pair.rows.iter().map(|&row| feature[row]).collect();
            let mean = column.iter().sum::<f64>() / column.len() as f64;
            let spread = column.iter().map(|value| (value - mean).abs()).fold(0.0, f64::max);
            let is_constant = column.iter().all(|&value| value == column[0]);
            let scale = if is_constant || !spread.is_normal() { 0.0 } else { 1.0 / spread };
            for (value, sign) in column.iter_mut().zip(&pair.signs) {
                *value = sign * (*value - mean) * scale;
            }
            problem.columns.push(column);
            problem.penalties.push((scale * scale / largest_cost).min(LARGEST_PENALTY));
            scales.push(scale);
        }
        let (scaled, converged) = problem.solve(max_steps, context)?;
        let weights =
            scaled[1..].iter().zip(scales).map(|(weight, scale)| weight * scale).collect();
        let mut plane = Self { weights, bias: 0.0, converged };
        plane.bias = best_bias(pair, &plane.decide(features));
        Ok(plane)
    }

    /// The decision on each row of `features`.
    pub(super) fn decide(&self, features: &[Vec<f64>]) -> Vec<f64> {
        let mut decisions = vec![0.0; features.first().map_or(0, Vec::len)];
        for (feature, &weight) in features.iter().zip(&self.weights) {
            add_scaled(&mut decisions, weight, feature);
        }
        decisions.iter_mut().for_each(|decision| *decision += self.bias);
        decisions
    }
}

/// The bias with the least hinge loss. Where a whole range has it, as when the kernel is nearly 0
/// and the classes are of one size, the solver's choice is arbitrary; this takes the middle, as
/// libsvm does.
///
/// The loss is piecewise linear in the bias. Its slope starts at minus the positive rows' cost, and
/// grows by a row's cost where that row crosses its margin.
fn best_bias(pair: &Pair, unbiased: &[f64]) -> f64 {
    struct Kink {
        sign: f64,
        decision: f64,
        cost: f64,
    }
    let mut kinks: Vec<_> = (pair.rows.iter().zip(&pair.signs).zip(&pair.costs))
        .map(|((&row, &sign), &cost)| Kink { sign, decision: unbiased[row], cost })
        .collect();
    // A kink lies at sign - decision. The two stay apart so that tiny decisions survive.
    kinks.sort_unstable_by(|a, b| {
        let by_position = (a.sign - a.decision).total_cmp(&(b.sign - b.decision));
        by_position.then(b.decision.total_cmp(&a.decision))
    });
    let descent: f64 = kinks.iter().filter(|kink| kink.sign > 0.0).map(|kink| kink.cost).sum();
    let first_past = |level: f64| {
        let mut climbed = 0.0;
        let found = kinks.iter().position(|kink| {
            climbed += kink.cost;
            climbed > level
        });
        &kinks[found.unwrap_or(kinks.len() - 1)]
    };
    let (low, high) = (first_past(descent * (1.0 - 1e-10)), first_past(descent * (1.0 + 1e-10)));
    ((low.sign + high.sign) - (low.decision + high.decision)) / 2.0
}
