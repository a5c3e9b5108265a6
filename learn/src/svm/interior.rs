//! Mehrotra's (1992) predictor-corrector interior-point method, for the problem
//!
//! minimise ½ wᵀΛw + cᵀξ, with Aw + ξ - s = 1 and ξ, s ≥ 0.
//!
//! With multipliers α for s and u = c - α for ξ, the optimum has Λw = Aᵀα and α∘s = u∘ξ = 0.
//! Newton's equations reduce to (Λ + AᵀDA) Δw = …, with D = 1 / (s/α + ξ/u): one unknown for each
//! column of A, however many rows it has. The number of steps hardly depends on the data's scale.

use super::cholesky::Cholesky;
use crate::simd::{add_scaled, dot, vectorized};
use crate::{Context, Result};

/// The relative duality gap, and infeasibility, at which to stop.
const TOLERANCE: f64 = 1e-8;
/// How much of the way to the boundary a step may go.
const STEP_SHARE: f64 = 0.995;
/// Rows whose part of AᵀDA is summed at once, while they are in the processor's cache.
const BLOCK: usize = 512;

pub(super) struct Problem {
    /// A, with entries of at most 1 in size.
    pub(super) columns: Vec<Vec<f64>>,
    /// The diagonal of Λ.
    pub(super) penalties: Vec<f64>,
    /// c, at most 1.
    pub(super) costs: Vec<f64>,
}

/// An iterate, or a direction from one.
struct Point {
    w: Vec<f64>,
    alpha: Vec<f64>,
    surplus: Vec<f64>,
    /// u, kept beside α because c - α loses its digits as it nears 0.
    room: Vec<f64>,
    loss: Vec<f64>,
}

/// What an iterate lacks in the linear equations.
struct Residuals {
    /// Aᵀα - Λw
    weights: Vec<f64>,
    /// 1 - Aw - ξ + s
    margins: Vec<f64>,
}

/// Newton's equations at one iterate.
struct Newton<'a> {
    problem: &'a Problem,
    at: &'a Point,
    residuals: Residuals,
    inverse_alpha: Vec<f64>,
    inverse_room: Vec<f64>,
    d: Vec<f64>,
    normal: Cholesky,
}

impl Problem {
    /// Returns w, and whether it is optimal.
    pub(super) fn solve(&self, max_steps: usize, context: &Context) -> Result<(Vec<f64>, bool)> {
        let rows = self.costs.len();
        let halves = each([&self.costs], |[cost]| cost / 2.0);
        let mut point = Point {
            w: vec![0.0; self.columns.len()],
            alpha: halves.clone(),
            surplus: vec![1.0; rows],
            room: halves,
            loss: vec![2.0; rows],
        };
        for steps in 0.. {
            let (residuals, gap) = (self.residuals(&point), point.gap());
            if self.is_optimal(&point, &residuals, gap) {
                return Ok((point.w, true));
            }
            if steps == max_steps {
                break;
            }
            let direction = Newton::new(self, &point, residuals, context)?.predict_and_correct(gap);
            if !direction.gap().is_finite() {
                break;
            }
            point.advance((STEP_SHARE * point.reach(&direction)).min(1.0), &direction);
        }
        Ok((point.w, false))
    }

    fn residuals(&self, point: &Point) -> Residuals {
        let weights = (self.columns.iter().zip(&self.penalties).zip(&point.w))
            .map(|((column, penalty), w)| dot(column, &point.alpha) - penalty * w)
            .collect();
        let mut margins =
            each([&point.loss, &point.surplus], |[loss, surplus]| 1.0 - loss + surplus);
        self.subtract_product(&mut margins, &point.w);
        Residuals { weights, margins }
    }

    /// `values -= Aw`
    fn subtract_product(&self, values: &mut [f64], w: &[f64]) {
        for (column, &w) in self.columns.iter().zip(w) {
            add_scaled(values, -w, column);
        }
    }

    fn is_optimal(&self, point: &Point, residuals: &Residuals, gap: f64) -> bool {
        let penalty: f64 = self.penalties.iter().zip(&point.w).map(|(p, w)| p * w * w).sum();
        let is_within = |values: &[f64], scale: f64| {
            values.iter().all(|value| value.abs() <= TOLERANCE * scale)
        };
        gap <= TOLERANCE * (penalty / 2.0 + dot(&self.costs, &point.loss))
            && is_within(&residuals.weights, point.alpha.iter().sum())
            && is_within(&residuals.margins, point.w.iter().fold(1.0, |sum, w| sum + w.abs()))
    }

    /// The lower triangle of Λ + AᵀDA.
    fn normal_matrix(&self, d: &[f64], context: &Context) -> Result<Vec<Vec<f64>>> {
        let mut matrix: Vec<_> = (1..=self.columns.len()).map(|len| vec![0.0; len]).collect();
        for start in (0..d.len()).step_by(BLOCK) {
            context.check()?;
            let block = start..d.len().min(start + BLOCK);
            for (row, column) in matrix.iter_mut().zip(&self.columns) {
                let weighted = each([&d[block.clone()], &column[block.clone()]], |[d, a]| d * a);
                for (entry, other) in row.iter_mut().zip(&self.columns) {
                    *entry += dot(&weighted, &other[block.clone()]);
                }
            }
        }
        for (i, penalty) in self.penalties.iter().enumerate() {
            matrix[i][i] += penalty;
        }
        Ok(matrix)
    }
}

impl<'a> Newton<'a> {
    fn new(
        problem: &'a Problem,
        at: &'a Point,
        residuals: Residuals,
        context: &Context,
    ) -> Result<Self> {
        let inverse_alpha = each([&at.alpha], |[alpha]| 1.0 / alpha);
        let inverse_room = each([&at.room], |[room]| 1.0 / room);
        let d = each([&at.surplus, &inverse_alpha, &at.loss, &inverse_room], |[s, a, loss, u]| {
            1.0 / (s * a + loss * u)
        });
        let normal = Cholesky::new(problem.normal_matrix(&d, context)?);
        Ok(Self { problem, at, residuals, inverse_alpha, inverse_room, d, normal })
    }

    /// Aims first straight at the optimum. How far that gets decides how much to aim at the central
    /// path instead, and its second-order terms correct the aim.
    fn predict_and_correct(&self, gap: f64) -> Point {
        let (at, zeros) = (self.at, vec![0.0; self.d.len()]);
        let affine = self.direction(&zeros, &zeros);
        let reach = at.reach(&affine).min(1.0);
        let shrinkage = 1.0 - reach + reach * reach * affine.gap() / gap;
        let target = shrinkage * shrinkage * shrinkage * gap / (2 * zeros.len()) as f64;
        let correct = |[a, b, inverse]: [f64; 3]| (target - a * b) * inverse;
        self.direction(
            &each([&affine.alpha, &affine.surplus, &self.inverse_alpha], correct),
            &each([&affine.room, &affine.loss, &self.inverse_room], correct),
        )
    }

    /// The direction that takes α∘s to α∘`surplus_aim`, and u∘ξ to u∘`loss_aim`, to first order.
    fn direction(&self, surplus_aim: &[f64], loss_aim: &[f64]) -> Point {
        let Self { problem, at, residuals, d, .. } = self;
        let mut shortfall = each(
            [&residuals.margins, surplus_aim, &at.surplus, loss_aim, &at.loss],
            |[margin, s_aim, s, loss_aim, loss]| margin + (s_aim - s) - (loss_aim - loss),
        );
        let weighted = each([d, &shortfall], |[d, shortfall]| d * shortfall);
        let mut w: Vec<_> = (problem.columns.iter().zip(&residuals.weights))
            .map(|(column, residual)| residual + dot(column, &weighted))
            .collect();
        self.normal.solve(&mut w);
        problem.subtract_product(&mut shortfall, &w);
        let alpha = each([d, &shortfall], |[d, shortfall]| d * shortfall);
        let room = each([&alpha], |[alpha]| -alpha);
        let follow =
            |[aim, value, inverse, change]: [f64; 4]| aim - value - value * inverse * change;
        Point {
            surplus: each([surplus_aim, &at.surplus, &self.inverse_alpha, &alpha], follow),
            loss: each([loss_aim, &at.loss, &self.inverse_room, &room], follow),
            w,
            alpha,
            room,
        }
    }
}

impl Point {
    fn gap(&self) -> f64 {
        dot(&self.alpha, &self.surplus) + dot(&self.room, &self.loss)
    }

    /// How far along `direction` everything that must be positive stays so.
    fn reach(&self, direction: &Self) -> f64 {
        let larger = |a: f64, b: f64| if b > a { b } else { a };
        let declines = each(
            [
                &self.alpha,
                &direction.alpha,
                &self.surplus,
                &direction.surplus,
                &self.room,
                &direction.room,
                &self.loss,
                &direction.loss,
            ],
            |[a, da, s, ds, u, du, l, dl]| {
                larger(larger(-da / a, -ds / s), larger(-du / u, -dl / l))
            },
        );
        1.0 / declines.into_iter().fold(0.0, larger)
    }

    fn advance(&mut self, length: f64, direction: &Self) {
        add_scaled(&mut self.w, length, &direction.w);
        add_scaled(&mut self.alpha, length, &direction.alpha);
        add_scaled(&mut self.surplus, length, &direction.surplus);
        add_scaled(&mut self.room, length, &direction.room);
        add_scaled(&mut self.loss, length, &direction.loss);
    }
}

/// Applies `formula` row by row.
#[inline(always)]
fn each<const N: usize>(inputs: [&[f64]; N], formula: impl Fn([f64; N]) -> f64) -> Vec<f64> {
    let mut outputs = vec![0.0; inputs[0].len()];
    vectorized(
        #[inline(always)]
        || {
            let outputs = outputs.as_mut_slice();
            let inputs: [_; N] = std::array::from_fn(|k| &inputs[k][..outputs.len()]);
            for (row, output) in outputs.iter_mut().enumerate() {
                *output = formula(std::array::from_fn(|k| inputs[k][row]));
            }
        },
    );
    outputs
}
