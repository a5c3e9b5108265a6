//! Joining runs that were made apart.

use std::path::{Path, PathBuf};

use bakeoff_shared::Campaign;
use rusqlite::{Connection, OptionalExtension, params_from_iter};

use super::columns::DIGESTED;
use super::{Journal, RESULT_COLUMNS, Reader, Result, Store, StoreError};

/// Writes a new database with the union of the inputs' campaigns and all their rows. Nothing is
/// written unless all of it is.
pub fn merge(inputs: &[PathBuf], output: &Path) -> Result<()> {
    if output.exists() {
        return Err(StoreError::Conflict(format!(
            "{} exists; merge into a new file",
            output.display()
        )));
    }
    let readers: Vec<_> = inputs.iter().map(|path| Reader::open(path)).collect::<Result<_>>()?;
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
        copy_table(&reader.connection, &transaction, "files")?;
        copy_table(&reader.connection, &transaction, "workers")?;
        copy_outcomes(&reader.connection, &transaction, path)?;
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
    let names =
        RESULT_COLUMNS.iter().map(|&(name, _)| name).chain(["reproducible", "lost", "curves"]);
    let columns = names.collect::<Vec<_>>().join(", ");
    let into_outcomes = format!("INSERT INTO outcomes ({columns})");
    let mut ids = from.prepare("SELECT id FROM outcomes ORDER BY id")?;
    let mut outcome = from.prepare(&format!("SELECT {columns} FROM outcomes WHERE id = ?"))?;
    let fold_columns = from
        .prepare("SELECT * FROM fold_outcomes")?
        .column_names()
        .skip(1)
        .collect::<Vec<_>>()
        .join(", ");
    let mut folds =
        from.prepare(&format!("SELECT ?, {fold_columns} FROM fold_outcomes WHERE outcome = ?"))?;
    for id in ids.query_map([], |row| row.get::<_, i64>(0))? {
        let id = id?;
        let mut rows = outcome.query([id])?;
        let Some(row) = rows.next()? else { continue };
        if make_way(to, row, path)? {
            insert(to, &into_outcomes, row)?;
            let mut folds = folds.query([to.last_insert_rowid(), id])?;
            while let Some(fold) = folds.next()? {
                insert(to, "INSERT INTO fold_outcomes", fold)?;
            }
        }
    }
    Ok(())
}

/// Whether `row` should be copied. A success replaces a failure, and two successes must agree.
fn make_way(to: &Connection, row: &rusqlite::Row, path: &Path) -> Result<bool> {
    let task: String = row.get("task")?;
    let is_ok = |row: &rusqlite::Row| row.get::<_, String>("status").map(|status| status == "ok");
    let earlier =
        to.prepare_cached("SELECT * FROM outcomes WHERE task = ?")?.query_row([&task], |earlier| {
            let differing = DIGESTED
                .into_iter()
                .find(|&name| earlier.get_ref(name).ok() != row.get_ref(name).ok());
            Ok((is_ok(earlier)?, differing))
        });
    match (earlier.optional()?, is_ok(row)?) {
        (None, _) => Ok(true),
        (Some((false, _)), true) => {
            Ok(to.execute("DELETE FROM outcomes WHERE task = ?", [&task])? > 0)
        }
        (Some((true, Some(column))), true) if row.get("reproducible")? => {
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
