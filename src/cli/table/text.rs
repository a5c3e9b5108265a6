//! CSV and JSON Lines. A number keeps every digit, and a real one always looks real: `5.0`.

use std::io::Write;

use bakeoff_store::ColumnValue;
use serde::{Serialize, Serializer};

use super::{Columns, NumericText, Sink, TableWriter};
use crate::cli::output::never_a_formula;

pub(super) struct Csv {
    writer: csv::Writer<Sink>,
    numeric_text: NumericText,
}

impl Csv {
    pub(super) fn new(
        sink: Sink,
        columns: &Columns,
        numeric_text: NumericText,
    ) -> csv::Result<Self> {
        let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(sink);
        writer.write_record(columns.iter().map(|(name, _)| never_a_formula(name).into_owned()))?;
        Ok(Self { writer, numeric_text })
    }
}

impl TableWriter for Csv {
    fn push(&mut self, row: &[ColumnValue]) -> anyhow::Result<()> {
        let is_plain = |cell| {
            self.numeric_text == NumericText::Plain
                && matches!(cell, ColumnValue::Text(text) if text.parse().is_ok_and(f64::is_finite))
        };
        let fields: Vec<_> =
            row.iter().map(|&cell| Field { cell, for_spreadsheet: !is_plain(cell) }).collect();
        Ok(self.writer.serialize(fields)?)
    }

    fn finish(mut self: Box<Self>) -> anyhow::Result<()> {
        Ok(self.writer.flush()?)
    }
}

pub(super) struct JsonLines {
    pub(super) sink: Sink,
    pub(super) columns: Columns,
}

impl TableWriter for JsonLines {
    fn push(&mut self, row: &[ColumnValue]) -> anyhow::Result<()> {
        let names = self.columns.iter().map(|(name, _)| name);
        let fields = row.iter().map(|&cell| Field { cell, for_spreadsheet: false });
        serde_json::Serializer::new(&mut self.sink).collect_map(names.zip(fields))?;
        Ok(writeln!(self.sink)?)
    }

    fn finish(mut self: Box<Self>) -> anyhow::Result<()> {
        Ok(self.sink.flush()?)
    }
}

struct Field<'a> {
    cell: ColumnValue<'a>,
    for_spreadsheet: bool,
}

impl Serialize for Field<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.cell {
            ColumnValue::Null => serializer.serialize_none(),
            ColumnValue::Integer(integer) => serializer.serialize_i64(integer),
            ColumnValue::Real(real) => serializer.serialize_f64(real),
            ColumnValue::Text(text) if self.for_spreadsheet => {
                serializer.serialize_str(&never_a_formula(text))
            }
            ColumnValue::Text(text) => serializer.serialize_str(text),
        }
    }
}
