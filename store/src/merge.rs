//! Joining runs that were made apart.

use std::path::{Path, PathBuf};

use bakeoff_shared::Campaign;
use rusqlite::{Connection, OptionalExtension, params_from_iter};

use crate::columns::DIGESTED;
use crate::predictions::ARE_STORED;
use crate::{Journal, Reader, Result, Store, StoreError, schema};

/// Writes a new database with the union of the inputs' campaigns and all their rows. Nothing is
/// written unless all of it is.
pub fn merge(inputs: &[PathBuf], output: &Path) -> Result<()> {
    if output.exists() {
        return Err(StoreError::Conflict(format!(
            "{} exists; merge into a new file",
            output.display()
        )));
    }
    let open = |path: &PathBuf| Reader::open(path).map_err(|error| error.in_file(path));
    let readers: Vec<_> = inputs.iter().map(open).collect::<Result<_>>()?;
    let documents =
        readers.iter().flat_map(|reader| reader.campaign().documents()).cloned().collect();
    let campaign = Campaign::from_documents(documents)?;

    let io = StoreError::io(output);
    let folder = std::path::absolute(output).map_err(&io)?.with_file_name("");
    let scratch = tempfile::tempdir_in(folder).map_err(&io)?;
    let draft = scratch.path().join("merged.db");
    let mut store = Store::open(&draft, Journal::Delete)?;
    let transaction = store.connection.transaction()?;
    transaction.execute("CREATE INDEX by_task ON outcomes (task)", [])?;
    for (reader, path) in readers.iter().zip(inputs) {
        (copy_table(&reader.connection, &transaction, "files"))
            .and_then(|()| copy_table(&reader.connection, &transaction, "workers"))
            .and_then(|()| copy_outcomes(&reader.connection, &transaction, path))
            .map_err(|error| error.in_file(path))?;
    }
    transaction.execute("DROP INDEX by_task", [])?;
    transaction.commit()?;
    store.adopt(&campaign, &[])?;
    drop(store);
    std::fs::rename(draft, output).map_err(io)
}

fn copy_table(from: &Connection, to: &Connection, table: &str) -> Result<()> {
    let mut select = from.prepare(&format!("SELECT * FROM {table}"))?;
    let mut rows = select.query([])?;
    while let Some(row) = rows.next()? {
        insert(to, &format!("INSERT OR IGNORE INTO {table}"), row)?;
    }
    Ok(())
}

fn copy_outcomes(from: &Connection, to: &Connection, path: &Path) -> Result<()> {
    let mut columns = schema::columns(to, "outcomes")?;
    columns.retain(|column| column != "id" && column != "position");
    let columns = columns.join(", ");
    let into_outcomes = format!("INSERT INTO outcomes ({columns})");
    let mut ids = from.prepare(&format!("SELECT id, {ARE_STORED} FROM outcomes ORDER BY id"))?;
    let mut outcome = from.prepare(&format!("SELECT {columns} FROM outcomes WHERE id = ?"))?;
    let mut details = Vec::new();
    for table in ["fold_outcomes", "predictions"] {
        // The first column is the outcome's id, which the copy changes.
        let columns = schema::columns(to, table)?[1..].join(", ");
        let select =
            from.prepare(&format!("SELECT ?, {columns} FROM {table} WHERE outcome = ?"))?;
        details.push((select, format!("INSERT INTO {table}")));
    }
    for entry in ids.query_map([], |row| <(i64, bool)>::try_from(row))? {
        let (id, has_predictions) = entry?;
        let mut rows = outcome.query([id])?;
        let Some(row) = rows.next()? else { continue };
        if make_way(to, row, has_predictions, path)? {
            insert(to, &into_outcomes, row)?;
            let new_id = to.last_insert_rowid();
            for (select, into_table) in &mut details {
                let mut rows = select.query([new_id, id])?;
                while let Some(detail) = rows.next()? {
                    insert(to, into_table, detail)?;
                }
            }
        }
    }
    Ok(())
}

/// Whether `row` should be copied. A success replaces a failure, and two successes must agree. Of
/// two that do, one with predictions is preferred.
fn make_way(
    to: &Connection,
    row: &rusqlite::Row,
    has_predictions: bool,
    path: &Path,
) -> Result<bool> {
    let task: String = row.get("task")?;
    let is_ok = |row: &rusqlite::Row| row.get::<_, String>("status").map(|status| status == "ok");
    let query = format!("SELECT {ARE_STORED}, * FROM outcomes WHERE task = ?");
    let earlier = to.prepare_cached(&query)?.query_row([&task], |earlier| {
        let differing =
            DIGESTED.into_iter().find(|&name| earlier.get_ref(name).ok() != row.get_ref(name).ok());
        let is_poorer = has_predictions && !earlier.get::<_, bool>(0)?;
        Ok((is_ok(earlier)?, differing, is_poorer))
    });
    match (earlier.optional()?, is_ok(row)?) {
        (None, _) => Ok(true),
        (Some((false, ..) | (true, None, true)), true) => {
            Ok(to.execute("DELETE FROM outcomes WHERE task = ?", [&task])? > 0)
        }
        (Some((true, Some(column), _)), true) if row.get("reproducible")? => {
            Err(StoreError::Conflict(format!(
                "conflicting results: task {task} ({}) has another `{column}` in {} than in an earlier file; \
                 `bakeoff verify` tells which is right",
                row.get::<_, String>("model")?,
                path.display(),
            )))
        }
        _ => Ok(false),
    }
}

fn insert(to: &Connection, head: &str, row: &rusqlite::Row) -> Result<()> {
    let values =
        (0..row.as_ref().column_count()).map(|column| row.get::<_, rusqlite::types::Value>(column));
    let values: Vec<_> = values.collect::<Result<_, _>>()?;
    let query = format!("{head} VALUES ({})", vec!["?"; values.len()].join(", "));
    to.prepare_cached(&query)?.execute(params_from_iter(values))?;
    Ok(())
}
