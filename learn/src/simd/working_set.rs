//! The two passes of an SMO step. Slices are [`padded`](super::padded), and a `barrier` is 0 for a
//! variable that may move and infinite for one that may not.

use pulp::{Simd, WithSimd};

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
        let [rising, falling, barrier] =
            [self.rising, self.falling, self.barrier].map(|slice| S::as_simd_f64s(slice).0);
        let gradient = S::as_mut_simd_f64s(self.gradient).0;
        let step = simd.splat_f64s(self.step);
        let mut steepest = Largest::new(simd);
        for (((gradient, &rising), &falling), &barrier) in
            gradient.iter_mut().zip(rising).zip(falling).zip(barrier)
        {
            let change = simd.mul_f64s(step, simd.sub_f64s(rising, falling));
            *gradient = simd.sub_f64s(*gradient, change);
            steepest.push(simd.sub_f64s(*gradient, barrier));
        }
        steepest.finish()
    }
}

/// Finds the first variable with the largest gain, slope² / curvature, when paired with the one
/// whose gradient is `top` and whose kernel row is `row`. Also gives the largest slope.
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
        let [row, gradient, diagonal, barrier] =
            [self.row, self.gradient, self.diagonal, self.barrier]
                .map(|slice| S::as_simd_f64s(slice).0);
        let top = simd.splat_f64s(self.top);
        let own_diagonal = simd.splat_f64s(self.own_diagonal);
        let least_curvature = simd.splat_f64s(LEAST_CURVATURE);
        let zero = simd.splat_f64s(0.0);
        let mut largest_slope = zero;
        let mut best = Largest::new(simd);
        for (((&cross, &gradient), &diagonal), &barrier) in
            row.iter().zip(gradient).zip(diagonal).zip(barrier)
        {
            let slope = simd.max_f64s(simd.sub_f64s(top, simd.add_f64s(gradient, barrier)), zero);
            largest_slope = simd.max_f64s(largest_slope, slope);
            let curvature =
                simd.sub_f64s(simd.add_f64s(own_diagonal, diagonal), simd.add_f64s(cross, cross));
            let curvature = simd.max_f64s(curvature, least_curvature);
            best.push(simd.div_f64s(simd.mul_f64s(slope, slope), curvature));
        }
        (best.finish().0, simd.reduce_max_f64s(largest_slope))
    }
}

/// The first largest of a stream of vectors, none of which holds a NaN.
struct Largest<S: Simd> {
    simd: S,
    values: S::f64s,
    positions: S::f64s,
    next: S::f64s,
}

impl<S: Simd> Largest<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        let next = S::as_simd_f64s(&[0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]).0[0];
        Self { simd, values: simd.splat_f64s(f64::NEG_INFINITY), positions: next, next }
    }

    #[inline(always)]
    fn push(&mut self, values: S::f64s) {
        let simd = self.simd;
        let is_larger = simd.greater_than_f64s(values, self.values);
        self.positions = simd.select_f64s(is_larger, self.next, self.positions);
        self.values = simd.max_f64s(self.values, values);
        self.next = simd.add_f64s(self.next, simd.splat_f64s(S::F64_LANES as f64));
    }

    #[inline(always)]
    fn finish(self) -> (usize, f64) {
        let simd = self.simd;
        let largest = simd.reduce_max_f64s(self.values);
        let is_largest = simd.equal_f64s(self.values, simd.splat_f64s(largest));
        let positions = simd.select_f64s(is_largest, self.positions, simd.splat_f64s(f64::MAX));
        (simd.reduce_min_f64s(positions) as usize, largest)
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
