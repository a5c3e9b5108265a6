//! Parquet files with flat columns.

use std::fmt::Display;

use bytes::Bytes;
use chrono::{DateTime, NaiveDate};
use parquet::basic::{ConvertedType, LogicalType, Repetition, Type as PhysicalType};
use parquet::file::metadata::{FileMetaData, ParquetMetaData};
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use parquet::schema::types::Type;

use crate::files::error::{Refusal, refusal};
use crate::files::raw::{
    Declared, MAX_BYTES, RawColumn, RawTable, RawValue, StoredValue, check_size, too_many_bytes,
};

pub(super) fn read(bytes: Vec<u8>) -> Result<RawTable, Refusal> {
    // On some kinds of damage, the parquet crate panics instead of returning an error.
    std::panic::catch_unwind(|| read_rows(bytes.into()))
        .unwrap_or_else(|_| Err(damaged("inconsistent contents")))
}

fn read_rows(bytes: Bytes) -> Result<RawTable, Refusal> {
    let reader = SerializedFileReader::new(bytes).map_err(damaged)?;
    let metadata = reader.metadata().file_metadata();
    let fields = metadata.schema().get_fields();
    check_size(usize::try_from(metadata.num_rows()).unwrap_or(usize::MAX), fields.len())?;
    check_unpacked_size(reader.metadata())?;
    let index = pandas_index(metadata);
    let column = |field: &Type| {
        let mut column = RawColumn::new(field.name(), declared(field));
        let is_index = field.name().starts_with("__index_level_")
            || index.iter().any(|name| name == field.name());
        column.excluded = is_index.then_some("pandas's index");
        column
    };
    let mut table =
        RawTable::new("Parquet", "row", fields.iter().map(|field| column(field)).collect());
    // pandas puts its index last, where the target is looked for.
    table.target = table.columns.iter().rposition(|column| column.excluded.is_none());

    let flat = fields.iter().filter(|field| is_flat(field)).cloned().collect();
    let projection = Type::group_type_builder(metadata.schema().name()).with_fields(flat).build();
    let rows = reader.get_row_iter(Some(projection.map_err(damaged)?)).map_err(damaged)?;
    for (number, row) in (1..).zip(rows) {
        let mut values = row.map_err(damaged)?.into_columns().into_iter();
        let next_cell = |field: &Type| {
            let value = if is_flat(field) { values.next() } else { None };
            value.map_or_else(RawValue::default, |(_, value)| cell(value, field))
        };
        let cells: Vec<_> = fields.iter().map(AsRef::as_ref).map(next_cell).collect();
        table.push(number, &cells)?;
    }
    Ok(table)
}

fn damaged(error: impl Display) -> Refusal {
    refusal!(Malformed, "it is not a readable Parquet file ({error}); write it again")
}

/// Of the columns that will be read.
fn check_unpacked_size(metadata: &ParquetMetaData) -> Result<(), Refusal> {
    let chunks = metadata.row_groups().iter().flat_map(|group| group.columns());
    let flat = chunks.filter(|chunk| chunk.column_path().parts().len() == 1);
    let bytes = flat.fold(0_i64, |sum, chunk| sum.saturating_add(chunk.uncompressed_size()));
    if bytes > MAX_BYTES as i64 { Err(too_many_bytes()) } else { Ok(()) }
}

/// The columns that hold a data frame's index. A range is described instead, and has no column.
fn pandas_index(metadata: &FileMetaData) -> Vec<String> {
    let pandas =
        metadata.key_value_metadata().into_iter().flatten().find(|pair| pair.key == "pandas");
    let described: serde_json::Value =
        pandas.and_then(|pair| serde_json::from_str(pair.value.as_ref()?).ok()).unwrap_or_default();
    let levels = described["index_columns"].as_array().into_iter().flatten();
    levels.filter_map(|level| level.as_str().map(str::to_owned)).collect()
}

fn is_flat(field: &Type) -> bool {
    let info = field.get_basic_info();
    field.is_primitive()
        && info.repetition() != Repetition::REPEATED
        && info.converted_type() != ConvertedType::INTERVAL
}

fn is_timestamp(field: &Type) -> bool {
    matches!(field.get_basic_info().logical_type_ref(), Some(LogicalType::Timestamp { .. }))
}

fn declared(field: &Type) -> Declared {
    if !is_flat(field) {
        return Declared::Unusable;
    }
    let info = field.get_basic_info();
    match (info.converted_type(), field.get_physical_type()) {
        (ConvertedType::DECIMAL, _) => Declared::Numbers,
        _ if info.logical_type_ref() == Some(&LogicalType::Float16) => Declared::Numbers,
        _ if is_timestamp(field) => Declared::Dates(None),
        (
            ConvertedType::DATE | ConvertedType::TIMESTAMP_MILLIS | ConvertedType::TIMESTAMP_MICROS,
            _,
        )
        | (_, PhysicalType::INT96) => Declared::Dates(None),
        (
            _,
            PhysicalType::BOOLEAN | PhysicalType::BYTE_ARRAY | PhysicalType::FIXED_LEN_BYTE_ARRAY,
        ) => Declared::Strings,
        _ => Declared::Numbers,
    }
}

fn cell(value: Field, field: &Type) -> RawValue<'static> {
    // A whole number keeps its digits, as two long codes may round to one f64.
    let whole = |number: i128| RawValue::number(number as f64).named(number.to_string());
    // The f64 nearest to the shortest decimal, so that a 32-bit 0.1 is the 0.1 of a CSV.
    let decimal =
        |digits: String| RawValue::number(digits.parse().unwrap_or(f64::NAN)).named(digits);
    let instant = match value {
        Field::Str(text) => return RawValue::text(text),
        Field::Bytes(bytes) => {
            let text = std::str::from_utf8(bytes.data()).map(str::to_owned);
            return RawValue::text(
                text.unwrap_or_else(|_| bytes.data().escape_ascii().to_string()),
            );
        }
        Field::Bool(truth) => return RawValue::text(if truth { "true" } else { "false" }),
        Field::Double(number) => return RawValue::number(number),
        Field::Float(number) => return decimal(format!("{number:?}")),
        Field::Float16(_) | Field::Decimal(_) => return decimal(value.to_string()),
        Field::Long(time) if is_timestamp(field) => {
            Some(DateTime::from_timestamp_nanos(time).naive_utc())
        }
        Field::Byte(number) => return whole(number.into()),
        Field::Short(number) => return whole(number.into()),
        Field::Int(number) | Field::TimeMillis(number) => return whole(number.into()),
        Field::Long(number) | Field::TimeMicros(number) => return whole(number.into()),
        Field::UByte(number) => return whole(number.into()),
        Field::UShort(number) => return whole(number.into()),
        Field::UInt(number) => return whole(number.into()),
        Field::ULong(number) => return whole(number.into()),
        Field::Date(days) => NaiveDate::from_epoch_days(days).map(Into::into),
        Field::TimestampMillis(time) => {
            DateTime::from_timestamp_millis(time).map(|time| time.naive_utc())
        }
        Field::TimestampMicros(time) => {
            DateTime::from_timestamp_micros(time).map(|time| time.naive_utc())
        }
        Field::Null | Field::Group(_) | Field::ListInternal(_) | Field::MapInternal(_) => None,
    };
    instant.map_or(StoredValue::Null, StoredValue::Instant).into()
}
