//! What a prediction is scored against.

use ndarray::{ArrayView1, ArrayView2};

/// The true class of each row, and how much each row counts.
#[derive(Clone, Copy)]
pub(crate) struct Truth<'a> {
    pub(crate) labels: &'a [u32],
    pub(crate) weights: Option<&'a [f64]>,
}

impl Truth<'_> {
    /// Each row's number, class and weight. Rows of weight 0 are left out.
    pub(crate) fn rows(self) -> impl Iterator<Item = (usize, u32, f64)> {
        let weight = move |row: usize| self.weights.map_or(1.0, |weights| weights[row]);
        let rows =
            self.labels.iter().enumerate().map(move |(row, &label)| (row, label, weight(row)));
        rows.filter(|&(.., weight)| weight > 0.0)
    }

    /// Those of [`Self::rows`] that a prediction of `count` rows has an answer for.
    pub(super) fn rows_up_to(self, count: usize) -> impl Iterator<Item = (usize, u32, f64)> {
        self.rows().take_while(move |&(row, ..)| row < count)
    }

    /// The weighted mean of a loss, which takes a row's probabilities and its class.
    pub(super) fn mean(
        self,
        probabilities: ArrayView2<f64>,
        loss: impl Fn(ArrayView1<f64>, u32) -> f64,
    ) -> Option<f64> {
        let (mut sum, mut total) = (0.0, 0.0);
        for (row, label, weight) in self.rows_up_to(probabilities.nrows()) {
            sum += weight * loss(probabilities.row(row), label);
            total += weight;
        }
        (total > 0.0).then(|| sum / total)
    }
}
