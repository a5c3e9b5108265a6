//! Arithmetic on several points side by side, one in each lane of the CPU's vectors.
//!
//! Lanes never mix, so each holds the bits that a plain loop over its point gives, whatever the
//! instruction set.

use std::ops::{Add, Div, Mul, Sub};

pub(crate) const LANES: usize = 16;

/// One number for each of [`LANES`] points. A slice of them, a coordinate each, is a *panel*.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(crate) struct Lanes(pub [f64; LANES]);

impl Lanes {
    pub(crate) const ZERO: Self = Self::splat(0.0);

    #[inline(always)]
    pub(crate) const fn splat(value: f64) -> Self {
        Self([value; LANES])
    }

    #[inline(always)]
    pub(crate) fn zip(mut self, other: Self, combine: impl Fn(f64, f64) -> f64) -> Self {
        for lane in 0..LANES {
            self.0[lane] = combine(self.0[lane], other.0[lane]);
        }
        self
    }

    /// Neither this nor [`Self::max`] minds NaN, which keeps each to one instruction.
    #[inline(always)]
    pub(crate) fn min(self, other: Self) -> Self {
        self.zip(other, |a, b| if a < b { a } else { b })
    }

    #[inline(always)]
    pub(crate) fn max(self, other: Self) -> Self {
        self.zip(other, |a, b| if a > b { a } else { b })
    }

    #[inline(always)]
    pub(crate) fn any_below(self, limits: Self) -> bool {
        let mut any = false;
        for lane in 0..LANES {
            any |= self.0[lane] < limits.0[lane];
        }
        any
    }
}

macro_rules! lane_by_lane {
    ($($operator:ident $method:ident),*) => {$(
        impl $operator for Lanes {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                self.zip(other, f64::$method)
            }
        }
    )*};
}

lane_by_lane!(Add add, Sub sub, Mul mul, Div div);

/// Copies a point into one lane of a panel.
pub(crate) fn set_lane<'a>(
    panel: &mut [Lanes],
    lane: usize,
    point: impl IntoIterator<Item = &'a f64>,
) {
    for (coordinate, &value) in panel.iter_mut().zip(point) {
        coordinate.0[lane] = value;
    }
}

/// Copies a point out of one lane of a panel.
pub(crate) fn get_lane(panel: &[Lanes], lane: usize, point: &mut [f64]) {
    for (coordinate, value) in panel.iter().zip(point) {
        *value = coordinate.0[lane];
    }
}

/// Runs `kernel` compiled for the widest vectors at hand. Only inlined code is widened, so mark the
/// closure, and whatever it calls, `#[inline(always)]`.
#[inline(always)]
pub(crate) fn vectorized<T>(kernel: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(kernel)
}
