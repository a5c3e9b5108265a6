//! Turns an outcome into named column values.

use std::collections::BTreeMap;

use bakeoff_shared::learn::{Metric, Named};
use bakeoff_shared::{
    Address, Axis, Curves, Fold, NUMERICS, Outcome, Protocol, Scored, Status, Task,
};
use rusqlite::types::Value;
use serde::Serialize;

/// A finished task.
#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub(crate) position: u32,
    pub(crate) task: Task,
    pub(crate) address: Address,
    pub(crate) outcome: Outcome,
    /// `None` for the coordinator's own verdict on a task that kept losing its workers.
    pub(crate) worker: Option<String>,
}

/// Columns that are not set are NULL.
#[derive(Debug, Default)]
pub(super) struct Record {
    pub(super) names: Vec<&'static str>,
    pub(super) values: Vec<Value>,
}

impl Record {
    pub(super) fn of_entry(Entry { position, task, address, outcome, worker }: &Entry) -> Self {
        let mut record = Self { names: Vec::with_capacity(64), values: Vec::with_capacity(64) };
        record.set("position", *position);
        record.set("reproducible", task.model.is_reproducible());
        record.set("lost", worker.is_none());
        record.set("task", task.id.to_string());
        record.set("dataset", task.dataset.to_string());
        record.set("source", address.source.clone());
        for (axis, value) in Axis::ALL.iter().zip(address.axes) {
            record.set(axis.name(), value);
        }
        record.set("repetition", address.repetition);
        record.set("model", address.model.clone());
        record.set("seed", address.seed as i64);
        record.set("protocol", task.evaluation.protocol.name().to_owned());
        record.set("worker", worker.clone());
        record.set("numerics", NUMERICS);
        let (status, error) = match outcome {
            Outcome::Ok(scored) => {
                record.set_scored(scored, task.evaluation.protocol == Protocol::Kfold);
                (Status::Ok, None)
            }
            Outcome::Failed(cause) => (Status::Failed, Some(cause.clone())),
            Outcome::Timeout(cause) => (Status::Timeout, Some(cause.clone())),
        };
        record.set("status", status.name().to_owned());
        record.set("error", error);
        record
    }

    pub(super) fn of_fold(outcome: i64, number: usize, fold: &Fold) -> Self {
        let mut record = Self::default();
        record.set("outcome", outcome);
        record.set("fold", number as i64);
        record.set("params", json(&fold.params));
        record.set_measures(std::slice::from_ref(fold));
        record
    }

    pub(super) fn get(&self, name: &str) -> &Value {
        self.names
            .iter()
            .position(|&other| other == name)
            .map_or(&Value::Null, |index| &self.values[index])
    }

    fn set(&mut self, name: &'static str, value: impl Into<Value>) {
        self.names.push(name);
        self.values.push(value.into());
    }

    fn set_scored(&mut self, scored: &Scored, is_kfold: bool) {
        let Scored { facts, folds, times, bayes_accuracy, curves, importance, libraries } = scored;
        let accuracy = self.set_measures(folds);
        let has_pareto = folds.iter().any(|fold| !fold.pareto.is_empty());
        self.set("params", per_fold(folds, is_kfold, |fold| &fold.params));
        self.set("pareto", has_pareto.then(|| per_fold(folds, is_kfold, pareto)));
        self.set("r_value", facts.r_value);
        self.set("overlap", facts.r_value.map(|r_value| (2.0 * r_value).min(1.0)));
        self.set("bayes_error", facts.bayes_error);
        self.set("balanced_bayes_error", facts.balanced_bayes_error);
        self.set("regret", bayes_accuracy.zip(accuracy).map(|(best, accuracy)| best - accuracy));
        self.set("train_s", times.train);
        self.set("test_s", times.test);
        self.set("total_s", times.train + times.test);
        self.set("cpu_s", times.cpu);
        self.set("curves", (*curves != Curves::default()).then(|| json(curves)));
        let importance: BTreeMap<_, _> =
            importance.iter().map(|(feature, loss)| (feature, loss)).collect();
        self.set("importance", (!importance.is_empty()).then(|| json(&importance)));
        self.set("libraries", (!libraries.is_empty()).then(|| json(libraries)));
    }

    /// Counts are pooled and scores are averaged, since pooling scores biases AUC. Returns the
    /// accuracy.
    fn set_measures(&mut self, folds: &[Fold]) -> Option<f64> {
        let cells = folds.first()?.confusion.len();
        let pooled: Vec<u64> =
            (0..cells).map(|cell| folds.iter().map(|fold| fold.confusion[cell]).sum()).collect();
        self.set("converged", folds.iter().all(|fold| fold.converged));
        let n_train = mean(folds.iter().map(|fold| fold.n_train as f64));
        self.set("n_train", n_train.map(|rows| rows.round() as i64));
        self.set("n_test", pooled.iter().sum::<u64>() as i64);
        if let [tn, fp, fn_, tp] = pooled[..] {
            for (name, count) in [("tp", tp), ("fp", fp), ("fn", fn_), ("tn", tn)] {
                self.set(name, count as i64);
            }
        }
        self.set("confusion", json(&pooled.chunks(cells.isqrt()).collect::<Vec<_>>()));
        for &metric in Metric::ALL {
            let over_folds = |score: fn(&Fold) -> Option<f64>| mean(folds.iter().filter_map(score));
            let value = match metric {
                Metric::RocAuc => over_folds(|fold| fold.roc_auc),
                Metric::PrAuc => over_folds(|fold| fold.pr_auc),
                Metric::LogLoss => over_folds(|fold| fold.log_loss),
                Metric::Brier => over_folds(|fold| fold.brier),
                _ => metric.of_labels(&pooled),
            };
            self.set(metric.name(), value);
        }
        Metric::Accuracy.of_labels(&pooled)
    }
}

fn pareto(fold: &Fold) -> Vec<serde_json::Value> {
    fold.pareto
        .iter()
        .map(|(params, scores)| serde_json::json!({ "params": params, "scores": scores }))
        .collect()
}

/// JSON of the one fold's part or, under k-fold, of the list of them.
fn per_fold<'a, T: Serialize>(
    folds: &'a [Fold],
    is_kfold: bool,
    part: impl Fn(&'a Fold) -> T,
) -> String {
    let parts: Vec<_> = folds.iter().map(part).collect();
    if is_kfold { json(&parts) } else { json(&parts.first()) }
}

fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0), |(sum, count), value| (sum + value, count + 1));
    (count > 0).then(|| sum / f64::from(count))
}

pub(super) fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("our types have only text keys")
}
