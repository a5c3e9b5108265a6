//! Reading a database, also while a coordinator writes to it.

use std::path::Path;

use bakeoff_proto::Machine;
use bakeoff_shared::data::Dataset;
use bakeoff_shared::learn::{Metric, Named};
use bakeoff_shared::{Axis, Campaign, ContentHash, Protocol, Row, Status, Times};
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OptionalExtension, Statement, params};
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::columns::{Cell, DIGESTED, Metrics, list, numbers};
use super::{Result, StoreError, file};

/// Everything read through one `Reader` is of one moment.
pub struct Reader {
    pub(super) connection: Connection,
    campaign: Campaign,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Progress {
    pub total: u64,
    /// Tasks whose status is `ok`.
    pub done: u64,
    /// Timeouts included.
    pub failed: u64,
    pub pending: u64,
    pub digest: String,
}

impl Reader {
    pub fn open(path: &Path) -> Result<Self> {
        let connection = file::open_to_read(path)?;
        connection.execute_batch("BEGIN")?;
        let documents: Option<String> = connection
            .query_row("SELECT documents FROM campaign", [], |row| row.get(0))
            .optional()?;
        let documents = serde_json::from_str(&documents.ok_or(StoreError::NoCampaign)?)
            .map_err(StoreError::damaged)?;
        Ok(Self { connection, campaign: Campaign::from_documents(documents)? })
    }

    pub fn campaign(&self) -> &Campaign {
        &self.campaign
    }

    pub fn into_campaign(self) -> Campaign {
        self.campaign
    }

    pub fn status(&self) -> Result<Progress> {
        let (finished, failed) =
            (count_finished(&self.connection)?, count_failed(&self.connection)?);
        let total = self.campaign.plan().tasks();
        Ok(Progress {
            total,
            done: finished - failed,
            failed,
            pending: total.saturating_sub(finished),
            digest: self.digest()?,
        })
    }

    /// SHA-256 over each row's tagged values. A model that is not reproducible adds only its task
    /// and status.
    fn digest(&self) -> Result<String> {
        let query = format!(
            "SELECT reproducible, {} FROM outcomes WHERE +position IS NOT NULL ORDER BY task",
            DIGESTED.join(", ")
        );
        let mut statement = self.connection.prepare(&query)?;
        let mut rows = statement.query([])?;
        let mut digest = Sha256::new();
        while let Some(row) = rows.next()? {
            for column in 1..=if row.get(0)? { DIGESTED.len() } else { 2 } {
                let (tag, word, text): (u8, u64, &str) = match cell(row, column)? {
                    Cell::Null => (0, 0, ""),
                    Cell::Integer(integer) => (1, integer as u64, ""),
                    Cell::Real(real) => (2, real.to_bits(), ""),
                    Cell::Text(text) => (3, text.len() as u64, text),
                };
                digest.update([tag]);
                digest.update(word.to_le_bytes());
                digest.update(text);
            }
        }
        Ok(hex::encode(digest.finalize()))
    }

    pub fn workers(&self) -> Result<Vec<Machine>> {
        let mut statement = self
            .connection
            .prepare("SELECT name, host, cpu, threads, version FROM workers ORDER BY name")?;
        let machines = statement.query_map([], |row| {
            let (name, host, cpu, threads, version) = row.try_into()?;
            Ok(Machine { name, host, cpu, threads, version })
        })?;
        Ok(machines.collect::<Result<_, _>>()?)
    }

    /// The commonest causes of failure, with their counts.
    pub fn failures(&self, most: u32) -> Result<Vec<(String, u32)>> {
        let mut statement = self.connection.prepare(
            "SELECT model || ': ' || coalesce(error, status), count(*) FROM outcomes
             WHERE status != 'ok' AND position IS NOT NULL GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT ?",
        )?;
        Ok(statement.query_map([most], |row| row.try_into())?.collect::<Result<_, _>>()?)
    }

    /// A data file of any campaign that this database has held.
    pub fn file(&self, content: ContentHash) -> Result<Dataset> {
        let mut bytes = Vec::new();
        for part in 0.. {
            let Some(part) = file_part(&self.connection, content, part)? else { break };
            bytes.extend(part);
        }
        Dataset::from_bytes(&bytes).map_err(StoreError::damaged)
    }

    pub(crate) fn file_part(
        path: &Path,
        content: ContentHash,
        part: u32,
    ) -> Result<Option<Vec<u8>>> {
        file_part(&file::open_to_read(path)?, content, part)
    }

    /// Fails if `filter` is not an SQL condition on the `results` view.
    pub fn check_filter(&self, filter: Option<&str>) -> Result<()> {
        self.select("task", filter).map(drop)
    }

    /// Visits the `results` view's cells, in the plan's order. `filter` is an SQL condition.
    pub fn for_each_record<E: From<StoreError>>(
        &self,
        filter: Option<&str>,
        mut visit: impl FnMut(&[Cell]) -> Result<(), E>,
    ) -> Result<(), E> {
        let columns: Vec<_> = super::RESULT_COLUMNS.iter().map(|&(name, _)| name).collect();
        let mut statement = self.select(&columns.join(", "), filter)?;
        let mut rows = statement.query([]).map_err(StoreError::from)?;
        while let Some(row) = rows.next().map_err(StoreError::from)? {
            visit(
                &(0..columns.len()).map(|column| cell(row, column)).collect::<Result<Vec<_>>>()?,
            )?;
        }
        Ok(())
    }

    /// Visits the `results` view's rows, in the plan's order. `filter` is an SQL condition.
    pub fn for_each_row(&self, filter: Option<&str>, mut visit: impl FnMut(&Row)) -> Result<()> {
        let columns = format!(
            "id, dataset, source, repetition, model, status, error, converged, numerics, overlap,
             bayes_error, balanced_bayes_error, regret, n_train, n_test, train_s, test_s, cpu_s,
             confusion, params, curves, importance, {}, {}",
            list::<Axis>(),
            list::<Metric>(),
        );
        let is_kfold = self.campaign.evaluation().protocol == Protocol::Kfold;
        let mut statement = self.select(&columns, filter)?;
        let mut rows = statement.query([])?;
        while let Some(row) = rows.next()? {
            let text = |column| row.get_ref(column)?.as_str_or_null().map_err(StoreError::damaged);
            let count = |column| {
                row.get::<_, Option<i64>>(column).map(|count| count.map(|count| count as u64))
            };
            let source = text(2)?.unwrap_or_default();
            let has_folds = is_kfold && self.campaign.file(source).is_some();
            visit(&Row {
                dataset: text(1)?.unwrap_or_default().parse().map_err(StoreError::damaged)?,
                source,
                repetition: row.get(3)?,
                model: text(4)?.unwrap_or_default(),
                status: text(5)?
                    .and_then(Status::from_name)
                    .ok_or_else(|| StoreError::damaged("an unknown status"))?,
                error: text(6)?,
                converged: row.get(7)?,
                numerics: row.get(8)?,
                overlap: row.get(9)?,
                bayes_error: row.get(10)?,
                balanced_bayes_error: row.get(11)?,
                regret: row.get(12)?,
                n_train: count(13)?,
                n_test: count(14)?,
                times: match numbers(row, 15)? {
                    [Some(train), Some(test), Some(cpu)] => Some(Times { train, test, cpu }),
                    _ => None,
                },
                confusion: text(18)?,
                params: text(19)?,
                curves: text(20)?,
                importance: text(21)?,
                axes: numbers(row, 22)?,
                metrics: numbers(row, 22 + Axis::ALL.len())?,
                folds: if has_folds { self.folds(row.get(0)?)? } else { Vec::new() },
            });
        }
        Ok(())
    }

    fn folds(&self, outcome: i64) -> Result<Vec<Metrics>> {
        let query = format!(
            "SELECT {} FROM fold_outcomes WHERE outcome = ? ORDER BY fold",
            list::<Metric>()
        );
        let mut statement = self.connection.prepare_cached(&query)?;
        Ok(statement.query_map([outcome], |row| numbers(row, 0))?.collect::<Result<_, _>>()?)
    }

    fn select(&self, columns: &str, filter: Option<&str>) -> Result<Statement<'_>> {
        let current = "SELECT * FROM outcomes WHERE position IS NOT NULL";
        let query = format!(
            "SELECT {columns} FROM ({current}) WHERE ({}\n) ORDER BY position",
            filter.unwrap_or("true")
        );
        self.connection.prepare(&query).map_err(|error| match (filter, error) {
            (Some(filter), rusqlite::Error::SqlInputError { msg: cause, .. }) => {
                StoreError::Filter { filter: filter.to_owned(), cause }
            }
            (Some(filter), error) => {
                StoreError::Filter { filter: filter.to_owned(), cause: error.to_string() }
            }
            (None, error) => error.into(),
        })
    }
}

fn file_part(connection: &Connection, content: ContentHash, part: u32) -> Result<Option<Vec<u8>>> {
    let query = "SELECT bytes FROM files WHERE content = ? AND part = ?";
    Ok(connection.query_row(query, params![content.0, part], |row| row.get(0)).optional()?)
}

fn cell<'a>(row: &'a rusqlite::Row, column: usize) -> Result<Cell<'a>> {
    Ok(match row.get_ref(column)? {
        ValueRef::Null => Cell::Null,
        ValueRef::Integer(integer) => Cell::Integer(integer),
        ValueRef::Real(real) => Cell::Real(real),
        text => Cell::Text(text.as_str().map_err(StoreError::damaged)?),
    })
}

pub(super) fn count_finished(connection: &Connection) -> Result<u64> {
    count(connection, "position IS NOT NULL")
}

pub(super) fn count_failed(connection: &Connection) -> Result<u64> {
    count(connection, "status != 'ok' AND position IS NOT NULL")
}

pub(super) fn count(connection: &Connection, condition: &str) -> Result<u64> {
    let query = format!("SELECT count(*) FROM outcomes WHERE {condition}");
    Ok(connection.query_row(&query, [], |row| row.get::<_, i64>(0))? as u64)
}
