//! The rows that a blend is selected on.

use ndarray::Array2;

use super::Candidates;
use crate::examples::pick;
use crate::simd::{dot, log_of_normal, vectorized};
use crate::split::spread_over;

/// Beyond these, more rows cost time and hardly change the weights.
const MOST_ROWS: usize = 20_000;
const MOST_SCORES: usize = 60_000;

pub(super) struct Sample {
    pub(super) rows: Vec<usize>,
    pub(super) labels: Vec<u32>,
    /// They average 1.
    pub(super) weights: Vec<f64>,
    /// None is 0.
    pub(super) priors: Vec<f64>,
}

impl Sample {
    /// Of too many rows, only the large classes are thinned, and what is left of them weighs more.
    pub(super) fn new(candidates: &Candidates, rows: &[usize]) -> Self {
        let classes = candidates.scores[0].values().ncols();
        let weight_of = |row: usize| candidates.weights.map_or(1.0, |weights| weights[row]);
        let mut by_class = vec![Vec::new(); classes];
        for &row in rows.iter().filter(|&&row| weight_of(row) > 0.0) {
            by_class[candidates.labels[row] as usize].push(row);
        }
        by_class.sort_by_key(Vec::len);

        let (mut rows, mut weights) = (Vec::new(), Vec::new());
        let most = MOST_ROWS.min(MOST_SCORES / classes).max(classes);
        for (dealt, all) in by_class.iter().enumerate() {
            let count = all.len().min((most - rows.len()) / (classes - dealt));
            for row in spread_over(all, count) {
                rows.push(row);
                weights.push(weight_of(row) * all.len() as f64 / count as f64);
            }
        }
        let mean = weights.iter().sum::<f64>() / rows.len() as f64;
        for weight in &mut weights {
            *weight /= mean;
        }

        // Half a row for each class keeps one that is absent possible.
        let (labels, mut priors) = (pick(candidates.labels, &rows), vec![0.5; classes]);
        for (&label, weight) in labels.iter().zip(&weights) {
            priors[label as usize] += weight;
        }
        let total: f64 = priors.iter().sum();
        Self { rows, labels, weights, priors: priors.iter().map(|it| it / total).collect() }
    }

    /// Each row's probability of its true class.
    pub(super) fn likelihoods(&self, probabilities: &Array2<f64>) -> Vec<f64> {
        let of_row = |(row, &label): (usize, &u32)| probabilities[[row, label as usize]];
        self.labels.iter().enumerate().map(of_row).map(|p| p.max(f64::EPSILON)).collect()
    }

    /// The total log-loss of these likelihoods, which are overwritten.
    pub(super) fn loss(&self, likelihoods: &mut [f64]) -> f64 {
        vectorized(
            #[inline(always)]
            || {
                for likelihood in &mut *likelihoods {
                    *likelihood = log_of_normal(*likelihood);
                }
            },
        );
        -dot(likelihoods, &self.weights)
    }

    /// Whether the log-loss is below that of the classes' shares by so many standard errors.
    pub(super) fn beats_guessing(&self, probabilities: &Array2<f64>, errors: f64) -> bool {
        let rows = self.likelihoods(probabilities).into_iter().zip(&self.labels).zip(&self.weights);
        let gains: Vec<_> = rows
            .map(|((p, &label), weight)| weight * libm::log(p / self.priors[label as usize]))
            .collect();
        let total: f64 = gains.iter().sum();
        let mean = total / gains.len() as f64;
        let variance: f64 = gains.iter().map(|gain| (gain - mean) * (gain - mean)).sum();
        total > errors * variance.sqrt()
    }
}
