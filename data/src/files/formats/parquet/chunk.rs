//! Reads one row group's part of a flat column.

use std::hint::select_unpredictable;

use chrono::{DateTime, NaiveDate};
use parquet::basic::{ConvertedType, Type as PhysicalType};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::{ByteArray, DataType};
use parquet::record::Field;
use parquet::schema::types::{ColumnDescPtr, Type};

use super::pages::{Pages, Rows};
use super::{damaged, inconsistent, is_timestamp, single};
use crate::files::error::Refusal;
use crate::files::raw::{Declared, Entry, Notation, PackedCell, RawColumn, RawValue, StoredValue};

const BATCH_ROWS: usize = 4096;
/// Smaller whole numbers have an `f64` to themselves.
const EXACT: u64 = 1 << f64::MANTISSA_DIGITS;

/// Reads the next `rows`, and gives the length of the text that was added to `column`.
pub(super) fn read(
    pages: &mut Pages,
    rows: usize,
    column: &mut RawColumn,
) -> Result<usize, Refusal> {
    let described = &pages.described.clone();
    column.cells.notation = match described.physical_type() {
        PhysicalType::FLOAT => Notation::Singles,
        PhysicalType::DOUBLE => Notation::Doubles,
        _ => Notation::Integers,
    };
    let mut chunk = Chunk { column, described, rows: 0, bytes: 0, known: Vec::new() };
    let mut left = rows;
    while left > 0 {
        let next;
        (next, chunk.rows) = pages.next(left)?;
        left -= chunk.rows;
        match next {
            Rows::Values(reader) => read_values(&mut chunk, reader),
            Rows::Indices(reader, strings) => {
                chunk.known.resize(strings.len(), None);
                chunk.read(reader, |_| None, |chunk, &it| chunk.recalled(strings, it as usize))
            }
        }?;
    }
    Ok(chunk.bytes)
}

fn read_values(chunk: &mut Chunk, reader: &mut ColumnReader) -> Result<(), Refusal> {
    let (described, holds_numbers) = (chunk.described, chunk.column.declared == Declared::Numbers);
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
        // The usual integers need no conversion.
        ColumnReader::Int64ColumnReader(reader)
            if holds_numbers && described.converted_type() == ConvertedType::NONE =>
        {
            let number = |&it: &i64| (it.unsigned_abs() < EXACT).then_some(it as f64);
            chunk.read(reader, number, |chunk, &it| chunk.entry(Field::Long(it)))
        }
        ColumnReader::Int64ColumnReader(reader) => {
            let field = |it: &i64| Field::convert_int64(described, *it);
            chunk.read(reader, |it| whole(field(it)), |chunk, it| chunk.entry(field(it)))
        }
        ColumnReader::Int96ColumnReader(reader) => chunk.read(
            reader,
            |_| None,
            |chunk, &it| chunk.entry(Field::convert_int96(described, it)),
        ),
        ColumnReader::BoolColumnReader(reader) => {
            chunk.read(reader, |_| None, |chunk, &it| chunk.entry(Field::Bool(it)))
        }
        ColumnReader::ByteArrayColumnReader(reader) => chunk.read(reader, |_| None, Chunk::string),
        ColumnReader::FixedLenByteArrayColumnReader(reader) => {
            chunk.read(reader, |_| None, |chunk, it| chunk.string(it))
        }
    }
}

struct Chunk<'a> {
    column: &'a mut RawColumn,
    described: &'a ColumnDescPtr,
    /// How many are to be read next.
    rows: usize,
    bytes: usize,
    /// The cell of each string in the file's dictionary, once a row has had it.
    known: Vec<Option<PackedCell>>,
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
                return Err(inconsistent());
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
                cells[row] = select_unpredictable(level == 1, cells[left], null);
            }
            self.column.cells.append(cells);
        }
        Ok(())
    }

    #[inline(always)]
    fn recalled(&mut self, strings: &[ByteArray], index: usize) -> Result<PackedCell, Refusal> {
        if let Some(cell) = self.known[index] {
            self.bytes += strings[index].len();
            return Ok(cell);
        }
        let cell = self.string(&strings[index])?;
        self.known[index] = Some(cell);
        Ok(cell)
    }

    fn string(&mut self, bytes: &ByteArray) -> Result<PackedCell, Refusal> {
        self.entry(Field::convert_byte_array(self.described, bytes.clone()).map_err(damaged)?)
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
