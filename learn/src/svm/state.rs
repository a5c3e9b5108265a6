//! The variables of SMO, and what follows from them alone.

use crate::simd::working_set::LEAST_CURVATURE;
use crate::simd::{AlignedVec, padded};

pub(super) struct Variable {
    pub(super) beta: f64,
    /// yC: the end of β's range that is not 0.
    pub(super) limit: f64,
    pub(super) gradient: f64,
    pub(super) diagonal: f64,
}

/// The variables, field by field. The aligned fields are padded with variables that cannot move.
pub(super) struct State {
    pub(super) beta: Vec<f64>,
    limit: Vec<f64>,
    pub(super) gradient: AlignedVec,
    pub(super) diagonal: AlignedVec,
    pub(super) rise_barrier: AlignedVec,
    pub(super) fall_barrier: AlignedVec,
    pub(super) placed: usize,
}

impl State {
    /// `len` variables that cannot move until they are [placed](Self::place).
    pub(super) fn new(len: usize) -> Self {
        let width = padded(len);
        Self {
            beta: vec![0.0; len],
            limit: vec![0.0; len],
            gradient: AlignedVec::zeros(width),
            diagonal: AlignedVec::zeros(width),
            rise_barrier: AlignedVec::filled(width, f64::INFINITY),
            fall_barrier: AlignedVec::filled(width, f64::INFINITY),
            placed: 0,
        }
    }

    #[inline]
    pub(super) fn place(&mut self, k: usize, variable: Variable) {
        self.limit[k] = variable.limit;
        self.gradient[k] = variable.gradient;
        self.diagonal[k] = variable.diagonal;
        self.set(k, variable.beta);
        self.placed += 1;
    }

    #[inline]
    pub(super) fn is_at_limit(&self, k: usize) -> bool {
        self.beta[k] == self.limit[k]
    }

    pub(super) fn len(&self) -> usize {
        self.beta.len()
    }

    pub(super) fn variable(&self, k: usize) -> Variable {
        let (beta, limit) = (self.beta[k], self.limit[k]);
        Variable { beta, limit, gradient: self.gradient[k], diagonal: self.diagonal[k] }
    }

    #[inline]
    pub(super) fn set(&mut self, k: usize, beta: f64) {
        let barrier = |is_open| if is_open { 0.0 } else { f64::INFINITY };
        self.beta[k] = beta;
        self.rise_barrier[k] = barrier(beta < self.limit[k].max(0.0));
        self.fall_barrier[k] = barrier(beta > self.limit[k].min(0.0));
    }

    /// Moves the best amount from β_j to β_i, and returns it. `cross` is K_ij.
    #[inline(always)]
    pub(super) fn exchange(&mut self, i: usize, j: usize, cross: f64) -> f64 {
        let curvature = (self.diagonal[i] + self.diagonal[j] - 2.0 * cross).max(LEAST_CURVATURE);
        let (ceiling, floor) = (self.limit[i].max(0.0), self.limit[j].min(0.0));
        let (room_above, room_below) = (ceiling - self.beta[i], self.beta[j] - floor);
        let step =
            ((self.gradient[i] - self.gradient[j]) / curvature).min(room_above.min(room_below));
        self.set(i, if step == room_above { ceiling } else { self.beta[i] + step });
        self.set(j, if step == room_below { floor } else { self.beta[j] - step });
        step
    }

    /// The first variable with the largest gradient of those that can rise, and that gradient.
    pub(super) fn steepest_rise(&self) -> (usize, f64) {
        let rises = self.gradient.iter().zip(&*self.rise_barrier).map(|(g, barrier)| g - barrier);
        rises
            .enumerate()
            .fold((0, f64::NEG_INFINITY), |best, next| if next.1 > best.1 { next } else { best })
    }

    /// The smallest gradient of the variables that can fall.
    fn steepest_fall(&self) -> f64 {
        let falls = self.gradient.iter().zip(&*self.fall_barrier).map(|(g, barrier)| g + barrier);
        falls.fold(f64::INFINITY, |least, next| if next < least { next } else { least })
    }

    /// The variables that some pair could still move.
    pub(super) fn unsettled(&self) -> Vec<usize> {
        let (top, bottom) = (self.steepest_rise().1, self.steepest_fall());
        // Which they are is hard to predict, so each is written, and then kept or not.
        let (mut unsettled, mut count) = (vec![0; self.len()], 0);
        let barriers = self.rise_barrier.iter().zip(&*self.fall_barrier);
        for (k, (g, (rise, fall))) in self.gradient[..self.len()].iter().zip(barriers).enumerate() {
            unsettled[count] = k;
            count += usize::from((g - rise >= bottom) | (g + fall <= top));
        }
        unsettled.truncate(count);
        unsettled
    }

    /// The mean gradient of the free variables or, with none, the middle of the optimal range.
    pub(super) fn bias(&self) -> f64 {
        let free = (0..self.len()).filter(|&k| self.rise_barrier[k] + self.fall_barrier[k] == 0.0);
        match free.fold((0.0, 0), |(sum, count), k| (sum + self.gradient[k], count + 1)) {
            (_, 0) => (self.steepest_rise().1 + self.steepest_fall()) / 2.0,
            (sum, count) => sum / f64::from(count),
        }
    }
}
