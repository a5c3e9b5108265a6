//! What running a task gave.

use std::collections::BTreeMap;

use bakeoff_learn::{Measure, Params, named};
use serde::{Deserialize, Serialize};

use crate::FoldPredictions;

named! {
    /// How a task ended.
    pub enum Status { Ok = "ok", Failed = "failed", Timeout = "timeout" }
}

#[derive(Clone, Debug, PartialEq)]
#[doc(hidden)]
pub enum TaskOutcome {
    Ok(Box<TaskResult>),
    Failed(String),
    Timeout(String),
}

#[derive(Clone, Debug, Default, PartialEq)]
#[doc(hidden)]
pub struct TaskResult {
    pub facts: Facts,
    /// One, except under k-fold.
    pub folds: Vec<FoldResult>,
    /// Over all the folds.
    pub times: Times,
    pub fact_times: FactTimes,
    /// The optimal rule's accuracy on the same test rows.
    pub bayes_accuracy: Option<f64>,
    pub curves: Curves,
    /// Each feature's name, and the balanced accuracy lost when it is shuffled.
    pub importance: Vec<(String, f64)>,
    /// The versions of the Python libraries that ran.
    pub libraries: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
#[doc(hidden)]
pub struct FoldResult {
    pub n_train: u64,
    /// Classes × classes counts, row-major; rows are true classes.
    pub confusion: Vec<u64>,
    /// The same cells as sums of weights. Empty unless the rows have weights.
    pub weighted_confusion: Vec<f64>,
    /// The measures that the counts do not give, as far as the worker knew them. A value is `None`
    /// where it is undefined.
    pub measures: BTreeMap<Measure, Option<f64>>,
    /// The parameters as they were used, tuned or not, and `cut_point` if one was chosen.
    pub params: Params,
    /// With several objectives: the candidates that no other beats on all, with their scores.
    pub pareto: Vec<(Params, Vec<f64>)>,
    pub converged: bool,
    /// `None` unless they are to be kept.
    pub predictions: Option<FoldPredictions>,
}

/// What is known of the data set, whatever the model.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Facts {
    pub r_value: Option<f64>,
    pub bayes_error: Option<f64>,
    pub balanced_bayes_error: Option<f64>,
}

/// The seconds that [`Facts`] took. They are found once for a data set, and are no task's own time.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[doc(hidden)]
pub struct FactTimes {
    pub overlap: Option<f64>,
    pub bayes: Option<f64>,
}

/// What training and testing took by the wall clock, and both in CPU time, in seconds.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Times {
    pub train: f64,
    pub test: f64,
    pub cpu: f64,
}

impl std::ops::AddAssign for Times {
    fn add_assign(&mut self, other: Self) {
        self.train += other.train;
        self.test += other.test;
        self.cpu += other.cpu;
    }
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
