//! Outcomes on their way to the coordinator, and what makes one sound.

use std::time::Duration;

use bakeoff_shared::learn::Measure;
use bakeoff_shared::{Axis, Curves, FactTimes, Facts, FoldPredictions, FoldResult, TaskOutcome};
use bakeoff_shared::{TaskResult, Times};
use prost::Message;

use crate::model::{params_from_wire, params_to_wire};
use crate::wire::finished;
use crate::{MAX_MESSAGE_BYTES, Malformed, Ticket, require, seconds, wire};

/// A task's predictions are not sent if they take more than this. They can be recomputed.
pub(crate) const MAX_PREDICTION_BYTES: usize = 1 << 30;
/// The measures that a fold has a field for.
const WITH_FIELDS: [Measure; 4] =
    [Measure::ROC_AUC, Measure::PR_AUC, Measure::LOG_LOSS, Measure::BRIER];
const MAX_ERROR_BYTES: usize = 16 << 10;
/// Far above any real count, and low enough that no sum of counts overflows.
const MAX_COUNT: u64 = 1 << 36;
/// Likewise for a sum of weights.
const MAX_WEIGHT_SUM: f64 = 1e50;

#[derive(Clone, Debug, PartialEq)]
#[doc(hidden)]
pub struct FinishedTask {
    pub ticket: Ticket,
    pub busy: Duration,
    pub outcome: TaskOutcome,
}

/// An outcome that the coordinator would refuse becomes a failure that says why.
impl From<FinishedTask> for wire::Finished {
    fn from(FinishedTask { ticket, busy, outcome }: FinishedTask) -> Self {
        let outcome = match outcome {
            TaskOutcome::Ok(scored) => finished::Outcome::Scored((*scored).into()),
            TaskOutcome::Failed(cause) => finished::Outcome::Failed(last_part(cause)),
            TaskOutcome::Timeout(cause) => finished::Outcome::Timeout(last_part(cause)),
        };
        let outcome = match outcome.check(&ticket) {
            Ok(()) => outcome,
            Err(Malformed(cause)) => finished::Outcome::Failed(format!("the result had {cause}")),
        };
        Self {
            ticket: Some(ticket.into()),
            busy_seconds: busy.as_secs_f64(),
            outcome: Some(outcome),
        }
    }
}

/// A traceback ends with its cause, so the end is what to keep.
fn last_part(mut cause: String) -> String {
    let start =
        (cause.len().saturating_sub(MAX_ERROR_BYTES)..).find(|&at| cause.is_char_boundary(at));
    cause.split_off(start.unwrap_or_default())
}

impl TryFrom<wire::Finished> for FinishedTask {
    type Error = Malformed;

    fn try_from(finished: wire::Finished) -> Result<Self, Malformed> {
        let ticket = finished.ticket.try_into()?;
        let outcome = finished.outcome.ok_or(Malformed("no outcome"))?;
        outcome.check(&ticket)?;
        let outcome = match outcome {
            finished::Outcome::Scored(scored) => {
                TaskOutcome::Ok(Box::new(with_sound_predictions(scored)?))
            }
            finished::Outcome::Failed(cause) => TaskOutcome::Failed(cause),
            finished::Outcome::Timeout(cause) => TaskOutcome::Timeout(cause),
        };
        Ok(Self { ticket, busy: seconds(finished.busy_seconds)?, outcome })
    }
}

/// Predictions come for every fold or for none, and give back the fold's counts.
fn with_sound_predictions(scored: wire::Scored) -> Result<TaskResult, Malformed> {
    let has_any = scored.folds.iter().any(|fold| fold.predictions.is_some());
    let result = TaskResult::from(scored);
    let is_sound = |fold: &FoldResult| {
        let has_classes =
            |it: &&FoldPredictions| it.classes().checked_pow(2) == Some(fold.confusion.len());
        fold.predictions
            .as_ref()
            .filter(has_classes)
            .is_some_and(|it| it.confusion() == fold.confusion)
    };
    require(
        !has_any || result.folds.iter().all(is_sound),
        "predictions that are not those counted",
    )?;
    Ok(result)
}

impl finished::Outcome {
    fn check(&self, ticket: &Ticket) -> Result<(), Malformed> {
        let scored = match self {
            Self::Scored(scored) => scored,
            Self::Failed(cause) | Self::Timeout(cause) => {
                return require(cause.len() <= MAX_ERROR_BYTES, "an error text over 16 KiB");
            }
        };
        require(!scored.folds.is_empty(), "no folds")?;
        for time in [scored.train_seconds, scored.test_seconds, scored.cpu_seconds]
            .into_iter()
            .chain(scored.overlap_seconds)
            .chain(scored.bayes_seconds)
        {
            seconds(time)?;
        }
        let classes = ticket.address.axes[Axis::Classes as usize].unwrap_or_default();
        for fold in &scored.folds {
            require(
                fold.confusion.len() as f64 == classes * classes,
                "a confusion matrix of the wrong size",
            )?;
            let sums = &fold.weighted_confusion;
            require(
                sums.len() == scored.folds[0].weighted_confusion.len()
                    && [0, fold.confusion.len()].contains(&sums.len())
                    && sums.iter().all(|sum| (0.0..=MAX_WEIGHT_SUM).contains(sum)),
                "impossible sums of weights",
            )?;
            let in_range =
                fold.confusion.iter().chain([&fold.n_train]).all(|&count| count <= MAX_COUNT);
            require(
                in_range && fold.confusion.iter().any(|&count| count > 0),
                "an impossible count",
            )?;
        }
        let scores = scored
            .folds
            .iter()
            .flat_map(|fold| [fold.roc_auc, fold.pr_auc, fold.log_loss, fold.brier]);
        let scores = scores
            .chain(scored.folds.iter().flat_map(|fold| &fold.measures).map(|named| named.value));
        let facts = [
            scored.r_value,
            scored.bayes_error,
            scored.balanced_bayes_error,
            scored.bayes_accuracy,
        ];
        let losses = scored.importance.iter().map(|importance| importance.loss);
        let curves = [&scored.roc, &scored.precision_recall, &scored.accuracy_over_time];
        require(
            curves.iter().all(|curve| curve.len() <= 2 * Curves::MAX_POINTS),
            "too long a curve",
        )?;
        let points = curves.into_iter().flatten().map(|&coordinate| f64::from(coordinate));
        let mut numbers = scores.chain(facts).flatten().chain(losses).chain(points);
        require(numbers.all(f64::is_finite), "a score that is not a finite number")
    }
}

impl From<TaskResult> for wire::Scored {
    fn from(result: TaskResult) -> Self {
        let TaskResult {
            facts,
            mut folds,
            times,
            fact_times,
            bayes_accuracy,
            curves,
            importance,
            libraries,
        } = result;
        let kept = folds.iter().filter_map(|fold| fold.predictions.as_ref());
        if kept.map(FoldPredictions::byte_count).sum::<usize>() > MAX_PREDICTION_BYTES {
            for fold in &mut folds {
                fold.predictions = None;
            }
        }
        Self {
            folds: folds.into_iter().map(Into::into).collect(),
            train_seconds: times.train,
            test_seconds: times.test,
            cpu_seconds: times.cpu,
            r_value: facts.r_value,
            bayes_error: facts.bayes_error,
            balanced_bayes_error: facts.balanced_bayes_error,
            bayes_accuracy,
            roc: curves.roc.into_flattened(),
            precision_recall: curves.precision_recall.into_flattened(),
            accuracy_over_time: curves.accuracy_over_time.into_flattened(),
            importance: importance
                .into_iter()
                .map(|(feature, loss)| wire::Importance { feature, loss })
                .collect(),
            libraries,
            overlap_seconds: fact_times.overlap,
            bayes_seconds: fact_times.bayes,
        }
    }
}

impl From<wire::Scored> for TaskResult {
    fn from(scored: wire::Scored) -> Self {
        let points = |flat: Vec<f32>| flat.as_chunks().0.to_vec();
        Self {
            facts: Facts {
                r_value: scored.r_value,
                bayes_error: scored.bayes_error,
                balanced_bayes_error: scored.balanced_bayes_error,
            },
            folds: scored.folds.into_iter().map(Into::into).collect(),
            times: Times {
                train: scored.train_seconds,
                test: scored.test_seconds,
                cpu: scored.cpu_seconds,
            },
            fact_times: FactTimes { overlap: scored.overlap_seconds, bayes: scored.bayes_seconds },
            bayes_accuracy: scored.bayes_accuracy,
            curves: Curves {
                roc: points(scored.roc),
                precision_recall: points(scored.precision_recall),
                accuracy_over_time: points(scored.accuracy_over_time),
            },
            importance: scored
                .importance
                .into_iter()
                .map(|entry| (entry.feature, entry.loss))
                .collect(),
            libraries: scored.libraries,
        }
    }
}

impl From<FoldResult> for wire::Fold {
    fn from(fold: FoldResult) -> Self {
        let FoldResult {
            n_train,
            confusion,
            weighted_confusion,
            mut measures,
            params,
            pareto,
            converged,
            predictions,
        } = fold;
        let [roc_auc, pr_auc, log_loss, brier] =
            WITH_FIELDS.map(|measure| measures.remove(&measure)?);
        let named =
            |(measure, value): (Measure, _)| wire::Measure { name: measure.name().into(), value };
        let candidate =
            |(params, scores)| wire::Candidate { params: params_to_wire(params), scores };
        Self {
            n_train,
            confusion,
            weighted_confusion,
            roc_auc,
            pr_auc,
            log_loss,
            brier,
            params: params_to_wire(params),
            pareto: pareto.into_iter().map(candidate).collect(),
            converged,
            measures: measures.into_iter().map(named).collect(),
            predictions: predictions.as_ref().map(FoldPredictions::to_bytes),
        }
    }
}

impl From<wire::Fold> for FoldResult {
    fn from(fold: wire::Fold) -> Self {
        let with_fields = [fold.roc_auc, fold.pr_auc, fold.log_loss, fold.brier];
        // A later worker may know measures that this build does not.
        let named = fold.measures.iter();
        let named = named.filter_map(|named| Some((Measure::from_name(&named.name)?, named.value)));
        let candidate =
            |candidate: wire::Candidate| (params_from_wire(candidate.params), candidate.scores);
        Self {
            n_train: fold.n_train,
            confusion: fold.confusion,
            weighted_confusion: fold.weighted_confusion,
            measures: named.chain(WITH_FIELDS.into_iter().zip(with_fields)).collect(),
            params: params_from_wire(fold.params),
            pareto: fold.pareto.into_iter().map(candidate).collect(),
            converged: fold.converged,
            predictions: fold.predictions.as_deref().and_then(FoldPredictions::from_bytes),
        }
    }
}

#[doc(hidden)]
impl wire::Finished {
    pub fn byte_count(&self) -> usize {
        self.encoded_len()
    }
}

#[doc(hidden)]
impl wire::Declined {
    pub fn new(model: &str, cause: String) -> Self {
        Self { model: model.to_owned(), cause: last_part(cause) }
    }

    pub fn checked(self) -> Result<Self, Malformed> {
        require(self.cause.len() <= MAX_ERROR_BYTES, "an error text over 16 KiB").map(|()| self)
    }
}

impl wire::Results {
    /// Takes as many outcomes from the front as one message may carry.
    pub fn fill(
        sequence: u64,
        outcomes: &mut impl Iterator<Item = impl Into<wire::Finished>>,
    ) -> Option<Self> {
        let mut results = Self { sequence, finished: Vec::new() };
        let mut bytes = 0;
        for finished in outcomes.map(Into::<wire::Finished>::into) {
            bytes += finished.encoded_len();
            results.finished.push(finished);
            if bytes > MAX_MESSAGE_BYTES / 64 {
                break;
            }
        }
        (bytes > 0).then_some(results)
    }
}
