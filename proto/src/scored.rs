//! A successful task's result, to the wire and back.

use bakeoff_shared::learn::Measure;
use bakeoff_shared::{Curves, FactTimes, Facts, FoldPredictions, FoldResult, TaskResult, Times};

use crate::model::{params_from_wire, params_to_wire};
use crate::wire;

/// A task's predictions are not sent if they take more than this. They can be recomputed.
pub(crate) const MAX_PREDICTION_BYTES: usize = 1 << 30;
/// The measures that a fold has a field for.
const WITH_FIELDS: [Measure; 4] =
    [Measure::ROC_AUC, Measure::PR_AUC, Measure::LOG_LOSS, Measure::BRIER];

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
            measures,
            params,
            pareto,
            converged,
            predictions,
        } = fold;
        let [roc_auc, pr_auc, log_loss, brier] =
            WITH_FIELDS.map(|measure| *measures.get(&measure)?);
        let without_fields = measures.into_iter().filter(|(it, _)| !WITH_FIELDS.contains(it));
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
            measures: without_fields.map(named).collect(),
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
