//! Sequential minimal optimisation, with the second-order choice of pairs of Fan, Chen and Lin
//! (2005). In terms of β = yα, the dual problem is to
//!
//! maximise yᵀβ - ½ βᵀKβ, with Σβ = 0 and each β between 0 and yC.
//!
//! A step raises one β and lowers another by as much. The optimum is reached when no β that can
//! rise has a gradient above that of one that can fall.

use super::cache::Cache;
use super::kernel::Gram;
use super::pairs::Pair;
use crate::simd::working_set::{Descend, LEAST_CURVATURE, Partner};
use crate::simd::{add_scaled, instruction_set, padded};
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
    pub(super) cache: &'a mut Cache,
    pub(super) context: &'a Context,
}

impl Smo<'_> {
    /// `gram` is the kernel matrix of the pair's rows.
    pub(super) fn solve(mut self, gram: &impl Gram, pair: &Pair) -> Result<Dual> {
        let mut state = State::new((0..pair.rows.len()).map(|k| Variable {
            beta: 0.0,
            limit: pair.signs[k] * pair.costs[k],
            gradient: pair.signs[k],
            diagonal: gram.diagonal(k),
        }));
        let converged = self.optimise(gram, &mut state)?;
        Ok(Dual { bias: state.bias(), beta: state.beta, converged })
    }

    /// True at the optimum, false when out of steps.
    fn optimise(&mut self, gram: &impl Gram, state: &mut State) -> Result<bool> {
        self.cache.reset(state.len());
        loop {
            self.context.check()?;
            if let Some(converged) = self.round(gram, state) {
                return Ok(converged);
            }
            // Shrinking empties the cache, so it waits until it halves the problem.
            let unsettled = state.unsettled();
            if 2 * unsettled.len() <= state.len() && !unsettled.is_empty() {
                self.optimise_part(gram, state, &unsettled)?;
            }
        }
    }

    /// Optimises over `part` alone, then brings the whole gradient up to date.
    fn optimise_part(&mut self, gram: &impl Gram, state: &mut State, part: &[usize]) -> Result<()> {
        let mut smaller = State::new(part.iter().map(|&k| state.variable(k)));
        self.optimise(&gram.subset(part), &mut smaller)?;
        self.cache.reset(state.len());
        let mut row = vec![0.0; state.gradient.len()];
        for (&k, &beta) in part.iter().zip(&smaller.beta) {
            if beta != state.beta[k] {
                self.context.check()?;
                gram.row(k, &mut row);
                add_scaled(&mut state.gradient, state.beta[k] - beta, &row);
                state.set(k, beta);
            }
        }
        Ok(())
    }

    /// Takes up to [`ROUND`] steps. If the solver is then done, says whether it converged.
    fn round(&mut self, gram: &impl Gram, state: &mut State) -> Option<bool> {
        let (mut i, mut top) = state.steepest_rise();
        for _ in 0..ROUND {
            self.cache.load(gram, i, i);
            let (j, violation) = instruction_set().dispatch(Partner {
                top,
                own_diagonal: state.diagonal[i],
                row: self.cache.get(i),
                gradient: &state.gradient,
                diagonal: &state.diagonal,
                barrier: &state.fall_barrier,
            });
            if violation < self.tolerance || self.steps_left == 0 {
                return Some(violation < self.tolerance);
            }
            self.steps_left -= 1;
            self.cache.load(gram, j, i);
            let (rising, falling) = (self.cache.get(i), self.cache.get(j));
            let step = state.exchange(i, j, rising[j]);
            let (gradient, barrier) = (&mut state.gradient, &state.rise_barrier);
            (i, top) =
                instruction_set().dispatch(Descend { gradient, step, rising, falling, barrier });
        }
        None
    }
}

struct Variable {
    beta: f64,
    /// yC: the end of β's range that is not 0.
    limit: f64,
    gradient: f64,
    diagonal: f64,
}

/// The variables, field by field. The last four fields are padded with variables that cannot move.
struct State {
    beta: Vec<f64>,
    limit: Vec<f64>,
    gradient: Vec<f64>,
    diagonal: Vec<f64>,
    rise_barrier: Vec<f64>,
    fall_barrier: Vec<f64>,
}

impl State {
    fn new(variables: impl ExactSizeIterator<Item = Variable>) -> Self {
        let (len, width) = (variables.len(), padded(variables.len()));
        let mut state = Self {
            beta: vec![0.0; len],
            limit: vec![0.0; len],
            gradient: vec![0.0; width],
            diagonal: vec![0.0; width],
            rise_barrier: vec![f64::INFINITY; width],
            fall_barrier: vec![f64::INFINITY; width],
        };
        for (k, variable) in variables.enumerate() {
            state.limit[k] = variable.limit;
            state.gradient[k] = variable.gradient;
            state.diagonal[k] = variable.diagonal;
            state.set(k, variable.beta);
        }
        state
    }

    fn len(&self) -> usize {
        self.beta.len()
    }

    fn variable(&self, k: usize) -> Variable {
        let (beta, limit) = (self.beta[k], self.limit[k]);
        Variable { beta, limit, gradient: self.gradient[k], diagonal: self.diagonal[k] }
    }

    fn set(&mut self, k: usize, beta: f64) {
        let barrier = |is_open| if is_open { 0.0 } else { f64::INFINITY };
        self.beta[k] = beta;
        self.rise_barrier[k] = barrier(beta < self.limit[k].max(0.0));
        self.fall_barrier[k] = barrier(beta > self.limit[k].min(0.0));
    }

    /// Moves the best amount from β_j to β_i, and returns it. `cross` is K_ij.
    fn exchange(&mut self, i: usize, j: usize, cross: f64) -> f64 {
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
    fn steepest_rise(&self) -> (usize, f64) {
        let rises = self.gradient.iter().zip(&self.rise_barrier).map(|(g, barrier)| g - barrier);
        rises
            .enumerate()
            .fold((0, f64::NEG_INFINITY), |best, next| if next.1 > best.1 { next } else { best })
    }

    /// The smallest gradient of the variables that can fall.
    fn steepest_fall(&self) -> f64 {
        let falls = self.gradient.iter().zip(&self.fall_barrier).map(|(g, barrier)| g + barrier);
        falls.fold(f64::INFINITY, |least, next| if next < least { next } else { least })
    }

    /// The variables that some pair could still move.
    fn unsettled(&self) -> Vec<usize> {
        let (top, bottom) = (self.steepest_rise().1, self.steepest_fall());
        let is_unsettled = |&k: &usize| {
            (self.gradient[k] - self.rise_barrier[k] >= bottom)
                | (self.gradient[k] + self.fall_barrier[k] <= top)
        };
        (0..self.len()).filter(is_unsettled).collect()
    }

    /// The mean gradient of the free variables or, with none, the middle of the optimal range.
    fn bias(&self) -> f64 {
        let free = (0..self.len()).filter(|&k| self.rise_barrier[k] + self.fall_barrier[k] == 0.0);
        match free.fold((0.0, 0), |(sum, count), k| (sum + self.gradient[k], count + 1)) {
            (_, 0) => (self.steepest_rise().1 + self.steepest_fall()) / 2.0,
            (sum, count) => sum / f64::from(count),
        }
    }
}
