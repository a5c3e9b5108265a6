//! L-BFGS with a backtracking line search (Nocedal and Wright, algorithms 7.4 and 3.1), for convex
//! functions.

use std::collections::VecDeque;

use super::{add_scaled, dot};
use crate::Result;

const MEMORY: usize = 10;
const SUFFICIENT_DECREASE: f64 = 1e-4;
const MAX_HALVINGS: usize = 50;

/// A step taken, and the change of the gradient over it.
struct Pair {
    step: Vec<f64>,
    change: Vec<f64>,
    curvature: f64,
}

/// Moves `point` until no partial derivative exceeds `tolerance`, and says whether it got there.
/// `function` returns the value and writes the gradient.
pub(crate) fn minimise(
    point: &mut Vec<f64>,
    tolerance: f64,
    max_steps: usize,
    mut function: impl FnMut(&[f64], &mut [f64]) -> Result<f64>,
) -> Result<bool> {
    let is_flat = |gradient: &[f64]| gradient.iter().all(|slope| slope.abs() <= tolerance);
    let mut gradient = vec![0.0; point.len()];
    let mut value = function(point, &mut gradient)?;
    let (mut next_point, mut next_gradient) = (point.clone(), gradient.clone());
    let mut history = VecDeque::new();
    for _ in 0..max_steps {
        if is_flat(&gradient) {
            break;
        }
        let mut step = descent(&gradient, &history);
        let mut halvings = 0;
        value = loop {
            next_point.copy_from_slice(point);
            add_scaled(&mut next_point, 1.0, &step);
            let next_value = function(&next_point, &mut next_gradient)?;
            if next_value < value + SUFFICIENT_DECREASE * dot(&gradient, &step) {
                break next_value;
            }
            if halvings == MAX_HALVINGS {
                return Ok(false);
            }
            halvings += 1;
            step.iter_mut().for_each(|length| *length /= 2.0);
        };
        let change: Vec<_> = next_gradient.iter().zip(&gradient).map(|(a, b)| a - b).collect();
        let curvature = dot(&step, &change);
        if curvature > 0.0 {
            history.truncate(MEMORY - 1);
            history.push_front(Pair { step, change, curvature });
        }
        std::mem::swap(point, &mut next_point);
        std::mem::swap(&mut gradient, &mut next_gradient);
    }
    Ok(is_flat(&gradient))
}

/// Minus the gradient, times the inverse Hessian as `history`, newest first, estimates it.
fn descent(gradient: &[f64], history: &VecDeque<Pair>) -> Vec<f64> {
    let mut direction: Vec<_> = gradient.iter().map(|slope| -slope).collect();
    let mut shares = [0.0; MEMORY];
    for (pair, share) in history.iter().zip(&mut shares) {
        *share = dot(&pair.step, &direction) / pair.curvature;
        add_scaled(&mut direction, -*share, &pair.change);
    }
    if let Some(newest) = history.front() {
        let scale = newest.curvature / dot(&newest.change, &newest.change);
        direction.iter_mut().for_each(|length| *length *= scale);
    }
    for (pair, share) in history.iter().zip(shares).rev() {
        let correction = share - dot(&pair.change, &direction) / pair.curvature;
        add_scaled(&mut direction, correction, &pair.step);
    }
    direction
}
