//! Formulas applied row by row to some columns, in vectors.

use crate::simd::vectorized;

#[inline(always)]
pub(super) fn assign<const N: usize>(
    out: &mut [f64],
    inputs: [&[f64]; N],
    formula: impl Fn([f64; N]) -> f64,
) {
    update(out, inputs, |_, values| formula(values));
}

/// As [`assign`], with a formula that also takes the old value.
#[inline(always)]
pub(super) fn update<const N: usize>(
    out: &mut [f64],
    inputs: [&[f64]; N],
    formula: impl Fn(f64, [f64; N]) -> f64,
) {
    vectorized(
        #[inline(always)]
        move || {
            let (out, formula) = (out, formula);
            let inputs: [_; N] = std::array::from_fn(|k| &inputs[k][..out.len()]);
            for (row, out) in out.iter_mut().enumerate() {
                *out = formula(*out, std::array::from_fn(|k| inputs[k][row]));
            }
        },
    );
}

/// The formula's largest value, or 0 if that is more.
#[inline(always)]
pub(super) fn largest<const N: usize>(
    inputs: [&[f64]; N],
    formula: impl Fn([f64; N]) -> f64,
) -> f64 {
    // Numbers from 0 up are in the order of their bits, and a compiler may take those in any order.
    let bits = vectorized(
        #[inline(always)]
        move || {
            let (formula, rows, mut most) = (formula, inputs[0].len(), 0_i64);
            let inputs: [_; N] = std::array::from_fn(|k| &inputs[k][..rows]);
            for (row, _) in inputs[0].iter().enumerate() {
                most = most.max(formula(std::array::from_fn(|k| inputs[k][row])).to_bits() as i64);
            }
            most
        },
    );
    f64::from_bits(bits as u64)
}

/// Unlike [`f64::max`], it is one instruction.
#[inline(always)]
pub(super) fn larger(a: f64, b: f64) -> f64 {
    if b > a { b } else { a }
}
