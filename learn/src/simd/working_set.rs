//! The two passes of an SMO step. Slices are [`padded`](super::padded), and a `barrier` is 0 for a
//! variable that may move and infinite for one that may not.

use pulp::{Simd, WithSimd};

use super::PANEL;

/// Stands in for a curvature that is not positive, as libsvm's τ does.
pub(crate) const LEAST_CURVATURE: f64 = 1e-12;

/// Does `gradient -= step · (rising - falling)`, and finds the first largest `gradient - barrier`.
pub(crate) struct Descend<'a> {
    pub(crate) gradient: &'a mut [f64],
    pub(crate) step: f64,
    pub(crate) rising: &'a [f64],
    pub(crate) falling: &'a [f64],
    pub(crate) barrier: &'a [f64],
}

impl WithSimd for Descend<'_> {
    type Output = (usize, f64);

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let gradient = self.gradient.as_chunks_mut::<PANEL>().0;
        let count = gradient.len();
        let (rising, falling) = (panels(self.rising, count), panels(self.falling, count));
        let barrier = panels(self.barrier, count);
        let step = simd.splat_f64s(self.step);
        let mut steepest = Largest::new(simd);
        for (at, gradient) in gradient.iter_mut().enumerate() {
            for (slot, gradient) in S::as_mut_simd_f64s(gradient).0.iter_mut().enumerate() {
                let gap =
                    simd.sub_f64s(vector::<S>(&rising[at], slot), vector::<S>(&falling[at], slot));
                *gradient = simd.sub_f64s(*gradient, simd.mul_f64s(step, gap));
                steepest.offer(slot, simd.sub_f64s(*gradient, vector::<S>(&barrier[at], slot)));
            }
        }
        steepest.finish()
    }
}

/// Finds the first variable with the largest gain, slope² / curvature, when paired with the one
/// whose gradient is `top` and whose kernel row is `row`. Also gives the largest slope; unless
/// that is positive, the variable means nothing.
pub(crate) struct Partner<'a> {
    pub(crate) top: f64,
    pub(crate) own_diagonal: f64,
    pub(crate) row: &'a [f64],
    pub(crate) gradient: &'a [f64],
    pub(crate) diagonal: &'a [f64],
    pub(crate) barrier: &'a [f64],
}

impl WithSimd for Partner<'_> {
    type Output = (usize, f64);

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let count = self.row.len() / PANEL;
        let (row, gradient) = (panels(self.row, count), panels(self.gradient, count));
        let (diagonal, barrier) = (panels(self.diagonal, count), panels(self.barrier, count));
        let top = simd.splat_f64s(self.top);
        let own_diagonal = simd.splat_f64s(self.own_diagonal);
        let least_curvature = simd.splat_f64s(LEAST_CURVATURE);
        let mut largest_slope = simd.splat_f64s(0.0);
        let mut best = Largest::new(simd);
        for at in 0..count {
            for slot in 0..PANEL / S::F64_LANES {
                let barred = simd
                    .add_f64s(vector::<S>(&gradient[at], slot), vector::<S>(&barrier[at], slot));
                let slope = simd.sub_f64s(top, barred);
                largest_slope = simd.max_f64s(largest_slope, slope);
                let cross = vector::<S>(&row[at], slot);
                let diagonals = simd.add_f64s(own_diagonal, vector::<S>(&diagonal[at], slot));
                let curvature = simd.sub_f64s(diagonals, simd.add_f64s(cross, cross));
                let curvature = simd.max_f64s(curvature, least_curvature);
                let signed_square = simd.mul_f64s(slope, simd.abs_f64s(slope));
                best.offer(slot, simd.div_f64s(signed_square, curvature));
            }
        }
        (best.finish().0, simd.reduce_max_f64s(largest_slope))
    }
}

#[inline(always)]
fn panels(values: &[f64], count: usize) -> &[[f64; PANEL]] {
    &values.as_chunks().0[..count]
}

#[inline(always)]
fn vector<S: Simd>(panel: &[f64; PANEL], slot: usize) -> S::f64s {
    S::as_simd_f64s(panel).0[slot]
}

/// The first largest of a stream of panels, none of which holds a NaN. Neighbouring vectors have
/// their own records, so that one does not wait for the other.
struct Largest<S: Simd> {
    simd: S,
    values: [S::f64s; 2],
    /// The position of the pair of vectors that set each record.
    starts: [S::f64s; 2],
    /// The position of the next pair of vectors.
    next: S::f64s,
}

impl<S: Simd> Largest<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        let zero = simd.splat_f64s(0.0);
        Self {
            simd,
            values: [simd.splat_f64s(f64::NEG_INFINITY); 2],
            starts: [zero; 2],
            next: zero,
        }
    }

    /// Takes the vectors in order, each with its place in its panel.
    #[inline(always)]
    fn offer(&mut self, slot: usize, values: S::f64s) {
        let (simd, side) = (self.simd, slot % 2);
        let is_larger = simd.greater_than_f64s(values, self.values[side]);
        self.starts[side] = simd.select_f64s(is_larger, self.next, self.starts[side]);
        self.values[side] = simd.max_f64s(self.values[side], values);
        if side == 1 {
            self.next = simd.add_f64s(self.next, simd.splat_f64s(2.0 * S::F64_LANES as f64));
        }
    }

    #[inline(always)]
    fn finish(self) -> (usize, f64) {
        const OFFSETS: [f64; PANEL] =
            [0., 1., 2., 3., 4., 5., 6., 7., 8., 9., 10., 11., 12., 13., 14., 15.];
        let simd = self.simd;
        let largest = simd.reduce_max_f64s(simd.max_f64s(self.values[0], self.values[1]));
        let mut first = simd.splat_f64s(f64::MAX);
        for side in 0..2 {
            let is_largest = simd.equal_f64s(self.values[side], simd.splat_f64s(largest));
            let positions = simd.add_f64s(self.starts[side], vector::<S>(&OFFSETS, side));
            first = simd.select_f64s(is_largest, simd.min_f64s(first, positions), first);
        }
        (simd.reduce_min_f64s(first) as u32 as usize, largest)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Seed;
    use crate::simd::instruction_set;
    use crate::simd::testing::on_every_instruction_set;

    const LEN: usize = 48;

    fn first_largest(value: impl Fn(usize) -> f64) -> usize {
        (0..LEN).fold(0, |best, index| if value(index) > value(best) { index } else { best })
    }

    #[test]
    fn both_passes_match_plain_loops_even_among_ties() {
        for seed in 0..200 {
            let mut rng = Seed(seed).rng();
            let mut draw = |from: &[f64]| [(); LEN].map(|()| from[rng.below(from.len())]);
            let [start, row, other] = [(); 3].map(|()| draw(&[0.1, 0.7, 1.0]));
            let (diagonal, barrier) = (&draw(&[1.0, 1.3]), &draw(&[0.0, f64::INFINITY]));

            let (gradient, steepest) = on_every_instruction_set(|| {
                let mut end = start;
                let (gradient, rising, falling) = (&mut end, &row, &other);
                let found = instruction_set().dispatch(Descend {
                    gradient,
                    step: 0.3,
                    rising,
                    falling,
                    barrier,
                });
                (end, found)
            });
            assert_eq!(gradient, std::array::from_fn(|k| start[k] - 0.3 * (row[k] - other[k])));
            let expected = first_largest(|k| gradient[k] - barrier[k]);
            assert_eq!(steepest, (expected, gradient[expected]));

            let (row, gradient) = (&row, &gradient);
            let partner = on_every_instruction_set(|| {
                instruction_set().dispatch(Partner {
                    top: 0.8,
                    own_diagonal: 1.0,
                    row,
                    gradient,
                    diagonal,
                    barrier,
                })
            });
            let slope = |k: usize| (0.8 - (gradient[k] + barrier[k])).max(0.0);
            let curvature = |k: usize| (1.0 + diagonal[k] - 2.0 * row[k]).max(LEAST_CURVATURE);
            let best = first_largest(|k| slope(k) * slope(k) / curvature(k));
            assert_eq!(partner, (best, slope(first_largest(slope))));
        }
    }
}
