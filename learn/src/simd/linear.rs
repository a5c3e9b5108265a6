//! Dot products and scaled sums.

use super::vectorized;

/// The number of partial sums in a dot product, whatever the width of a vector.
const PARTS: usize = 16;

pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    debug_assert_eq!(a.len(), b.len());
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<PARTS>(), b.as_chunks::<PARTS>());
    let mut parts = vectorized(
        #[inline(always)]
        || {
            let mut parts = [0.0; PARTS];
            for (a, b) in a.iter().zip(b) {
                for lane in 0..PARTS {
                    parts[lane] += a[lane] * b[lane];
                }
            }
            parts
        },
    );
    for half in [8, 4, 2, 1] {
        for lane in 0..half {
            parts[lane] += parts[lane + half];
        }
    }
    a_rest.iter().zip(b_rest).fold(parts[0], |sum, (a, b)| sum + a * b)
}

/// `sums += factor · values`
pub(crate) fn add_scaled(sums: &mut [f64], factor: f64, values: &[f64]) {
    vectorized(
        #[inline(always)]
        move || {
            for (sum, value) in sums.iter_mut().zip(values) {
                *sum += factor * value;
            }
        },
    );
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Seed;
    use crate::simd::testing::on_every_instruction_set;

    #[test]
    fn a_dot_product_is_the_plain_one_up_to_rounding_on_every_instruction_set() {
        let mut rng = Seed(3).rng();
        for len in [0, 5, 16, 303] {
            let [a, b] = [(); 2].map(|()| (0..len).map(|_| rng.unit()).collect::<Vec<_>>());
            let plain: f64 = a.iter().zip(&b).map(|(a, b)| a * b).sum();
            assert!((on_every_instruction_set(|| dot(&a, &b)) - plain).abs() <= 1e-14 * plain);
        }
    }
}
