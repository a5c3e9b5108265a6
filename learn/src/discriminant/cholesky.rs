//! The Cholesky factor of a covariance matrix, and the distances that it measures.

use pulp::{Simd, WithSimd};

use super::matrix::{Triangle, row_start};
use crate::simd::{DOTS, add_scaled, dot, dots, instruction_set};
use crate::{Context, Result};

/// What is left of a feature's variance, given the features before it, counts as at least this
/// share of its variance over all classes. That keeps a singular matrix usable.
const LEAST_VARIANCE_SHARE: f64 = 1e-9;

/// One feature of as many rows as fill the vector registers.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(crate) struct Lanes(pub(crate) [f64; Self::ROWS]);

impl Lanes {
    pub(crate) const ROWS: usize = 32;
}

/// L, where L Lᵀ is a covariance matrix Σ.
pub(crate) struct Cholesky(Triangle);

impl Cholesky {
    /// `variances` are those over all classes. A feature that has none gets variance 1 in every
    /// class, and so favours none.
    pub(crate) fn new(mut matrix: Triangle, variances: &[f64], context: &Context) -> Result<Self> {
        // The columns of row i that are known when its turn comes.
        let mut known = 0;
        for (i, &variance) in variances.iter().enumerate() {
            if i.is_multiple_of(DOTS) && i + DOTS <= matrix.size {
                context.check()?;
                substitute_three(&mut matrix.entries, i);
                known = i;
            } else if i.is_multiple_of(DOTS) {
                known = 0;
            }
            let (above, rest) = matrix.entries.split_at_mut(row_start(i));
            let (row, rest) = rest.split_at_mut(i);
            substitute(above, row, known);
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
        substitute(&self.0.entries, &mut x, 0);
        for i in (0..x.len()).rev() {
            let value = x[i] / self.0.row(i)[i];
            x[i] = value;
            add_scaled(&mut x[..i], -value, self.0.row(i));
        }
        x
    }

    /// (x - μ)ᵀ Σ⁻¹ (x - μ) for the row x in each lane. `whitened` is room for as many features.
    pub(crate) fn squared_distances(
        &self,
        x: &[Lanes],
        mean: &[f64],
        whitened: &mut [Lanes],
    ) -> Lanes {
        instruction_set().dispatch(Whiten { lower: &self.0, x, mean, whitened })
    }

    /// The lower triangle, row after row.
    pub(crate) fn entries(&self) -> &[f64] {
        &self.0.entries
    }

    /// `None` unless they are the [entries](Self::entries) of a factor of this size.
    pub(crate) fn of_entries(entries: Vec<f64>, size: usize) -> Option<Self> {
        (entries.len() == row_start(size)).then_some(Self(Triangle { entries, size }))
    }
}

struct Whiten<'a> {
    lower: &'a Triangle,
    x: &'a [Lanes],
    mean: &'a [f64],
    whitened: &'a mut [Lanes],
}

impl WithSimd for Whiten<'_> {
    type Output = Lanes;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Lanes {
        let Self { lower, x, mean, whitened } = self;
        let mut distances = Lanes::default();
        for (i, (feature, &mean)) in x.iter().zip(mean).enumerate() {
            let factors = lower.row(i);
            let mut values = [simd.splat_f64s(0.0); Lanes::ROWS];
            let values = &mut values[..Lanes::ROWS / S::F64_LANES];
            for (value, &feature) in values.iter_mut().zip(S::as_simd_f64s(&feature.0).0) {
                *value = simd.sub_f64s(feature, simd.splat_f64s(mean));
            }
            for (earlier, &factor) in whitened[..i].iter().zip(factors) {
                let factor = simd.splat_f64s(factor);
                for (value, &earlier) in values.iter_mut().zip(S::as_simd_f64s(&earlier.0).0) {
                    *value = simd.sub_f64s(*value, simd.mul_f64s(factor, earlier));
                }
            }
            let outs = S::as_mut_simd_f64s(&mut whitened[i].0).0.iter_mut();
            let sums = S::as_mut_simd_f64s(&mut distances.0).0;
            for ((out, sum), &value) in outs.zip(sums).zip(&*values) {
                *out = simd.div_f64s(value, simd.splat_f64s(factors[i]));
                *sum = simd.add_f64s(*sum, simd.mul_f64s(*out, *out));
            }
        }
        distances
    }
}

/// Replaces `x` by L⁻¹ x, for as much of the packed triangle L as it is long. Its first `known`
/// values have been replaced already.
fn substitute(lower: &[f64], x: &mut [f64], known: usize) {
    for i in known..x.len() {
        let row = &lower[row_start(i)..];
        x[i] = (x[i] - dot(&row[..i], &x[..i])) / row[i];
    }
}

/// Substitutes the rows above row `first` into it and the next two, reading each once for all.
fn substitute_three(entries: &mut [f64], first: usize) {
    let (lower, rest) = entries.split_at_mut(row_start(first));
    let (a, rest) = rest.split_at_mut(first + 1);
    let (b, c) = rest.split_at_mut(first + 2);
    for i in 0..first {
        let row = &lower[row_start(i)..];
        let products = dots(&[&a[..i], &b[..i], &c[..i]], &row[..i]);
        for (x, product) in [&mut a[i], &mut b[i], &mut c[i]].into_iter().zip(products) {
            *x = (*x - product) / row[i];
        }
    }
}
