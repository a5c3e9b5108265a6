//! Writing results, many to a transaction.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use bakeoff_shared::{Machine, Plan, Protocol, TaskOutcome};
use roaring::RoaringBitmap;
use rusqlite::types::Value;
use rusqlite::{CachedStatement, Connection, OptionalExtension, params, params_from_iter};

use crate::columns::DIGESTED;
use crate::patience::DURING_A_RUN;
use crate::record::{CompletedTask, Record};
use crate::store::{BLAME, IN_FLIGHT};
use crate::{Decision, Result, Store, StoreError, predictions, rounds};

#[derive(Debug)]
#[doc(hidden)]
pub enum Write {
    Results {
        fresh: Vec<CompletedTask>,
        repeats: Vec<CompletedTask>,
    },
    Worker {
        machine: Machine,
        remote: bool,
    },
    /// What the scheduler knows of tasks that were lost with their workers.
    Blame(Vec<u8>),
    InFlight(RoaringBitmap),
    /// Decide the cell of the task at this position, which completed a round.
    Judge(u32),
}

/// How a commit changed the counts.
#[derive(Clone, Debug, Default)]
#[doc(hidden)]
pub struct Tally {
    pub ok: u64,
    pub failed: u64,
    /// Failures that a later, successful copy replaced.
    pub overturned: u64,
    pub disagreements: u64,
    /// One for each [`Write::Judge`].
    pub decisions: Vec<Decision>,
}

impl Store {
    /// Makes all of the writes durable, or none.
    #[doc(hidden)]
    pub fn commit(&mut self, writes: &[Write]) -> Result<Tally> {
        self.patience.clone().retry(DURING_A_RUN, || self.try_to_commit(writes))
    }

    fn try_to_commit(&mut self, writes: &[Write]) -> Result<Tally> {
        let transaction = self.connection.transaction()?;
        let mut open = Transaction {
            connection: &transaction,
            in_rounds: self.in_rounds.as_ref(),
            inserts: BTreeMap::new(),
            tally: Tally::default(),
        };
        for write in writes {
            open.apply(write)?;
        }
        let tally = std::mem::take(&mut open.tally);
        drop(open);
        transaction.commit()?;
        Ok(tally)
    }
}

struct Transaction<'a> {
    connection: &'a Connection,
    in_rounds: Option<&'a Plan>,
    /// By table and number of columns, which tells the few shapes of a record apart.
    inserts: BTreeMap<(&'static str, usize), CachedStatement<'a>>,
    tally: Tally,
}

impl Transaction<'_> {
    fn apply(&mut self, write: &Write) -> Result<()> {
        match write {
            Write::Results { fresh, repeats } => {
                fresh.iter().try_for_each(|completed| self.add(completed))?;
                repeats.iter().try_for_each(|completed| self.compare(completed))
            }
            Write::Worker { machine: Machine { name, host, cpu, threads, version }, remote } => {
                let values = params![name, host, cpu, threads, version, remote];
                self.connection
                    .execute("REPLACE INTO workers VALUES (?, ?, ?, ?, ?, ?)", values)?;
                Ok(())
            }
            Write::Blame(blame) => self.remember(BLAME, blame),
            Write::InFlight(tasks) => {
                let mut bytes = Vec::new();
                tasks.serialize_into(&mut bytes).map_err(StoreError::damaged)?;
                self.remember(IN_FLIGHT, &bytes)
            }
            Write::Judge(position) => {
                let judge = |plan| rounds::judge(self.connection, plan, *position);
                self.tally
                    .decisions
                    .push(self.in_rounds.map(judge).transpose()?.unwrap_or_default());
                Ok(())
            }
        }
    }

    fn remember(&self, key: &str, value: &[u8]) -> Result<()> {
        self.connection
            .prepare_cached("REPLACE INTO recovery VALUES (?, ?)")?
            .execute(params![key, value])?;
        Ok(())
    }

    fn add(&mut self, completed: &CompletedTask) -> Result<()> {
        let id = self.insert("outcomes", Record::of_task(completed))?;
        let TaskOutcome::Ok(result) = &completed.outcome else {
            self.tally.failed += 1;
            return Ok(());
        };
        self.tally.ok += 1;
        if completed.task.evaluation.protocol == Protocol::Kfold {
            for (number, fold) in result.folds.iter().enumerate() {
                self.insert("fold_outcomes", Record::of_fold(id, number, fold))?;
            }
        }
        let kept = result.folds.iter().filter_map(|fold| fold.predictions.as_ref());
        predictions::insert(self.connection, id, kept)
    }

    fn insert(&mut self, table: &'static str, Record { names, values }: Record) -> Result<i64> {
        let statement = match self.inserts.entry((table, names.len())) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let (columns, holes) = (names.join(", "), vec!["?"; names.len()].join(", "));
                let insert = format!("INSERT INTO {table} ({columns}) VALUES ({holes})");
                new.insert(self.connection.prepare_cached(&insert)?)
            }
        };
        Ok(statement.insert(params_from_iter(values))?)
    }

    /// The first result stands, unless it only says that time or workers ran out, and no
    /// decision can rest on it.
    fn compare(&mut self, repeat: &CompletedTask) -> Result<()> {
        let query = format!(
            "SELECT lost OR status = 'timeout', worker, {} FROM outcomes WHERE position = ?",
            DIGESTED.join(", ")
        );
        let record = Record::of_task(repeat);
        let first = self.connection.prepare_cached(&query)?.query_row([repeat.position], |row| {
            let differs = |name: &&str| {
                row.get::<_, Value>(*name).is_ok_and(|first| first != *record.get(name))
            };
            Ok((
                row.get::<_, bool>(0)?,
                row.get::<_, Option<String>>(1)?,
                DIGESTED.into_iter().find(differs),
            ))
        });
        // A worker may bring, from before an edit, a task that is now spared or not yet released.
        let Some((gave_up, first_worker, differing)) = first.optional()? else { return Ok(()) };
        match (&repeat.outcome, differing) {
            (TaskOutcome::Ok(_), _) if gave_up && self.in_rounds.is_none() => {
                self.connection
                    .execute("DELETE FROM outcomes WHERE position = ?", [repeat.position])?;
                self.tally.overturned += 1;
                self.add(repeat)?;
            }
            (TaskOutcome::Ok(_) | TaskOutcome::Failed(_), Some(column))
                if !gave_up && repeat.task.model.pipeline.is_reproducible() =>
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
