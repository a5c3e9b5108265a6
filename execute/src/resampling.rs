//! How a data set's rows are divided into folds.

use bakeoff_data::{Dataset, GivenSplits, Supplement};
use bakeoff_learn::{Error, Order, Result, Split, Splitter};
use bakeoff_shared::{DatasetId, Evaluation, Protocol};

/// The campaign's protocol, or whatever a file brings in its place.
#[derive(Clone, Debug, PartialEq)]
pub enum Resampling {
    Holdout {
        test_fraction: f64,
        stratify: bool,
    },
    KFold {
        folds: usize,
        stratify: bool,
    },
    TimeOrdered {
        test_fraction: f64,
    },
    Prequential,
    /// Tests on the last rows, which are fresh points or those of a test file.
    Appended {
        test_rows: usize,
    },
    Given {
        splits: GivenSplits,
        repeat: u32,
    },
}

impl Resampling {
    pub fn new(evaluation: &Evaluation, supplement: Option<&Supplement>, repetition: u32) -> Self {
        let &Evaluation { protocol, test_fraction, folds, stratify, test_points, .. } = evaluation;
        if let Some(splits) = supplement.and_then(|supplement| supplement.splits.clone()) {
            return Self::Given { splits, repeat: repetition };
        }
        match (test_points.or(supplement.and_then(|supplement| supplement.test_rows)), protocol) {
            (Some(test_rows), _) => Self::Appended { test_rows },
            (None, Protocol::Holdout) => Self::Holdout { test_fraction, stratify },
            (None, Protocol::Kfold) => Self::KFold { folds, stratify },
            (None, Protocol::TimeOrdered) => Self::TimeOrdered { test_fraction },
            (None, Protocol::Prequential) => Self::Prequential,
        }
    }

    /// The folds of the data set with this id and these rows.
    pub fn splits(&self, id: DatasetId, dataset: &Dataset) -> Result<Vec<Split>> {
        let (rows, seed) = (dataset.labels.len(), id.seed().derive("split"));
        let test_last = |tests: usize| {
            vec![Split { train: (0..rows - tests).collect(), test: (rows - tests..rows).collect() }]
        };
        let (labels, groups) = (&dataset.labels, dataset.groups.as_deref());
        let splitter = |order| Splitter { labels, groups, order };
        let dealer =
            |stratify| splitter(if stratify { Order::Stratified } else { Order::Shuffled });
        match *self {
            Self::Holdout { test_fraction, stratify } => {
                Ok(vec![dealer(stratify).holdout(test_fraction, seed)?])
            }
            Self::KFold { folds, stratify } => dealer(stratify).kfold(folds, seed),
            Self::TimeOrdered { test_fraction } => {
                Ok(vec![splitter(Order::Time).holdout(test_fraction, seed)?])
            }
            Self::Prequential if groups.is_some() => Err(Error::failed(
                "every row both tests and trains here, so `group` cannot hold; remove it, or change \
                 `protocol`",
            )),
            Self::Prequential => Ok(test_last(rows)),
            Self::Appended { test_rows } => Ok(test_last(test_rows)),
            Self::Given { ref splits, repeat } if repeat < splits.count().repeats => {
                Ok(splits.folds(repeat).map(|[train, test]| Split { train, test }).collect())
            }
            Self::Given { repeat, .. } => {
                Err(Error::failed(format!("the file's splits have no repeat {repeat}")))
            }
        }
    }
}
