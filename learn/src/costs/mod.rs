//! What mistakes cost, and the rules that turn scores into the cheapest decisions.

mod rule;
mod table;
mod tempering;

use serde::{Deserialize, Serialize};

use crate::{Prediction, weighted_confusion};
pub use rule::DecisionRule;
pub use table::CostTable;

/// A [`CostTable`] for one data set, whose classes it knows by their numbers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[doc(hidden)]
pub struct Costs {
    /// By true class, then by predicted class.
    rows: Vec<Vec<f64>>,
}

impl Costs {
    /// `cost` takes the true and the predicted class.
    pub fn from_fn(classes: usize, cost: impl Fn(usize, usize) -> f64) -> Self {
        let row = |truth| (0..classes).map(|predicted| cost(truth, predicted)).collect();
        Self { rows: (0..classes).map(row).collect() }
    }

    pub fn classes(&self) -> usize {
        self.rows.len()
    }

    /// The cost of one row.
    pub fn of(&self, truth: usize, predicted: usize) -> f64 {
        let stated = self.rows.get(truth).and_then(|row| row.get(predicted));
        stated.copied().unwrap_or(f64::from(truth != predicted))
    }

    /// The mean cost of a prediction's rows, which is [`Measure::COST`](crate::Measure::COST).
    pub fn per_row(
        &self,
        prediction: &Prediction,
        truth: &[u32],
        weights: Option<&[f64]>,
    ) -> Option<f64> {
        let classes = prediction.scores.values().ncols();
        self.per_row_of_cells(&weighted_confusion(truth, &prediction.labels, classes, weights))
    }

    /// As [`Self::per_row`], from a [`confusion`](crate::confusion) matrix.
    pub fn per_row_of_counts(&self, counts: &[u64]) -> Option<f64> {
        self.per_row_of_cells(&Vec::from_iter(counts.iter().map(|&count| count as f64)))
    }

    /// As [`Self::per_row`], from a [`weighted_confusion`] matrix.
    pub fn per_row_of_cells(&self, cells: &[f64]) -> Option<f64> {
        let (classes, rows) = (cells.len().isqrt(), cells.iter().sum::<f64>());
        let costs = (0..).zip(cells).map(|(at, cell)| cell * self.of(at / classes, at % classes));
        (rows > 0.0).then(|| costs.sum::<f64>() / rows)
    }

    /// The prediction that costs least where the classes have these shares. A tie goes to the first.
    pub fn cheapest(&self, shares: &[f64]) -> usize {
        let expected = |predicted: usize| -> f64 {
            (0..).zip(shares).map(|(truth, share)| share * self.of(truth, predicted)).sum()
        };
        let costs = (0..shares.len()).map(|predicted| (predicted, expected(predicted)));
        costs.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(predicted, _)| predicted)
    }
}
