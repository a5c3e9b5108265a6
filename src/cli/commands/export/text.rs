//! CSV and JSON Lines. A number keeps every digit, and a real one always looks real: `5.0`.

use std::io::Write;

use bakeoff_coordinator::{Cell, RESULT_COLUMNS, Reader};
use serde::{Serialize, Serializer};

use crate::cli::output::never_a_formula;

pub(super) fn csv(reader: &Reader, filter: Option<&str>, out: impl Write) -> anyhow::Result<()> {
    let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(out);
    writer.write_record(names())?;
    reader.for_each_record(filter, |cells| {
        let fields: Vec<Field> =
            cells.iter().map(|&cell| Field { cell, for_spreadsheet: true }).collect();
        anyhow::Ok(writer.serialize(fields)?)
    })?;
    Ok(writer.flush()?)
}

pub(super) fn json_lines(
    reader: &Reader,
    filter: Option<&str>,
    mut out: impl Write,
) -> anyhow::Result<()> {
    reader.for_each_record(filter, |cells| {
        let fields = cells.iter().map(|&cell| Field { cell, for_spreadsheet: false });
        serde_json::Serializer::new(&mut out).collect_map(names().zip(fields))?;
        Ok(writeln!(out)?)
    })
}

fn names() -> impl Iterator<Item = &'static str> {
    RESULT_COLUMNS.iter().map(|&(name, _)| name)
}

struct Field<'a> {
    cell: Cell<'a>,
    for_spreadsheet: bool,
}

impl Serialize for Field<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.cell {
            Cell::Null => serializer.serialize_none(),
            Cell::Integer(integer) => serializer.serialize_i64(integer),
            Cell::Real(real) => serializer.serialize_f64(real),
            Cell::Text(text) if self.for_spreadsheet => {
                serializer.serialize_str(&never_a_formula(text))
            }
            Cell::Text(text) => serializer.serialize_str(text),
        }
    }
}
