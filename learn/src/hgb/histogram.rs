//! Histograms: the [`Sums`] of a node's rows in each bin of each feature.
//!
//! They are kept cumulative, so each entry is one side of a cut. A sibling's is still a subtraction.
//! Features lie side by side in groups, a lane each, so that a vector cumulates or scores the same
//! bin of all of them, however few bins they have.

use super::lanes::{LANES, Lanes};
use super::sums::Sums;
use crate::simd::{keep_in_order, vectorized};

/// One bin of each feature of a group.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(32))]
pub(super) struct Line {
    pub(super) gradients: Lanes,
    pub(super) hessians: Lanes,
    pub(super) rows: Lanes,
}

impl Line {
    pub(super) const EMPTY: Self =
        Self { gradients: [0; LANES], hessians: [0; LANES], rows: [0; LANES] };

    #[inline(always)]
    pub(super) fn get(&self, lane: usize) -> Sums {
        Sums { gradient: self.gradients[lane], hessian: self.hessians[lane], rows: self.rows[lane] }
    }

    #[inline(always)]
    pub(super) fn from_fn(sums_of: impl Fn(usize) -> Sums) -> Self {
        let mut line = Self::default();
        for lane in 0..LANES {
            let Sums { gradient, hessian, rows } = sums_of(lane);
            (line.gradients[lane], line.hessians[lane], line.rows[lane]) =
                (gradient, hessian, rows);
        }
        line
    }
}

/// The lines of each group in turn.
#[derive(Default)]
pub(super) struct Histogram(pub(super) Vec<Line>);

impl Histogram {
    /// The sums of all its rows. They are zero if there is no feature.
    pub(super) fn total(&self) -> Sums {
        self.0.last().map(|line| line.get(0)).unwrap_or_default()
    }

    pub(super) fn add(&mut self, other: &Self) {
        self.combine(other, |own, other| own + other);
    }

    pub(super) fn subtract(&mut self, other: &Self) {
        self.combine(other, |own, other| own - other);
    }

    fn combine(&mut self, other: &Self, combined: impl Fn(Sums, Sums) -> Sums) {
        vectorized(
            #[inline(always)]
            || {
                for (own, other) in self.0.iter_mut().zip(&other.0) {
                    *own = Line::from_fn(|lane| combined(own.get(lane), other.get(lane)));
                    keep_in_order();
                }
            },
        );
    }
}
