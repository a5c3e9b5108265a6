//! A file's cells, stored compactly by column, with no meaning but what the file declares.

use std::borrow::Cow;
use std::collections::HashSet;

use chrono::NaiveDateTime;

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
        if number.is_nan() { StoredValue::Null } else { StoredValue::Number(number + 0.0) }.into()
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
    text: String,
    ends: Vec<u32>,
    /// It ends at the last cell that is not text, so that plain text pays nothing for it.
    stored: Vec<StoredValue>,
}

impl RawColumn {
    pub(super) fn new(name: &str, declared: Declared) -> Self {
        Self { name: tidy(name), declared, ..Self::default() }
    }

    pub(super) fn text(&self, row: usize) -> &str {
        let start = row.checked_sub(1).map_or(0, |above| self.ends[above]);
        &self.text[start as usize..self.ends[row] as usize]
    }

    pub(super) fn stored(&self, row: usize) -> StoredValue {
        self.stored.get(row).copied().unwrap_or_default()
    }

    /// The cell as a category or a message names it.
    pub(super) fn spelling(&self, row: usize) -> Cow<'_, str> {
        match (self.text(row), self.stored(row)) {
            ("", StoredValue::Number(number)) => format!("{number:?}").into(),
            ("", StoredValue::Instant(instant)) => instant.to_string().into(),
            (text, _) => text.into(),
        }
    }

    pub(super) fn is_blank(&self) -> bool {
        self.name.is_empty() && self.text.is_empty() && self.stored.is_empty()
    }

    fn push(&mut self, text: &str, stored: StoredValue) {
        if stored != StoredValue::Text {
            self.stored.resize(self.ends.len(), StoredValue::Text);
            self.stored.push(stored);
        }
        self.text.push_str(text);
        self.ends.push(self.text.len() as u32);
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
    /// Whether files like this one often write a thousand as 1.000.
    pub point_may_group: bool,
    /// In a sparse file, the index that it gives to its first column.
    pub first_index: Option<usize>,
    bytes: usize,
}

impl RawTable {
    pub(super) fn new(format: &str, line_noun: &'static str, columns: Vec<RawColumn>) -> Self {
        Self { columns, line_noun, format: vec![format.to_owned()], ..Self::default() }
    }

    /// Adds a row, with empty cells for any that `cells` lacks.
    pub(super) fn push(&mut self, line: usize, cells: &[RawValue]) -> Result<(), Refusal> {
        check_size(self.lines.len() + 1, self.columns.len())?;
        let empty = RawValue::default();
        let cells = cells.iter().chain(std::iter::repeat(&empty));
        for (column, cell) in self.columns.iter_mut().zip(cells) {
            let text = if column.declared.is_names() { &cell.text } else { trim(&cell.text) };
            self.bytes += text.len();
            if self.bytes > MAX_BYTES {
                return Err(too_many_bytes());
            }
            column.text.try_reserve(text.len()).map_err(|_| out_of_memory())?;
            column.push(text, cell.stored);
        }
        self.lines.push(line);
        Ok(())
    }

    /// Keeps the rows that are marked.
    pub(super) fn retain(&mut self, is_kept: &[bool]) {
        let kept = || (0..is_kept.len()).filter(|&row| is_kept[row]);
        self.lines = kept().map(|row| self.lines[row]).collect();
        for column in &mut self.columns {
            let mut short = RawColumn::default();
            for row in kept() {
                short.push(column.text(row), column.stored(row));
            }
            (column.text, column.ends, column.stored) = (short.text, short.ends, short.stored);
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
