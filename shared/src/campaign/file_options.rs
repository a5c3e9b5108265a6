//! Reads the keys of a `[[data]]` entry that say how to read its file.

use bakeoff_data::ReadOptions;

use super::error::Result;
use super::syntax::{Field, Table};

pub(super) const KEYS: &[&str] = &[
    "target",
    "positive",
    "threshold",
    "drop",
    "drop_duplicates",
    "group",
    "order_by",
    "encoding",
    "separator",
    "decimal",
    "header",
    "sheet",
    "date_format",
    "categorical",
    "missing",
];

pub(super) fn read(table: &Table) -> Result<ReadOptions> {
    let label = |key| table.optional(key, Field::label);
    let labels = |key| -> Result<Vec<String>> {
        table.get(key).iter().flat_map(Field::items).map(|item| item.label()).collect()
    };
    Ok(ReadOptions {
        target: label("target")?,
        positive: label("positive")?,
        threshold: table.optional("threshold", Field::number)?,
        drop: labels("drop")?,
        drop_duplicates: table.optional("drop_duplicates", Field::flag)?.unwrap_or(false),
        group: label("group")?,
        order_by: label("order_by")?,
        encoding: label("encoding")?,
        separator: label("separator")?,
        decimal: label("decimal")?,
        header: table.optional("header", Field::flag)?,
        sheet: label("sheet")?,
        date_format: label("date_format")?,
        categorical: labels("categorical")?,
        missing: labels("missing")?,
    })
}
