//! A model's probabilities, counted in bins. Scores that are no probabilities are left out.

use bakeoff_shared::FoldPredictions;
use bakeoff_shared::learn::{Costs, Measure, Scores};
use ndarray::ArrayView1;

use super::PredictedFile;

const RELIABILITY_BINS: usize = 10;
/// The share of fewer rows than this, in one repetition, is mostly noise.
const FEWEST_ROWS: usize = 10;
const THRESHOLD_STEPS: usize = 100;

/// How often a class turns out right, by the probability that it was given: the second of two
/// classes, or else the most probable one.
#[derive(Default)]
pub(crate) struct Reliability {
    bins: [Bin; RELIABILITY_BINS],
    repetitions: usize,
}

#[derive(Clone, Copy, Default)]
struct Bin {
    rows: usize,
    weight: f64,
    /// Sums, by weight.
    stated: f64,
    observed: f64,
}

impl Reliability {
    pub(super) fn add(&mut self, file: PredictedFile, folds: &[FoldPredictions]) {
        self.repetitions += 1;
        for (shares, truth, weight) in probable_rows(file, folds) {
            let higher =
                |best: usize, class: usize| if shares[class] > shares[best] { class } else { best };
            let class = if shares.len() == 2 { 1 } else { (0..shares.len()).fold(0, higher) };
            let bin = &mut self.bins[edges_below(shares[class], RELIABILITY_BINS).max(1) - 1];
            bin.rows += 1;
            bin.weight += weight;
            bin.stated += weight * shares[class];
            bin.observed += weight * f64::from(class == truth);
        }
    }

    /// The mean probability and the observed share, of each bin that has enough rows.
    pub(crate) fn points(&self) -> Vec<[f64; 2]> {
        let full = self.bins.iter().filter(|bin| bin.rows >= FEWEST_ROWS * self.repetitions.max(1));
        full.map(|bin| [bin.stated / bin.weight, bin.observed / bin.weight]).collect()
    }

    /// The mean distance between the two, over the rows.
    pub(crate) fn gap(&self) -> Option<f64> {
        let weight: f64 = self.bins.iter().map(|bin| bin.weight).sum();
        let gaps: f64 = self.bins.iter().map(|bin| (bin.stated - bin.observed).abs()).sum();
        (weight > 0.0).then(|| gaps / weight)
    }
}

/// Of two classes.
#[derive(Default)]
pub(crate) struct ThresholdCurve {
    /// The weight of each class's rows, by the number of steps that lie below their probability.
    weights: Vec<[f64; 2]>,
}

impl ThresholdCurve {
    pub(super) fn add(&mut self, file: PredictedFile, folds: &[FoldPredictions]) {
        for (shares, truth, weight) in probable_rows(file, folds).filter(|row| row.0.len() == 2) {
            self.weights.resize(THRESHOLD_STEPS + 1, [0.0; 2]);
            self.weights[edges_below(shares[1], THRESHOLD_STEPS)][truth] += weight;
        }
    }

    /// Each threshold, and the measure if the rows above it are positive.
    pub(crate) fn points(&self, measure: Measure, costs: Option<&Costs>) -> Vec<[f64; 2]> {
        let sum = |bins: &[[f64; 2]], class: usize| bins.iter().map(|bin| bin[class]).sum::<f64>();
        let point = |step: usize| {
            let (below, above) = self.weights.split_at(step + 1);
            let cells = [sum(below, 0), sum(above, 0), sum(below, 1), sum(above, 1)];
            Some([step as f64 / THRESHOLD_STEPS as f64, measure.of_cells(&cells, costs)?])
        };
        (0..self.weights.len()).filter_map(point).collect()
    }
}

/// How many of 0, 1/steps, 2/steps and so on, short of 1, lie below the probability.
fn edges_below(probability: f64, steps: usize) -> usize {
    let edge = |step: usize| step as f64 / steps as f64;
    let near = ((probability * steps as f64).round() as usize).min(steps - 1);
    near + usize::from(edge(near) < probability)
}

/// The probabilities, the class and the weight of each test row that counts.
fn probable_rows<'a>(
    file: PredictedFile<'a>,
    folds: &'a [FoldPredictions],
) -> impl Iterator<Item = (ArrayView1<'a, f64>, usize, f64)> {
    let folds =
        folds.iter().filter(|fold| matches!(fold.prediction.scores, Scores::Probabilities(_)));
    let rows = folds.flat_map(|fold| {
        fold.prediction.scores.values().rows().into_iter().zip(&fold.truth).zip(&fold.rows)
    });
    let rows = rows.map(move |((shares, &truth), &row)| (shares, truth as usize, file.weight(row)));
    rows.filter(|&(.., weight)| weight > 0.0)
}
