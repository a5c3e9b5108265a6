//! Outcomes on their way to the coordinator, and what makes one sound.

use std::time::Duration;

use bakeoff_shared::{Axis, Curves, FoldPredictions, FoldResult, TaskOutcome, TaskResult};

use crate::wire::finished;
use crate::{Malformed, Ticket, require, seconds, wire};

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

#[doc(hidden)]
impl wire::Declined {
    pub fn new(model: &str, cause: String) -> Self {
        Self { model: model.to_owned(), cause: last_part(cause) }
    }

    pub fn checked(self) -> Result<Self, Malformed> {
        require(self.cause.len() <= MAX_ERROR_BYTES, "an error text over 16 KiB").map(|()| self)
    }
}
