//! Gini impurity for any number of classes.
//!
//! The best cut has the largest `Σ lₖ² / L + Σ rₖ² / R`, where `lₖ` and `rₖ` are the weights of
//! class `k` on each side, and `L` and `R` their totals. Moving a row across changes one term of
//! each sum.

use super::criterion::{Criterion, Cut, Keys};

pub(super) struct Gini<'a> {
    labels: &'a [u32],
    /// Of each row, on a grid.
    pub(super) weights: Vec<f64>,
    keys: Keys,
    /// The weight of each class in the current node.
    totals: Vec<f64>,
    lefts: Vec<f64>,
    /// The running weights of the last scan.
    sums: Vec<f64>,
}

impl<'a> Gini<'a> {
    pub(super) fn new(labels: &'a [u32], classes: usize) -> Self {
        Self {
            labels,
            weights: vec![0.0; labels.len()],
            keys: Keys::new(labels.len()),
            totals: vec![0.0; classes],
            lefts: vec![0.0; classes],
            sums: vec![0.0; labels.len()],
        }
    }
}

impl Criterion for Gini<'_> {
    type Sum = f64;

    fn sum(&self, rows: &[u32]) -> f64 {
        rows.iter().map(|&row| self.weights[row as usize]).sum()
    }

    fn is_pure(&mut self, rows: &[u32], weight: f64) -> bool {
        self.totals.fill(0.0);
        for &row in rows {
            self.totals[self.labels[row as usize] as usize] += self.weights[row as usize];
        }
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
