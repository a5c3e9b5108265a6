//! The product of two matrices.
//!
//! Each lane of a vector holds another column of the product, so every entry is summed in the order
//! of a plain loop. Tiling and the width of a vector change no bit.

use std::ops::Range;

use pulp::bytemuck::Pod;
use pulp::{Scalar128b, Simd, WithSimd};

use super::instruction_set;

/// The terms of each sum that one pass adds: the band of the right side then stays in the cache.
const DEPTH: usize = 128;

/// A floating-point type, with its vectors.
pub(crate) trait Real: Pod + Default {
    type Vector<S: Simd>: Pod;

    fn splat<S: Simd>(self, simd: S) -> Self::Vector<S>;

    /// `sum + a · b`, rounded twice.
    fn add_term<S: Simd>(
        simd: S,
        sum: Self::Vector<S>,
        a: Self::Vector<S>,
        b: Self::Vector<S>,
    ) -> Self::Vector<S>;
}

impl Real for f64 {
    type Vector<S: Simd> = S::f64s;

    #[inline(always)]
    fn splat<S: Simd>(self, simd: S) -> S::f64s {
        simd.splat_f64s(self)
    }

    #[inline(always)]
    fn add_term<S: Simd>(simd: S, sum: S::f64s, a: S::f64s, b: S::f64s) -> S::f64s {
        simd.add_f64s(sum, simd.mul_f64s(a, b))
    }
}

impl Real for f32 {
    type Vector<S: Simd> = S::f32s;

    #[inline(always)]
    fn splat<S: Simd>(self, simd: S) -> S::f32s {
        simd.splat_f32s(self)
    }

    #[inline(always)]
    fn add_term<S: Simd>(simd: S, sum: S::f32s, a: S::f32s, b: S::f32s) -> S::f32s {
        simd.add_f32s(sum, simd.mul_f32s(a, b))
    }
}

/// A matrix or its transpose, as a side of a product.
#[derive(Clone, Copy)]
pub(crate) struct View<'a, T> {
    pub(super) values: &'a [T],
    pub(super) rows: usize,
    pub(super) columns: usize,
    pub(super) row_step: usize,
    pub(super) column_step: usize,
}

impl<T> View<'_, T> {
    pub(crate) fn transposed(self) -> Self {
        let Self { values, rows, columns, row_step, column_step } = self;
        Self { values, rows: columns, columns: rows, row_step: column_step, column_step: row_step }
    }
}

/// Writes `left · right` to `out`, or `adds` it. The rows of `out` are padded as those of `right`.
pub(super) fn product<T: Real>(out: &mut [T], left: View<T>, right: View<T>, adds: bool) {
    assert_eq!(left.columns, right.rows);
    for first in (0..right.rows).step_by(DEPTH) {
        let (terms, adds) = (first..right.rows.min(first + DEPTH), adds || first > 0);
        instruction_set().dispatch(Pass { out, left, right, terms, adds });
    }
}

/// Some of the terms of every sum.
struct Pass<'a, T> {
    out: &'a mut [T],
    left: View<'a, T>,
    right: View<'a, T>,
    terms: Range<usize>,
    adds: bool,
}

impl<T: Real> WithSimd for Pass<'_, T> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        // Arrays of a few numbers compile to the short vectors that every processor has.
        if const { lanes::<T, S>() == 1 } { self.cover(Scalar128b) } else { self.cover(simd) }
    }
}

impl<T: Real> Pass<'_, T> {
    /// Covers the product with tiles whose sums fit in 16 registers. They are two vectors wide but
    /// for an odd band, and as even in height as can be, since a low tile waits on its own sums.
    #[inline(always)]
    fn cover<S: Simd>(mut self, simd: S) {
        let (rows, vectors) = (self.left.rows, self.right.columns.div_ceil(lanes::<T, S>()));
        let odd = if vectors.is_multiple_of(2) { 0 } else { vectors.min(3) };
        for (width, vectors) in [(odd, 0..odd), (2, odd..vectors)] {
            if vectors.is_empty() || rows == 0 {
                continue;
            }
            let tiles = if width == 3 { rows.div_ceil(3) } else { rows.div_ceil(6) };
            let (low, in_high_tiles) = (rows / tiles, rows % tiles * (rows / tiles + 1));
            for (height, rows) in [(low + 1, 0..in_high_tiles), (low, in_high_tiles..rows)] {
                macro_rules! fill {
                    ($($width:literal: $($height:literal)*;)*) => {
                        match (width, height) {
                            _ if rows.is_empty() => {}
                            $($(($width, $height) => {
                                self.fill::<S, $height, $width>(simd, rows, vectors.clone());
                            })*)*
                            _ => unreachable!("no tile is {height} by {width}"),
                        }
                    };
                }
                fill!(1: 1 2 3 4 5 6; 2: 1 2 3 4 5 6; 3: 1 2 3;);
            }
        }
    }

    /// Fills some `vectors` of some `rows` with tiles of `HEIGHT` rows by `WIDTH` vectors.
    #[inline(always)]
    #[expect(unsafe_code, reason = "checks of bounds would outnumber the arithmetic")]
    fn fill<S: Simd, const HEIGHT: usize, const WIDTH: usize>(
        &mut self,
        simd: S,
        rows: Range<usize>,
        vectors: Range<usize>,
    ) {
        let (left, right, terms, adds) = (self.left, self.right, self.terms.clone(), self.adds);
        let (lanes, stride) = (lanes::<T, S>(), right.row_step);
        let (tiles, bands) = (rows.len() / HEIGHT, vectors.len() / WIDTH);
        let last_of_left = (rows.end - 1) * left.row_step + (terms.end - 1) * left.column_step;
        assert!(last_of_left < left.values.len() && vectors.end * lanes <= stride);
        assert!(terms.end * stride <= right.values.len() && rows.end * stride <= self.out.len());
        let (factors, others, out) =
            (left.values.as_ptr(), right.values.as_ptr(), self.out.as_mut_ptr());
        for column in (0..bands).map(|band| (vectors.start + band * WIDTH) * lanes) {
            for top in (0..tiles).map(|tile| rows.start + tile * HEIGHT) {
                // SAFETY: each row is below `rows.end`, each term below `terms.end`, and a band
                // ends by `vectors.end`, so by the assertions every access is inside its slice.
                // Vectors are plain data, and are read and written unaligned.
                unsafe {
                    let band_of = |row: usize| {
                        out.add((top + row) * stride + column).cast::<[T::Vector<S>; WIDTH]>()
                    };
                    let mut sums = [[T::zeroed().splat(simd); WIDTH]; HEIGHT];
                    if adds {
                        for (row, sums) in sums.iter_mut().enumerate() {
                            *sums = band_of(row).read_unaligned();
                        }
                    }
                    for term in terms.clone() {
                        let others = others.add(term * stride + column);
                        let others = others.cast::<[T::Vector<S>; WIDTH]>().read_unaligned();
                        let factors = factors.add(top * left.row_step + term * left.column_step);
                        for (row, sums) in sums.iter_mut().enumerate() {
                            let factor = factors.add(row * left.row_step).read().splat(simd);
                            for (sum, &other) in sums.iter_mut().zip(&others) {
                                *sum = T::add_term(simd, *sum, factor, other);
                            }
                        }
                    }
                    for (row, &sums) in sums.iter().enumerate() {
                        band_of(row).write_unaligned(sums);
                    }
                }
            }
        }
    }
}

const fn lanes<T: Real, S: Simd>() -> usize {
    size_of::<T::Vector<S>>() / size_of::<T>()
}

#[cfg(test)]
mod tests {
    use std::fmt::Debug;

    use super::*;
    use crate::Seed;
    use crate::simd::Matrix;
    use crate::simd::testing::on_every_instruction_set;

    fn check<T: Real + PartialEq + Debug>(number: fn(f64) -> T, add_term: fn(T, T, T) -> T) {
        let mut rng = Seed(1).rng();
        for round in 0..60 {
            let (rows, columns) = (1 + round % 17, 1 + rng.below([8, 120][round % 2]));
            let terms = 1 + rng.below(if round % 10 == 0 { 3 * DEPTH } else { 20 });
            let [left, turned, right] = [(rows, terms), (terms, rows), (terms, columns)]
                .map(|(rows, columns)| Matrix::from_fn(rows, columns, |_, _| number(rng.unit())));
            let sums = on_every_instruction_set(|| {
                let mut sums = Matrix::from_fn(rows, columns, |_, _| number(9.0));
                sums.multiply(left.view(), &right);
                sums.add_product(turned.view().transposed(), &right);
                sums.padded().to_vec()
            });
            let plain = Matrix::from_fn(rows, columns, |i, j| {
                let factors = (0..terms).map(|k| (k, left.row(i)[k]));
                (factors.chain((0..terms).map(|k| (k, turned.row(k)[i]))))
                    .fold(number(0.0), |sum, (k, factor)| add_term(sum, factor, right.row(k)[j]))
            });
            assert_eq!(sums, plain.padded());
        }
    }

    #[test]
    fn a_product_has_the_bits_of_a_plain_loop_on_every_instruction_set() {
        check(|x| x, |sum, a, b| sum + a * b);
        check(|x| x as f32, |sum, a, b| sum + a * b);
    }
}
