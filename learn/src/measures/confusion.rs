//! The confusion matrix, from which every measure of predicted labels is computed.

use super::Truth;
use crate::mean;

/// Counts pairs of a true and a predicted class: row-major, with a row for each true class.
pub fn confusion(truth: &[u32], predicted: &[u32], classes: usize) -> Vec<u64> {
    let mut counts = vec![0; classes * classes];
    for (&truth, &predicted) in truth.iter().zip(predicted) {
        counts[truth as usize * classes + predicted as usize] += 1;
    }
    counts
}

/// As [`confusion`], with each cell the sum of its rows' weights. Those of folds add up likewise.
#[doc(hidden)]
pub fn weighted_confusion(
    truth: &[u32],
    predicted: &[u32],
    classes: usize,
    weights: Option<&[f64]>,
) -> Vec<f64> {
    let mut cells = vec![0.0; classes * classes];
    for (row, label, weight) in (Truth { labels: truth, weights }).rows_up_to(predicted.len()) {
        cells[label as usize * classes + predicted[row] as usize] += weight;
    }
    cells
}

/// The diagonal and the margins of a confusion matrix of at least one row.
pub(super) struct Confusion {
    pub(super) classes: Vec<Class>,
    pub(super) total: f64,
}

/// One class against the rest.
#[derive(Clone, Copy)]
pub(super) struct Class {
    pub(super) hits: f64,
    pub(super) actual: f64,
    pub(super) predicted: f64,
    /// The rows of every other class.
    pub(super) others: f64,
}

impl Confusion {
    pub(super) fn of_counts(counts: &[u64]) -> Option<Self> {
        Self::of_cells(counts.len(), |cell| counts[cell] as f64)
    }

    pub(super) fn new(weights: &[f64]) -> Option<Self> {
        Self::of_cells(weights.len(), |cell| weights[cell])
    }

    fn of_cells(cells: usize, cell: impl Fn(usize) -> f64) -> Option<Self> {
        let size = cells.isqrt();
        let actual = |class: usize| (0..size).map(|other| cell(class * size + other)).sum::<f64>();
        // Summed in this order, a margin that holds every row equals the total to the last bit.
        let total = (0..size).map(actual).sum::<f64>();
        let class = |class: usize| Class {
            hits: cell(class * size + class),
            actual: actual(class),
            predicted: (0..size).map(|other| cell(other * size + class)).sum(),
            others: total - actual(class),
        };
        (total > 0.0).then(|| Self { classes: (0..size).map(class).collect(), total })
    }

    pub(super) fn sum(&self, term: fn(Class) -> f64) -> f64 {
        self.classes.iter().copied().map(term).sum()
    }

    pub(super) fn hits(&self) -> f64 {
        self.sum(|class| class.hits)
    }

    pub(super) fn accuracy(&self) -> f64 {
        self.hits() / self.total
    }

    pub(super) fn error_rate(&self) -> f64 {
        (self.total - self.hits()) / self.total
    }

    /// The mean over the classes that occur or were predicted.
    pub(super) fn macro_mean(&self, measure: fn(Class) -> f64) -> Option<f64> {
        let occurs = |class: &Class| class.actual + class.predicted > 0.0;
        mean(self.classes.iter().copied().filter(occurs).map(measure))
    }

    /// The measure of the positive class of two, or else its macro mean.
    pub(super) fn of_positive(&self, measure: fn(Class) -> f64) -> Option<f64> {
        match self.classes[..] {
            [_, positive] => Some(measure(positive)),
            _ => self.macro_mean(measure),
        }
    }
}

impl Class {
    pub(super) fn precision(self) -> f64 {
        ratio(self.hits, self.predicted)
    }

    pub(super) fn recall(self) -> f64 {
        ratio(self.hits, self.actual)
    }

    pub(super) fn specificity(self) -> f64 {
        ratio((self.others - (self.predicted - self.hits)).max(0.0), self.others)
    }

    pub(super) fn f1(self) -> f64 {
        ratio(2.0 * self.hits, self.actual + self.predicted)
    }
}

/// 0 where the whole is, as in scikit-learn.
pub(super) fn ratio(part: f64, whole: f64) -> f64 {
    if whole == 0.0 { 0.0 } else { part / whole }
}
