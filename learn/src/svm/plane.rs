//! A linear SVM on explicit features: scaling them for the interior-point solver, and reading the
//! separating plane from its answer.

use super::gram::gather;
use super::interior::Problem;
use super::pairs::Pair;
use super::rowwise::{largest, update};
use crate::simd::{AlignedVec, add_scaled, padded};
use crate::{Context, Result};

/// Keeps the solver's products finite. A feature with such a penalty has no effect anyway.
const LARGEST_PENALTY: f64 = 1e200;

pub(super) struct Plane {
    pub(super) weights: Vec<f64>,
    pub(super) bias: f64,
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
        let (rows, stride) = (pair.rows.len(), padded(pair.rows.len()));
        let mut matrix = AlignedVec::zeros((1 + features.len()) * stride);
        matrix[..rows].copy_from_slice(&pair.signs);
        let mut scales = Vec::new();
        for (feature, column) in features.iter().zip(matrix.chunks_exact_mut(stride).skip(1)) {
            let column = &mut column[..rows];
            gather(feature, &pair.rows, column);
            let mean = column.iter().sum::<f64>() / rows as f64;
            let spread = largest([column], |[value]| (value - mean).abs());
            let is_constant = column.iter().all(|&value| value == column[0]);
            let scale = if is_constant || !spread.is_normal() { 0.0 } else { 1.0 / spread };
            update(column, [&pair.signs], |value, [sign]| sign * (value - mean) * scale);
            scales.push(scale);
        }
        let penalty = |scale: &f64| (scale * scale / largest_cost).min(LARGEST_PENALTY);
        let problem = Problem {
            columns: matrix.chunks_exact(stride).map(|column| &column[..rows]).collect(),
            penalties: [0.0].into_iter().chain(scales.iter().map(penalty)).collect(),
            costs: pair.costs.iter().map(|cost| cost / largest_cost).collect(),
        };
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
    let order = |a: &Kink, b: &Kink| {
        let by_position = (a.sign - a.decision).total_cmp(&(b.sign - b.decision));
        by_position.then_with(|| b.decision.total_cmp(&a.decision))
    };
    // Equal costs add up alike in any order, so that only two kinks need to be in their places.
    let costs_differ = pair.costs.iter().any(|&cost| cost != pair.costs[0]);
    if costs_differ {
        kinks.sort_unstable_by(order);
    }
    let descent: f64 = kinks.iter().filter(|kink| kink.sign > 0.0).map(|kink| kink.cost).sum();
    let first_past = |level: f64| {
        let mut climbed = 0.0;
        let found = kinks.iter().position(|kink| {
            climbed += kink.cost;
            climbed > level
        });
        found.unwrap_or(kinks.len() - 1)
    };
    let (low, high) = (first_past(descent * (1.0 - 1e-10)), first_past(descent * (1.0 + 1e-10)));
    if !costs_differ {
        let (before, ..) = kinks.select_nth_unstable_by(high, order);
        if low < high {
            before.select_nth_unstable_by(low, order);
        }
    }
    let (low, high) = (&kinks[low], &kinks[high]);
    ((low.sign + high.sign) - (low.decision + high.decision)) / 2.0
}
