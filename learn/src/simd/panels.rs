//! Points laid out for comparing one point with many: each lane of a vector holds another point,
//! so every sum runs over the features in order, exactly as a plain loop's would.

use ndarray::{Array2, ArrayView2};
use pulp::{Scalar, Simd, WithSimd};

use super::instruction_set;

/// Points to a panel: enough independent sums to keep the widest vector units busy.
pub(crate) const PANEL: usize = 16;

/// What one feature adds to a comparison of two points.
pub(crate) trait Term: Copy + Send + Sync + Unpin {
    fn of<S: Simd>(self, simd: S, a: S::f64s, b: S::f64s) -> S::f64s;

    /// The plain twin of [`Panels::fill_from`].
    #[inline(always)]
    fn sum<'a>(
        self,
        a: impl IntoIterator<Item = &'a f64>,
        b: impl IntoIterator<Item = &'a f64>,
    ) -> f64 {
        a.into_iter().zip(b).fold(0.0, |sum, (&a, &b)| sum + self.of(Scalar, a, b))
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Product;

impl Term for Product {
    #[inline(always)]
    fn of<S: Simd>(self, simd: S, a: S::f64s, b: S::f64s) -> S::f64s {
        simd.mul_f64s(a, b)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct SquaredGap;

impl Term for SquaredGap {
    #[inline(always)]
    fn of<S: Simd>(self, simd: S, a: S::f64s, b: S::f64s) -> S::f64s {
        let gap = simd.sub_f64s(a, b);
        simd.mul_f64s(gap, gap)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct AbsoluteGap;

impl Term for AbsoluteGap {
    #[inline(always)]
    fn of<S: Simd>(self, simd: S, a: S::f64s, b: S::f64s) -> S::f64s {
        simd.abs_f64s(simd.sub_f64s(a, b))
    }
}

/// Points one after another, for the single side of a comparison.
pub(crate) struct Points(Array2<f64>);

impl Points {
    pub(crate) fn new(x: ArrayView2<f64>) -> Self {
        Self(x.as_standard_layout().into_owned())
    }

    pub(crate) fn select(x: ArrayView2<f64>, rows: &[usize]) -> Self {
        Self(crate::select_rows(x, rows))
    }

    #[inline(always)]
    pub(crate) fn get(&self, index: usize) -> &[f64] {
        self.0.row(index).to_slice().expect("both constructors lay points out by row")
    }

    pub(crate) fn view(&self) -> ArrayView2<'_, f64> {
        self.0.view()
    }
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Feature([f64; PANEL]);

/// Points in panels of [`PANEL`], each stored feature by feature. Zeros fill up the last panel.
pub(crate) struct Panels {
    features: Vec<Feature>,
    dimensions: usize,
}

impl Panels {
    pub(crate) fn new(points: ArrayView2<f64>) -> Self {
        let dimensions = points.ncols();
        let mut features = vec![Feature([0.0; PANEL]); points.nrows().div_ceil(PANEL) * dimensions];
        for (index, point) in points.rows().into_iter().enumerate() {
            for (feature, &value) in features[index / PANEL * dimensions..].iter_mut().zip(point) {
                feature.0[index % PANEL] = value;
            }
        }
        Self { features, dimensions }
    }

    /// Compares `point` with as many points as `out` holds, from point `first` on, and returns the
    /// least sum. Both numbers are whole panels.
    pub(crate) fn fill_from(
        &self,
        first: usize,
        term: impl Term,
        point: &[f64],
        out: &mut [f64],
    ) -> f64 {
        debug_assert_eq!(point.len(), self.dimensions);
        let features = &self.features[first / PANEL * self.dimensions..];
        instruction_set().dispatch(Compare { features, term, point, out })
    }
}

struct Compare<'a, T> {
    features: &'a [Feature],
    term: T,
    point: &'a [f64],
    out: &'a mut [f64],
}

impl<T: Term> WithSimd for Compare<'_, T> {
    type Output = f64;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> f64 {
        let Self { features, term, point, out } = self;
        let mut least = simd.splat_f64s(f64::INFINITY);
        let outs = out.as_chunks_mut::<PANEL>().0;
        for (out, panel) in outs.iter_mut().zip(features.chunks_exact(point.len().max(1))) {
            let mut sums = [simd.splat_f64s(0.0); PANEL];
            let sums = &mut sums[..PANEL / S::F64_LANES];
            for (feature, &value) in panel.iter().zip(point) {
                let value = simd.splat_f64s(value);
                for (sum, &others) in sums.iter_mut().zip(S::as_simd_f64s(&feature.0).0) {
                    *sum = simd.add_f64s(*sum, term.of(simd, value, others));
                }
            }
            for (out, &sum) in S::as_mut_simd_f64s(out).0.iter_mut().zip(&*sums) {
                *out = sum;
                least = simd.min_f64s(least, sum);
            }
        }
        simd.reduce_min_f64s(least)
    }
}

/// `len`, rounded up to whole panels.
pub(crate) fn padded(len: usize) -> usize {
    len.next_multiple_of(PANEL)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Seed;
    use crate::simd::testing::on_every_instruction_set;

    fn check(term: impl Term) {
        let mut rng = Seed(2).rng();
        for (rows, columns) in [(1, 1), (16, 2), (37, 21)] {
            let x = Array2::from_shape_simple_fn((rows, columns), || rng.unit() - 0.5);
            let point = x.row(rows / 2).to_vec();
            let sums = on_every_instruction_set(|| {
                let mut sums = vec![0.0; padded(rows)];
                Panels::new(x.view()).fill_from(0, term, &point, &mut sums);
                sums
            });
            let plain: Vec<_> = x.rows().into_iter().map(|row| term.sum(&point, row)).collect();
            assert_eq!(sums[..rows], plain);
        }
    }

    #[test]
    fn panels_give_the_bits_of_a_plain_loop() {
        check(Product);
        check(SquaredGap);
        check(AbsoluteGap);
    }
}
