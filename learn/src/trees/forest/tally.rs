//! Scores cuts one at a time, with exactly the gains of [`super::gini`].
//!
//! A cut can be reached by a jump, since its sums are exact: the weights are whole numbers, or the
//! task has two classes and needs no squares.

use crate::trees::criterion::{Keys, Weighted};

/// How cuts are scored, and which are allowed.
#[derive(Clone, Copy)]
pub(crate) struct Rules {
    pub(super) keys: Keys,
    /// Whether the whole task has two classes. That has its own formula, and so its own rounding.
    pub(super) is_binary: bool,
    /// The fewest rows on either side.
    pub(super) least: usize,
}

/// A node's classes, and how much of each is left of a cut.
pub(super) struct Tally {
    pub(super) rules: Rules,
    rows: usize,
    totals: Vec<f64>,
    weight: f64,
    lefts: Vec<f64>,
    pub(super) left_rows: usize,
    left_weight: f64,
    /// `Σ lₖ²` and `Σ rₖ²`.
    squares: [f64; 2],
}

impl Tally {
    pub(super) fn new(rules: Rules) -> Self {
        let (totals, lefts, squares) = Default::default();
        let (rows, weight, left_rows, left_weight) = Default::default();
        Self { rules, rows, totals, weight, lefts, left_rows, left_weight, squares }
    }

    /// Starts on a node, given the weight of each of its classes, from the lowest up.
    #[inline(always)]
    pub(super) fn enter(&mut self, rows: usize, totals: impl Iterator<Item = f64>) {
        self.rows = rows;
        self.totals.clear();
        self.totals.extend(totals);
        self.weight = self.totals.iter().sum();
        self.lefts.resize(self.totals.len(), 0.0);
    }

    /// Puts the cut where `rows` rows are on its left, with the weight `left(place)` of each class.
    /// The rows matter only if a side needs more than one.
    #[inline(always)]
    pub(super) fn seek(&mut self, rows: usize, left: impl Fn(usize) -> f64) {
        let (mut weight, mut squares) = (0.0, [0.0; 2]);
        for (place, (kept, total)) in self.lefts.iter_mut().zip(&self.totals).enumerate() {
            let (left, right) = (left(place), total - left(place));
            (*kept, weight) = (left, weight + left);
            squares = [squares[0] + left * left, squares[1] + right * right];
        }
        (self.left_rows, self.left_weight, self.squares) = (rows, weight, squares);
    }

    /// Moves one row, of the class at `place`, to the left.
    #[inline(always)]
    pub(super) fn shift(&mut self, place: usize, weight: f64) {
        let before = self.lefts[place];
        self.lefts[place] = before + weight;
        self.squares[0] += weight * (2.0 * before + weight);
        self.squares[1] -= weight * (2.0 * (self.totals[place] - before) - weight);
        self.left_weight += weight;
        self.left_rows += 1;
    }

    /// The gain of the present cut, which is above 0, if that cut is allowed. It is 0 if not.
    #[inline(always)]
    pub(super) fn gain(&self) -> u64 {
        let (weight, left) = (self.weight, self.left_weight);
        let gain = if self.rules.is_binary {
            let mean = self.totals[1] / weight;
            Weighted { weight: left, target: self.lefts[1] }.gain(weight, mean)
        } else {
            let right = weight - left;
            (self.squares[0] * right + self.squares[1] * left) / (left * right)
        };
        let (least, fewer) = (self.rules.least, self.left_rows.min(self.rows - self.left_rows));
        let is_allowed = if least > 1 { fewer >= least } else { 0.0 < left && left < weight };
        (gain.to_bits() | self.rules.keys.mask) * u64::from(is_allowed)
    }
}
