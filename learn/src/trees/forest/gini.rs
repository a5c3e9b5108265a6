//! Gini impurity, for two classes and for any number.
//!
//! The best cut has the largest `Σ lₖ² / L + Σ rₖ² / R`, where `lₖ` and `rₖ` are the weights of
//! class `k` on each side, and `L` and `R` their totals. Moving a row across changes one term of
//! each sum.

use super::votes::Ballots;
use crate::trees::criterion::{Criterion, Cut, Keys, Weighted, WeightedVariance};
use crate::trees::grow::Leaf;
use crate::trees::kernels::{Kernels, Run};

/// A criterion for labelled rows.
pub(super) trait Impurity<'a>: Criterion {
    fn new(labels: &'a [u32], classes: usize) -> Self;

    /// Gives each row a weight, on a grid.
    fn weigh(&mut self, weights: impl Iterator<Item = f64>);

    fn vote(&mut self, leaf: Leaf<Self::Sum>, ballots: &mut Ballots);
}

/// For two classes Gini impurity is twice the variance of the label.
pub(super) struct BinaryGini<'a> {
    labels: &'a [u32],
    variance: WeightedVariance,
}

impl<'a> Impurity<'a> for BinaryGini<'a> {
    fn new(labels: &'a [u32], _: usize) -> Self {
        Self { labels, variance: WeightedVariance::new(labels.len()) }
    }

    fn weigh(&mut self, weights: impl Iterator<Item = f64>) {
        for ((row, &label), weight) in self.variance.rows.iter_mut().zip(self.labels).zip(weights) {
            *row = Weighted { weight, target: weight * f64::from(label) };
        }
    }

    #[inline(always)]
    fn vote(&mut self, Leaf { id, rows, sum }: Leaf<Weighted>, ballots: &mut Ballots) {
        let Weighted { weight, target } = sum;
        if self.is_pure(rows, sum) {
            ballots.unanimous(id, u32::from(target > 0.0));
        } else {
            ballots.divided(id, [(0, (weight - target) / weight), (1, target / weight)]);
        }
    }
}

impl Criterion for BinaryGini<'_> {
    type Sum = Weighted;

    #[inline(always)]
    fn sum(&self, rows: &[u32]) -> Weighted {
        self.variance.sum(rows)
    }

    #[inline(always)]
    fn is_pure(&mut self, _: &[u32], sum: Weighted) -> bool {
        sum.target * (sum.weight - sum.target) == 0.0
    }

    #[inline(always)]
    fn best_allowed_cut(
        &mut self,
        rows: &[u32],
        sum: Weighted,
        allowed: impl Fn(usize) -> bool,
    ) -> Cut<Weighted> {
        self.variance.best_allowed_cut(rows, sum, allowed)
    }

    #[inline(always)]
    fn best_cut(&mut self, kernels: impl Kernels, run: Run, sum: Weighted) -> Cut<Weighted> {
        self.variance.best_cut(kernels, run, sum)
    }
}

pub(super) struct Gini<'a> {
    labels: &'a [u32],
    weights: Vec<f64>,
    keys: Keys,
    /// The weight of each class in the current node.
    totals: Vec<f64>,
    lefts: Vec<f64>,
    /// The running weights of the last scan.
    sums: Vec<f64>,
}

impl<'a> Impurity<'a> for Gini<'a> {
    fn new(labels: &'a [u32], classes: usize) -> Self {
        Self {
            labels,
            weights: vec![0.0; labels.len()],
            keys: Keys::new(labels.len()),
            totals: vec![0.0; classes],
            lefts: vec![0.0; classes],
            sums: vec![0.0; labels.len()],
        }
    }

    fn weigh(&mut self, weights: impl Iterator<Item = f64>) {
        self.weights.clear();
        self.weights.extend(weights);
    }

    fn vote(&mut self, Leaf { id, rows, sum }: Leaf<f64>, ballots: &mut Ballots) {
        if self.is_pure(rows, sum) {
            ballots.unanimous(id, self.labels[rows[0] as usize]);
        } else {
            let present = (0..).zip(&self.totals).filter(|&(_, &total)| total > 0.0);
            ballots.divided(id, present.map(|(class, total)| (class, total / sum)));
        }
    }
}

impl Gini<'_> {
    fn count_classes(&mut self, rows: &[u32]) {
        self.totals.fill(0.0);
        for &row in rows {
            self.totals[self.labels[row as usize] as usize] += self.weights[row as usize];
        }
    }
}

impl Criterion for Gini<'_> {
    type Sum = f64;

    fn sum(&self, rows: &[u32]) -> f64 {
        rows.iter().map(|&row| self.weights[row as usize]).sum()
    }

    fn is_pure(&mut self, rows: &[u32], weight: f64) -> bool {
        self.count_classes(rows);
        self.totals.contains(&weight)
    }

    fn best_allowed_cut(
        &mut self,
        rows: &[u32],
        weight: f64,
        allowed: impl Fn(usize) -> bool,
    ) -> Cut<f64> {
        self.lefts.fill(0.0);
        let mut right_squares: f64 = self.totals.iter().map(|total| total * total).sum();
        let (mut best, mut left_weight, mut left_squares) = (0, 0.0, 0.0);
        for ((&row, kept), left) in rows.iter().zip(&mut self.sums).zip(1..rows.len()) {
            let (class, moved) = (self.labels[row as usize] as usize, self.weights[row as usize]);
            let before = self.lefts[class];
            self.lefts[class] = before + moved;
            left_squares += moved * (2.0 * before + moved);
            right_squares -= moved * (2.0 * (self.totals[class] - before) - moved);
            left_weight += moved;
            *kept = left_weight;
            let right_weight = weight - left_weight;
            let gain = (left_squares * right_weight + right_squares * left_weight)
                / (left_weight * right_weight);
            best = best.max(self.keys.pack(gain.abs(), left) * u64::from(allowed(left)));
        }
        self.keys.unpack(best, |left| self.sums[left - 1])
    }
}
