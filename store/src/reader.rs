//! Reading a database of any format, also while a coordinator writes to it.

use std::path::Path;
use std::sync::Arc;

use bakeoff_shared::data::{Dataset, Provenance, Schema, Supplement};
use bakeoff_shared::{Campaign, ContentHash, Machine};
use roaring::RoaringBitmap;
use rusqlite::{Connection, OptionalExtension, Params, params};
use serde::Serialize;

use crate::measures::Supplied;
use crate::patience::{DURING_A_RUN, Patience};
use crate::{Result, StoreError, file, rounds};

/// SQL for the current campaign's rows that have scores.
pub(crate) const SCORED: &str = "position IS NOT NULL AND status = 'ok'";

/// A database that is open for reading. Everything read through one `Reader` is of one moment.
pub struct Reader {
    pub(crate) connection: Connection,
    pub(crate) supplied: Supplied,
    pub(crate) campaign: Campaign,
}

/// How far a campaign has come.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Counts {
    pub total: u64,
    /// Tasks whose status is `ok`.
    pub done: u64,
    /// Timeouts included.
    pub failed: u64,
    /// Under `[stop]`, some of them may yet be spared.
    pub pending: u64,
    /// Tasks that `[stop]` has made needless.
    pub spared: u64,
}

impl Reader {
    /// The file is never changed, so it may be read-only or of an older format.
    pub fn open(path: &Path) -> Result<Self> {
        let reader = Patience::new(path, Arc::new(|| false)).retry(DURING_A_RUN, || {
            let connection = file::open_to_read(path)?;
            connection.execute_batch("BEGIN")?;
            let campaign = read_campaign(&connection)?;
            Ok(Self { connection, supplied: Supplied::default(), campaign })
        })?;
        // From here on, only a commit between two slices can be in the way.
        reader.connection.busy_timeout(DURING_A_RUN)?;
        Ok(reader)
    }

    pub fn campaign(&self) -> &Campaign {
        &self.campaign
    }

    pub fn into_campaign(self) -> Campaign {
        self.campaign
    }

    pub fn counts(&self) -> Result<Counts> {
        let (finished, failed) =
            (count_finished(&self.connection)?, count_failed(&self.connection)?);
        let total = self.campaign.plan().tasks();
        let spared = rounds::count_spared(&self.connection, self.campaign.plan())?;
        Ok(Counts {
            total,
            done: finished - failed,
            failed,
            pending: total.saturating_sub(finished + spared),
            spared,
        })
    }

    /// The positions of the tasks that have a row.
    #[doc(hidden)]
    pub fn finished(&self) -> Result<RoaringBitmap> {
        positions(&self.connection, "true", [])
    }

    /// The positions that have no row, and that a run would hand out now.
    #[doc(hidden)]
    pub fn awaited(&self) -> Result<RoaringBitmap> {
        Ok(rounds::backlog(&self.connection, self.campaign.plan())?.0)
    }

    /// Every worker that has ever joined.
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
        Dataset::from_bytes(&self.bytes(content)?).map_err(StoreError::damaged)
    }

    /// What a data file holds beyond its data set, by the hash that a task gives.
    #[doc(hidden)]
    pub fn supplement(&self, content: ContentHash) -> Result<Supplement> {
        Supplement::from_bytes(&self.bytes(content)?).map_err(StoreError::damaged)
    }

    /// The part of a source's supplement that bears on every model.
    #[doc(hidden)]
    pub fn common_supplement(&self, source: &str) -> Result<Option<Supplement>> {
        self.campaign.supplement_of(source).common.map(|hash| self.supplement(hash)).transpose()
    }

    /// Where the rows of a source stood in its file. `None` for a sweep, and in format 1.
    #[doc(hidden)]
    pub fn provenance(&self, source: &str) -> Result<Option<Provenance>> {
        let read = |hash| serde_json::from_slice(&self.bytes(hash)?).map_err(StoreError::damaged);
        self.campaign.provenance_of(source).map(read).transpose()
    }

    /// How a source's file was read. `None` for a sweep, and in format 1.
    #[doc(hidden)]
    pub fn schema(&self, source: &str) -> Result<Option<Schema>> {
        let read = |hash| serde_json::from_slice(&self.bytes(hash)?).map_err(StoreError::damaged);
        self.campaign.schema_of(source).map(read).transpose()
    }

    /// One part of what is stored under a hash, through a connection of its own.
    #[doc(hidden)]
    pub fn file_part(path: &Path, content: ContentHash, part: u32) -> Result<Option<Vec<u8>>> {
        file_part(&file::open_to_read(path)?, content, part)
    }

    fn bytes(&self, content: ContentHash) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        for part in 0.. {
            let Some(part) = file_part(&self.connection, content, part)? else { break };
            bytes.extend(part);
        }
        Ok(bytes)
    }
}

pub(crate) fn read_campaign(connection: &Connection) -> Result<Campaign> {
    let query = "SELECT documents FROM campaign";
    let json: Option<String> = connection.query_row(query, [], |row| row.get(0)).optional()?;
    let documents =
        serde_json::from_str(&json.ok_or(StoreError::NoCampaign)?).map_err(|error| {
            StoreError::Conflict(format!(
                "cannot read the stored campaign: {error}; a newer bakeoff may have written it"
            ))
        })?;
    Ok(Campaign::from_documents(documents)?)
}

fn file_part(connection: &Connection, content: ContentHash, part: u32) -> Result<Option<Vec<u8>>> {
    let query = "SELECT bytes FROM files WHERE content = ? AND part = ?";
    Ok(connection.query_row(query, params![content.0, part], |row| row.get(0)).optional()?)
}

/// The positions of the current campaign's rows that meet `condition`.
pub(crate) fn positions(
    connection: &Connection,
    condition: &str,
    params: impl Params,
) -> Result<RoaringBitmap> {
    let query = format!("SELECT position FROM outcomes WHERE position IS NOT NULL AND {condition}");
    let mut statement = connection.prepare(&query)?;
    Ok(statement.query_map(params, |row| row.get::<_, u32>(0))?.collect::<Result<_, _>>()?)
}

pub(crate) fn count_finished(connection: &Connection) -> Result<u64> {
    count(connection, "position IS NOT NULL")
}

pub(crate) fn count_failed(connection: &Connection) -> Result<u64> {
    count(connection, "status != 'ok' AND position IS NOT NULL")
}

pub(crate) fn count(connection: &Connection, condition: &str) -> Result<u64> {
    let query = format!("SELECT count(*) FROM outcomes WHERE {condition}");
    Ok(connection.query_row(&query, [], |row| row.get::<_, i64>(0))? as u64)
}
