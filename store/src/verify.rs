//! Stored rows, picked to be recomputed and compared.

use std::collections::BTreeMap;
use std::mem::discriminant;

use bakeoff_shared::learn::Measure;
use bakeoff_shared::{Address, FoldPredictions, TaskOutcome, TaskSpec};
use rusqlite::Params;
use rusqlite::types::Value;

use crate::columns::{INCIDENTAL, stored_names};
use crate::reader::{SCORED, count, count_failed, positions};
use crate::record::{CompletedTask, Record};
use crate::{Reader, Result, StoreError, numerics};

/// These are no part of a task's identity, so one of two runs may lack them.
const OPTIONAL: [&str; 3] = ["bayes_error", "balanced_bayes_error", "regret"];

/// The rows to recompute, and how many of the others cannot be.
pub struct Sample {
    pub positions: Vec<u32>,
    pub other_numerics: u64,
    pub not_reproducible: u64,
    /// Failures and timeouts, which have no scores to check.
    pub failed: u64,
}

/// A row, with the task that would give it again.
#[doc(hidden)]
pub struct StoredRow {
    pub task: TaskSpec,
    pub address: Address,
    columns: Vec<(&'static str, Value)>,
    named_measures: Value,
    predictions: Vec<FoldPredictions>,
}

impl Reader {
    /// Up to `size` rows at random, of those that this version should reproduce.
    pub fn sample(&self, size: u32) -> Result<Sample> {
        let is_reproducible = numerics::is_reproducible(self.campaign());
        let count = |rows: &str| count(&self.connection, &format!("{SCORED} AND {rows}"));
        Ok(Sample {
            positions: self.at_random(&is_reproducible, (), size)?,
            other_numerics: count(&format!("reproducible AND NOT ({is_reproducible})"))?,
            not_reproducible: count("NOT reproducible")?,
            failed: count_failed(&self.connection)?,
        })
    }

    /// Up to `size` rows of one model at random, whether or not they should be reproduced.
    #[doc(hidden)]
    pub fn sample_of(&self, model: &str, size: u32) -> Result<Vec<u32>> {
        self.at_random("model = ?", [model], size)
    }

    /// Of the rows that have scores and meet `condition`. They come in the plan's order.
    fn at_random(&self, condition: &str, params: impl Params, size: u32) -> Result<Vec<u32>> {
        let condition = format!("status = 'ok' AND {condition} ORDER BY random() LIMIT {size}");
        Ok(positions(&self.connection, &condition, params)?.into_iter().collect())
    }

    #[doc(hidden)]
    pub fn task(&self, position: u32) -> Result<(TaskSpec, Address)> {
        let outside = || StoreError::damaged("a row outside the plan");
        self.campaign().plan().get(position).ok_or_else(outside)
    }

    #[doc(hidden)]
    pub fn stored_row(&self, position: u32) -> Result<StoredRow> {
        let (task, address) = self.task(position)?;
        let checked = stored_names().filter(|name| !INCIDENTAL.contains(name));
        let mut statement =
            self.connection.prepare_cached("SELECT * FROM outcomes WHERE position = ?")?;
        let (columns, named_measures) = statement.query_row([position], |row| {
            let columns = checked.map(|name| Ok((name, row.get(name)?)));
            let columns = columns.collect::<rusqlite::Result<_>>()?;
            Ok((columns, row.get("measures")?))
        })?;
        let predictions = self.predictions(position)?;
        Ok(StoredRow { task, address, columns, named_measures, predictions })
    }
}

impl StoredRow {
    /// Describes each way in which `outcome` differs from what is stored.
    pub fn differences(&self, outcome: TaskOutcome) -> Vec<String> {
        self.differences_beyond(0.0, outcome)
    }

    /// The same, but real numbers may differ by `tolerance`.
    pub fn differences_beyond(&self, tolerance: f64, outcome: TaskOutcome) -> Vec<String> {
        self.differences_except(&[], tolerance, outcome)
    }

    /// As [`Self::differences`], for an outcome that was computed without the overlap and the
    /// importance.
    pub fn differences_in_scores(&self, outcome: TaskOutcome) -> Vec<String> {
        self.differences_except(&["overlap", "r_value", "importance"], 0.0, outcome)
    }

    /// How far each measure of `outcome` is from the stored one, where they differ.
    pub fn gaps(&self, outcome: TaskOutcome) -> Vec<(Measure, f64)> {
        let record = self.record_of(outcome);
        let (stored, computed) = (by_name(&self.named_measures), by_name(record.get("measures")));
        let gap = |measure: Measure| {
            let name = measure.name();
            let column = self.columns.iter().find(|&&(column, _)| column == name);
            let gap = match (column, record.get(name)) {
                (Some((_, Value::Real(stored))), Value::Real(computed)) => stored - computed,
                _ => (*stored.get(name)?)? - (*computed.get(name)?)?,
            };
            (gap != 0.0).then_some((measure, gap.abs()))
        };
        Measure::all().filter_map(gap).collect()
    }

    fn record_of(&self, outcome: TaskOutcome) -> Record {
        let (task, address) = (self.task.clone(), self.address.clone());
        Record::of_task(&CompletedTask { position: 0, task, address, outcome, worker: None })
    }

    fn differences_except(
        &self,
        skipped: &[&str],
        tolerance: f64,
        outcome: TaskOutcome,
    ) -> Vec<String> {
        let mut differences = Vec::new();
        if let TaskOutcome::Ok(result) = &outcome {
            for (k, (stored, fold)) in self.predictions.iter().zip(&result.folds).enumerate() {
                if fold
                    .predictions
                    .as_ref()
                    .is_some_and(|computed| !are_close(stored, computed, tolerance))
                {
                    differences.push(format!("the predictions of fold {k} are not the model's"));
                }
            }
        }
        let record = self.record_of(outcome);
        let mut compare = |name: &str, stored: &Value, computed: &Value| {
            let is_absent = OPTIONAL.contains(&name) && [stored, computed].contains(&&Value::Null);
            if !is_absent && !same(stored, computed, tolerance) {
                differences.push(format!(
                    "{name} is {} and should be {}",
                    show(stored),
                    show(computed)
                ));
            }
        };
        for (name, stored) in self.columns.iter().filter(|(name, _)| !skipped.contains(name)) {
            compare(name, stored, record.get(name));
        }
        let (stored, computed) = (by_name(&self.named_measures), by_name(record.get("measures")));
        for name in Measure::all().map(Measure::name) {
            if let (Some(&stored), Some(&computed)) = (stored.get(name), computed.get(name)) {
                compare(name, &stored.into(), &computed.into());
            }
        }
        differences
    }
}

fn by_name(measures: &Value) -> BTreeMap<&str, Option<f64>> {
    let Value::Text(json) = measures else { return BTreeMap::new() };
    serde_json::from_str(json).unwrap_or_default()
}

fn are_close(stored: &FoldPredictions, computed: &FoldPredictions, tolerance: f64) -> bool {
    let (a, b) = (&stored.prediction, &computed.prediction);
    let (a_scores, b_scores) = (a.scores.values(), b.scores.values());
    (&stored.rows, &stored.truth, &a.labels) == (&computed.rows, &computed.truth, &b.labels)
        && discriminant(&a.scores) == discriminant(&b.scores)
        && a_scores.dim() == b_scores.dim()
        && a_scores.iter().zip(b_scores).all(|(a, b)| (a - b).abs() <= tolerance)
}

/// SQLite stores a whole real in an integer column as an integer.
fn same(stored: &Value, computed: &Value, tolerance: f64) -> bool {
    match (stored, computed) {
        (&Value::Integer(stored), &Value::Real(computed)) => stored as f64 == computed,
        (&Value::Real(a), &Value::Real(b)) => a == b || (a - b).abs() <= tolerance,
        _ => stored == computed,
    }
}

fn show(value: &Value) -> String {
    match value {
        Value::Null => "NULL".to_owned(),
        Value::Integer(integer) => integer.to_string(),
        Value::Real(real) => real.to_string(),
        Value::Text(text) => text.clone(),
        Value::Blob(bytes) => hex::encode(bytes),
    }
}
