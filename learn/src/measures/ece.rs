//! The expected calibration error of the top class (Guo and others, 2017).
//!
//! Rows fall into ten bins by their highest probability: (0, 0.1], (0.1, 0.2] and so on. The error is
//! Σ over the bins of (its share of the rows) · |its accuracy − its mean highest probability|.

use ndarray::ArrayView2;

use super::{Definition, Direction, Formula, Truth};
use crate::learner::first_highest;

const BINS: usize = 10;

pub(super) const MEASURE: Definition = Definition {
    name: "ece",
    label: "calibration error",
    direction: Direction::Lower,
    range: [0.0, 1.0],
    formula: Formula::Probabilities(ece),
};

fn ece(probabilities: ArrayView2<f64>, truth: Truth) -> Option<f64> {
    let (mut gaps, mut total) = ([0.0; BINS], 0.0);
    for (row, label, weight) in truth.rows_up_to(probabilities.nrows()) {
        let top = first_highest(probabilities.row(row));
        let confidence = probabilities[[row, top as usize]];
        let bin = (1..BINS).filter(|&edge| edge as f64 / (BINS as f64) < confidence).count();
        gaps[bin] += weight * (f64::from(top == label) - confidence);
        total += weight;
    }
    (total > 0.0).then(|| gaps.iter().map(|gap| gap.abs()).sum::<f64>() / total)
}
