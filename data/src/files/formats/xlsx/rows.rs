//! Gathers a sheet's stream of cells into rows.

use std::io::Cursor;

use calamine::{DataRef, ExcelDateTime, XlsxCellReader, XlsxError};
use chrono::NaiveDate;

use super::{Workbook, damaged};
use crate::files::error::Refusal;
use crate::files::raw::{RawValue, StoredValue, check_size};

/// Fewer formulas than this may well all be zero.
const ENOUGH_FORMULAS: usize = 10;

/// A row's index from 0, and its cells up to the last that is filled.
type SheetRow<'a> = (u32, Vec<RawValue<'a>>);

pub(super) struct SheetRows<'a, 'b> {
    /// `None` at the end, and for a sheet that is a chart.
    reader: Option<XlsxCellReader<'a, Cursor<&'b [u8]>>>,
    current: Option<SheetRow<'a>>,
    formulas: usize,
    zero_formulas: usize,
}

impl<'a, 'b> SheetRows<'a, 'b> {
    pub(super) fn open(workbook: &'a mut Workbook<'b>, sheet: &str) -> Result<Self, Refusal> {
        let reader = match workbook.worksheet_cells_reader(sheet) {
            Err(XlsxError::NotAWorksheet(_)) => None,
            reader => Some(reader.map_err(damaged)?),
        };
        Ok(Self { reader, current: None, formulas: 0, zero_formulas: 0 })
    }

    /// The next row that has a filled cell.
    pub(super) fn next_row(&mut self) -> Result<Option<SheetRow<'a>>, Refusal> {
        while let Some(reader) = &mut self.reader
            && let Some(record) = reader.next_cell_with_formula_metadata().map_err(damaged)?
        {
            let is_formula = record.formula.is_some();
            let value = match record.value {
                DataRef::Empty if is_formula => StoredValue::Uncalculated.into(),
                value => cell(value),
            };
            self.formulas += usize::from(is_formula);
            self.zero_formulas +=
                usize::from(is_formula && value.stored == StoredValue::Number(0.0));
            if !value.is_filled() {
                continue;
            }
            let (row, column) = (record.pos.0, record.pos.1 as usize);
            let finished = self.current.take_if(|(current, _)| *current != row);
            place(&mut self.current.get_or_insert((row, Vec::new())).1, column, value)?;
            if finished.is_some() {
                return Ok(finished);
            }
        }
        self.reader = None;
        Ok(self.current.take())
    }

    pub(super) fn formulas_are_all_zero(&self) -> bool {
        self.formulas >= ENOUGH_FORMULAS && self.zero_formulas == self.formulas
    }
}

pub(super) fn place<'a>(
    cells: &mut Vec<RawValue<'a>>,
    column: usize,
    value: RawValue<'a>,
) -> Result<(), Refusal> {
    check_size(1, column + 1)?;
    cells.resize(cells.len().max(column + 1), RawValue::default());
    cells[column] = value;
    Ok(())
}

fn cell(value: DataRef) -> RawValue {
    let number = |number: f64| RawValue::number(number).named(number.to_string());
    match value {
        DataRef::Empty => RawValue::default(),
        DataRef::Int(whole) => number(whole as f64),
        DataRef::Float(float) => number(float),
        DataRef::Bool(truth) => RawValue::text(truth.to_string()),
        DataRef::SharedString(text) => RawValue::text(text),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            RawValue::text(text)
        }
        DataRef::DateTime(time) if time.is_duration() || time.as_f64() < 1.0 => {
            number(time.as_f64())
        }
        DataRef::DateTime(time) => instant(time),
        DataRef::Error(error) => RawValue::text(error.to_string()),
    }
}

/// Excel's 29 February 1900, which never was, stays text.
fn instant(time: ExcelDateTime) -> RawValue<'static> {
    let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
    let name = format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}.{milli:03}");
    let instant = NaiveDate::from_ymd_opt(year.into(), month.into(), day.into()).and_then(|date| {
        date.and_hms_milli_opt(hour.into(), minute.into(), second.into(), milli.into())
    });
    RawValue::from(instant.map_or(StoredValue::Text, StoredValue::Instant)).named(name)
}
