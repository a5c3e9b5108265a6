//! The little linear algebra that the generator needs, in a fixed order of summation.
//! Matrices are row-major slices.

use std::array::from_fn;

use crate::lanes::{LANES, Lanes, get_lane, set_lane, vectorized};
use crate::stop::{Stopped, check};

/// A pivot this small, relative to its diagonal entry, is rounding error.
const RANK_TOLERANCE: f64 = 1e-12;

/// Rows that share a pass over a panel: as many as AVX2 has registers for.
const ROWS_AT_ONCE: usize = 3;

pub(super) fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).fold(0.0, |sum, (a, b)| sum + a * b)
}

/// The lower triangle of F·Fᵀ + ridge·I, for F of `rows` rows.
pub(super) fn gram(
    factor: &[f64],
    rows: usize,
    ridge: f64,
    should_stop: &dyn Fn() -> bool,
) -> Result<Vec<f64>, Stopped> {
    let columns = factor.len() / rows;
    let row = |i: usize| &factor[i * columns..][..columns];
    let mut product = vec![0.0; rows * rows];
    for first in (0..rows).step_by(LANES) {
        check(should_stop)?;
        let block = first..rows.min(first + LANES);
        if first > 0 {
            let (mut panel, mut dots) = (vec![Lanes::ZERO; columns], vec![Lanes::ZERO; first]);
            for i in block.clone() {
                set_lane(&mut panel, i - first, row(i));
            }
            multiply(factor, &panel, &mut dots);
            for i in block.clone() {
                get_lane(&dots, i - first, &mut product[i * rows..]);
            }
        }
        for i in block {
            for j in first..=i {
                product[i * rows + j] = dot(row(i), row(j));
            }
            product[i * rows + i] += ridge;
        }
    }
    Ok(product)
}

/// Turns the lower triangle of a positive semi-definite matrix into its Cholesky factor.
/// Each missing rank leaves a column of zeros.
pub(super) fn cholesky(
    mut matrix: Vec<f64>,
    size: usize,
    should_stop: &dyn Fn() -> bool,
) -> Result<Vec<f64>, Stopped> {
    for first in (0..size).step_by(LANES) {
        check(should_stop)?;
        let block = first..size.min(first + LANES);
        let mut panel = vec![Lanes::ZERO; first];
        for i in block.clone() {
            set_lane(&mut panel, i - first, &matrix[i * size..]);
        }
        if first > 0 {
            solve_panel(&matrix, size, &mut panel);
        }
        for i in block {
            let (above, row) = matrix.split_at_mut(i * size);
            get_lane(&panel, i - first, row);
            for (j, done) in above.chunks_exact(size).enumerate().skip(first) {
                let left = row[j] - dot(&row[..j], &done[..j]);
                row[j] = if done[j] > 0.0 { left / done[j] } else { 0.0 };
            }
            let pivot = row[i] - dot(&row[..i], &row[..i]);
            row[i] = if pivot > RANK_TOLERANCE * row[i] { pivot.sqrt() } else { 0.0 };
        }
    }
    Ok(matrix)
}

/// Replaces `x` with L⁻¹·x, for lower-triangular L.
pub(super) fn solve_lower(lower: &[f64], x: &mut [f64]) {
    for (i, row) in lower.chunks_exact(x.len()).enumerate() {
        x[i] = (x[i] - dot(&row[..i], &x[..i])) / row[i];
    }
}

/// [`solve_lower`] for each point of a panel, with as much of L, of `size` columns, as that needs.
/// A missing rank gives 0.
pub(super) fn solve_panel(lower: &[f64], size: usize, panel: &mut [Lanes]) {
    vectorized(
        #[inline(always)]
        || {
            for first in (0..panel.len()).step_by(ROWS_AT_ONCE) {
                let sums = dots(lower, size, first, &panel[..first]);
                for (i, mut sum) in (first..panel.len()).zip(sums) {
                    let row = &lower[i * size..];
                    for j in first..i {
                        sum = sum + Lanes::splat(row[j]) * panel[j];
                    }
                    panel[i] = if row[i] > 0.0 {
                        (panel[i] - sum) / Lanes::splat(row[i])
                    } else {
                        Lanes::ZERO
                    };
                }
            }
        },
    );
}

/// Multiplies each point of a panel by as many rows of `matrix` as `products` has room for.
pub(super) fn multiply(matrix: &[f64], panel: &[Lanes], products: &mut [Lanes]) {
    vectorized(
        #[inline(always)]
        || {
            for (block, products) in products.chunks_mut(ROWS_AT_ONCE).enumerate() {
                let sums = dots(matrix, panel.len(), block * ROWS_AT_ONCE, panel);
                products.copy_from_slice(&sums[..products.len()]);
            }
        },
    );
}

/// The [`dot`] of each point with each row from `first` on. Past the end, the last row repeats.
#[inline(always)]
fn dots(matrix: &[f64], columns: usize, first: usize, panel: &[Lanes]) -> [Lanes; ROWS_AT_ONCE] {
    let start = |row: usize| ((first + row) * columns).min(matrix.len() - columns);
    let rows: [_; ROWS_AT_ONCE] = from_fn(|row| &matrix[start(row)..][..panel.len()]);
    let mut sums = [Lanes::ZERO; ROWS_AT_ONCE];
    for (column, &values) in panel.iter().enumerate() {
        for (sum, row) in sums.iter_mut().zip(rows) {
            *sum = *sum + Lanes::splat(row[column]) * values;
        }
    }
    sums
}
