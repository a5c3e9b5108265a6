//! An outcome with the first sixteen measures, and no predictions.

use std::collections::BTreeMap;

use bakeoff_learn::{Measure, Params};

use crate::{Curves, FactTimes, Facts, FoldResult, TaskOutcome, TaskResult, Times};

const SCORES: [Measure; 4] = [Measure::ROC_AUC, Measure::PR_AUC, Measure::LOG_LOSS, Measure::BRIER];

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

impl From<TaskOutcome> for Outcome {
    fn from(outcome: TaskOutcome) -> Self {
        match outcome {
            TaskOutcome::Ok(result) => Self::Ok(Box::new((*result).into())),
            TaskOutcome::Failed(cause) => Self::Failed(cause),
            TaskOutcome::Timeout(cause) => Self::Timeout(cause),
        }
    }
}

impl From<Outcome> for TaskOutcome {
    fn from(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Ok(scored) => Self::Ok(Box::new((*scored).into())),
            Outcome::Failed(cause) => Self::Failed(cause),
            Outcome::Timeout(cause) => Self::Timeout(cause),
        }
    }
}

impl From<TaskResult> for Scored {
    fn from(result: TaskResult) -> Self {
        let TaskResult {
            facts, folds, times, bayes_accuracy, curves, importance, libraries, ..
        } = result;
        let folds = folds.into_iter().map(Into::into).collect();
        Self { facts, folds, times, bayes_accuracy, curves, importance, libraries }
    }
}

impl From<Scored> for TaskResult {
    fn from(scored: Scored) -> Self {
        let Scored { facts, folds, times, bayes_accuracy, curves, importance, libraries } = scored;
        let (folds, fact_times) =
            (folds.into_iter().map(Into::into).collect(), FactTimes::default());
        Self { facts, folds, times, fact_times, bayes_accuracy, curves, importance, libraries }
    }
}

impl From<FoldResult> for Fold {
    fn from(fold: FoldResult) -> Self {
        let FoldResult { n_train, confusion, measures, params, pareto, converged, .. } = fold;
        let [roc_auc, pr_auc, log_loss, brier] = SCORES.map(|score| *measures.get(&score)?);
        Self { n_train, confusion, roc_auc, pr_auc, log_loss, brier, params, pareto, converged }
    }
}

impl From<Fold> for FoldResult {
    fn from(fold: Fold) -> Self {
        let scores = [fold.roc_auc, fold.pr_auc, fold.log_loss, fold.brier];
        let Fold { n_train, confusion, params, pareto, converged, .. } = fold;
        let measures = SCORES.into_iter().zip(scores).collect();
        Self { n_train, confusion, measures, params, pareto, converged, ..Self::default() }
    }
}
