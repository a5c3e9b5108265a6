//! Gradients and hessians as integers, whose sums are exact.

use std::ops::{Add, AddAssign, Sub};

use crate::simd::vectorized;

/// The gradient, hessian and number of some rows. A fourth lane fills one vector.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(align(16))]
pub(super) struct Sums([i32; 4]);

impl Sums {
    #[inline(always)]
    pub(super) fn of_row(gradient: i32, hessian: i32) -> Self {
        Self([gradient, hessian, 1, 0])
    }

    #[inline(always)]
    pub(super) fn gradient(self) -> i32 {
        self.0[0]
    }

    #[inline(always)]
    pub(super) fn hessian(self) -> i32 {
        self.0[1]
    }

    #[inline(always)]
    pub(super) fn rows(self) -> usize {
        self.0[2] as usize
    }
}

// The units leave no room for overflow. Wrapping only keeps checks out of a debug build's loops.
impl Add for Sums {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(std::array::from_fn(|lane| self.0[lane].wrapping_add(other.0[lane])))
    }
}

impl Sub for Sums {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(std::array::from_fn(|lane| self.0[lane].wrapping_sub(other.0[lane])))
    }
}

impl AddAssign for Sums {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

/// What 1 stands for in one tree's [`Sums`].
#[derive(Clone, Copy, Debug)]
pub(super) struct Units {
    pub(super) gradient: f64,
    pub(super) hessian: f64,
}

/// Rounds each row's gradient and hessian into `rows`, in the finest units at which no sum can
/// overflow. The mean gradient of a million rows still has nine bits.
pub(super) fn quantise(gradients: &[f32], hessians: &[f32], rows: &mut Vec<Sums>) -> Units {
    /// Adding this rounds to an integer, and leaves it in the lowest bits.
    const ROUNDER: f64 = (3u64 << 51) as f64;
    rows.resize(gradients.len(), Sums::default());
    vectorized(
        #[inline(always)]
        || {
            let (per_gradient, per_hessian) = (scale(gradients), scale(hessians));
            let round =
                |value: f32, scale: f64| (f64::from(value) * scale + ROUNDER).to_bits() as i32;
            for ((row, &gradient), &hessian) in rows.iter_mut().zip(gradients).zip(hessians) {
                *row = Sums::of_row(round(gradient, per_gradient), round(hessian, per_hessian));
            }
            Units { gradient: 1.0 / per_gradient, hessian: 1.0 / per_hessian }
        },
    )
}

/// The power of two that takes the sum of the magnitudes to between 2²⁹ and 2³⁰.
#[inline(always)]
fn scale(values: &[f32]) -> f64 {
    const LANES: usize = 16;
    let (chunks, rest) = values.as_chunks::<LANES>();
    let mut lanes = [0.0; LANES];
    for chunk in chunks {
        for (lane, value) in lanes.iter_mut().zip(chunk) {
            *lane += f64::from(value.abs());
        }
    }
    let rest = rest.iter().map(|value| f64::from(value.abs()));
    let total: f64 = lanes.into_iter().chain(rest).sum();
    libm::ldexp(1.0, 30 - libm::frexp(total).1)
}
