//! Everything that defines a model: its family, its settings and how they are tuned.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::Value;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ModelSpec {
    /// A family in the registry, or the name of a learner that lives outside this crate.
    pub family: String,
    /// The settings that differ from the family's defaults.
    pub settings: BTreeMap<String, Setting>,
    pub search: Search,
    pub cut_point: Option<CutPoint>,
}

/// A parameter's value, or the space in which to search for it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Setting {
    Fixed(Value),
    Choice(Vec<Value>),
    Uniform(f64, f64),
    LogUniform(f64, f64),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Search {
    pub method: Method,
    pub candidates: usize,
    pub folds: usize,
    pub objectives: Vec<Metric>,
}

impl Default for Search {
    fn default() -> Self {
        Self {
            method: Method::Random,
            candidates: 25,
            folds: 5,
            objectives: vec![Metric::Accuracy],
        }
    }
}

crate::named! {
    pub enum Method { Random = "random", Grid = "grid", Tpe = "tpe" }
}

crate::named! {
    /// What the threshold between two classes maximises, on out-of-fold training scores.
    pub enum CutPoint { Youden = "youden", F1 = "f1" }
}

crate::named! {
    /// The measures of a prediction, in the order of the `results` view.
    pub enum Metric {
        Accuracy = "accuracy",
        BalancedAccuracy = "balanced_accuracy",
        Precision = "precision",
        Recall = "recall",
        F1 = "f1",
        MacroF1 = "macro_f1",
        Kappa = "kappa",
        Mcc = "mcc",
        LabelAuc = "label_auc",
        LabelRmse = "label_rmse",
        LabelMse = "label_mse",
        LabelLogLoss = "label_log_loss",
        RocAuc = "roc_auc",
        PrAuc = "pr_auc",
        LogLoss = "log_loss",
        Brier = "brier",
    }
}
