//! The Gaussian kernel of many squared distances, with the bits of [`exp`](super::exp).
//!
//! A search tries γ over many orders of magnitude, and at most of them every exponent is tiny or
//! every value is 0. Each stretch of distances takes only the steps that can change a bit of it.

use std::ops::{Add, Mul};

use pulp::{Simd, WithSimd};

use super::exp::{INVERSE_FACTORIALS, LOWEST, reduce};
use super::instruction_set;

const STRETCH: usize = 128;
/// Within this of 0, the terms past r⁵ are under half an ulp of the sum that they are added to.
const TINY: f64 = 3e-4;
/// Within this of 0, which is under ln 2 / 2, an exponent is its own remainder.
const SMALL: f64 = 0.34;

/// The least and the largest of a stretch of distances.
#[derive(Clone, Copy)]
pub(crate) struct Span(f64, f64);

/// What [`gaussian`] would otherwise find out anew for each γ.
pub(crate) fn spans(distances: &[f64]) -> Vec<Span> {
    instruction_set().dispatch(Spans(distances))
}

/// `out = exp(-γ · distances)`. Both are [`padded`](super::padded). `spans` may be empty.
pub(crate) fn gaussian(gamma: f64, distances: &[f64], spans: &[Span], out: &mut [f64]) {
    instruction_set().dispatch(Gaussian { gamma, distances, spans, out });
}

struct Spans<'a>(&'a [f64]);

impl WithSimd for Spans<'_> {
    type Output = Vec<Span>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Vec<Span> {
        let mut spans = Vec::with_capacity(self.0.len().div_ceil(STRETCH));
        for stretch in self.0.chunks(STRETCH) {
            spans.push(span(simd, stretch));
        }
        spans
    }
}

#[inline(always)]
fn span<S: Simd>(simd: S, distances: &[f64]) -> Span {
    let (mut least, mut most) = (simd.splat_f64s(f64::INFINITY), simd.splat_f64s(0.0));
    for &[a, b] in twos::<S>(distances) {
        least = simd.min_f64s(least, simd.min_f64s(a, b));
        most = simd.max_f64s(most, simd.max_f64s(a, b));
    }
    Span(simd.reduce_min_f64s(least), simd.reduce_max_f64s(most))
}

struct Gaussian<'a> {
    gamma: f64,
    distances: &'a [f64],
    spans: &'a [Span],
    out: &'a mut [f64],
}

impl WithSimd for Gaussian<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { gamma, distances, spans, out } = self;
        for (at, (distances, out)) in
            distances.chunks(STRETCH).zip(out.chunks_mut(STRETCH)).enumerate()
        {
            let Span(nearest, farthest) =
                if let Some(&known) = spans.get(at) { known } else { span(simd, distances) };
            if -gamma * nearest < LOWEST {
                out.fill(0.0);
            } else if gamma * farthest <= TINY {
                for (out, &distances) in twos_mut::<S>(out).iter_mut().zip(twos::<S>(distances)) {
                    *out = (Two(simd, distances) * -gamma).series::<false>().1;
                }
            } else if gamma * farthest <= SMALL {
                for (out, &distances) in twos_mut::<S>(out).iter_mut().zip(twos::<S>(distances)) {
                    *out = (Two(simd, distances) * -gamma).series::<true>().1;
                }
            } else {
                // Two short loops overlap their steps better than one long one.
                let mut remainders = [0.0; STRETCH];
                for ((out, remainder), distance) in
                    out.iter_mut().zip(&mut remainders).zip(distances)
                {
                    (*remainder, *out) = reduce(-gamma * distance);
                }
                for (out, &r) in twos_mut::<S>(out).iter_mut().zip(twos::<S>(&remainders)) {
                    *out = (Two(simd, r).series::<true>() * Two(simd, *out)).1;
                }
            }
        }
    }
}

#[inline(always)]
fn twos<S: Simd>(values: &[f64]) -> &[[S::f64s; 2]] {
    S::as_simd_f64s(values).0.as_chunks().0
}

#[inline(always)]
fn twos_mut<S: Simd>(values: &mut [f64]) -> &mut [[S::f64s; 2]] {
    S::as_mut_simd_f64s(values).0.as_chunks_mut().0
}

/// Two vectors that take each step together, so that one fills the other's waits.
#[derive(Clone, Copy)]
struct Two<S: Simd>(S, [S::f64s; 2]);

impl<S: Simd> Two<S> {
    /// The series of [`exp`](super::exp), whole or as far as r⁵.
    #[inline(always)]
    fn series<const WHOLE: bool>(self) -> Self {
        let (r, r2) = (self, self * self);
        let mut sum = r.four_terms(r2, 2);
        if WHOLE {
            let r4 = r2 * r2;
            sum = sum + r4 * (r.four_terms(r2, 6) + r4 * r.four_terms(r2, 10));
        }
        r + r2 * sum + 1.0
    }

    /// The terms from `power` on, over r to that power.
    #[inline(always)]
    fn four_terms(self, r2: Self, power: usize) -> Self {
        let c = &INVERSE_FACTORIALS[power..];
        (self * c[1] + c[0]) + (self * c[3] + c[2]) * r2
    }
}

macro_rules! operator {
    ($Trait:ident, $method:ident, $lanewise:ident) => {
        impl<S: Simd> $Trait for Two<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, Self(simd, [c, d]): Self) -> Self {
                Self(simd, [simd.$lanewise(self.1[0], c), simd.$lanewise(self.1[1], d)])
            }
        }

        impl<S: Simd> $Trait<f64> for Two<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, number: f64) -> Self {
                self.$method(Self(self.0, [self.0.splat_f64s(number); 2]))
            }
        }
    };
}

operator!(Add, add, add_f64s);
operator!(Mul, mul, mul_f64s);

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Seed;
    use crate::simd::testing::on_every_instruction_set;

    #[test]
    fn every_range_of_exponents_gives_the_bits_of_exp() {
        let mut rng = Seed(4).rng();
        let distances: Vec<_> = (0..20_016).map(|_| 0.5 + rng.unit() / 2.0).collect();
        for gamma in [1e-300, 1e-9, TINY, 2.0 * TINY, SMALL, 0.4, 30.0, 710.0, 1415.0, 1e4] {
            let values = on_every_instruction_set(|| {
                let mut values = vec![1.0; distances.len()];
                let mut with_spans = values.clone();
                gaussian(gamma, &distances, &[], &mut values);
                gaussian(gamma, &distances, &spans(&distances), &mut with_spans);
                assert_eq!(values, with_spans);
                values
            });
            let plain = distances.iter().map(|distance| crate::simd::exp(-gamma * distance));
            assert!(plain.eq(values), "{gamma}");
        }
    }
}
