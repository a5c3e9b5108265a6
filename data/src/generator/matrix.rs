//! The little linear algebra that the generator needs, in a fixed order of summation.
//! Matrices are row-major slices.

/// A pivot this small, relative to its diagonal entry, is rounding error.
const RANK_TOLERANCE: f64 = 1e-12;

pub(super) fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).fold(0.0, |sum, (a, b)| sum + a * b)
}

/// The lower triangle of F·Fᵀ + ridge·I, for F of `rows` rows.
pub(super) fn gram(factor: &[f64], rows: usize, ridge: f64) -> Vec<f64> {
    let columns = factor.len() / rows;
    let mut product = vec![0.0; rows * rows];
    for (i, row) in factor.chunks_exact(columns).enumerate() {
        for (j, other) in factor.chunks_exact(columns).take(i + 1).enumerate() {
            product[i * rows + j] = dot(row, other);
        }
        product[i * rows + i] += ridge;
    }
    product
}

/// Turns the lower triangle of a positive semi-definite matrix into its Cholesky factor.
/// Each missing rank leaves a column of zeros.
pub(super) fn cholesky(mut matrix: Vec<f64>, size: usize) -> Vec<f64> {
    for i in 0..size {
        let (above, rest) = matrix.split_at_mut(i * size);
        let row = &mut rest[..size];
        for (j, done) in above.chunks_exact(size).enumerate() {
            let left = row[j] - dot(&row[..j], &done[..j]);
            row[j] = if done[j] > 0.0 { left / done[j] } else { 0.0 };
        }
        let pivot = row[i] - dot(&row[..i], &row[..i]);
        row[i] = if pivot > RANK_TOLERANCE * row[i] { pivot.sqrt() } else { 0.0 };
    }
    matrix
}

/// Replaces `x` with L⁻¹·x, for lower-triangular L.
pub(super) fn solve_lower(lower: &[f64], x: &mut [f64]) {
    for (i, row) in lower.chunks_exact(x.len()).enumerate() {
        x[i] = (x[i] - dot(&row[..i], &x[..i])) / row[i];
    }
}
