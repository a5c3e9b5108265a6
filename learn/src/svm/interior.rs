//! Mehrotra's (1992) predictor-corrector interior-point method, for the problem
//!
//! minimise ½ wᵀΛw + cᵀξ, with Aw + ξ - s = 1 and ξ, s ≥ 0.
//!
//! With multipliers α for s and u = c - α for ξ, the optimum has Λw = Aᵀα and α∘s = u∘ξ = 0.
//! Newton's equations reduce to (Λ + AᵀDA) Δw = …, with D = 1 / (s/α + ξ/u): one unknown for each
//! column of A, however many rows it has. The number of steps hardly depends on the data's scale.

use super::cholesky::Cholesky;
use super::rowwise::{assign, larger, largest, update};
use crate::simd::{AlignedVec, DOTS, add_scaled, dot, dots};
use crate::{Context, Result};

/// The relative duality gap, and infeasibility, at which to stop.
const TOLERANCE: f64 = 1e-8;
/// How much of the way to the boundary a step may go.
const STEP_SHARE: f64 = 0.995;
/// Rows whose part of AᵀDA is summed at once, while they are in the processor's cache.
const BLOCK: usize = 512;

pub(super) struct Problem<'a> {
    /// A, with entries of at most 1 in size.
    pub(super) columns: Vec<&'a [f64]>,
    /// The diagonal of Λ.
    pub(super) penalties: Vec<f64>,
    /// c, at most 1.
    pub(super) costs: Vec<f64>,
}

/// An iterate, or a direction from one.
struct Point {
    w: Vec<f64>,
    alpha: AlignedVec,
    surplus: AlignedVec,
    loss: AlignedVec,
}

/// An iterate, with Newton's equations at it. The vectors are made once for all the steps.
struct Solver<'a> {
    problem: &'a Problem<'a>,
    at: Point,
    /// u, kept beside α because c - α loses its digits as it nears 0. It moves against α.
    room: AlignedVec,
    /// Aᵀα - Λw
    weight_residuals: Vec<f64>,
    /// 1 - Aw - ξ + s
    margin_residuals: AlignedVec,
    inverse_alpha: AlignedVec,
    inverse_room: AlignedVec,
    d: AlignedVec,
    /// A direction takes α∘s to α∘`surplus_aim`, and u∘ξ to u∘`loss_aim`, to first order.
    surplus_aim: AlignedVec,
    loss_aim: AlignedVec,
    direction: Point,
    /// Blocks of some columns of DA.
    weighted: [AlignedVec; DOTS],
}

impl Problem<'_> {
    /// Returns w, and whether it is optimal.
    pub(super) fn solve(&self, max_steps: usize, context: &Context) -> Result<(Vec<f64>, bool)> {
        let mut solver = Solver::new(self);
        for steps in 0.. {
            solver.find_residuals();
            let gap =
                dot(&solver.at.alpha, &solver.at.surplus) + dot(&solver.room, &solver.at.loss);
            if solver.is_optimal(gap) {
                return Ok((solver.at.w, true));
            }
            if steps == max_steps {
                break;
            }
            let normal = solver.factor(context)?;
            solver.predict_and_correct(&normal, gap);
            if !solver.direction_gap().is_finite() {
                break;
            }
            solver.advance((STEP_SHARE * solver.reach()).min(1.0));
        }
        Ok((solver.at.w, false))
    }

    /// `out = Aᵀ values`
    fn transposed_product(&self, values: &[f64], out: &mut [f64]) {
        for (columns, out) in self.columns.chunks(DOTS).zip(out.chunks_mut(DOTS)) {
            for (out, product) in out.iter_mut().zip(dots(columns, values)) {
                *out = product;
            }
        }
    }

    /// `values -= Aw`
    fn subtract_product(&self, values: &mut [f64], w: &[f64]) {
        for (columns, w) in self.columns.chunks(3).zip(w.chunks(3)) {
            if let (&[a, b, c], &[wa, wb, wc]) = (columns, w) {
                update(values, [a, b, c], |value, [a, b, c]| value - wa * a - wb * b - wc * c);
            } else {
                for (column, &w) in columns.iter().zip(w) {
                    add_scaled(values, -w, column);
                }
            }
        }
    }
}

impl<'a> Solver<'a> {
    fn new(problem: &'a Problem<'a>) -> Self {
        let (rows, columns) = (problem.costs.len(), problem.columns.len());
        let zeros = || AlignedVec::zeros(rows);
        let halves = || {
            let mut halves = zeros();
            assign(&mut halves, [&problem.costs], |[cost]| cost / 2.0);
            halves
        };
        let (w, surplus, loss) =
            (vec![0.0; columns], AlignedVec::filled(rows, 1.0), AlignedVec::filled(rows, 2.0));
        Self {
            problem,
            direction: Point { w: w.clone(), alpha: zeros(), surplus: zeros(), loss: zeros() },
            weight_residuals: w.clone(),
            at: Point { w, alpha: halves(), surplus, loss },
            room: halves(),
            margin_residuals: zeros(),
            inverse_alpha: zeros(),
            inverse_room: zeros(),
            d: zeros(),
            surplus_aim: zeros(),
            loss_aim: zeros(),
            weighted: std::array::from_fn(|_| AlignedVec::zeros(rows.min(BLOCK))),
        }
    }

    fn find_residuals(&mut self) {
        let Self { problem, at, weight_residuals, margin_residuals, .. } = self;
        problem.transposed_product(&at.alpha, weight_residuals);
        for ((residual, penalty), w) in
            weight_residuals.iter_mut().zip(&problem.penalties).zip(&at.w)
        {
            *residual -= penalty * w;
        }
        assign(margin_residuals, [&at.loss, &at.surplus], |[loss, surplus]| 1.0 - loss + surplus);
        problem.subtract_product(margin_residuals, &at.w);
    }

    fn is_optimal(&self, gap: f64) -> bool {
        let Self { problem, at, .. } = self;
        let penalty: f64 = problem.penalties.iter().zip(&at.w).map(|(p, w)| p * w * w).sum();
        let is_within = |values: &[f64], scale: f64| {
            values.iter().all(|value| value.abs() <= TOLERANCE * scale)
        };
        gap <= TOLERANCE * (penalty / 2.0 + dot(&problem.costs, &at.loss))
            && is_within(&self.weight_residuals, at.alpha.iter().sum())
            && is_within(&self.margin_residuals, at.w.iter().fold(1.0, |sum, w| sum + w.abs()))
    }

    /// Finds D, and factors Λ + AᵀDA.
    fn factor(&mut self, context: &Context) -> Result<Cholesky> {
        let Self { problem, at, room, inverse_alpha, inverse_room, d, weighted, .. } = self;
        assign(inverse_alpha, [&at.alpha], |[alpha]| 1.0 / alpha);
        assign(inverse_room, [room], |[room]| 1.0 / room);
        assign(d, [&at.surplus, inverse_alpha, &at.loss, inverse_room], |[s, a, loss, u]| {
            1.0 / (s * a + loss * u)
        });
        let columns = &problem.columns;
        let mut lower: Vec<_> = (1..=columns.len()).map(|len| vec![0.0; len]).collect();
        for start in (0..d.len()).step_by(BLOCK) {
            context.check()?;
            let block = start..d.len().min(start + BLOCK);
            for (group, rows) in lower.chunks_mut(DOTS).enumerate() {
                let first = group * DOTS;
                for (weighted, column) in weighted.iter_mut().zip(&columns[first..]) {
                    let inputs = [&d[block.clone()], &column[block.clone()]];
                    assign(&mut weighted[..block.len()], inputs, |[d, a]| d * a);
                }
                let weighted = weighted.each_ref().map(|column| &column[..block.len()]);
                for (other, column) in columns[..first + rows.len()].iter().enumerate() {
                    let below = other.saturating_sub(first)..rows.len();
                    let products = dots(&weighted[below.clone()], &column[block.clone()]);
                    for (row, product) in rows[below].iter_mut().zip(products) {
                        row[other] += product;
                    }
                }
            }
        }
        for (i, penalty) in problem.penalties.iter().enumerate() {
            lower[i][i] += penalty;
        }
        Ok(Cholesky::new(lower))
    }

    /// Aims first straight at the optimum. How far that gets decides how much to aim at the central
    /// path instead, and its second-order terms correct the aim.
    fn predict_and_correct(&mut self, normal: &Cholesky, gap: f64) {
        self.surplus_aim.fill(0.0);
        self.loss_aim.fill(0.0);
        self.find_direction(normal);
        let reach = self.reach().min(1.0);
        let shrinkage = 1.0 - reach + reach * reach * self.direction_gap() / gap;
        let target = shrinkage * shrinkage * shrinkage * gap / (2 * self.d.len()) as f64;
        let Point { alpha, surplus, loss, .. } = &self.direction;
        assign(&mut self.surplus_aim, [alpha, surplus, &self.inverse_alpha], |[a, s, inverse]| {
            (target - a * s) * inverse
        });
        assign(&mut self.loss_aim, [alpha, loss, &self.inverse_room], |[a, loss, inverse]| {
            (target + a * loss) * inverse
        });
        self.find_direction(normal);
    }

    fn find_direction(&mut self, normal: &Cholesky) {
        let Self { problem, at, d, surplus_aim, loss_aim, direction, .. } = self;
        let Point { w, alpha, surplus, loss } = direction;
        // Until they are known, `alpha` holds the margins' shortfall, and `loss` D times that.
        assign(
            alpha,
            [&self.margin_residuals, surplus_aim, &at.surplus, loss_aim, &at.loss],
            |[margin, s_aim, s, loss_aim, loss]| margin + (s_aim - s) - (loss_aim - loss),
        );
        assign(loss, [d, alpha], |[d, shortfall]| d * shortfall);
        problem.transposed_product(loss, w);
        for (w, residual) in w.iter_mut().zip(&self.weight_residuals) {
            *w += residual;
        }
        normal.solve(w);
        problem.subtract_product(alpha, w);
        update(alpha, [d], |shortfall, [d]| d * shortfall);
        assign(
            surplus,
            [surplus_aim, &at.surplus, &self.inverse_alpha, alpha],
            |[aim, s, inverse, a]| aim - s - s * inverse * a,
        );
        assign(loss, [loss_aim, &at.loss, &self.inverse_room, alpha], |[aim, loss, inverse, a]| {
            aim - loss + loss * inverse * a
        });
    }

    fn direction_gap(&self) -> f64 {
        let Point { alpha, surplus, loss, .. } = &self.direction;
        let [with_surplus, with_loss, _] = dots(&[surplus, loss], alpha);
        with_surplus - with_loss
    }

    /// How far along the direction everything that must be positive stays so.
    fn reach(&self) -> f64 {
        let Self { at, room, direction: by, .. } = self;
        let inputs = [&at.alpha, room, &by.alpha, &at.surplus, &by.surplus, &at.loss, &by.loss];
        1.0 / largest(inputs.map(|input| &**input), |[a, u, da, s, ds, l, dl]| {
            larger(da.abs() / if da < 0.0 { a } else { u }, larger(-ds / s, -dl / l))
        })
    }

    fn advance(&mut self, length: f64) {
        let Self { at, room, direction, .. } = self;
        add_scaled(&mut at.w, length, &direction.w);
        add_scaled(&mut at.alpha, length, &direction.alpha);
        add_scaled(room, -length, &direction.alpha);
        add_scaled(&mut at.surplus, length, &direction.surplus);
        add_scaled(&mut at.loss, length, &direction.loss);
    }
}
