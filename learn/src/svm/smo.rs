//! Sequential minimal optimisation, with the second-order choice of pairs of Fan, Chen and Lin
//! (2005). In terms of β = yα, the dual problem is to
//!
//! maximise yᵀβ - ½ βᵀKβ, with Σβ = 0 and each β between 0 and yC.
//!
//! A step raises one β and lowers another by as much. The optimum is reached when no β that can
//! rise has a gradient above that of one that can fall.

use super::cache::Cache;
use super::gram::Gram;
use super::pairs::Pair;
use super::state::{State, Variable};
use crate::simd::working_set::{Descend, LEAST_CURVATURE, Partner};
use crate::simd::{AlignedVec, add_scaled, instruction_set};
use crate::{Context, Result};

/// Steps between looks for variables to set aside, and for a request to stop.
const ROUND: usize = 100;

/// The decision function Σ βᵢ K(xᵢ, ·) + bias.
#[derive(Debug, PartialEq)]
pub(super) struct Dual {
    pub(super) beta: Vec<f64>,
    pub(super) bias: f64,
    pub(super) converged: bool,
}

pub(super) struct Smo<'a> {
    pub(super) tolerance: f64,
    pub(super) steps_left: usize,
    pub(super) context: &'a Context,
}

impl Smo<'_> {
    /// `gram` is the kernel matrix of the pair's rows.
    pub(super) fn solve(self, gram: &dyn Gram, pair: &Pair, cache: &mut Cache) -> Result<Dual> {
        let size = pair.rows.len();
        self.solve_among(size, &Vec::from_iter(0..size), gram, pair, cache)
    }

    /// `gram` is the kernel matrix of `points` points, among which the pair's rows have ascending
    /// `positions`.
    pub(super) fn solve_among(
        mut self,
        points: usize,
        positions: &[usize],
        gram: &dyn Gram,
        pair: &Pair,
        cache: &mut Cache,
    ) -> Result<Dual> {
        let mut state = State::new(points);
        for (k, &position) in positions.iter().enumerate() {
            state.place(position, start(pair, k, gram.diagonal(position)));
        }
        let converged = self.optimise(gram, &mut state, cache)?;
        let beta = positions.iter().map(|&position| state.beta[position]).collect();
        Ok(Dual { beta, bias: state.bias(), converged })
    }

    /// The bits of [`Self::solve`] in linear time, if a kernel that `bound` bounds is too small to
    /// change one of any gradient or curvature. The gradients then stay 1 and -1, and each step
    /// takes the first row of each class that can still move.
    pub(super) fn solve_if_vanishing(&self, bound: f64, pair: &Pair) -> Option<Dual> {
        let cost = pair.costs.iter().copied().fold(0.0, f64::max);
        let vanishes = 4.0 * bound * cost <= f64::EPSILON / 4.0 && 8.0 * bound <= LEAST_CURVATURE;
        // With a larger cost, a step might take no variable to its limit.
        if !vanishes || cost * LEAST_CURVATURE > 1.0 {
            return None;
        }
        let mut state = State::new(pair.rows.len());
        for k in 0..state.len() {
            state.place(k, start(pair, k, 0.0));
        }
        let next = |state: &State, from: usize, sign: f64| {
            (from..state.len()).find(|&k| pair.signs[k] == sign && !state.is_at_limit(k))
        };
        let (mut rising, mut falling, mut steps_left) = (0, 0, self.steps_left);
        let converged = loop {
            match (next(&state, rising, 1.0), next(&state, falling, -1.0)) {
                (Some(i), Some(j)) if self.tolerance <= 2.0 => (rising, falling) = (i, j),
                _ => break true,
            }
            let Some(fewer) = steps_left.checked_sub(1) else { break false };
            steps_left = fewer;
            state.exchange(rising, falling, 0.0);
        };
        Some(Dual { bias: state.bias(), beta: state.beta, converged })
    }

    /// True at the optimum, false when out of steps.
    fn optimise(&mut self, gram: &dyn Gram, state: &mut State, cache: &mut Cache) -> Result<bool> {
        cache.reset(state.len());
        loop {
            self.context.check()?;
            if let Some(converged) = self.round(gram, state, cache) {
                return Ok(converged);
            }
            // A part starts with an empty cache, so shrinking waits until it halves the problem.
            let unsettled = state.unsettled();
            if 2 * unsettled.len() <= state.placed && !unsettled.is_empty() {
                self.optimise_part(gram, state, cache, &unsettled)?;
            }
        }
    }

    /// Optimises over `part` alone, then brings the whole gradient up to date.
    fn optimise_part(
        &mut self,
        gram: &dyn Gram,
        state: &mut State,
        cache: &mut Cache,
        part: &[usize],
    ) -> Result<()> {
        let mut smaller = State::new(part.len());
        for (position, &k) in part.iter().enumerate() {
            smaller.place(position, state.variable(k));
        }
        self.optimise(&*gram.subset(part), &mut smaller, cache.inner())?;
        let (stored, width) = (gram.stored(), state.gradient.len());
        let mut computed = AlignedVec::zeros(width);
        for (&k, &beta) in part.iter().zip(&smaller.beta) {
            if beta != state.beta[k] {
                self.context.check()?;
                let row = held(stored, cache, width, k).unwrap_or_else(|| {
                    gram.row(k, &mut computed);
                    &computed
                });
                add_scaled(&mut state.gradient, state.beta[k] - beta, row);
                state.set(k, beta);
            }
        }
        Ok(())
    }

    /// Takes up to [`ROUND`] steps. If the solver is then done, says whether it converged.
    fn round(&mut self, gram: &dyn Gram, state: &mut State, cache: &mut Cache) -> Option<bool> {
        let (arch, stored, width) = (instruction_set(), gram.stored(), state.gradient.len());
        let (mut i, mut top) = state.steepest_rise();
        for _ in 0..ROUND {
            if stored.is_none() {
                cache.load(gram, i, i);
            }
            let (j, violation) = arch.dispatch(Partner {
                top,
                own_diagonal: state.diagonal[i],
                row: held(stored, cache, width, i).expect("it has just been loaded"),
                gradient: &state.gradient,
                diagonal: &state.diagonal,
                barrier: &state.fall_barrier,
            });
            if violation < self.tolerance || self.steps_left == 0 {
                return Some(violation < self.tolerance);
            }
            self.steps_left -= 1;
            if stored.is_none() {
                cache.load(gram, j, i);
            }
            let rising = held(stored, cache, width, i).expect("it has been kept");
            let falling = held(stored, cache, width, j).expect("it has just been loaded");
            let step = state.exchange(i, j, rising[j]);
            let (gradient, barrier) = (&mut *state.gradient, &*state.rise_barrier);
            let steepest = arch.dispatch(Descend { gradient, step, rising, falling, barrier });
            // A variable that goes straight to its limit mostly stays there.
            for k in [i, j] {
                if stored.is_none() && state.is_at_limit(k) {
                    cache.release(k);
                }
            }
            (i, top) = steepest;
        }
        None
    }
}

/// The variable of the pair's row `k`, before any step.
fn start(pair: &Pair, k: usize, diagonal: f64) -> Variable {
    Variable { beta: 0.0, limit: pair.signs[k] * pair.costs[k], gradient: pair.signs[k], diagonal }
}

/// A row of the kernel matrix, if it need not be computed.
#[inline]
fn held<'a>(
    stored: Option<&'a [f64]>,
    cache: &'a Cache,
    width: usize,
    row: usize,
) -> Option<&'a [f64]> {
    stored.map_or_else(|| cache.get(row), |matrix| Some(&matrix[row * width..][..width]))
}
