//! Outcomes on their way to the coordinator, and what makes one sound.

use std::time::Duration;

use bakeoff_shared::{Axis, Curves, Facts, Fold, Outcome, Scored, Times};
use prost::Message;

use crate::model::{params_from_wire, params_to_wire};
use crate::wire::finished;
use crate::{MAX_MESSAGE_BYTES, Malformed, Ticket, require, seconds, wire};

const MAX_OUTCOME_BYTES: usize = MAX_MESSAGE_BYTES / 2;
const MAX_ERROR_BYTES: usize = 16 << 10;
/// Far above any real count, and low enough that no sum of counts overflows.
const MAX_COUNT: u64 = 1 << 36;

#[derive(Clone, Debug, PartialEq)]
pub struct Finished {
    pub ticket: Ticket,
    pub busy: Duration,
    pub outcome: Outcome,
}

/// An outcome that the coordinator would refuse becomes a failure that says why.
impl From<Finished> for wire::Finished {
    fn from(Finished { ticket, busy, outcome }: Finished) -> Self {
        let outcome = match outcome {
            Outcome::Ok(scored) => finished::Outcome::Scored((*scored).into()),
            Outcome::Failed(cause) => finished::Outcome::Failed(last_part(cause)),
            Outcome::Timeout(cause) => finished::Outcome::Timeout(last_part(cause)),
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

impl TryFrom<wire::Finished> for Finished {
    type Error = Malformed;

    fn try_from(finished: wire::Finished) -> Result<Self, Malformed> {
        let ticket = finished.ticket.try_into()?;
        let outcome = finished.outcome.ok_or(Malformed("no outcome"))?;
        outcome.check(&ticket)?;
        let outcome = match outcome {
            finished::Outcome::Scored(scored) => Outcome::Ok(Box::new(scored.into())),
            finished::Outcome::Failed(cause) => Outcome::Failed(cause),
            finished::Outcome::Timeout(cause) => Outcome::Timeout(cause),
        };
        Ok(Self { ticket, busy: seconds(finished.busy_seconds)?, outcome })
    }
}

impl finished::Outcome {
    fn check(&self, ticket: &Ticket) -> Result<(), Malformed> {
        let scored = match self {
            Self::Scored(scored) => scored,
            Self::Failed(cause) | Self::Timeout(cause) => {
                return require(cause.len() <= MAX_ERROR_BYTES, "an error text over 16 KiB");
            }
        };
        require(scored.encoded_len() <= MAX_OUTCOME_BYTES, "more than 8 MiB")?;
        require(!scored.folds.is_empty(), "no folds")?;
        for time in [scored.train_seconds, scored.test_seconds, scored.cpu_seconds] {
            seconds(time)?;
        }
        let classes = ticket.address.axes[Axis::Classes as usize].unwrap_or_default();
        for fold in &scored.folds {
            require(
                fold.confusion.len() as f64 == classes * classes,
                "a confusion matrix of the wrong size",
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

impl From<Scored> for wire::Scored {
    fn from(scored: Scored) -> Self {
        let Scored { facts, folds, times, bayes_accuracy, curves, importance, libraries } = scored;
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
        }
    }
}

impl From<wire::Scored> for Scored {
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

impl From<Fold> for wire::Fold {
    fn from(fold: Fold) -> Self {
        let Fold {
            n_train,
            confusion,
            roc_auc,
            pr_auc,
            log_loss,
            brier,
            params,
            pareto,
            converged,
        } = fold;
        let candidate =
            |(params, scores)| wire::Candidate { params: params_to_wire(params), scores };
        let (params, pareto) =
            (params_to_wire(params), pareto.into_iter().map(candidate).collect());
        Self { n_train, confusion, roc_auc, pr_auc, log_loss, brier, params, pareto, converged }
    }
}

impl From<wire::Fold> for Fold {
    fn from(fold: wire::Fold) -> Self {
        let wire::Fold {
            n_train,
            confusion,
            roc_auc,
            pr_auc,
            log_loss,
            brier,
            params,
            pareto,
            converged,
        } = fold;
        let candidate =
            |candidate: wire::Candidate| (params_from_wire(candidate.params), candidate.scores);
        let (params, pareto) =
            (params_from_wire(params), pareto.into_iter().map(candidate).collect());
        Self { n_train, confusion, roc_auc, pr_auc, log_loss, brier, params, pareto, converged }
    }
}

impl wire::Results {
    /// Takes as many outcomes from the front as one message may carry.
    pub fn fill(sequence: u64, outcomes: &mut impl Iterator<Item = Finished>) -> Option<Self> {
        let mut results = Self { sequence, finished: Vec::new() };
        let mut bytes = 0;
        for finished in outcomes.map(wire::Finished::from) {
            bytes += finished.encoded_len();
            results.finished.push(finished);
            if bytes > MAX_MESSAGE_BYTES / 64 {
                break;
            }
        }
        (bytes > 0).then_some(results)
    }
}
