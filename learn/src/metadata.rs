//! What a learner may know of its training rows beside their features and labels.

use std::collections::HashSet;

use crate::{Order, Seed, Split, Splitter, Training};

/// What travels beside a [`Training`]. The default is plain numbers in rows that count alike.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Metadata<'a> {
    /// For each feature, its number of categories, or `None` if it is a number. Empty if all are.
    /// A category is a code from 0, the most frequent first, and NaN if it is missing or unseen.
    pub categories: &'a [Option<usize>],
    /// For each of the table's columns, the table's own number for each code. It may be empty.
    #[doc(hidden)]
    pub coded: &'a [Vec<usize>],
    /// Rows that share a number must stay on one side of any split.
    pub groups: Option<&'a [u32]>,
    /// Whether the rows are in time order.
    pub ordered: bool,
    /// Finite and above 0. A row of weight 2 counts as two rows, like scikit-learn's.
    pub weights: Option<&'a [f64]>,
    /// If present, [`Training::x`] is a whole table, and only these of its rows may be read.
    #[doc(hidden)]
    pub picked_rows: Option<&'a [usize]>,
    /// The data set's number for each of the training rows' classes. Empty if they are the same.
    pub(crate) classes: &'a [u32],
}

/// What a learner is given only if it [accepts](crate::Learner::accepts) it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Input {
    /// NaN in a numeric feature.
    MissingValues,
    /// The codes of [`Metadata::categories`].
    Categories,
    /// [`Metadata::weights`].
    Weights,
    /// [`Metadata::picked_rows`], which spares a copy of the training rows.
    #[doc(hidden)]
    PickedRows,
}

impl Input {
    pub(crate) fn noun(self) -> &'static str {
        match self {
            Self::MissingValues => "missing values",
            Self::Categories => "categories as they are",
            Self::Weights => "row weights",
            Self::PickedRows => "rows where they lie",
        }
    }
}

impl<'a> Metadata<'a> {
    /// Splits rows with these labels by class, or by time if they are in order, keeping groups whole.
    pub(crate) fn splitter(&self, labels: &'a [u32]) -> Splitter<'a> {
        let order = if self.ordered { Order::Time } else { Order::Stratified };
        Splitter { labels, groups: self.groups, order }
    }

    /// Sets about `fraction` of the rows aside for early stopping, as the split's `test`. Its
    /// `train` has every class. `None` if that leaves no row to set aside.
    pub(crate) fn validation_split(
        &self,
        labels: &[u32],
        fraction: f64,
        seed: Seed,
    ) -> Option<Split> {
        let Split { mut train, test } = self.splitter(labels).holdout(fraction, seed).ok()?;
        let mut trained: HashSet<_> = train.iter().map(|&row| labels[row]).collect();
        let needed: Vec<_> = (0..labels.len()).filter(|&row| trained.insert(labels[row])).collect();
        let Some(&last) = needed.last() else { return Some(Split { train, test }) };
        if self.ordered {
            return self.splitter(labels).past_and_future(last + 1, labels.len()).ok();
        }
        let group = |row: usize| self.groups.map_or(row, |groups| groups[row] as usize);
        let needed: HashSet<_> = needed.into_iter().map(group).collect();
        let (moved, test): (Vec<_>, _) =
            test.into_iter().partition(|&row| needed.contains(&group(row)));
        train.extend(moved);
        train.sort_unstable();
        (!test.is_empty()).then_some(Split { train, test })
    }

    /// A weight for each class: all 1, or scikit-learn's `class_weight = "balanced"`, which gives
    /// every class the same total.
    pub(crate) fn class_weights(&self, training: Training, balanced: bool) -> Vec<f64> {
        if !balanced {
            return vec![1.0; training.classes];
        }
        let totals = self.class_totals(training);
        let total: f64 = totals.iter().sum();
        totals.iter().map(|class| total / (training.classes as f64 * class)).collect()
    }

    /// Each row's own weight times its class's.
    pub(crate) fn row_weights(&self, training: Training, balanced: bool) -> Vec<f64> {
        let of_class = self.class_weights(training, balanced);
        let weigh = |(row, &label): (usize, &u32)| self.weight(row) * of_class[label as usize];
        training.y.iter().enumerate().map(weigh).collect()
    }

    /// The weight of each class's rows.
    pub(crate) fn class_totals(&self, training: Training) -> Vec<f64> {
        let mut totals = vec![0.0; training.classes];
        for (row, &label) in training.y.iter().enumerate() {
            totals[label as usize] += self.weight(row);
        }
        totals
    }

    pub(crate) fn weight(&self, row: usize) -> f64 {
        self.weights.map_or(1.0, |weights| weights[row])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Two classes in turn, and a third in one row alone.
    fn labels(rare: usize) -> Vec<u32> {
        (0..40).map(|row| if row == rare { 2 } else { row as u32 % 2 }).collect()
    }

    #[test]
    fn validation_never_takes_the_last_row_of_a_class_nor_part_of_a_group() {
        let groups: Vec<_> = (0..40).map(|row| row / 4).collect();
        for groups in [None, Some(&groups[..])] {
            let group = |row: usize| groups.map_or(row as u32, |groups| groups[row]);
            for seed in 0..40 {
                let metadata = Metadata { groups, ..Metadata::default() };
                let split = metadata.validation_split(&labels(7), 0.6, Seed(seed)).unwrap();
                assert!(split.train.contains(&7) && split.train.is_sorted());
                assert_eq!(split.train.len() + split.test.len(), 40);
                let trained: HashSet<_> = split.train.iter().map(|&row| group(row)).collect();
                assert!(split.test.iter().all(|&row| !trained.contains(&group(row))));
            }
        }
    }

    #[test]
    fn in_time_order_validation_takes_the_rows_after_every_class_has_appeared() {
        let metadata = Metadata { ordered: true, ..Metadata::default() };
        let test = |rare| metadata.validation_split(&labels(rare), 0.25, Seed(0)).map(|s| s.test);
        assert_eq!(test(7), Some((30..40).collect()));
        assert_eq!(test(35), Some((36..40).collect()));
        assert_eq!(test(39), None);
    }
}
