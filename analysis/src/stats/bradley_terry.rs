//! Elo ratings by the Bradley-Terry model, as TabArena fits it (Erickson and others, 2025).
//!
//! A model of strength t beats one of strength u with a chance of 1 / (1 + e^(u − t)). When every
//! two models meet n times, the likelihood depends only on each model's total of wins W:
//!
//! ```text
//! Σᵢ Wᵢ tᵢ − n Σᵢ<ⱼ log(e^tᵢ + e^tⱼ) − λ Σᵢ tᵢ²
//! ```
//!
//! The last term is tiny. It keeps the strength of a model that never wins finite.

use std::f64::consts::LN_10;

/// λ, as in the `bencheval` package.
const PENALTY: f64 = 0.5 / (1e6 * LN_10 * LN_10);

const MEAN_ELO: f64 = 1000.0;
/// This many points are odds of ten to one.
const ELO_PER_DECADE: f64 = 400.0;

const TOLERANCE: f64 = 1e-6;
const MAX_STEPS: usize = 500;

pub(crate) fn elo(strength: f64) -> f64 {
    MEAN_ELO + ELO_PER_DECADE * strength / LN_10
}

/// The likeliest strengths, by Newton's method from `start`. Those of `start` must sum to zero, and
/// so do these. A tie counts as half a win.
pub(crate) fn strengths(wins: &[f64], meetings: usize, start: &[f64]) -> Vec<f64> {
    let (mut strengths, n, k) = (start.to_vec(), meetings as f64, wins.len());
    for _ in 0..MAX_STEPS {
        let mut gradient: Vec<f64> =
            wins.iter().zip(&strengths).map(|(won, t)| won - 2.0 * PENALTY * t).collect();
        // Raising all strengths alike changes no chance. The ones rule that direction out.
        let mut curvature: Vec<Vec<f64>> = (1..=k).map(|length| vec![1.0; length]).collect();
        for i in 0..k {
            curvature[i][i] += 2.0 * PENALTY;
            for j in 0..i {
                let chance = 1.0 / (1.0 + (strengths[j] - strengths[i]).exp());
                gradient[i] -= n * chance;
                gradient[j] -= n * (1.0 - chance);
                let variance = n * chance * (1.0 - chance);
                curvature[i][j] -= variance;
                curvature[i][i] += variance;
                curvature[j][j] += variance;
            }
        }
        let step = solve(curvature, gradient);
        let reach = 2.0 * step.iter().fold(0.0, |most: f64, change| most.max(change.abs()));
        if reach < TOLERANCE {
            break;
        }
        // A logistic likelihood is sure to rise over this share of the step (Sun and Tran-Dinh, 2019).
        let share = reach.ln_1p() / reach;
        for (strength, change) in strengths.iter_mut().zip(step) {
            *strength += share * change;
        }
    }
    strengths
}

/// Solves A x = b by Cholesky's method, from the lower triangle of a positive definite A.
fn solve(mut lower: Vec<Vec<f64>>, mut b: Vec<f64>) -> Vec<f64> {
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    for i in 0..b.len() {
        for j in 0..=i {
            let rest = lower[i][j] - dot(&lower[i][..j], &lower[j][..j]);
            lower[i][j] = if j < i { rest / lower[j][j] } else { rest.max(PENALTY).sqrt() };
        }
        b[i] = (b[i] - dot(&lower[i][..i], &b)) / lower[i][i];
    }
    for (i, row) in lower.iter().enumerate().rev() {
        let solved = b[i] / row[i];
        for (earlier, factor) in b.iter_mut().zip(row) {
            *earlier -= factor * solved;
        }
        b[i] = solved;
    }
    b
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn winning_ten_in_eleven_is_worth_400_points() {
        let ratings: Vec<f64> =
            strengths(&[10.0, 1.0], 11, &[0.0; 2]).into_iter().map(elo).collect();
        assert!((ratings[0] - 1200.0).abs() < 1e-3 && (ratings[1] - 800.0).abs() < 1e-3);
    }

    #[test]
    fn a_strict_order_still_has_finite_strengths_in_that_order() {
        let wins: Vec<f64> = (0..30).map(|beaten| f64::from(40 * beaten)).collect();
        let strengths = strengths(&wins, 40, &[0.0; 30]);
        assert!(strengths.windows(2).all(|pair| (5.0..30.0).contains(&(pair[1] - pair[0]))));
        assert!(strengths.iter().sum::<f64>().abs() < 1e-3);
    }
}
