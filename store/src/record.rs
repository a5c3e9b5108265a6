//! Turns an outcome into named column values.

use std::collections::BTreeMap;

use bakeoff_shared::learn::{Measure, MeasureValues, Named, mean};
use bakeoff_shared::{Address, Axis, Curves, FoldResult, Protocol, Status, TaskOutcome};
use bakeoff_shared::{TaskResult, TaskSpec};
use rusqlite::types::Value;
use serde::Serialize;

use crate::columns::WITHOUT_COLUMNS;
use crate::measures;

/// A task with its outcome, ready to be stored.
#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct CompletedTask {
    pub position: u32,
    pub task: TaskSpec,
    pub address: Address,
    pub outcome: TaskOutcome,
    /// `None` for the coordinator's own verdict on a task that kept losing its workers.
    pub worker: Option<String>,
}

/// Columns that are not set are NULL.
#[derive(Debug, Default)]
pub(crate) struct Record {
    pub(crate) names: Vec<&'static str>,
    pub(crate) values: Vec<Value>,
}

impl Record {
    pub(crate) fn of_task(
        CompletedTask { position, task, address, outcome, worker }: &CompletedTask,
    ) -> Self {
        let mut record = Self { names: Vec::with_capacity(72), values: Vec::with_capacity(72) };
        record.set("position", *position);
        record.set("reproducible", task.model.pipeline.is_reproducible());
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
        record.set("numerics", task.model.numerics());
        let (status, error) = match outcome {
            TaskOutcome::Ok(result) => {
                record.set_result(result, task.evaluation.protocol == Protocol::Kfold);
                (Status::Ok, None)
            }
            TaskOutcome::Failed(cause) => (Status::Failed, Some(cause.clone())),
            TaskOutcome::Timeout(cause) => (Status::Timeout, Some(cause.clone())),
        };
        record.set("status", status.name().to_owned());
        record.set("error", error);
        record
    }

    pub(crate) fn of_fold(outcome: i64, number: usize, fold: &FoldResult) -> Self {
        let mut record = Self::default();
        record.set("outcome", outcome);
        record.set("fold", number as i64);
        record.set("params", json(&fold.params));
        record.set_measures(std::slice::from_ref(fold), None);
        record
    }

    pub(crate) fn get(&self, name: &str) -> &Value {
        self.names
            .iter()
            .position(|&other| other == name)
            .map_or(&Value::Null, |index| &self.values[index])
    }

    fn set(&mut self, name: &'static str, value: impl Into<Value>) {
        self.names.push(name);
        self.values.push(value.into());
    }

    fn set_result(&mut self, result: &TaskResult, is_kfold: bool) {
        let TaskResult { facts, folds, times, curves, importance, libraries, .. } = result;
        let values = self.set_measures(folds, result.bayes_accuracy);
        let has_pareto = folds.iter().any(|fold| !fold.pareto.is_empty());
        self.set("params", per_fold(folds, is_kfold, |fold| &fold.params));
        self.set("pareto", has_pareto.then(|| per_fold(folds, is_kfold, pareto)));
        self.set("r_value", facts.r_value);
        self.set("overlap", facts.r_value.map(|r_value| (2.0 * r_value).min(1.0)));
        self.set("bayes_error", facts.bayes_error);
        self.set("balanced_bayes_error", facts.balanced_bayes_error);
        self.set("regret", values[Measure::REGRET]);
        self.set("train_s", times.train);
        self.set("test_s", times.test);
        self.set("total_s", times.train + times.test);
        self.set("cpu_s", times.cpu);
        self.set("overlap_s", result.fact_times.overlap);
        self.set("bayes_s", result.fact_times.bayes);
        self.set("curves", (*curves != Curves::default()).then(|| json(curves)));
        self.set(
            "importance",
            (!importance.is_empty()).then(|| json(&by_distinct_name(importance))),
        );
        self.set("libraries", (!libraries.is_empty()).then(|| json(libraries)));
    }

    /// Counts are pooled and scores are averaged, since pooling scores biases AUC.
    fn set_measures(&mut self, folds: &[FoldResult], bayes_accuracy: Option<f64>) -> MeasureValues {
        let cells = folds.first().map_or(0, |fold| fold.confusion.len());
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
        self.set("confusion", json(&pooled.chunks(cells.isqrt().max(1)).collect::<Vec<_>>()));

        let average = |measure| mean(folds.iter().filter_map(|fold| *fold.measures.get(&measure)?));
        let reported = folds.iter().take(1).flat_map(|fold| fold.measures.keys());
        let combine =
            |measure| if measure == Measure::COST { pooled_cost(folds) } else { average(measure) };
        let averaged = reported.map(|&measure| (measure, combine(measure)));
        let weighted = pooled_weights(folds, cells);
        let values = match &weighted {
            Some(sums) => MeasureValues::from_iter(averaged).with_weighted_counts(sums),
            None => MeasureValues::from_iter(averaged).with_counts(&pooled, bayes_accuracy),
        };
        let is_known = |measure: &Measure| {
            let follows_from_counts = !measure.needs_scores() && *measure != Measure::COST;
            follows_from_counts || folds.iter().all(|fold| fold.measures.contains_key(measure))
        };
        let named = WITHOUT_COLUMNS.iter().copied().filter(is_known);
        let mut named: BTreeMap<_, _> = named.map(|it| (it.name(), values[it])).collect();
        named.extend(weighted.map(|sums| (measures::TOTAL_WEIGHT, Some(sums.iter().sum()))));
        self.set("measures", json(&named));
        for measure in measures::with_columns() {
            self.set(measure.name(), values[measure]);
        }
        values
    }
}

/// The mean over the rows of all the folds.
fn pooled_cost(folds: &[FoldResult]) -> Option<f64> {
    let (mut total, mut rows) = (0.0, 0.0);
    for fold in folds {
        let weight = match &fold.weighted_confusion[..] {
            [] => fold.confusion.iter().sum::<u64>() as f64,
            cells => cells.iter().sum(),
        };
        if let Some(&Some(per_row)) = fold.measures.get(&Measure::COST) {
            (total, rows) = (total + weight * per_row, rows + weight);
        }
    }
    (rows > 0.0).then(|| total / rows)
}

/// The folds' weighted confusion matrices as one. `None` unless the rows have weights.
fn pooled_weights(folds: &[FoldResult], cells: usize) -> Option<Vec<f64>> {
    let sum = |cell: usize| -> Option<f64> {
        folds.iter().map(|fold| fold.weighted_confusion.get(cell)).sum()
    };
    (0..cells).map(sum).collect()
}

/// A column that has the name of an earlier one also gets its place among the features.
fn by_distinct_name(importance: &[(String, f64)]) -> BTreeMap<String, f64> {
    let mut named = BTreeMap::new();
    for (place, (name, loss)) in (1..).zip(importance) {
        let mut name = name.clone();
        while named.contains_key(&name) {
            name += &format!(" (feature {place})");
        }
        named.insert(name, *loss);
    }
    named
}

fn pareto(fold: &FoldResult) -> Vec<serde_json::Value> {
    fold.pareto
        .iter()
        .map(|(params, scores)| serde_json::json!({ "params": params, "scores": scores }))
        .collect()
}

/// JSON of the one fold's part or, under k-fold, of the list of them.
fn per_fold<'a, T: Serialize>(
    folds: &'a [FoldResult],
    is_kfold: bool,
    part: impl Fn(&'a FoldResult) -> T,
) -> String {
    let parts: Vec<_> = folds.iter().map(part).collect();
    if is_kfold { json(&parts) } else { json(&parts.first()) }
}

pub(crate) fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("our types have only text keys")
}
