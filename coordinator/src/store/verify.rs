//! Stored rows, picked to be recomputed and compared.

use bakeoff_shared::{Address, NUMERICS, Outcome, Task};
use rusqlite::types::Value;

use super::columns::INCIDENTAL;
use super::reader::count;
use super::record::{Entry, Record};
use super::{RESULT_COLUMNS, Reader, Result, StoreError};

pub struct Sample {
    pub positions: Vec<u32>,
    pub other_numerics: u64,
    pub not_reproducible: u64,
    /// Failures and timeouts, which have no scores to check.
    pub failed: u64,
}

pub struct StoredTask {
    pub task: Task,
    pub address: Address,
    position: u32,
    stored: Vec<(&'static str, Value)>,
}

impl Reader {
    /// Up to `size` rows at random, of those that this version should reproduce.
    pub fn sample(&self, size: u32) -> Result<Sample> {
        let scored = "position IS NOT NULL AND status = 'ok'";
        let mut statement = self.connection.prepare(&format!(
            "SELECT position FROM outcomes WHERE {scored} AND reproducible AND numerics = {NUMERICS}
             ORDER BY random() LIMIT ?"
        ))?;
        let mut positions: Vec<u32> =
            statement.query_map([size], |row| row.get(0))?.collect::<Result<_, _>>()?;
        positions.sort_unstable();
        Ok(Sample {
            positions,
            other_numerics: count(
                &self.connection,
                &format!("{scored} AND reproducible AND numerics != {NUMERICS}"),
            )?,
            not_reproducible: count(&self.connection, &format!("{scored} AND NOT reproducible"))?,
            failed: super::reader::count_failed(&self.connection)?,
        })
    }

    pub fn stored_task(&self, position: u32) -> Result<StoredTask> {
        let (task, address) = self
            .campaign()
            .plan()
            .task(position)
            .ok_or_else(|| StoreError::damaged("a row outside the plan"))?;
        let checked =
            RESULT_COLUMNS.iter().map(|&(name, _)| name).filter(|name| !INCIDENTAL.contains(name));
        let mut statement =
            self.connection.prepare_cached("SELECT * FROM outcomes WHERE position = ?")?;
        let stored = statement.query_row([position], |row| {
            checked.map(|name| Ok((name, row.get(name)?))).collect()
        })?;
        Ok(StoredTask { task, address, position, stored })
    }
}

impl StoredTask {
    /// Describes each column in which `outcome` differs from the stored row.
    pub fn differences(&self, outcome: Outcome) -> Vec<String> {
        let (task, address) = (self.task.clone(), self.address.clone());
        let record = Record::of_entry(&Entry {
            position: self.position,
            task,
            address,
            outcome,
            worker: None,
        });
        let differing = self.stored.iter().filter(|(name, stored)| !same(stored, record.get(name)));
        differing
            .map(|(name, stored)| {
                format!("{name} is {} and should be {}", show(stored), show(record.get(name)))
            })
            .collect()
    }
}

/// SQLite stores a whole real in an integer column as an integer.
fn same(stored: &Value, computed: &Value) -> bool {
    match (stored, computed) {
        (&Value::Integer(stored), &Value::Real(computed)) => stored as f64 == computed,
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
