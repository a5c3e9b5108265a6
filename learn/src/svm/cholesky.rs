//! Solves a symmetric system that is positive definite, or nearly so.

use crate::simd::{add_scaled, dot};

/// L, row by row, where L Lᵀ is the matrix.
pub(super) struct Cholesky(Vec<Vec<f64>>);

impl Cholesky {
    /// Takes the rows of the lower triangle. A pivot that is lost in rounding is made infinite,
    /// which leaves that unknown at 0: the usual remedy in interior-point methods.
    pub(super) fn new(mut rows: Vec<Vec<f64>>) -> Self {
        for i in 0..rows.len() {
            let (above, rest) = rows.split_at_mut(i);
            let row = &mut rest[0];
            substitute(above, &mut row[..i]);
            let pivot = row[i] - dot(&row[..i], &row[..i]);
            row[i] = if pivot > 4.0 * f64::EPSILON * row[i] { pivot.sqrt() } else { f64::INFINITY };
        }
        Self(rows)
    }

    /// Replaces a right-hand side by the solution.
    pub(super) fn solve(&self, values: &mut [f64]) {
        substitute(&self.0, values);
        for (i, row) in self.0.iter().enumerate().rev() {
            let value = values[i] / row[i];
            values[i] = value;
            add_scaled(&mut values[..i], -value, row);
        }
    }
}

/// Solves a lower triangular system in place.
fn substitute(rows: &[Vec<f64>], values: &mut [f64]) {
    for (i, row) in rows.iter().enumerate() {
        values[i] = (values[i] - dot(&row[..i], &values[..i])) / row[i];
    }
}
