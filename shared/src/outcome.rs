//! What running a task gave.

use std::collections::BTreeMap;

use bakeoff_learn::{Params, named};
use serde::{Deserialize, Serialize};

named! {
    pub enum Status { Ok = "ok", Failed = "failed", Timeout = "timeout" }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Ok(Box<Scored>),
    Failed(String),
    Timeout(String),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scored {
    pub facts: Facts,
    /// One, except under k-fold.
    pub folds: Vec<Fold>,
    /// Over all the folds.
    pub times: Times,
    /// The optimal rule's accuracy on the same test rows.
    pub bayes_accuracy: Option<f64>,
    pub curves: Curves,
    /// Each feature's name, and the balanced accuracy lost when it is shuffled.
    pub importance: Vec<(String, f64)>,
    /// The versions of the Python libraries that ran.
    pub libraries: BTreeMap<String, String>,
}

/// What is known of the data set, whatever the model.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Facts {
    pub r_value: Option<f64>,
    pub bayes_error: Option<f64>,
    pub balanced_bayes_error: Option<f64>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Fold {
    pub n_train: u64,
    /// Classes × classes counts, row-major; rows are true classes.
    pub confusion: Vec<u64>,
    pub roc_auc: Option<f64>,
    pub pr_auc: Option<f64>,
    pub log_loss: Option<f64>,
    pub brier: Option<f64>,
    /// Every parameter as it was used, tuned or not, and `cut_point` if one was chosen.
    pub params: Params,
    /// With several objectives: the candidates that no other beats on all, with their scores.
    pub pareto: Vec<(Params, Vec<f64>)>,
    pub converged: bool,
}

/// In seconds.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Times {
    pub train: f64,
    pub test: f64,
    pub cpu: f64,
}

/// Lines of at most [`Curves::MAX_POINTS`] points. Those that do not apply are empty.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Curves {
    /// False and true positive rates, for files. Beyond two classes, the mean of one against the rest.
    pub roc: Vec<[f32; 2]>,
    /// Recall and precision, likewise.
    pub precision_recall: Vec<[f32; 2]>,
    /// Rows seen and the accuracy so far, under the prequential protocol.
    pub accuracy_over_time: Vec<[f32; 2]>,
}

impl Curves {
    pub const MAX_POINTS: usize = 101;
}
