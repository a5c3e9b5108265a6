//! Platt's scaling (1999): p = 1 / (1 + e^−(a·score + b)), by the least log-loss against targets of
//! (members + 1) / (members + 2) and 1 / (others + 2), which keep it from certainty.

use super::{Curve, Fit, ScoreKind, ScoredRow, Step};
use crate::linear::minimise;
use crate::moments::Moments;
use crate::stored::Sigmoid;

const TOLERANCE: f64 = 1e-8;
const MAX_STEPS: usize = 200;

pub(crate) const STEP: Step = Step::new(
    "sigmoid",
    "A logistic curve through the out-of-fold scores",
    Fit::Calibrate(Some(fit)),
);

/// scikit-learn takes log-odds from the learners that have them, and probabilities from the rest.
/// A learner does not tell us which it is, so the better fit does.
fn fit(rows: Vec<ScoredRow>, kind: ScoreKind) -> Curve {
    let (plain, loss) = fit_on(&rows, false);
    if kind == ScoreKind::Decision {
        return plain;
    }
    let (by_odds, loss_by_odds) = fit_on(&rows, true);
    if loss_by_odds < loss { by_odds } else { plain }
}

fn log_odds(probability: f64) -> f64 {
    let probability = probability.clamp(f64::EPSILON, 1.0 - f64::EPSILON);
    libm::log(probability / (1.0 - probability))
}

fn logistic(height: f64) -> f64 {
    1.0 / (1.0 + libm::exp(-height))
}

impl Sigmoid {
    pub(super) fn at(self, score: f64) -> f64 {
        let score = if self.takes_log_odds { log_odds(score) } else { score };
        logistic(self.slope * ((score - self.centre) / self.spread) + self.intercept)
    }
}

/// The best curve on the scores or on their log-odds, and its loss.
fn fit_on(rows: &[ScoredRow], takes_log_odds: bool) -> (Curve, f64) {
    let scale = |score| if takes_log_odds { log_odds(score) } else { score };
    let (mut members, mut others, mut moments) = (0.0, 0.0, Moments::default());
    for row in rows {
        *(if row.is_member { &mut members } else { &mut others }) += row.weight;
        moments.add(scale(row.score));
    }
    // Standard units move no optimum, and let one tolerance suit scores of any size. Scores that
    // differ only by their rounding say nothing.
    let spread = moments.variance().sqrt();
    let varies = spread.is_finite() && spread > f64::EPSILON * 16.0 * moments.mean.abs();
    let standard = move |score| if varies { (scale(score) - moments.mean) / spread } else { 0.0 };
    let point = |row: &ScoredRow| {
        let target = if row.is_member { 1.0 - 1.0 / (members + 2.0) } else { 1.0 / (others + 2.0) };
        (standard(row.score), target, row.weight / (members + others))
    };
    let points: Vec<_> = rows.iter().map(point).collect();
    let loss = |line: &[f64], gradient: &mut [f64]| {
        gradient.fill(0.0);
        let mut loss = 0.0;
        for &(score, target, share) in &points {
            let height = line[0] * score + line[1];
            let softplus = height.max(0.0) + libm::log1p(libm::exp(-height.abs()));
            loss += share * (softplus - target * height);
            let error = share * (logistic(height) - target);
            gradient[0] += error * score;
            gradient[1] += error;
        }
        loss
    };
    let mut line = vec![0.0, libm::log((members + 1.0) / (others + 1.0))];
    // The loss cannot fail, and a search that stalls has come as near as rounding lets it.
    _ = minimise(&mut line, TOLERANCE, MAX_STEPS, |line, gradient| Ok(loss(line, gradient)));
    let least = loss(&line, &mut [0.0; 2]);
    let (centre, slope, intercept) = (moments.mean, line[0], line[1]);
    let sigmoid = Sigmoid { takes_log_odds, centre, spread, slope, intercept };
    (if varies { Curve::Sigmoid(sigmoid) } else { Curve::Constant(logistic(intercept)) }, least)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn probabilities_that_are_right_stay_as_they_are() {
        let scores = [0.001, 0.05, 0.3, 0.5, 0.8, 0.99];
        let rows = scores.iter().flat_map(|&score| {
            let row = |is_member, share: f64| ScoredRow { score, is_member, weight: 1e7 * share };
            [row(true, score), row(false, 1.0 - score)]
        });
        let curve = fit(rows.collect(), ScoreKind::Probability);
        assert!(scores.iter().all(|&score| (curve.at(score) - score).abs() < 1e-5));
    }
}
