//! Making a campaign the database's current one.

use bakeoff_shared::{Campaign, ContentHash, LoadedFile, Spool};
use rusqlite::{Connection, OptionalExtension, params};

use crate::columns::{identity, identity_list};
use crate::patience::AT_THE_START;
use crate::record::json;
use crate::{PART_BYTES, Result, Store, StoreError, reader, rounds, schema};

/// From here on, changing the journal for the files costs less than it saves.
const LARGE_BYTES: usize = 8 << 20;

/// What became of the rows that were already there.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Adopted {
    /// Whether the database held another plan before.
    pub is_edit: bool,
    pub kept: u64,
    /// Rows that the previous campaign named and this one does not.
    pub set_aside: u64,
}

impl Store {
    /// Stores the campaign and its files. Rows of tasks that it lacks or spares are set aside, and
    /// not lost.
    pub fn adopt(&mut self, campaign: &Campaign, files: &[LoadedFile]) -> Result<Adopted> {
        let patience = self.patience.clone();
        let in_memory: usize = files.iter().map(|file| file.bytes.len()).sum();
        let is_large = in_memory + campaign.spool().map_or(0, Spool::byte_count) >= LARGE_BYTES;
        let has_left_log = is_large && self.leave_log_if_new();
        let adopted = patience.retry(AT_THE_START, || self.try_to_adopt(campaign, files))?;
        if has_left_log {
            let resume = || Ok(self.connection.pragma_update(None, "journal_mode", "wal")?);
            patience.retry(AT_THE_START, resume)?;
        }
        Ok(adopted)
    }

    /// Gives a campaign that is about to be adopted this database's copies of the files that it
    /// could not read. Returns their names.
    #[doc(hidden)]
    pub fn restore_files(&self, campaign: &mut Campaign) -> Result<Vec<String>> {
        if campaign.skipped_files().is_empty() {
            return Ok(Vec::new());
        }
        match reader::read_campaign(&self.connection) {
            Err(StoreError::NoCampaign) => Ok(Vec::new()),
            stored => Ok(campaign.restore_files(&stored?)),
        }
    }

    /// A write-ahead log writes a new page twice, and a rollback journal once. That keeps readers
    /// out meanwhile, but a database with no campaign has nothing for them.
    fn leave_log_if_new(&self) -> bool {
        let query = "SELECT journal_mode = 'wal' AND NOT EXISTS (SELECT 1 FROM campaign)
                     FROM pragma_journal_mode";
        self.connection.query_row(query, [], |row| row.get(0)).unwrap_or(false)
            && self.connection.pragma_update(None, "journal_mode", "delete").is_ok()
    }

    fn try_to_adopt(&mut self, campaign: &Campaign, files: &[LoadedFile]) -> Result<Adopted> {
        let transaction = self.connection.transaction()?;
        for file in files {
            insert_file(&transaction, file.content, &file.bytes)?;
            for bytes in file.companions() {
                insert_file(&transaction, ContentHash::of(&bytes), &bytes)?;
            }
        }
        if let Some(spool) = campaign.spool() {
            for hash in spool.hashes() {
                let bytes = spool.read(hash).map_err(StoreError::io(&std::env::temp_dir()))?;
                insert_file(&transaction, hash, &bytes)?;
            }
        }
        let fingerprint = campaign.plan().fingerprint();
        let previous = transaction
            .query_row("SELECT fingerprint FROM campaign", [], |row| row.get(0))
            .optional()?;
        let set_aside = if previous == Some(fingerprint) {
            rounds::set_surplus_aside(&transaction, campaign.plan())?;
            0
        } else {
            transaction.execute("DELETE FROM recovery", [])?;
            relocate(&transaction, campaign)?
        };
        let values = params![campaign.name(), json(&campaign.documents()), fingerprint];
        transaction.execute("REPLACE INTO campaign VALUES (1, ?, ?, ?)", values)?;
        schema::define_views(&transaction, campaign.own_measures())?;
        let kept = reader::count_finished(&transaction)?;
        transaction.commit()?;
        Ok(Adopted {
            is_edit: previous.is_some_and(|previous| previous != fingerprint),
            kept,
            set_aside,
        })
    }
}

fn insert_file(connection: &Connection, content: ContentHash, bytes: &[u8]) -> Result<()> {
    let mut insert = connection.prepare_cached("INSERT OR IGNORE INTO files VALUES (?, ?, ?)")?;
    for (part, bytes) in (0_u32..).zip(bytes.chunks(PART_BYTES)) {
        insert.execute(params![content.0, part, bytes])?;
    }
    Ok(())
}

/// Gives each row its position in the new plan, or none. Returns how many lost theirs.
pub(crate) fn relocate(connection: &Connection, campaign: &Campaign) -> Result<u64> {
    connection.execute_batch(
        "CREATE TEMP TABLE moves (id INTEGER PRIMARY KEY, position);
         CREATE TEMP TABLE were_aside AS SELECT id FROM outcomes WHERE position IS NULL",
    )?;
    {
        let mut record_move = connection.prepare("INSERT INTO moves VALUES (?, ?)")?;
        let mut select = connection
            .prepare(&format!("SELECT id, position, {} FROM outcomes", identity_list()))?;
        let mut rows = select.query([])?;
        while let Some(row) = rows.next()? {
            let (task, address) = identity(row, 2)?;
            let (old, new): (Option<u32>, _) =
                (row.get(1)?, campaign.plan().locate(&address, task));
            if old != new {
                record_move.execute(params![row.get::<_, i64>(0)?, new])?;
            }
        }
    }
    // In two steps, as positions are unique at every moment.
    connection.execute_batch(
        "UPDATE outcomes SET position = NULL WHERE id IN (SELECT id FROM moves);
         UPDATE outcomes SET position = moves.position FROM moves WHERE moves.id = outcomes.id;
         DROP TABLE moves",
    )?;
    rounds::set_surplus_aside(connection, campaign.plan())?;
    let set_aside = reader::count(connection, "position IS NULL AND id NOT IN were_aside")?;
    connection.execute_batch("DROP TABLE were_aside")?;
    Ok(set_aside)
}

#[cfg(test)]
mod tests {
    use bakeoff_shared::Loaded;

    use super::*;
    use crate::Journal;

    #[test]
    fn large_files_bypass_the_log_and_leave_the_journal_as_it_was_asked_for() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("a.csv"), "x,y\n1,a\n2,b\n3,a\n4,b\n").unwrap();
        let text = "models = ['nb']\ndata = [{ path = 'a.csv' }]";
        let Loaded { campaign, mut files } = Campaign::load(text, "c", folder.path()).unwrap();
        files[0].bytes.resize(LARGE_BYTES, 0);
        for (journal, name) in [(Journal::Wal, "wal"), (Journal::Delete, "delete")] {
            let mut store = Store::open(&folder.path().join(name), journal).unwrap();
            store.adopt(&campaign, &files).unwrap();
            let mode = store.connection.pragma_query_value(None, "journal_mode", |row| row.get(0));
            assert_eq!(mode, Ok(name.to_owned()));
            let size = |file: &str| folder.path().join(file).metadata().map_or(0, |it| it.len());
            assert!(size(name) > LARGE_BYTES as u64 && size(&format!("{name}-wal")) < 1 << 20);
        }
    }
}
