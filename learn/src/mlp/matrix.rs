//! Single-precision matrices and their product.
//!
//! Each lane of a vector holds another column of the product, so every entry is summed in the order
//! of a plain loop. Tiling and the width of a vector change no bit.

use std::array::from_fn;

use pulp::{Simd, WithSimd};

use crate::simd::instruction_set;

/// The lanes of the widest vector. A product's columns come in multiples of this.
pub(super) const LANES: usize = 16;

const TILE_ROWS: usize = 4;

/// Row-major.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Matrix {
    pub(super) values: Vec<f32>,
    pub(super) columns: usize,
}

/// A matrix or its transpose, as the left side of a product.
#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    values: &'a [f32],
    rows: usize,
    row_step: usize,
    column_step: usize,
}

impl Matrix {
    pub(super) fn zeros(rows: usize, columns: usize) -> Self {
        Self { values: vec![0.0; rows * columns], columns }
    }

    pub(super) fn rows(&self) -> usize {
        self.values.len() / self.columns
    }

    pub(super) fn row(&self, row: usize) -> &[f32] {
        &self.values[row * self.columns..][..self.columns]
    }

    pub(super) fn view(&self) -> View<'_> {
        View { values: &self.values, rows: self.rows(), row_step: self.columns, column_step: 1 }
    }

    pub(super) fn transposed(&self) -> View<'_> {
        View { values: &self.values, rows: self.columns, row_step: 1, column_step: self.columns }
    }

    /// Becomes some rows of `other`.
    pub(super) fn select(&mut self, other: &Self, rows: &[usize]) {
        self.columns = other.columns;
        self.values.clear();
        for &row in rows {
            self.values.extend_from_slice(other.row(row));
        }
    }

    /// Becomes the transpose of `other`, both of whose sides are multiples of [`LANES`].
    pub(super) fn transpose(&mut self, other: &Self) {
        self.reshape(other.columns, other.rows());
        for (band, rows) in other.values.chunks_exact(LANES * other.columns).enumerate() {
            for (column, ours) in self.values.chunks_exact_mut(self.columns).enumerate() {
                ours.as_chunks_mut::<LANES>().0[band] =
                    from_fn(|row| rows[row * other.columns + column]);
            }
        }
    }

    /// Becomes `left · right`.
    pub(super) fn multiply(&mut self, left: View, right: &Self) {
        debug_assert!(right.columns.is_multiple_of(LANES));
        self.reshape(left.rows, right.columns);
        instruction_set().dispatch(Product { left, right, out: &mut self.values });
    }

    fn reshape(&mut self, rows: usize, columns: usize) {
        self.values.resize(rows * columns, 0.0);
        self.columns = columns;
    }
}

struct Product<'a> {
    left: View<'a>,
    right: &'a Matrix,
    out: &'a mut [f32],
}

impl WithSimd for Product<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        // A tile's sums must fit in the registers, of which AVX2 has half as many as the others.
        let done = match S::F32_LANES {
            1 => self.fill_from::<S, 8>(simd, 0),
            8 => 0,
            _ => self.fill_from::<S, 4>(simd, 0),
        };
        let done = self.fill_from::<S, 2>(simd, done);
        self.fill_from::<S, 1>(simd, done);
    }
}

impl Product<'_> {
    /// Fills bands of `VECTORS` vectors' width while they fit. Returns the first column left over.
    #[inline(always)]
    fn fill_from<S: Simd, const VECTORS: usize>(&mut self, simd: S, mut column: usize) -> usize {
        let (width, columns) = (VECTORS * S::F32_LANES, self.right.columns);
        while column + width <= columns {
            for (tile, out) in self.out.chunks_mut(TILE_ROWS * columns).enumerate() {
                let sums = sum_tile::<S, VECTORS>(simd, self.left, self.right, tile, column);
                for (out, sums) in out.chunks_exact_mut(columns).zip(sums) {
                    S::as_mut_simd_f32s(&mut out[column..][..width]).0.copy_from_slice(&sums);
                }
            }
            column += width;
        }
        column
    }
}

/// Past the end of `left`, its last row repeats.
#[inline(always)]
fn sum_tile<S: Simd, const VECTORS: usize>(
    simd: S,
    left: View,
    right: &Matrix,
    tile: usize,
    column: usize,
) -> [[S::f32s; VECTORS]; TILE_ROWS] {
    let start = |row: usize| (tile * TILE_ROWS + row).min(left.rows - 1) * left.row_step;
    // Slices of one length need only one check of bounds between them.
    let span = (right.rows() - 1) * left.column_step + 1;
    let rows: [_; TILE_ROWS] = from_fn(|row| &left.values[start(row)..][..span]);
    let mut sums = [[simd.splat_f32s(0.0); VECTORS]; TILE_ROWS];
    for (inner, others) in right.values.chunks_exact(right.columns).enumerate() {
        let others = S::as_simd_f32s(&others[column..][..VECTORS * S::F32_LANES]).0;
        for row in 0..TILE_ROWS {
            let factor = simd.splat_f32s(rows[row][inner * left.column_step]);
            for vector in 0..VECTORS {
                let term = simd.mul_f32s(factor, others[vector]);
                sums[row][vector] = simd.add_f32s(sums[row][vector], term);
            }
        }
    }
    sums
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Seed;
    use crate::simd::testing::on_every_instruction_set;

    #[test]
    fn a_product_has_the_bits_of_a_plain_loop_on_every_instruction_set() {
        let mut rng = Seed(1).rng();
        for _ in 0..20 {
            let (rows, inner) = (1 + rng.below(13), 1 + rng.below(40));
            let columns = LANES * (1 + rng.below(8));
            let [left, turned, right] =
                [(rows, inner), (inner, rows), (inner, columns)].map(|(rows, columns)| Matrix {
                    values: (0..rows * columns).map(|_| rng.unit() as f32 - 0.5).collect(),
                    columns,
                });
            let check = |view: View, entry: &dyn Fn(usize, usize) -> f32| {
                let product = on_every_instruction_set(|| {
                    let mut product = Matrix::zeros(1, 1);
                    product.multiply(view, &right);
                    product
                });
                let plain = |i, j| (0..inner).fold(0.0, |s, k| s + entry(i, k) * right.row(k)[j]);
                let plain = (0..rows * columns).map(|at| plain(at / columns, at % columns));
                assert_eq!(product.values, plain.collect::<Vec<f32>>());
            };
            check(left.view(), &|i, k| left.row(i)[k]);
            check(turned.transposed(), &|i, k| turned.row(k)[i]);
        }
    }
}
