//! A file's cells as text, stored compactly by column, before any has been given a meaning.

use super::Problem;
use super::text::{tidy, trim};
use crate::dataset::{MAX_CELLS, MAX_COLUMNS};

/// The most bytes of a file, of what it unpacks to, and of all its cells.
pub(super) const MAX_BYTES: usize = 1 << 30;
pub(super) const TOO_MANY_BYTES: &str =
    "it holds more than the limit of 1 GiB; compare on a sample of its rows";

/// What a format says of a column's type.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Declared {
    #[default]
    Nothing,
    Numbers,
    Categories,
    /// Lists, records or raw bytes.
    Unusable,
}

#[derive(Debug, Default)]
pub(super) struct Cells {
    /// Empty if the file gives none.
    pub name: String,
    pub declared: Declared,
    text: String,
    ends: Vec<u32>,
}

impl Cells {
    pub(super) fn new(name: &str, declared: Declared) -> Self {
        Self { name: tidy(name), declared, ..Self::default() }
    }

    pub(super) fn get(&self, row: usize) -> &str {
        let start = row.checked_sub(1).map_or(0, |above| self.ends[above]);
        &self.text[start as usize..self.ends[row] as usize]
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.ends.len()).map(|row| self.get(row))
    }

    pub(super) fn is_blank(&self) -> bool {
        self.name.is_empty() && self.text.is_empty()
    }
}

#[derive(Debug, Default)]
pub(super) struct Table {
    pub columns: Vec<Cells>,
    /// Where each row starts in the file, from 1.
    pub lines: Vec<usize>,
    /// What `lines` counts: "line" or "row".
    pub unit: &'static str,
    /// How the file was understood, in phrases for the summary.
    pub format: Vec<String>,
    /// The target, if the file names one.
    pub target: Option<usize>,
    /// Whether files like this one often write a thousand as 1.000.
    pub point_may_group: bool,
    bytes: usize,
}

impl Table {
    pub(super) fn new(format: &str, unit: &'static str, columns: Vec<Cells>) -> Self {
        Self { columns, unit, format: vec![format.to_owned()], ..Self::default() }
    }

    /// Adds a row, with empty cells for any that `cells` lacks.
    pub(super) fn push<'a>(
        &mut self,
        line: usize,
        cells: impl IntoIterator<Item = &'a str>,
    ) -> Result<(), Problem> {
        check_size(self.lines.len() + 1, self.columns.len())?;
        let mut cells = cells.into_iter();
        for column in &mut self.columns {
            let cell = trim(cells.next().unwrap_or(""));
            self.bytes += cell.len();
            if self.bytes > MAX_BYTES {
                return Err(TOO_MANY_BYTES.into());
            }
            column.text.push_str(cell);
            column.ends.push(column.text.len() as u32);
        }
        self.lines.push(line);
        Ok(())
    }

    /// Takes the first row, which must exist, as the columns' names.
    pub(super) fn promote_header(&mut self) {
        self.lines.remove(0);
        for column in &mut self.columns {
            let length = column.ends.remove(0);
            column.name = tidy(column.text.drain(..length as usize).as_str());
            column.ends.iter_mut().for_each(|end| *end -= length);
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

pub(super) fn check_size(rows: usize, columns: usize) -> Result<(), Problem> {
    if columns > MAX_COLUMNS {
        Err(format!(
            "it has {columns} columns, and the limit is {MAX_COLUMNS}; select features first"
        ))
    } else if rows.saturating_mul(columns) > MAX_CELLS {
        Err(format!(
            "with {columns} columns, the limit of {MAX_CELLS} cells allows {} rows, and it has \
             more; compare on a sample of its rows",
            MAX_CELLS / columns
        ))
    } else {
        Ok(())
    }
}
