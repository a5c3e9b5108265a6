//! Reads one row group's part of a flat column.

use chrono::{DateTime, NaiveDate};
use parquet::basic::ConvertedType;
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::{ByteArray, DataType};
use parquet::record::Field;
use parquet::schema::types::{ColumnDescPtr, Type};

use super::{damaged, is_timestamp, single};
use crate::files::error::Refusal;
use crate::files::raw::{Declared, Entry, Notation, PackedCell, RawColumn, RawValue, StoredValue};

const BATCH_ROWS: usize = 4096;
const RECENT: usize = 1 << 14;
/// Smaller whole numbers have an `f64` to themselves.
const EXACT: u64 = 1 << f64::MANTISSA_DIGITS;

/// Reads the next `rows`, and gives the length of the text that was added to `column`.
pub(super) fn read(
    reader: &mut ColumnReader,
    described: &ColumnDescPtr,
    rows: usize,
    column: &mut RawColumn,
) -> Result<usize, Refusal> {
    column.cells.notation = match reader {
        ColumnReader::FloatColumnReader(_) => Notation::Singles,
        ColumnReader::DoubleColumnReader(_) => Notation::Doubles,
        _ => Notation::Integers,
    };
    let holds_numbers = column.declared == Declared::Numbers;
    let mut chunk = Chunk { column, described, rows, bytes: 0, recent: Vec::new() };
    let whole = |value: Field| {
        let is_exact = |number: &i128| holds_numbers && number.unsigned_abs() < EXACT.into();
        whole_number(&value).filter(is_exact).map(|number| number as i64 as f64)
    };
    match reader {
        ColumnReader::DoubleColumnReader(reader) => {
            chunk.read(reader, |&it| Some(it), |chunk, &it| chunk.entry(Field::Double(it)))
        }
        ColumnReader::FloatColumnReader(reader) => chunk.read(
            reader,
            |&it| single::widened(it),
            |chunk, &it| chunk.entry(Field::Float(it)),
        ),
        ColumnReader::Int32ColumnReader(reader) => {
            let field = |it: &i32| Field::convert_int32(described, *it);
            chunk.read(reader, |it| whole(field(it)), |chunk, it| chunk.entry(field(it)))
        }
        ColumnReader::Int64ColumnReader(reader) => {
            let field = |it: &i64| Field::convert_int64(described, *it);
            // The usual integers need no conversion.
            let is_plain = holds_numbers && described.converted_type() == ConvertedType::NONE;
            let number = |it: &i64| {
                if is_plain && it.unsigned_abs() < EXACT {
                    Some(*it as f64)
                } else {
                    whole(field(it))
                }
            };
            chunk.read(reader, number, |chunk, it| chunk.entry(field(it)))
        }
        ColumnReader::Int96ColumnReader(reader) => chunk.read(
            reader,
            |_| None,
            |chunk, &it| chunk.entry(Field::convert_int96(described, it)),
        ),
        ColumnReader::BoolColumnReader(reader) => {
            chunk.read(reader, |_| None, |chunk, &it| chunk.entry(Field::Bool(it)))
        }
        ColumnReader::ByteArrayColumnReader(reader) => {
            chunk.read(reader, |_| None, Chunk::recalled)
        }
        ColumnReader::FixedLenByteArrayColumnReader(reader) => {
            chunk.read(reader, |_| None, |chunk, it| chunk.recalled(it))
        }
    }?;
    Ok(chunk.bytes)
}

struct Chunk<'a> {
    column: &'a mut RawColumn,
    described: &'a ColumnDescPtr,
    rows: usize,
    bytes: usize,
    /// Strings by their address, which those from the file's own dictionary share. Each is held, so
    /// that no other can take its address.
    recent: Vec<Option<(ByteArray, PackedCell)>>,
}

impl Chunk<'_> {
    /// A value is its `number` if that is finite, and otherwise its `entry`.
    fn read<T: DataType>(
        &mut self,
        reader: &mut ColumnReaderImpl<T>,
        number: impl Fn(&T::T) -> Option<f64>,
        entry: impl Fn(&mut Self, &T::T) -> Result<PackedCell, Refusal>,
    ) -> Result<(), Refusal> {
        let null = self.entry(Field::Null)?;
        let (mut levels, mut values) = (Vec::new(), Vec::new());
        let mut cells = vec![null; BATCH_ROWS.min(self.rows)];
        for done in (0..self.rows).step_by(BATCH_ROWS) {
            let cells = &mut cells[..BATCH_ROWS.min(self.rows - done)];
            levels.clear();
            values.clear();
            let read = reader.read_records(cells.len(), Some(&mut levels), None, &mut values);
            if read.map_err(damaged)?.0 != cells.len() {
                return Err(damaged("inconsistent contents"));
            }
            for (cell, value) in cells.iter_mut().zip(&values) {
                *cell = match number(value).and_then(PackedCell::number) {
                    Some(number) => number,
                    None => entry(self, value)?,
                };
            }
            // Each value moves down past the nulls above it.
            let mut left = values.len();
            for (row, &level) in levels.iter().enumerate().rev() {
                if left > row {
                    break;
                }
                left -= usize::from(level == 1);
                cells[row] = if level == 1 { cells[left] } else { null };
            }
            self.column.cells.append(cells);
        }
        Ok(())
    }

    #[inline(always)]
    fn recalled(&mut self, bytes: &ByteArray) -> Result<PackedCell, Refusal> {
        if self.recent.is_empty() {
            self.recent.resize(self.rows.next_power_of_two().min(RECENT), None);
        }
        let slot = (bytes.data().as_ptr().addr() / 4) & (self.recent.len() - 1);
        if let Some((known, cell)) = &self.recent[slot]
            && std::ptr::eq(known.data(), bytes.data())
        {
            self.bytes += bytes.len();
            return Ok(*cell);
        }
        let value = Field::convert_byte_array(self.described, bytes.clone()).map_err(damaged)?;
        let cell = self.entry(value)?;
        self.recent[slot] = Some((bytes.clone(), cell));
        Ok(cell)
    }

    fn entry(&mut self, value: Field) -> Result<PackedCell, Refusal> {
        let RawValue { text, stored } = cell(value, self.described.self_type());
        self.bytes += text.len();
        self.column.cells.cell_of(Entry { text: &text, stored })
    }
}

#[inline(always)]
fn whole_number(value: &Field) -> Option<i128> {
    Some(match *value {
        Field::Byte(number) => number.into(),
        Field::Short(number) => number.into(),
        Field::Int(number) | Field::TimeMillis(number) => number.into(),
        Field::Long(number) | Field::TimeMicros(number) => number.into(),
        Field::UByte(number) => number.into(),
        Field::UShort(number) => number.into(),
        Field::UInt(number) => number.into(),
        Field::ULong(number) => number.into(),
        _ => return None,
    })
}

fn cell(value: Field, field: &Type) -> RawValue<'static> {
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
        Field::Float(number) if number.is_nan() => None,
        Field::Float(number) => return decimal(format!("{number:?}")),
        Field::Float16(_) | Field::Decimal(_) => return decimal(value.to_string()),
        Field::Long(time) if is_timestamp(field) => {
            Some(DateTime::from_timestamp_nanos(time).naive_utc())
        }
        Field::Date(days) => NaiveDate::from_epoch_days(days).map(Into::into),
        Field::TimestampMillis(time) => {
            DateTime::from_timestamp_millis(time).map(|time| time.naive_utc())
        }
        Field::TimestampMicros(time) => {
            DateTime::from_timestamp_micros(time).map(|time| time.naive_utc())
        }
        _ => match whole_number(&value) {
            // It keeps its digits, as two long codes may round to one f64.
            Some(whole) => return RawValue::number(whole as f64).named(whole.to_string()),
            None => None,
        },
    };
    instant.map_or(StoredValue::Null, StoredValue::Instant).into()
}
