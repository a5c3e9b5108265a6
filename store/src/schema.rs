//! The format versions, and how a reader sees an old file as a new one without changing it.

use bakeoff_shared::DeclaredMeasure;
use rusqlite::Connection;
use rusqlite_migration::{M, Migrations};

use crate::columns::{named_measures, stored_names};
use crate::{Result, StoreError};

/// One script per format version. A released script is never edited. A script may add tables, and
/// columns that can be NULL: [`overlay`] covers nothing else.
pub(crate) const MIGRATIONS: &[M] =
    &[M::up(include_str!("migrations/1.sql")), M::up(include_str!("migrations/2.sql"))];

pub(crate) fn migrate(connection: &mut Connection) -> Result<()> {
    Migrations::from_slice(MIGRATIONS).to_latest(connection).map_err(|error| match error {
        rusqlite_migration::Error::RusqliteError { err, .. } => err.into(),
        other => StoreError::damaged(other),
    })
}

/// Gives `results` and `folds` today's columns, within a transaction. They follow the registry of
/// measures and the campaign's own, and so are no part of the format.
pub(crate) fn define_views(connection: &Connection, own: &[DeclaredMeasure]) -> Result<()> {
    let (stored, named) = (stored_names().collect::<Vec<_>>().join(", "), named_measures(own));
    let results = format!("SELECT {stored}, {named} FROM outcomes WHERE position IS NOT NULL");
    define_view(connection, "results", &results)?;

    let mut of_fold = columns(connection, "fold_outcomes")?;
    of_fold.retain(|column| column != "outcome" && column != "measures");
    let (of_task, of_fold) = ("task, dataset, source, repetition, model", of_fold.join(", "));
    let tasks = format!("SELECT id, {of_task} FROM outcomes WHERE position IS NOT NULL");
    let folds = format!(
        "SELECT {of_task}, {of_fold}, {named} FROM ({tasks}) JOIN fold_outcomes ON outcome = id"
    );
    define_view(connection, "folds", &folds)
}

fn define_view(connection: &Connection, name: &str, query: &str) -> Result<()> {
    let wanted = format!("CREATE VIEW {name} AS {query}");
    if names(connection, "SELECT sql FROM sqlite_schema WHERE name = ?", name)? != [&*wanted] {
        connection.execute_batch(&format!("DROP VIEW IF EXISTS {name}; {wanted}"))?;
    }
    Ok(())
}

/// Hides each outdated table behind a temporary view of the same name, in which a missing column is
/// NULL, and makes each missing table an empty one.
pub(crate) fn overlay(connection: &Connection) -> Result<()> {
    let mut latest = Connection::open_in_memory()?;
    migrate(&mut latest)?;
    for table in names(&latest, "SELECT name FROM sqlite_schema WHERE type = ?", "table")? {
        let (wanted, present) = (columns(&latest, &table)?, columns(connection, &table)?);
        if wanted == present {
            continue;
        }
        let value = |column: &String| {
            if present.contains(column) { column.clone() } else { format!("NULL AS {column}") }
        };
        let values = wanted.iter().map(value).collect::<Vec<_>>().join(", ");
        let rows = if present.is_empty() { "LIMIT 0".into() } else { format!("FROM main.{table}") };
        connection.execute_batch(&format!("CREATE TEMP VIEW {table} AS SELECT {values} {rows}"))?;
    }
    Ok(())
}

/// Empty if there is no such table.
pub(crate) fn columns(connection: &Connection, table: &str) -> Result<Vec<String>> {
    names(connection, "SELECT name FROM pragma_table_info(?)", table)
}

fn names(connection: &Connection, query: &str, argument: &str) -> Result<Vec<String>> {
    let mut statement = connection.prepare(query)?;
    Ok(statement.query_map([argument], |row| row.get(0))?.collect::<Result<_, _>>()?)
}
