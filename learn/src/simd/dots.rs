//! Dot products of one vector with several, which read it once for all.

use pulp::{Simd, WithSimd};

use super::instruction_set;

/// As many products as the registers of AVX2 hold.
pub(crate) const DOTS: usize = 3;
/// The number of partial sums in [`dot`](super::dot).
const PARTS: usize = 16;

/// The bits of [`dot`](super::dot) for each of `several`, of which there are 1 to [`DOTS`]. Zeros
/// follow them.
pub(crate) fn dots(several: &[&[f64]], one: &[f64]) -> [f64; DOTS] {
    let arch = instruction_set();
    match *several {
        [a] => arch.dispatch(Dots([a], one)),
        [a, b] => arch.dispatch(Dots([a, b], one)),
        _ => arch.dispatch(Dots([several[0], several[1], several[2]], one)),
    }
}

struct Dots<'a, const N: usize>([&'a [f64]; N], &'a [f64]);

impl<const N: usize> WithSimd for Dots<'_, N> {
    type Output = [f64; DOTS];

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> [f64; DOTS] {
        let Self(several, one) = self;
        let (chunks, rest) = one.as_chunks::<PARTS>();
        let others: [_; N] =
            std::array::from_fn(|k| &several[k].as_chunks::<PARTS>().0[..chunks.len()]);
        let mut vectors = [[simd.splat_f64s(0.0); PARTS]; N];
        for (at, chunk) in chunks.iter().enumerate() {
            for (slot, &a) in S::as_simd_f64s(chunk).0.iter().enumerate() {
                for k in 0..N {
                    let b = S::as_simd_f64s(&others[k][at]).0[slot];
                    vectors[k][slot] = simd.add_f64s(vectors[k][slot], simd.mul_f64s(a, b));
                }
            }
        }
        let mut sums = [0.0; DOTS];
        for k in 0..N {
            let mut parts = [0.0; PARTS];
            S::as_mut_simd_f64s(&mut parts).0.copy_from_slice(&vectors[k][..PARTS / S::F64_LANES]);
            for half in [8, 4, 2, 1] {
                for lane in 0..half {
                    parts[lane] += parts[lane + half];
                }
            }
            sums[k] = parts[0];
        }
        for (at, a) in (chunks.len() * PARTS..).zip(rest) {
            for k in 0..N {
                sums[k] += a * several[k][at];
            }
        }
        sums
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Seed;
    use crate::simd::dot;
    use crate::simd::testing::on_every_instruction_set;

    #[test]
    fn products_taken_together_have_the_bits_of_those_taken_apart() {
        let mut rng = Seed(3).rng();
        for len in [0, 5, 16, 303] {
            let [one, a, b, c] = [(); 4].map(|()| Vec::from_iter((0..len).map(|_| rng.unit())));
            let several = [&a[..], &b, &c];
            for count in 1..=DOTS {
                let together = on_every_instruction_set(|| dots(&several[..count], &one));
                assert_eq!(together[..count], several.map(|other| dot(other, &one))[..count]);
            }
        }
    }
}
