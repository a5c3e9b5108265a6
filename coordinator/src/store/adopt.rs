//! Making a campaign the database's current one.

use bakeoff_shared::{Campaign, LoadedFile};
use rusqlite::{Connection, OptionalExtension, params};

use super::columns::{identity, identity_list};
use super::record::json;
use super::{Result, Store};

const FILE_PART_BYTES: usize = 1 << 20;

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
    pub fn adopt(&mut self, campaign: &Campaign, files: &[LoadedFile]) -> Result<Adopted> {
        let transaction = self.connection.transaction()?;
        for file in files {
            let mut insert =
                transaction.prepare_cached("INSERT OR IGNORE INTO files VALUES (?, ?, ?)")?;
            for (part, bytes) in file.bytes.chunks(FILE_PART_BYTES).enumerate() {
                insert.execute(params![file.content.0, part as i64, bytes])?;
            }
        }
        let fingerprint = campaign.plan().fingerprint();
        let previous = transaction
            .query_row("SELECT fingerprint FROM campaign", [], |row| row.get(0))
            .optional()?;
        let set_aside =
            if previous == Some(fingerprint) { 0 } else { relocate(&transaction, campaign)? };
        let values = params![campaign.name(), json(&campaign.documents()), fingerprint];
        transaction.execute("REPLACE INTO campaign VALUES (1, ?, ?, ?)", values)?;
        let kept = super::reader::count_finished(&transaction)?;
        transaction.commit()?;
        Ok(Adopted {
            is_edit: previous.is_some_and(|previous| previous != fingerprint),
            kept,
            set_aside,
        })
    }
}

/// Gives each row its position in the new plan, or none. Returns how many lost theirs.
fn relocate(connection: &Connection, campaign: &Campaign) -> Result<u64> {
    connection.execute_batch(
        "DELETE FROM recovery; CREATE TEMP TABLE moves (id INTEGER PRIMARY KEY, position)",
    )?;
    let mut set_aside = 0;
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
                set_aside += u64::from(new.is_none());
            }
        }
    }
    // In two steps, as positions are unique at every moment.
    connection.execute_batch(
        "UPDATE outcomes SET position = NULL WHERE id IN (SELECT id FROM moves);
         UPDATE outcomes SET position = moves.position FROM moves WHERE moves.id = outcomes.id;
         DROP TABLE moves",
    )?;
    Ok(set_aside)
}
