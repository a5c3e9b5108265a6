//! Parquet files with flat columns.

use std::fs::File;

use chrono::{DateTime, NaiveDate};
use parquet::basic::{ConvertedType, LogicalType};
use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use parquet::schema::types::Type;

use crate::files::Problem;
use crate::files::table::{Cells, Declared, Table, check_size};

pub(super) fn read(file: File) -> Result<Table, Problem> {
    // On some kinds of damage, the parquet crate panics instead of returning an error.
    std::panic::catch_unwind(|| read_rows(file))
        .unwrap_or_else(|_| Err(damaged(ParquetError::General("inconsistent contents".into()))))
}

fn read_rows(file: File) -> Result<Table, Problem> {
    let reader = SerializedFileReader::new(file).map_err(damaged)?;
    let metadata = reader.metadata().file_metadata();
    let fields = metadata.schema().get_fields();
    check_size(usize::try_from(metadata.num_rows()).unwrap_or(usize::MAX), fields.len())?;
    let column = |field: &Type| {
        Cells::new(
            field.name(),
            if is_flat(field) { Declared::Nothing } else { Declared::Unusable },
        )
    };
    let mut table =
        Table::new("Parquet", "row", fields.iter().map(|field| column(field)).collect());
    // pandas puts its index last, where the target is looked for.
    table.target = fields.iter().rposition(|field| !field.name().starts_with("__index_level_"));

    let flat = fields.iter().filter(|field| is_flat(field)).cloned().collect();
    let projection = Type::group_type_builder(metadata.schema().name()).with_fields(flat).build();
    let rows = reader.get_row_iter(Some(projection.map_err(damaged)?)).map_err(damaged)?;
    for (number, row) in (1..).zip(rows) {
        let mut values = row.map_err(damaged)?.into_columns().into_iter();
        let cell = |field: &Type| {
            let value = if is_flat(field) { values.next() } else { None };
            value.map_or_else(String::new, |(_, value)| text(value, field))
        };
        let cells: Vec<_> = fields.iter().map(AsRef::as_ref).map(cell).collect();
        table.push(number, cells.iter().map(String::as_str))?;
    }
    Ok(table)
}

fn damaged(error: ParquetError) -> Problem {
    format!("it is not a readable Parquet file ({error}); write it again")
}

fn is_flat(field: &Type) -> bool {
    let info = field.get_basic_info();
    field.is_primitive()
        && info.repetition() != parquet::basic::Repetition::REPEATED
        && info.converted_type() != ConvertedType::INTERVAL
}

fn text(value: Field, field: &Type) -> String {
    let is_timestamp =
        matches!(field.get_basic_info().logical_type_ref(), Some(LogicalType::Timestamp { .. }));
    let instant = match value {
        Field::Null => return String::new(),
        Field::Str(text) => return text,
        Field::Bytes(bytes) => return String::from_utf8_lossy(bytes.data()).into_owned(),
        // The shortest digits, so that a 32-bit 0.1 is the 0.1 of a CSV.
        Field::Float(number) => return format!("{number:?}"),
        Field::Double(number) => return format!("{number:?}"),
        Field::TimeMillis(time) => return time.to_string(),
        Field::TimeMicros(time) => return time.to_string(),
        Field::Date(days) => NaiveDate::from_epoch_days(days).map(Into::into),
        Field::TimestampMillis(time) => {
            DateTime::from_timestamp_millis(time).map(|time| time.naive_utc())
        }
        Field::TimestampMicros(time) => {
            DateTime::from_timestamp_micros(time).map(|time| time.naive_utc())
        }
        Field::Long(time) if is_timestamp => Some(DateTime::from_timestamp_nanos(time).naive_utc()),
        other => return other.to_string(),
    };
    instant.map_or_else(String::new, |instant| instant.to_string())
}
