//! Parquet files with flat columns.

mod chunk;
mod pages;
mod single;
pub(super) mod stream;

use std::cell::Cell;
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

use bytes::Bytes;
use parquet::basic::{ConvertedType, LogicalType, Repetition, Type as PhysicalType};
use parquet::file::metadata::{FileMetaData, ParquetMetaData};
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::schema::types::Type;

use self::pages::Pages;
use crate::files::error::{Refusal, refusal};
use crate::files::raw::{
    Declared, MAX_BYTES, RawColumn, RawTable, RawValue, check_size, too_many_bytes,
};

pub(super) fn read(bytes: Vec<u8>) -> Result<RawTable, Refusal> {
    guarded(|| read_columns(bytes.into()))
}

thread_local! {
    static IS_GUARDED: Cell<bool> = const { Cell::new(false) };
}

/// Whether a panic of this thread would be reported as a damaged file, so a hook need not print it.
pub fn panic_means_damage() -> bool {
    IS_GUARDED.get()
}

/// On some kinds of damage, the parquet crate panics instead of returning an error.
fn guarded<T>(read: impl FnOnce() -> Result<T, Refusal>) -> Result<T, Refusal> {
    let was_guarded = IS_GUARDED.replace(true);
    let outcome = catch_unwind(AssertUnwindSafe(read));
    IS_GUARDED.set(was_guarded);
    outcome.unwrap_or_else(|_| Err(inconsistent()))
}

fn read_columns(bytes: Bytes) -> Result<RawTable, Refusal> {
    let reader = SerializedFileReader::new(bytes).map_err(damaged)?;
    let metadata = reader.metadata().file_metadata();
    let fields = metadata.schema().get_fields();
    check_size(usize::try_from(metadata.num_rows()).unwrap_or(usize::MAX), fields.len())?;
    check_unpacked_size(reader.metadata())?;
    let mut table = empty_table(metadata);

    let schema = metadata.schema_descr();
    let groups = reader.metadata().row_groups();
    let sizes = groups.iter().map(|group| usize::try_from(group.num_rows()).unwrap_or(usize::MAX));
    let rows = sizes.clone().fold(0, usize::saturating_add);
    check_size(rows, fields.len().max(1))?;
    table.reserve(rows)?;
    table.lines.extend(1..=rows);
    for (group, rows) in sizes.enumerate() {
        let group = reader.get_row_group(group).map_err(damaged)?;
        for leaf in 0..schema.num_columns() {
            let index = schema.get_column_root_idx(leaf);
            if is_flat(&fields[index]) {
                let pages = &mut Pages::open(&*group, leaf)?;
                let bytes = chunk::read(pages, rows, &mut table.columns[index])?;
                table.count_bytes(bytes)?;
            }
        }
    }
    for column in table.columns.iter_mut().filter(|column| column.declared == Declared::Unusable) {
        for _ in 0..rows {
            column.push(&RawValue::default())?;
        }
    }
    Ok(table)
}

fn empty_table(metadata: &FileMetaData) -> RawTable {
    let fields = metadata.schema().get_fields();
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
    table
}

fn damaged(error: impl Display) -> Refusal {
    refusal!(Malformed, "it is not a readable Parquet file ({error}); write it again")
}

fn inconsistent() -> Refusal {
    damaged("inconsistent contents")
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
