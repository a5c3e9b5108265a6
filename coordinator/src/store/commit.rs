//! Writing results, many to a transaction.

use std::collections::HashMap;

use bakeoff_proto::Machine;
use bakeoff_shared::{Outcome, Protocol};
use roaring::RoaringBitmap;
use rusqlite::types::Value;
use rusqlite::{Connection, Statement, params, params_from_iter};

use super::columns::DIGESTED;
use super::record::{Entry, Record, json};
use super::{Result, Store, StoreError};
use crate::scheduler::Blame;

#[derive(Debug)]
pub(crate) enum Write {
    Results { fresh: Vec<Entry>, repeats: Vec<Entry> },
    Worker { machine: Machine, remote: bool },
    Blame(Blame),
    InFlight(RoaringBitmap),
}

/// How a commit changed the counts.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tally {
    pub(crate) ok: u64,
    pub(crate) failed: u64,
    /// Failures that a later, successful copy replaced.
    pub(crate) overturned: u64,
    pub(crate) disagreements: u64,
}

impl Store {
    /// Makes all of the writes durable, or none.
    pub(crate) fn commit(&mut self, writes: &[Write]) -> Result<Tally> {
        let transaction = self.connection.transaction()?;
        let mut batch =
            Batch { connection: &transaction, inserts: HashMap::new(), tally: Tally::default() };
        for write in writes {
            batch.apply(write)?;
        }
        let tally = batch.tally;
        drop(batch);
        transaction.commit()?;
        Ok(tally)
    }
}

struct Batch<'a> {
    connection: &'a Connection,
    /// By table and number of columns, which tells the few shapes of a record apart.
    inserts: HashMap<(&'static str, usize), Statement<'a>>,
    tally: Tally,
}

impl Batch<'_> {
    fn apply(&mut self, write: &Write) -> Result<()> {
        match write {
            Write::Results { fresh, repeats } => {
                fresh.iter().try_for_each(|entry| self.add(entry))?;
                repeats.iter().try_for_each(|entry| self.compare(entry))
            }
            Write::Worker { machine: Machine { name, host, cpu, threads, version }, remote } => {
                let values = params![name, host, cpu, threads, version, remote];
                self.connection
                    .execute("REPLACE INTO workers VALUES (?, ?, ?, ?, ?, ?)", values)?;
                Ok(())
            }
            Write::Blame(blame) => self.remember("blame", json(blame).as_bytes()),
            Write::InFlight(tasks) => {
                let mut bytes = Vec::new();
                tasks.serialize_into(&mut bytes).map_err(StoreError::damaged)?;
                self.remember("in_flight", &bytes)
            }
        }
    }

    fn remember(&self, key: &str, value: &[u8]) -> Result<()> {
        self.connection
            .prepare_cached("REPLACE INTO recovery VALUES (?, ?)")?
            .execute(params![key, value])?;
        Ok(())
    }

    fn add(&mut self, entry: &Entry) -> Result<()> {
        let id = self.insert("outcomes", Record::of_entry(entry))?;
        let Outcome::Ok(scored) = &entry.outcome else {
            self.tally.failed += 1;
            return Ok(());
        };
        self.tally.ok += 1;
        if entry.task.evaluation.protocol == Protocol::Kfold {
            for (number, fold) in scored.folds.iter().enumerate() {
                self.insert("fold_outcomes", Record::of_fold(id, number, fold))?;
            }
        }
        Ok(())
    }

    fn insert(&mut self, table: &'static str, Record { names, values }: Record) -> Result<i64> {
        let statement = match self.inserts.entry((table, names.len())) {
            std::collections::hash_map::Entry::Occupied(known) => known.into_mut(),
            std::collections::hash_map::Entry::Vacant(new) => {
                let (columns, holes) = (names.join(", "), vec!["?"; names.len()].join(", "));
                new.insert(
                    self.connection
                        .prepare(&format!("INSERT INTO {table} ({columns}) VALUES ({holes})"))?,
                )
            }
        };
        Ok(statement.insert(params_from_iter(values))?)
    }

    /// The first result stands, unless it only says that time or workers ran out.
    fn compare(&mut self, repeat: &Entry) -> Result<()> {
        let query = format!(
            "SELECT lost OR status = 'timeout', worker, {} FROM outcomes WHERE position = ?",
            DIGESTED.join(", ")
        );
        let record = Record::of_entry(repeat);
        let (gave_up, first_worker, differing) =
            self.connection.prepare_cached(&query)?.query_row([repeat.position], |row| {
                let differs = |name: &&str| {
                    row.get::<_, Value>(*name).is_ok_and(|first| first != *record.get(name))
                };
                Ok((
                    row.get::<_, bool>(0)?,
                    row.get::<_, Option<String>>(1)?,
                    DIGESTED.into_iter().find(differs),
                ))
            })?;
        match (&repeat.outcome, differing) {
            (Outcome::Ok(_), _) if gave_up => {
                self.connection
                    .execute("DELETE FROM outcomes WHERE position = ?", [repeat.position])?;
                self.tally.overturned += 1;
                self.add(repeat)?;
            }
            (Outcome::Ok(_) | Outcome::Failed(_), Some(column))
                if !gave_up && repeat.task.model.is_reproducible() =>
            {
                self.tally.disagreements += 1;
                tracing::error!(
                    "RESULTS DISAGREE: workers {:?} and {:?} gave different `{column}` for task {} ({:?}); the first is kept",
                    first_worker.unwrap_or_default(),
                    repeat.worker.as_deref().unwrap_or_default(),
                    repeat.task.id,
                    repeat.address.model,
                );
            }
            _ => {}
        }
        Ok(())
    }
}
