//! Covariance matrices.

use ndarray::ArrayView1;

use crate::simd::{DOTS, add_scaled, dots};
use crate::{Context, Error, Result};

/// The covariances of one fit may take 1 GiB.
const MOST_ENTRIES: usize = 1 << 27;

/// A few rows less a centre, stored feature by feature.
pub(super) struct Block {
    values: Vec<f64>,
    rows: usize,
}

impl Block {
    /// Few enough to stay in the cache.
    pub(super) const ROWS: usize = 256;

    /// Each row comes with a factor for its offset from `centre`.
    pub(super) fn new<'a>(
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
#[derive(Clone)]
pub(crate) struct Triangle {
    pub(super) entries: Vec<f64>,
    pub(super) size: usize,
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
        let features: Vec<_> = x.values.chunks_exact(x.rows).collect();
        for (row, feature) in features.iter().enumerate() {
            context.check()?;
            let entries = self.entries[row_start(row)..][..=row].chunks_mut(DOTS);
            for (entries, others) in entries.zip(features[..=row].chunks(DOTS)) {
                for (entry, product) in entries.iter_mut().zip(dots(others, feature)) {
                    *entry += product;
                }
            }
        }
        Ok(())
    }
}

#[inline(always)]
pub(super) fn row_start(row: usize) -> usize {
    row * (row + 1) / 2
}
