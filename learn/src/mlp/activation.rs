//! The function that a hidden unit applies, without branches so that loops over it vectorise.

use std::f32::consts::{LN_2, LOG2_E};

use super::Matrix;
use crate::simd::vectorized;

/// SELU's constants (Klambauer and others, 2017): its slope above 0, and minus its limit below.
const SELU_SLOPE: f32 = 1.050_701;
const SELU_DEPTH: f32 = 1.758_099_3;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Activation {
    Selu,
    Relu,
}

impl Activation {
    /// Adds the biases to each row of sums, and applies the function. It leaves 0 at 0.
    pub(super) fn apply(self, sums: &mut Matrix, biases: &[f32]) {
        vectorized(
            #[inline(always)]
            move || match self {
                Self::Selu => add_and_apply(sums, biases, selu),
                Self::Relu => add_and_apply(sums, biases, relu),
            },
        );
    }

    /// Turns the gradient by the function's `outputs` into that by its inputs.
    pub(super) fn backpropagate(self, outputs: &Matrix, gradient: &mut Matrix) {
        let pairs = gradient.padded_mut().iter_mut().zip(outputs.padded());
        vectorized(
            #[inline(always)]
            move || match self {
                Self::Selu => {
                    for (gradient, &y) in pairs {
                        *gradient *= if y > 0.0 { SELU_SLOPE } else { y + SELU_DEPTH };
                    }
                }
                Self::Relu => {
                    for (gradient, &y) in pairs {
                        *gradient *= if y > 0.0 { 1.0 } else { 0.0 };
                    }
                }
            },
        );
    }
}

#[inline(always)]
fn add_and_apply(sums: &mut Matrix, biases: &[f32], function: impl Fn(f32) -> f32) {
    for row in sums.padded_rows_mut() {
        for (sum, bias) in row.iter_mut().zip(biases) {
            *sum = function(*sum + bias);
        }
    }
}

#[inline(always)]
fn selu(x: f32) -> f32 {
    let below = SELU_DEPTH * (exp_of_negative(x) - 1.0);
    if x > 0.0 { SELU_SLOPE * x } else { below }
}

#[inline(always)]
fn relu(x: f32) -> f32 {
    if x > 0.0 { x } else { 0.0 }
}

/// eˣ for x ≤ 0, as 2ᵏ · eʳ with Taylor's series for the latter. It stops falling at e⁻³⁰, which
/// keeps gradients clear of the subnormal numbers, on which arithmetic is slow.
#[inline(always)]
pub(super) fn exp_of_negative(x: f32) -> f32 {
    /// Adding this rounds to an integer, and leaves it with the exponent's bias in the lowest bits.
    const ROUNDER: f32 = ((3 << 22) + 127) as f32;
    let x = x.clamp(-30.0, 0.0);
    let rounded = x * LOG2_E + ROUNDER;
    let r = x - (rounded - ROUNDER) * LN_2;
    let square = r * r;
    let high = (1.0 / 24.0 + r * (1.0 / 120.0)) + square * (1.0 / 720.0);
    let series = (1.0 + r) + square * ((0.5 + r * (1.0 / 6.0)) + square * high);
    series * f32::from_bits(rounded.to_bits() << 23)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_exponential_is_libms_to_six_digits_and_exact_at_zero() {
        for step in 0..30_000 {
            let x = step as f32 * -0.001;
            assert!((exp_of_negative(x) / libm::expf(x) - 1.0).abs() < 2e-6, "{x}");
        }
        assert_eq!(exp_of_negative(0.0), 1.0);
        assert_eq!(exp_of_negative(f32::MIN), exp_of_negative(-30.0));
    }
}
