//! One against one: a two-class problem for each pair of classes, and the vote among them.

use std::ops::Deref;

use ndarray::Array2;

use crate::{Error, Prediction, Result, Scores};

/// The rows of two classes.
pub(super) struct Pair {
    /// Ascending.
    pub(super) rows: Vec<usize>,
    /// -1 for the first class and 1 for the second.
    pub(super) signs: Vec<f64>,
    /// C times the weights of the row and of its class.
    pub(super) costs: Vec<f64>,
}

impl Pair {
    pub(super) fn new(y: &[u32], costs: &[f64], (first, second): (usize, usize)) -> Self {
        let class = |row: usize| y[row] as usize;
        // Classes come in any order, so each row is written, and then kept or not.
        let (mut rows, mut count) = (vec![0; y.len()], 0);
        for row in 0..y.len() {
            rows[count] = row;
            count += usize::from((class(row) == first) | (class(row) == second));
        }
        rows.truncate(count);
        rows.shrink_to_fit();
        Self {
            signs: rows.iter().map(|&row| if class(row) == first { -1.0 } else { 1.0 }).collect(),
            costs: rows.iter().map(|&row| costs[row]).collect(),
            rows,
        }
    }
}

pub(super) fn class_pairs(classes: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..classes).flat_map(move |first| (first + 1..classes).map(move |second| (first, second)))
}

/// Turns each pair's decisions on `rows` rows into a prediction, as scikit-learn does: the first
/// class with the most votes wins, and scores are votes plus a confidence of less than a third.
pub(super) fn vote(
    classes: usize,
    rows: usize,
    decisions: &[impl Deref<Target = [f64]>],
) -> Result<Prediction> {
    let mut votes = Array2::<f64>::zeros((rows, classes));
    let mut scores = Array2::<f64>::zeros((rows, classes));
    for ((first, second), decisions) in class_pairs(classes).zip(decisions) {
        for (row, &decision) in decisions[..rows].iter().enumerate() {
            votes[[row, if decision < 0.0 { first } else { second }]] += 1.0;
            scores[[row, first]] -= decision;
            scores[[row, second]] += decision;
        }
    }
    if !scores.iter().all(|score| score.is_finite()) {
        return Err(Error::Failed("the SVM's decision overflows; scale the features".into()));
    }
    if classes > 2 {
        scores.zip_mut_with(&votes, |sum, votes| *sum = votes + *sum / (3.0 * (sum.abs() + 1.0)));
    }
    let labels = Prediction::most_probable(votes).labels;
    Ok(Prediction { labels, scores: Scores::Decisions(scores) })
}
