//! The exponential, without branches or tables so that loops over it vectorise.
//!
//! e^x = 2^k · e^r, with k the integer nearest to x / ln 2 and |r| ≤ ln 2 / 2. There Taylor's
//! series to r^13 is exact to rounding.

use std::f64::consts::LOG2_E;

use super::vectorized;

/// ln 2 in two parts, the first short enough that its product with any k is exact.
pub(super) const LN_2_HIGH: f64 = f64::from_bits(0x3fe6_2e42_fee0_0000);
pub(super) const LN_2_LOW: f64 = f64::from_bits(0x3dea_39ef_3579_3c76);
/// Adding this rounds to an integer, and leaves it with the exponent's bias in the lowest bits.
const ROUNDER: f64 = ((3u64 << 51) + 1023) as f64;
pub(super) const LOWEST: f64 = -708.0;
const HIGHEST: f64 = 709.0;

pub(super) const INVERSE_FACTORIALS: [f64; 14] = {
    let (mut inverses, mut factorial, mut n) = ([1.0; 14], 1.0, 1);
    while n < inverses.len() {
        factorial *= n as f64;
        inverses[n] = 1.0 / factorial;
        n += 1;
    }
    inverses
};

/// e^x to within two units in the last place. It is 0 below -708, and stops growing at 709.
#[inline(always)]
pub(crate) fn exp(x: f64) -> f64 {
    let (r, scale) = reduce(x);
    series(r) * scale
}

/// Replaces each value by its [`exp`].
pub(crate) fn exp_in_place(values: &mut [f64]) {
    exp_of_scaled(1.0, values);
}

/// Replaces each value by the [`exp`] of `factor` times it. Two short loops overlap their steps
/// better than one long one.
fn exp_of_scaled(factor: f64, values: &mut [f64]) {
    const CHUNK: usize = 128;
    vectorized(
        #[inline(always)]
        move || {
            let mut scales = [0.0; CHUNK];
            for chunk in values.chunks_mut(CHUNK) {
                for (value, scale) in chunk.iter_mut().zip(&mut scales) {
                    (*value, *scale) = reduce(factor * *value);
                }
                for (value, scale) in chunk.iter_mut().zip(&scales) {
                    *value = series(*value) * scale;
                }
            }
        },
    );
}

/// r and 2^k.
#[inline(always)]
pub(super) fn reduce(x: f64) -> (f64, f64) {
    let capped = if x > HIGHEST { HIGHEST } else { x };
    let rounded = capped * LOG2_E + ROUNDER;
    let k = rounded - ROUNDER;
    let r = (capped - k * LN_2_HIGH) - k * LN_2_LOW;
    if x < LOWEST { (0.0, 0.0) } else { (r, f64::from_bits(rounded.to_bits() << 52)) }
}

/// e^r by Estrin's scheme, whose chains of dependent steps are shorter than Horner's.
#[inline(always)]
fn series(r: f64) -> f64 {
    let c = &INVERSE_FACTORIALS;
    let r2 = r * r;
    let r4 = r2 * r2;
    let low = (c[2] + c[3] * r) + (c[4] + c[5] * r) * r2;
    let middle = (c[6] + c[7] * r) + (c[8] + c[9] * r) * r2;
    let high = (c[10] + c[11] * r) + (c[12] + c[13] * r) * r2;
    1.0 + (r + r2 * (low + r4 * (middle + r4 * high)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Seed;
    use crate::simd::testing::on_every_instruction_set;

    #[test]
    fn every_instruction_set_is_within_two_ulps_of_libm() {
        let mut rng = Seed(1).rng();
        let inputs: Vec<f64> =
            (0..20_003).map(|i| (2.0 * rng.unit() - 1.0) * [708.0, 20.0, 1e-3][i % 3]).collect();
        let outputs = on_every_instruction_set(|| {
            let mut values = inputs.clone();
            exp_in_place(&mut values);
            values
        });
        for (&x, y) in inputs.iter().zip(outputs) {
            assert_eq!(y, exp(x));
            assert!(y.to_bits().abs_diff(libm::exp(x).to_bits()) <= 2, "exp({x}) = {y}");
        }
    }

    #[test]
    fn the_ends_of_the_range_saturate() {
        assert_eq!([0.0, -709.0, -1e300, f64::NEG_INFINITY].map(exp), [1.0, 0.0, 0.0, 0.0]);
        assert_eq!(exp(f64::INFINITY), exp(709.0));
        assert!(exp(709.0).is_finite());
    }
}
