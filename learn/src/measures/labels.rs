//! The usual measures of predicted labels. Those named `label_` are the reference study's, which
//! feeds labels to measures that are meant for scores.

use super::Direction::{Higher, Lower};
use super::Formula::Labels;
use super::confusion::{Class, ratio};
use super::{Confusion, Definition};
use crate::mean;

pub(super) const ACCURACY: Definition = Definition {
    name: "accuracy",
    label: "accuracy",
    direction: Higher,
    range: [0.0, 1.0],
    formula: Labels(|confusion| Some(confusion.accuracy())),
};

pub(super) const BALANCED_ACCURACY: Definition = Definition {
    name: "balanced_accuracy",
    label: "balanced accuracy",
    direction: Higher,
    range: [0.0, 1.0],
    formula: Labels(|confusion| {
        mean(
            confusion.classes.iter().filter(|class| class.actual > 0.0).map(|class| class.recall()),
        )
    }),
};

pub(super) const PRECISION: Definition = Definition {
    name: "precision",
    label: "precision",
    direction: Higher,
    range: [0.0, 1.0],
    formula: Labels(|confusion| confusion.of_positive(Class::precision)),
};

pub(super) const RECALL: Definition = Definition {
    name: "recall",
    label: "recall",
    direction: Higher,
    range: [0.0, 1.0],
    formula: Labels(|confusion| confusion.of_positive(Class::recall)),
};

pub(super) const F1: Definition = Definition {
    name: "f1",
    label: "F1",
    direction: Higher,
    range: [0.0, 1.0],
    formula: Labels(|confusion| confusion.of_positive(Class::f1)),
};

pub(super) const MACRO_F1: Definition = Definition {
    name: "macro_f1",
    label: "macro F1",
    direction: Higher,
    range: [0.0, 1.0],
    formula: Labels(|confusion| confusion.macro_mean(Class::f1)),
};

pub(super) const KAPPA: Definition = Definition {
    name: "kappa",
    label: "kappa",
    direction: Higher,
    range: [-1.0, 1.0],
    formula: Labels(|confusion| {
        let (chance, square) = (chance(confusion), confusion.total * confusion.total);
        (chance < square).then(|| (confusion.hits() * confusion.total - chance) / (square - chance))
    }),
};

pub(super) const MCC: Definition = Definition {
    name: "mcc",
    label: "MCC",
    direction: Higher,
    range: [-1.0, 1.0],
    formula: Labels(|confusion| {
        let square = confusion.total * confusion.total;
        let actual = square - confusion.sum(|class| class.actual * class.actual);
        let predicted = square - confusion.sum(|class| class.predicted * class.predicted);
        let covariance = confusion.hits() * confusion.total - chance(confusion);
        Some(ratio(covariance, (actual * predicted).sqrt()))
    }),
};

pub(super) const LABEL_AUC: Definition = Definition {
    name: "label_auc",
    label: "label AUC",
    direction: Higher,
    range: [0.0, 1.0],
    formula: Labels(|confusion| match confusion.classes[..] {
        [_, positive] => label_auc(positive),
        _ => mean(confusion.classes.iter().copied().filter_map(label_auc)),
    }),
};

pub(super) const LABEL_RMSE: Definition = Definition {
    name: "label_rmse",
    label: "label RMSE",
    direction: Lower,
    range: [0.0, 1.0],
    formula: Labels(|confusion| Some(confusion.error_rate().sqrt())),
};

pub(super) const LABEL_MSE: Definition = Definition {
    name: "label_mse",
    label: "label MSE",
    direction: Lower,
    range: [0.0, 1.0],
    formula: Labels(|confusion| Some(confusion.error_rate())),
};

pub(super) const LABEL_LOG_LOSS: Definition = Definition {
    name: "label_log_loss",
    label: "label log-loss",
    direction: Lower,
    range: [0.0, f64::INFINITY],
    formula: Labels(|confusion| Some(-libm::log(f64::EPSILON) * confusion.error_rate())),
};

/// The hits that independent guesses would get, times the number of rows.
fn chance(confusion: &Confusion) -> f64 {
    confusion.sum(|class| class.actual * class.predicted)
}

fn label_auc(class: Class) -> Option<f64> {
    (class.actual > 0.0 && class.others > 0.0).then(|| (class.recall() + class.specificity()) / 2.0)
}
