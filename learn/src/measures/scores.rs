//! The usual measures of scores and probabilities.

use super::Direction::{Higher, Lower};
use super::{Definition, Formula, Ranking};
use crate::mean;

pub(super) const ROC_AUC: Definition = Definition {
    name: "roc_auc",
    label: "ROC AUC",
    direction: Higher,
    range: [0.0, 1.0],
    formula: Formula::Scores(|scores, truth| {
        mean(Ranking::per_class(scores, truth).map(|ranking| ranking.roc_auc()))
    }),
};

pub(super) const PR_AUC: Definition = Definition {
    name: "pr_auc",
    label: "PR AUC",
    direction: Higher,
    range: [0.0, 1.0],
    formula: Formula::Scores(|scores, truth| {
        mean(Ranking::per_class(scores, truth).map(|ranking| ranking.average_precision()))
    }),
};

pub(super) const LOG_LOSS: Definition = Definition {
    name: "log_loss",
    label: "log-loss",
    direction: Lower,
    range: [0.0, f64::INFINITY],
    formula: Formula::Probabilities(|probabilities, truth| {
        truth.mean(probabilities, |row, label| {
            -libm::log(row[label as usize].clamp(f64::EPSILON, 1.0 - f64::EPSILON))
        })
    }),
};

/// The mean over the classes, and not their sum, so that two classes give the usual score.
pub(super) const BRIER: Definition = Definition {
    name: "brier",
    label: "Brier score",
    direction: Lower,
    range: [0.0, 1.0],
    formula: Formula::Probabilities(|probabilities, truth| {
        truth.mean(probabilities, |row, label| {
            let errors = (0..).zip(row).map(|(class, p)| p - f64::from(class == label));
            errors.map(|error| error * error).sum::<f64>() / row.len() as f64
        })
    }),
};
