//! `libm`'s exponential and logarithm, bit for bit, without branches so that loops over them
//! vectorise. The method and its coefficients are those of Sun's fdlibm, as `libm`'s are.

use std::f64::consts::LOG2_E;

use super::Aligned;
use super::exp::{LN_2_HIGH, LN_2_LOW};

/// Adding this to a small whole number leaves it in the lowest bits.
const TWO_TO_52: f64 = (1u64 << 52) as f64;
const EXPONENT_BIAS: f64 = 1023.0;

/// Replaces each value by the exponential of how far it is below its column's `highest`, and adds
/// that to the column's sum.
///
/// eˣ = 2ᵏ · eʳ, with k the integer nearest to x / ln 2, and a rational function for eʳ. Short
/// loops overlap their steps far better than one long one.
#[inline(always)]
pub(crate) fn exp_below<const N: usize>(
    rows: &mut [[f64; N]],
    highest: &[f64; N],
    sums: &mut [f64; N],
) {
    const P: [f64; 5] = [
        0.166_666_666_666_666_02,
        -0.002_777_777_777_701_559_3,
        6.613_756_321_437_934e-5,
        -1.653_390_220_546_525_2e-6,
        4.138_136_797_057_238_5e-8,
    ];
    /// Here the result has rounded to 0.
    const LOWEST: f64 = -746.0;
    /// About -ln 2 / 2 and -2⁻²⁸: `libm` compares only the upper half of the bits.
    const UNREDUCED: f64 = -f64::from_bits(0x3fd6_2e43 << 32);
    const LINEAR: f64 = -f64::from_bits(0x3e30_0001 << 32);
    /// 2ᵏ is applied in two steps, so that a subnormal result is rounded once.
    const HEADROOM: u64 = 64;
    const LAST_STEP: f64 = f64::from_bits((EXPONENT_BIAS as u64 - HEADROOM) << 52);

    let Aligned([k, high, r, c]) = &mut Aligned([[0.0; N]; 4]);
    for x in rows {
        for i in 0..N {
            let gap = x[i] - highest[i];
            x[i] = if gap < LOWEST { LOWEST } else { gap };
            k[i] = if x[i] > UNREDUCED { 0.0 } else { (LOG2_E * x[i] - 0.5).trunc() };
            high[i] = x[i] - k[i] * LN_2_HIGH;
            r[i] = high[i] - k[i] * LN_2_LOW;
        }
        for (c, r) in c.iter_mut().zip(&*r) {
            let r2 = r * r;
            *c = r - r2 * (P[0] + r2 * (P[1] + r2 * (P[2] + r2 * (P[3] + r2 * P[4]))));
        }
        for i in 0..N {
            let curve = r[i] * c[i] / (2.0 - c[i]) - k[i] * LN_2_LOW;
            let reduced = 1.0 + (if x[i] > LINEAR { 0.0 } else { curve } + high[i]);
            let exponent = k[i] + (TWO_TO_52 + EXPONENT_BIAS + HEADROOM as f64);
            x[i] = reduced * f64::from_bits(exponent.to_bits() << 52) * LAST_STEP;
            sums[i] += x[i];
        }
    }
}

/// The logarithm of a positive normal number, or of NaN.
///
/// x = 2ᵏ · (1 + f) with 1 + f near 1, and ln(1 + f) is an odd series in s = f / (2 + f).
#[inline(always)]
pub(crate) fn log_of_normal(x: f64) -> f64 {
    const L: [f64; 7] = [
        0.666_666_666_666_673_5,
        0.399_999_999_994_094_2,
        0.285_714_287_436_623_9,
        0.222_221_984_321_497_84,
        0.181_835_721_616_180_5,
        0.153_138_376_992_093_73,
        0.147_981_986_051_165_86,
    ];
    /// The bits of about √½, the least 1 + f.
    const LEAST: u64 = 0x3fe6_a09e << 32;
    const FRACTION: u64 = (1 << 52) - 1;

    let bits = x.to_bits().wrapping_add(1f64.to_bits() - LEAST);
    let k = f64::from_bits(TWO_TO_52.to_bits() | bits >> 52) - (TWO_TO_52 + EXPONENT_BIAS);
    let f = f64::from_bits((bits & FRACTION) + LEAST) - 1.0;
    let (half_square, s) = (0.5 * f * f, f / (2.0 + f));
    let s2 = s * s;
    let s4 = s2 * s2;
    let series =
        s2 * (L[0] + s4 * (L[2] + s4 * (L[4] + s4 * L[6]))) + s4 * (L[1] + s4 * (L[3] + s4 * L[5]));
    let log = s * (half_square + series) + k * LN_2_LOW - half_square + f + k * LN_2_HIGH;
    if x.is_nan() { x } else { log }
}

#[cfg(test)]
mod tests {
    use std::array::from_fn;
    use std::f64::consts::{LN_2, SQRT_2};

    use super::*;
    use crate::Seed;
    use crate::simd::testing::on_every_instruction_set;
    use crate::simd::vectorized;

    /// `x`, and numbers on both sides of it at every scale from its last bit to half its size.
    fn around(x: f64) -> [f64; 101] {
        from_fn(|at| match at {
            0..50 => f64::from_bits(x.to_bits() + (1 << at)),
            50..100 => f64::from_bits(x.to_bits() - (1 << (at - 50))),
            _ => x,
        })
    }

    fn upper_half(x: f64) -> f64 {
        f64::from_bits(x.to_bits() >> 32 << 32)
    }

    #[test]
    fn the_exponential_has_libms_bits() {
        let mut rng = Seed(1).rng();
        let edges = [2f64.powi(-28), 0.5 * LN_2, LN_2, 1.5 * LN_2, 1022.0 * LN_2, 1075.0 * LN_2];
        let edges = edges.into_iter().flat_map(|x| [x, upper_half(x)]).flat_map(around);
        let edges = edges.map(|x| around(-x));
        let drawn = (0..2000).map(|i| from_fn(|_| -rng.unit() * [760.0, 30.0, 1.0, 1e-8][i % 4]));
        let ends = from_fn(|at| [0.0, -0.0, -1e-310, f64::MIN, f64::NEG_INFINITY][at % 5]);
        for inputs in edges.chain(drawn).chain([ends]) {
            let bits = on_every_instruction_set(|| {
                let mut values = [inputs];
                vectorized(
                    #[inline(always)]
                    || exp_below(&mut values, &[0.0; 101], &mut [0.0; 101]),
                );
                values[0].map(f64::to_bits)
            });
            assert_eq!(bits, inputs.map(|x| libm::exp(x).to_bits()), "{inputs:?}");
        }
    }

    #[test]
    fn the_logarithm_has_libms_bits() {
        let mut rng = Seed(2).rng();
        let edges = [1.0, SQRT_2, upper_half(SQRT_2), 2.0, 1e300].into_iter().flat_map(around);
        let drawn = (0..200_000).map(|i| 1.0 + rng.unit() * [1e-9, 1.0, 1000.0][i % 3]);
        for x in edges.chain(drawn) {
            assert_eq!(log_of_normal(x).to_bits(), libm::log(x).to_bits(), "{x}");
        }
    }

    #[test]
    fn what_is_not_a_number_stays_so() {
        let mut values = [[f64::NAN]];
        exp_below(&mut values, &[0.0], &mut [0.0]);
        assert!(values[0][0].is_nan() && log_of_normal(f64::NAN).is_nan());
    }
}
