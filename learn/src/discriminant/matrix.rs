//! Covariance matrices and their Cholesky factors.

use ndarray::ArrayView1;

use crate::simd::{add_scaled, dot, vectorized};
use crate::{Context, Error, Result};

/// The covariances of one fit may take 1 GiB.
const MOST_ENTRIES: usize = 1 << 27;

/// What is left of a feature's variance, given the features before it, counts as at least this
/// share of its variance over all classes. That keeps a singular matrix usable.
const LEAST_VARIANCE_SHARE: f64 = 1e-9;

/// A few rows less a centre, stored feature by feature.
pub(crate) struct Block {
    values: Vec<f64>,
    rows: usize,
}

impl Block {
    /// Few enough to stay in the cache.
    pub(crate) const ROWS: usize = 256;

    /// Each row comes with a factor for its offset from `centre`.
    pub(crate) fn new<'a>(
        rows: impl ExactSizeIterator<Item = (ArrayView1<'a, f64>, f64)>,
        centre: &[f64],
    ) -> Self {
        let mut block = Self { values: vec![0.0; rows.len() * centre.len()], rows: rows.len() };
        for (place, (row, factor)) in rows.enumerate() {
            for (feature, (value, centre)) in row.iter().zip(centre).enumerate() {
                block.values[feature * block.rows + place] = factor * (value - centre);
            }
        }
        block
    }
}

/// The lower triangle of a square matrix, row after row.
pub(crate) struct Triangle {
    entries: Vec<f64>,
    size: usize,
}

impl Triangle {
    /// Fails if `count` matrices of `size` rows would be too large to hold.
    pub(crate) fn check_room(count: usize, size: usize) -> Result<()> {
        if count.saturating_mul(row_start(size)) <= MOST_ENTRIES {
            return Ok(());
        }
        Err(Error::Failed(format!(
            "{count} covariance matrices of {size} features would take over 1 GiB; use fewer columns"
        )))
    }

    pub(crate) fn zeros(size: usize) -> Self {
        Self { entries: vec![0.0; row_start(size)], size }
    }

    /// Up to and including the diagonal.
    #[inline(always)]
    pub(super) fn row(&self, row: usize) -> &[f64] {
        &self.entries[row_start(row)..][..=row]
    }

    pub(crate) fn add_scaled(&mut self, factor: f64, other: &Self) {
        add_scaled(&mut self.entries, factor, &other.entries);
    }

    /// Multiplies every entry by `factor`, then adds a diagonal matrix.
    pub(crate) fn blend(&mut self, factor: f64, diagonal: impl Fn(usize) -> f64) {
        for entry in &mut self.entries {
            *entry *= factor;
        }
        for row in 0..self.size {
            self.entries[row_start(row) + row] += diagonal(row);
        }
    }

    /// Adds XᵀX.
    pub(super) fn add_products(&mut self, x: &Block, context: &Context) -> Result<()> {
        let features = || x.values.chunks_exact(x.rows);
        for (row, feature) in features().enumerate() {
            context.check()?;
            for (entry, other) in self.entries[row_start(row)..][..=row].iter_mut().zip(features())
            {
                *entry += dot(feature, other);
            }
        }
        Ok(())
    }
}

#[inline(always)]
fn row_start(row: usize) -> usize {
    row * (row + 1) / 2
}

/// L, where L Lᵀ is a covariance matrix Σ.
pub(crate) struct Cholesky(Triangle);

impl Cholesky {
    /// `variances` are those over all classes. A feature that has none gets variance 1 in every
    /// class, and so favours none.
    pub(crate) fn new(mut matrix: Triangle, variances: &[f64], context: &Context) -> Result<Self> {
        for (i, &variance) in variances.iter().enumerate() {
            context.check()?;
            let (above, rest) = matrix.entries.split_at_mut(row_start(i));
            let (row, rest) = rest.split_at_mut(i);
            substitute(above, row);
            let left = (rest[0] - dot(row, row)).max(LEAST_VARIANCE_SHARE * variance);
            rest[0] = if variance > 0.0 { left.sqrt() } else { 1.0 };
        }
        Ok(Self(matrix))
    }

    /// ln |Σ|
    pub(crate) fn log_determinant(&self) -> f64 {
        (0..self.0.size).map(|i| 2.0 * libm::log(self.0.row(i)[i])).sum()
    }

    /// Σ⁻¹ x
    pub(crate) fn solve(&self, mut x: Vec<f64>) -> Vec<f64> {
        substitute(&self.0.entries, &mut x);
        for i in (0..x.len()).rev() {
            let value = x[i] / self.0.row(i)[i];
            x[i] = value;
            add_scaled(&mut x[..i], -value, self.0.row(i));
        }
        x
    }

    /// xᵀ Σ⁻¹ x for each row x of a block. Each lane of a vector holds another row.
    pub(crate) fn squared_distances(&self, Block { mut values, rows }: Block) -> Vec<f64> {
        let mut distances = vec![0.0; rows];
        vectorized(
            #[inline(always)]
            || {
                for i in 0..self.0.size {
                    let (done, rest) = values.split_at_mut(i * rows);
                    let (feature, factors) = (&mut rest[..rows], self.0.row(i));
                    for (earlier, factor) in done.chunks_exact(rows).zip(factors) {
                        for (value, earlier) in feature.iter_mut().zip(earlier) {
                            *value -= factor * earlier;
                        }
                    }
                    for (value, distance) in feature.iter_mut().zip(&mut distances) {
                        *value /= factors[i];
                        *distance += *value * *value;
                    }
                }
            },
        );
        distances
    }
}

/// Replaces `x` by L⁻¹ x, for as much of the packed triangle L as it is long.
fn substitute(lower: &[f64], x: &mut [f64]) {
    for i in 0..x.len() {
        let row = &lower[row_start(i)..];
        x[i] = (x[i] - dot(&row[..i], &x[..i])) / row[i];
    }
}
