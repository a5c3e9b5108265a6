//! A confusion matrix, and the changes to it that the statistics ask about.

use std::sync::Arc;

use bakeoff_shared::learn::{Costs, Measure};

/// Classes × classes counts of test rows, row-major, with a row for each true class.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct ConfusionMatrix {
    cells: Vec<u64>,
    classes: usize,
    costs: Option<Arc<Costs>>,
}

impl ConfusionMatrix {
    /// `None` unless the cells make a square, and count something.
    pub(crate) fn new(cells: Vec<u64>) -> Option<Self> {
        let classes = cells.len().isqrt();
        let is_sound = classes * classes == cells.len() && cells.iter().any(|&count| count > 0);
        is_sound.then_some(Self { cells, classes, costs: None })
    }

    /// Lets it score [`Measure::COST`].
    pub(crate) fn costing(self, costs: Option<&Arc<Costs>>) -> Self {
        Self { costs: costs.cloned(), ..self }
    }

    /// From the `confusion` column.
    pub(crate) fn parse(json: &str) -> Option<Self> {
        Self::new(serde_json::from_str::<Vec<Vec<u64>>>(json).ok()?.concat())
    }

    pub(crate) fn cells(&self) -> &[u64] {
        &self.cells
    }

    pub(crate) fn rows(&self) -> impl Iterator<Item = &[u64]> {
        self.cells.chunks(self.classes.max(1))
    }

    pub(crate) fn score(&self, measure: Measure) -> Option<f64> {
        match &self.costs {
            Some(costs) if measure == Measure::COST => costs.per_row_of_counts(&self.cells),
            _ => measure.of_counts(&self.cells),
        }
    }

    pub(crate) fn total(&self) -> u64 {
        self.cells.iter().sum()
    }

    /// The number of rows that truly are of this class.
    pub(crate) fn size(&self, class: usize) -> u64 {
        self.cells[class * self.classes..][..self.classes].iter().sum()
    }

    /// The classes that have rows.
    pub(crate) fn present(&self) -> impl Iterator<Item = usize> {
        (0..self.classes).filter(|&class| self.size(class) > 0)
    }

    /// Of several as large, the first.
    pub(crate) fn largest_class(&self) -> usize {
        (0..self.classes).rev().max_by_key(|&class| self.size(class)).unwrap_or(0)
    }

    /// The class to name for every row: the largest, or with costs the cheapest.
    pub(crate) fn best_guess(&self) -> usize {
        let sizes: Vec<_> = (0..self.classes).map(|class| self.size(class) as f64).collect();
        self.costs.as_ref().map_or_else(|| self.largest_class(), |costs| costs.cheapest(&sizes))
    }

    /// The number of rows outside the largest class.
    pub(crate) fn minority(&self) -> u64 {
        self.total() - self.size(self.largest_class())
    }

    pub(crate) fn names_several_classes(&self) -> bool {
        let is_named = |&class: &usize| self.rows().any(|row| row[class] > 0);
        (0..self.classes).filter(is_named).count() > 1
    }

    /// The same rows, all predicted to be of `class`.
    pub(crate) fn all_named(&self, class: usize) -> Self {
        let mut cells = vec![0; self.cells.len()];
        for truth in 0..self.classes {
            cells[truth * self.classes + class] = self.size(truth);
        }
        Self { cells, costs: self.costs.clone(), ..*self }
    }

    /// What naming the classes as often, but at random, would give, on a larger scale.
    pub(crate) fn shuffled(&self) -> Self {
        let named: Vec<u64> =
            (0..self.classes).map(|class| self.rows().map(|row| row[class]).sum()).collect();
        let sizes = (0..self.classes).map(|class| self.size(class));
        let cells = sizes.flat_map(|size| named.iter().map(move |&n| size.saturating_mul(n)));
        Self { cells: cells.collect(), costs: self.costs.clone(), ..*self }
    }

    pub(crate) fn add(&mut self, other: &Self) {
        if self.classes != other.classes {
            return self.clone_from(other);
        }
        for (total, count) in self.cells.iter_mut().zip(&other.cells) {
            *total += count;
        }
    }

    /// Without the rows of `part`. A class that lies wholly in `part` stays, since a measure over
    /// fewer classes would be another measure.
    pub(crate) fn without(&self, part: &Self) -> Self {
        let mut rest = self.clone();
        for class in part.present().filter(|&class| part.size(class) < self.size(class)) {
            for cell in class * self.classes..(class + 1) * self.classes {
                rest.cells[cell] = rest.cells[cell].saturating_sub(part.cells[cell]);
            }
        }
        rest
    }

    /// For each kind of row: how many there are, and the matrix without one of them.
    pub(crate) fn without_each_row(&self) -> impl Iterator<Item = (u64, Self)> {
        let kinds = self.cells.iter().enumerate().filter(|&(_, &count)| count > 0);
        kinds.map(|(cell, &count)| {
            let mut rest = self.clone();
            rest.cells[cell] -= u64::from(self.size(cell / self.classes) > 1);
            (count, rest)
        })
    }

    /// With up to `rows` mistakes put right, taken from `classes` in their order.
    pub(crate) fn corrected(&self, classes: &[usize], rows: u64) -> Self {
        let mistakes = classes.iter().flat_map(|&truth| {
            let others = (0..self.classes).filter(move |&named| named != truth);
            others.map(move |named| (truth, [named, truth]))
        });
        self.moved(mistakes, rows)
    }

    /// With up to `rows` hits made mistakes: each of `classes` is taken for the next.
    pub(crate) fn spoilt(&self, classes: &[usize], rows: u64) -> Self {
        let next = classes.iter().cycle().skip(1);
        self.moved(classes.iter().zip(next).map(|(&truth, &next)| (truth, [truth, next])), rows)
    }

    /// Each move is a true class, and the predictions that its rows go from and to.
    fn moved(&self, moves: impl Iterator<Item = (usize, [usize; 2])>, mut rows: u64) -> Self {
        let mut after = self.clone();
        for (truth, predictions) in moves {
            let [from, to] = predictions.map(|named| truth * self.classes + named);
            let count = rows.min(after.cells[from]);
            after.cells[from] -= count;
            after.cells[to] += count;
            rows -= count;
        }
        after
    }
}

/// Whether the measure tells the classes apart, and so means nothing on test rows of one class. One
/// that does not, such as accuracy, is the same wherever the hits lie.
pub(crate) fn is_class_wise(measure: Measure) -> bool {
    measure.of_counts(&[5, 2, 1, 2]) != measure.of_counts(&[7, 3, 0, 0])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn counts(cells: [u64; 4]) -> ConfusionMatrix {
        ConfusionMatrix::new(cells.into()).unwrap()
    }

    #[test]
    fn a_class_that_one_fold_holds_whole_is_not_taken_out() {
        assert_eq!(counts([8, 2, 1, 3]).without(&counts([1, 1, 1, 3])), counts([7, 1, 1, 3]));
    }

    #[test]
    fn changes_go_on_to_the_next_class_when_one_runs_out() {
        assert_eq!(counts([8, 2, 1, 3]).corrected(&[1, 0], 2), counts([9, 1, 0, 4]));
        assert_eq!(counts([8, 2, 1, 3]).spoilt(&[1, 0], 5), counts([6, 4, 4, 0]));
    }

    #[test]
    fn only_what_counts_hits_alone_is_not_class_wise() {
        for name in ["balanced_accuracy", "precision", "recall", "f1", "kappa", "specificity"] {
            assert!(is_class_wise(Measure::from_name(name).unwrap()), "{name}");
        }
        for name in ["accuracy", "label_rmse", "log_loss", "regret"] {
            assert!(!is_class_wise(Measure::from_name(name).unwrap()), "{name}");
        }
    }
}
