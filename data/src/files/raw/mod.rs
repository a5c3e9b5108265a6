//! A file's cells, stored compactly by column, with no meaning but what the file declares.

mod cells;
mod dictionary;
mod numeral;
mod scan;

use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::Range;
use std::rc::Rc;

use chrono::NaiveDateTime;

pub(super) use self::cells::{Cell, Cells, Notation, PackedCell};
pub(super) use self::dictionary::Entry;
pub(super) use self::numeral::Marks;
pub(super) use self::scan::RUN;
use self::scan::Scan;
use super::error::{Refusal, refusal};
use super::notes::Notes;
use super::text::{tidy, trim};
use crate::dataset::{MAX_CELLS, MAX_COLUMNS};

/// The most bytes of a file, of what it unpacks to, and of all its cells.
pub(super) const MAX_BYTES: usize = 1 << 30;

/// What a format says of a column's type.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) enum Declared {
    #[default]
    Nothing,
    Numbers,
    /// Text, of which every spelling is a value of its own.
    Strings,
    /// One of these values.
    Nominal(HashSet<String>),
    /// With the `strftime` format of those that are written as text, if it is known.
    Dates(Option<String>),
    /// Lists, records or raw bytes.
    Unusable,
}

impl Declared {
    pub(super) fn is_names(&self) -> bool {
        matches!(self, Self::Strings | Self::Nominal(_))
    }
}

/// What a format stores in one cell.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum StoredValue {
    #[default]
    Text,
    Null,
    /// Never NaN or −0.
    Number(f64),
    Instant(NaiveDateTime),
    /// A formula that was saved without its result.
    Uncalculated,
}

impl StoredValue {
    pub(super) fn number(number: f64) -> Self {
        if number.is_nan() { Self::Null } else { Self::Number(number + 0.0) }
    }
}

/// One cell. Beside a stored number or instant, `text` is only its name as a category.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct RawValue<'a> {
    pub text: Cow<'a, str>,
    pub stored: StoredValue,
}

impl<'a> RawValue<'a> {
    pub(super) fn text(text: impl Into<Cow<'a, str>>) -> Self {
        Self { text: text.into(), stored: StoredValue::Text }
    }

    pub(super) fn number(number: f64) -> Self {
        StoredValue::number(number).into()
    }

    /// Gives a stored value the name that its format would write.
    pub(super) fn named(self, name: String) -> Self {
        Self { text: name.into(), ..self }
    }

    pub(super) fn is_filled(&self) -> bool {
        match self.stored {
            StoredValue::Text => !trim(&self.text).is_empty(),
            StoredValue::Null => false,
            StoredValue::Number(_) | StoredValue::Instant(_) | StoredValue::Uncalculated => true,
        }
    }

    pub(super) fn into_owned(self) -> RawValue<'static> {
        RawValue { text: self.text.into_owned().into(), stored: self.stored }
    }
}

impl From<StoredValue> for RawValue<'_> {
    fn from(stored: StoredValue) -> Self {
        Self { text: "".into(), stored }
    }
}

#[derive(Debug, Default)]
pub(super) struct RawColumn {
    /// Empty if the file gives none.
    pub name: String,
    pub declared: Declared,
    /// Why the file itself says that this is not a feature.
    pub excluded: Option<&'static str>,
    pub cells: Cells,
}

impl RawColumn {
    pub(super) fn new(name: &str, declared: Declared) -> Self {
        Self { name: tidy(name), declared, ..Self::default() }
    }

    pub(super) fn is_blank(&self) -> bool {
        let is_blank = |cell: &PackedCell| {
            let blank = Entry { text: "", stored: StoredValue::Text };
            matches!(cell.get(), Cell::Entry(index) if self.cells.entry(index) == blank)
        };
        self.name.is_empty() && self.cells.packed().iter().all(is_blank)
    }

    /// Gives the length of the text that was kept.
    pub(super) fn push(&mut self, cell: &RawValue) -> Result<usize, Refusal> {
        let text = if self.declared.is_names() { &cell.text } else { trim(&cell.text) };
        let may_be_numeral = !self.declared.is_names() && self.cells.notation == Notation::Numerals;
        if may_be_numeral && cell.stored == StoredValue::Text {
            self.cells.push_text(text)?;
        } else {
            let cell = self.cells.cell_of(Entry { text, stored: cell.stored })?;
            self.cells.append(&[cell]);
        }
        Ok(text.len())
    }
}

/// Where a cell lies in the text of its file.
#[derive(Clone, Copy)]
pub(super) struct Place([u32; 2]);

impl Place {
    pub(super) fn range(self) -> Range<usize> {
        self.0[0] as usize..self.0[1] as usize
    }
}

impl From<Range<usize>> for Place {
    fn from(range: Range<usize>) -> Self {
        Self([range.start as u32, range.end as u32])
    }
}

#[derive(Debug, Default)]
pub(super) struct RawTable {
    pub columns: Vec<RawColumn>,
    /// Where each row starts in the file, from 1.
    pub lines: Vec<usize>,
    /// What `lines` counts: "line" or "row".
    pub line_noun: &'static str,
    /// What kind of file it is, in phrases for the summary.
    pub format: Vec<String>,
    pub notes: Notes,
    /// The target, if the file names one.
    pub target: Option<usize>,
    /// Whether the columns' names were taken from a row.
    pub has_header_row: bool,
    /// How many rows were left out for having only empty cells.
    pub empty_rows: usize,
    /// Whether files like this one often write a thousand as 1.000.
    pub point_may_group: bool,
    /// In a sparse file, the index that it gives to its first column.
    pub first_index: Option<usize>,
    /// See [`Summary::checksum`](super::Summary::checksum).
    pub checksum: Option<String>,
    /// The text that a [`Place`] is in.
    pub file: Rc<String>,
    scan: Option<Box<Scan>>,
    /// Of the cells' text.
    bytes: usize,
}

impl RawTable {
    pub(super) fn new(format: &str, line_noun: &'static str, columns: Vec<RawColumn>) -> Self {
        Self { columns, line_noun, format: vec![format.to_owned()], ..Self::default() }
    }

    /// The same columns with no rows, for those that follow in `file`.
    pub(super) fn without_rows(&self, file: Rc<String>) -> Self {
        let column = |RawColumn { name, declared, excluded, .. }: &RawColumn| RawColumn {
            name: name.clone(),
            declared: declared.clone(),
            excluded: *excluded,
            cells: Cells::in_file(file.clone()),
        };
        let Self { line_noun, has_header_row, point_may_group, .. } = *self;
        let columns = self.columns.iter().map(column).collect();
        Self { columns, line_noun, has_header_row, point_may_group, file, ..Self::default() }
    }

    pub(super) fn add_unnamed_columns(&mut self, count: usize) {
        let column =
            |_| RawColumn { cells: Cells::in_file(self.file.clone()), ..Default::default() };
        self.columns.extend((0..count).map(column));
    }

    /// Adds a row, with empty cells for any that `cells` lacks.
    pub(super) fn push(&mut self, line: usize, cells: &[RawValue]) -> Result<(), Refusal> {
        check_size(self.lines.len() + 1, self.columns.len())?;
        let empty = RawValue::default();
        for index in 0..self.columns.len() {
            let bytes = self.columns[index].push(cells.get(index).unwrap_or(&empty))?;
            self.count_bytes(bytes)?;
        }
        self.lines.push(line);
        Ok(())
    }

    /// Adds at most a [`RUN`] of whole rows from a file that is within the limit on bytes. It goes a
    /// column at a time, as the cells of one are alike.
    pub(super) fn extend(&mut self, lines: &[usize], places: &[Place]) -> Result<(), Refusal> {
        let Some(last) = places.last() else { return Ok(()) };
        let (rows, width) = (self.lines.len() + lines.len(), self.columns.len());
        check_size(rows, width)?;
        if rows > self.lines.capacity() {
            let expected = 1.1 * rows as f64 * self.file.len() as f64 / last.range().end as f64;
            self.reserve((expected as usize).clamp(rows, MAX_CELLS / width) - self.lines.len())?;
        }
        let (mut run, scan) = ([*last; RUN], self.scan.get_or_insert_with(Scan::new));
        for (index, column) in self.columns.iter_mut().enumerate() {
            for (place, row) in run.iter_mut().zip(places.chunks_exact(width)) {
                *place = row[index];
            }
            column.cells.extend(&run[..lines.len()], scan)?;
        }
        self.lines.extend(lines);
        Ok(())
    }

    /// Makes room for more rows, so that the columns are not copied as they grow.
    pub(super) fn reserve(&mut self, rows: usize) -> Result<(), Refusal> {
        for column in &mut self.columns {
            column.cells.reserve(rows).map_err(|_| out_of_memory())?;
        }
        self.lines.try_reserve(rows).map_err(|_| out_of_memory())
    }

    /// Holds the text that is added to the columns to its limit.
    pub(super) fn count_bytes(&mut self, bytes: usize) -> Result<(), Refusal> {
        self.bytes += bytes;
        if self.bytes > MAX_BYTES { Err(too_many_bytes()) } else { Ok(()) }
    }

    /// `rows` ascend.
    pub(super) fn remove(&mut self, rows: &[usize]) {
        cells::close_gaps(&mut self.lines, rows);
        self.lines.drain(..rows.len());
        for column in &mut self.columns {
            column.cells.remove(rows);
        }
    }

    /// A column's name, or one made from its position.
    pub(super) fn name(&self, column: usize) -> String {
        match self.columns[column].name.as_str() {
            "" => format!("x{}", column + 1),
            name => name.to_owned(),
        }
    }
}

pub(super) fn too_many_bytes() -> Refusal {
    refusal!(TooLarge, "it holds more than the limit of 1 GiB; compare on a sample of its rows")
}

pub(super) fn out_of_memory() -> Refusal {
    refusal!(TooLarge, "it does not fit in memory; compare on a sample of its rows")
}

pub(super) fn check_size(rows: usize, columns: usize) -> Result<(), Refusal> {
    if columns > MAX_COLUMNS {
        Err(refusal!(
            TooLarge,
            "it has {columns} columns, and the limit is {MAX_COLUMNS}; select features first"
        ))
    } else if rows.saturating_mul(columns) > MAX_CELLS {
        let most = MAX_CELLS / columns;
        Err(refusal!(
            TooLarge,
            "with {columns} columns, the limit of {MAX_CELLS} cells allows {most} rows, and it has \
             more; compare on a sample of its rows"
        ))
    } else {
        Ok(())
    }
}
