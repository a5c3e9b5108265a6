//! Gradients and hessians as integers, whose sums are exact.

use std::ops::{Add, Sub};

/// The gradient, hessian and number of some rows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Sums {
    pub(super) gradient: i32,
    pub(super) hessian: i32,
    pub(super) rows: i32,
}

// The unit leaves no room for overflow. Wrapping only keeps checks out of a debug build's loops.
impl Add for Sums {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self {
            gradient: self.gradient.wrapping_add(other.gradient),
            hessian: self.hessian.wrapping_add(other.hessian),
            rows: self.rows.wrapping_add(other.rows),
        }
    }
}

impl Sub for Sums {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self {
            gradient: self.gradient.wrapping_sub(other.gradient),
            hessian: self.hessian.wrapping_sub(other.hessian),
            rows: self.rows.wrapping_sub(other.rows),
        }
    }
}

const ROW_BITS: u32 = 13;
const HESSIAN_BITS: u32 = 25;

/// [`Sums`] in one word, so that a single addition puts a row in a bin. From the top, it has 26
/// bits of gradient, 25 of hessian and 13 of rows.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tally(pub(super) u64);

impl Tally {
    pub(super) const MOST_ROWS: usize = (1 << ROW_BITS) - 1;
    /// The most that the magnitudes of its rows' gradients may add up to. That bounds the hessians
    /// too, as the log-loss has none above the magnitude of its gradient.
    pub(super) const MOST_MAGNITUDE: i32 = (1 << HESSIAN_BITS) - 1;

    /// Rounds a row's derivatives, which are given in units.
    #[inline(always)]
    pub(super) fn of_row(gradient: f64, hessian: f64) -> Self {
        /// Adding this rounds to an integer, and leaves it in the lowest 51 bits.
        const ROUNDER: f64 = (3u64 << 51) as f64;
        let round = |value: f64| (value + ROUNDER).to_bits();
        Self(round(gradient) << (HESSIAN_BITS + ROW_BITS) | round(hessian) << ROW_BITS | 1)
    }

    #[inline(always)]
    pub(super) fn sums(self) -> Sums {
        Sums {
            gradient: (self.0 as i64 >> (HESSIAN_BITS + ROW_BITS)) as i32,
            hessian: (self.0 >> ROW_BITS) as i32 & Self::MOST_MAGNITUDE,
            rows: self.0 as i32 & Self::MOST_ROWS as i32,
        }
    }
}

/// What 1 stands for in a tree's sums, given the sum of the gradients' magnitudes in each part of
/// the `rows`. It is the least power of two at which all rows fit in [`Sums`], and a [`Tally`] holds
/// any one part, or its fill of average rows. An average gradient then has at least eleven bits,
/// and still nine among a million rows.
pub(super) fn unit(magnitudes: impl Iterator<Item = f32>, rows: usize) -> f64 {
    /// Leaves room for rows that round up.
    const MARGIN: f64 = 1.001;
    let (mut total, mut largest) = (0.0, 0.0);
    for magnitude in magnitudes.map(f64::from) {
        total += magnitude;
        largest = magnitude.max(largest);
    }
    let most_tallies = f64::from(1 << (i32::BITS - 2 - HESSIAN_BITS));
    let tallies = (rows as f64 / Tally::MOST_ROWS as f64).clamp(1.0, most_tallies);
    let fullest = MARGIN * largest.max(total / tallies);
    libm::ldexp(1.0, libm::frexp(fullest).1 - HESSIAN_BITS as i32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sums_of_any_size_keep_their_digits_and_do_not_overflow() {
        for (rows, tolerance) in [(1, 1e-7), (8191, 3e-4), (100_003, 3e-4), (1_000_000, 1e-3)] {
            for value in [1e-20f32, 0.3, 1.0] {
                let parts = (0..rows).step_by(4096).map(|at| (rows - at).min(4096) as f32 * value);
                let in_units = f64::from(value) / unit(parts, rows);
                let row = Tally::of_row(-in_units, in_units);
                let Sums { gradient, hessian, .. } = row.sums();
                assert!((f64::from(hessian) / in_units - 1.0).abs() < tolerance, "{rows} {value}");
                assert!(hessian.checked_mul(rows as i32).is_some());

                let held = rows.min(Tally::MOST_ROWS) as i32;
                let full = Sums { gradient: gradient * held, hessian: hessian * held, rows: held };
                if rows <= Tally::MOST_ROWS {
                    assert_eq!(Tally(row.0.wrapping_mul(held as u64)).sums(), full);
                }
            }
        }
    }
}
