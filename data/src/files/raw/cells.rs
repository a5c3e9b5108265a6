//! A column's cells, a word each: a finite number, or the index of an entry in its dictionary.
//!
//! A numeral is parsed as it arrives, while it is in the cache. That decides nothing about the
//! column, as its text stays at hand in the file.

use std::borrow::Cow;
use std::collections::TryReserveError;
use std::rc::Rc;

use super::dictionary::{Dictionary, Entry};
use super::numeral::{self, Marks, Text, Written};
use super::scan::{RUN, Scan};
use super::{Place, StoredValue, out_of_memory};
use crate::files::error::Refusal;
use crate::files::text::trim;

#[derive(Clone, Copy)]
pub(in crate::files) enum Cell {
    Number(f64),
    Entry(usize),
}

/// The bits of a number, or of a NaN with an entry's index as its payload.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::files) struct PackedCell(pub(super) u64);

impl PackedCell {
    const ENTRY: u32 = 0x7ff8_0000;

    /// `None` unless it is finite.
    pub(in crate::files) fn number(number: f64) -> Option<Self> {
        number.is_finite().then_some(Self((number + 0.0).to_bits()))
    }

    fn entry(index: u32) -> Self {
        Self(u64::from(Self::ENTRY) << 32 | u64::from(index))
    }

    pub(in crate::files) fn get(self) -> Cell {
        match (self.0 >> 32) as u32 {
            Self::ENTRY => Cell::Entry(self.0 as u32 as usize),
            _ => Cell::Number(f64::from_bits(self.0)),
        }
    }
}

/// How the file holds a column's numbers, which says what each is called as a category.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(in crate::files) enum Notation {
    #[default]
    Numerals,
    Integers,
    Singles,
    Doubles,
}

#[derive(Debug, Default)]
pub(in crate::files) struct Cells {
    pub notation: Notation,
    packed: Vec<PackedCell>,
    /// By row, up to the last numeral.
    written: Vec<Written>,
    /// How many of `packed` and `written` are no longer rows. Dropping a header moves nothing.
    skipped: usize,
    marks: Marks,
    file: Rc<String>,
    copied: String,
    dictionary: Dictionary,
}

impl Cells {
    pub(super) fn in_file(file: Rc<String>) -> Self {
        Self { file, ..Self::default() }
    }

    pub(in crate::files) fn packed(&self) -> &[PackedCell] {
        &self.packed[self.skipped..]
    }

    pub(in crate::files) fn entry(&self, index: usize) -> Entry<'_> {
        self.dictionary.get(index as u32)
    }

    /// How many rows have each entry.
    pub(in crate::files) fn uses(&self) -> &[u32] {
        &self.dictionary.uses
    }

    /// Those of every numeral that the column has had.
    pub(in crate::files) fn all_marks(&self) -> Marks {
        self.marks
    }

    /// Empty for anything but a numeral.
    pub(in crate::files) fn marks(&self, row: usize) -> Marks {
        self.written.get(self.skipped + row).map(|written| written.marks()).unwrap_or_default()
    }

    /// Empty for a number that is stored without a name.
    pub(in crate::files) fn text(&self, row: usize) -> &str {
        match self.packed()[row].get() {
            Cell::Entry(index) => self.entry(index).text,
            Cell::Number(_) if self.notation != Notation::Numerals => "",
            Cell::Number(_) => match self.written[self.skipped + row].text() {
                Text::Short(text) => text,
                Text::At { start, length } => match start.checked_sub(self.file.len()) {
                    Some(start) => &self.copied[start..][..length],
                    None => &self.file[start..][..length],
                },
            },
        }
    }

    pub(in crate::files) fn stored(&self, row: usize) -> StoredValue {
        match self.packed()[row].get() {
            Cell::Entry(index) => self.entry(index).stored,
            Cell::Number(_) if self.notation == Notation::Numerals => StoredValue::Text,
            Cell::Number(number) => StoredValue::Number(number),
        }
    }

    /// The text, or the name that the format gives to a stored number, if it gives one.
    pub(in crate::files) fn label(&self, row: usize) -> Cow<'_, str> {
        match (self.packed()[row].get(), self.notation) {
            (Cell::Number(number), Notation::Integers) => (number as i64).to_string().into(),
            (Cell::Number(number), Notation::Singles) => format!("{:?}", number as f32).into(),
            _ => self.text(row).into(),
        }
    }

    pub(in crate::files) fn have_one_label(&self, row: usize, other: usize) -> bool {
        let [cell, other_cell] = [row, other].map(|row| self.packed()[row]);
        if self.notation != Notation::Numerals {
            return cell == other_cell || self.label(row) == self.label(other);
        }
        // A look at the file would miss the cache.
        let written = |row: usize| self.written[self.skipped + row];
        let may_be_alike = match (cell.get(), other_cell.get()) {
            (Cell::Number(_), Cell::Number(_)) if written(row) == written(other) => return true,
            (Cell::Number(_), Cell::Number(_)) => cell == other_cell,
            (Cell::Number(_), Cell::Entry(_)) => written(row).length() == self.text(other).len(),
            (Cell::Entry(_), _) => true,
        };
        may_be_alike && self.text(row) == self.text(other)
    }

    /// The cell as a category or a message names it.
    pub(in crate::files) fn spelling(&self, row: usize) -> Cow<'_, str> {
        match self.label(row) {
            label if label.is_empty() => Entry { text: "", stored: self.stored(row) }.spelling(),
            label => label,
        }
    }

    pub(super) fn reserve(&mut self, rows: usize) -> Result<(), TryReserveError> {
        if !self.written.is_empty() {
            self.written.try_reserve(rows)?;
        }
        self.packed.try_reserve(rows)
    }

    /// The cell that has this entry, to be appended.
    pub(in crate::files) fn cell_of(&mut self, entry: Entry) -> Result<PackedCell, Refusal> {
        self.dictionary.index(entry).map(PackedCell::entry)
    }

    /// Numbers among them must be of some notation other than numerals.
    pub(in crate::files) fn append(&mut self, cells: &[PackedCell]) {
        self.packed.extend_from_slice(cells);
        for &cell in cells {
            self.count_use(cell);
        }
    }

    fn count_use(&mut self, cell: PackedCell) {
        if let Cell::Entry(index) = cell.get() {
            self.dictionary.uses[index] += 1;
        }
    }

    /// `text` is trimmed.
    pub(super) fn push_text(&mut self, text: &str) -> Result<(), Refusal> {
        let (cell, written) = self.parse(text, self.file.len() + self.copied.len())?;
        if let Text::At { .. } = written.text() {
            self.copied.try_reserve(text.len()).map_err(|_| out_of_memory())?;
            self.copied.push_str(text);
        }
        if written.length() > 0 {
            self.append_written(&[written], written.marks());
        }
        self.append(&[cell]);
        Ok(())
    }

    /// Adds a run of cells from the file.
    pub(super) fn extend(&mut self, places: &[Place], scan: &mut Scan) -> Result<(), Refusal> {
        let (file, count) = (self.file.clone(), places.len());
        // A column of words is not scanned in vain.
        let is_scanned = self.packed.len() < self.written.len() + RUN;
        let all = !u64::MAX.unbounded_shl(count as u32);
        let (mut unread, mut marks) =
            if is_scanned { scan.read(file.as_bytes(), places) } else { (all, Marks::default()) };
        let (cells, written) = (&mut scan.cells[..count], &mut scan.written[..count]);
        let mut has_numerals = unread != all;
        while unread != 0 {
            let lane = unread.trailing_zeros() as usize;
            unread &= unread - 1;
            if let Some(index) = self.dictionary.find_short(file.as_bytes(), places[lane].range()) {
                (cells[lane], written[lane]) = (PackedCell::entry(index), Written::default());
            } else {
                let text = trim(&file[places[lane].range()]);
                (cells[lane], written[lane]) =
                    self.parse(text, text.as_ptr().addr() - file.as_ptr().addr())?;
                has_numerals |= written[lane].length() > 0;
                marks = marks.with(written[lane].marks());
            }
            self.count_use(cells[lane]);
        }
        if has_numerals {
            self.append_written(written, marks);
        }
        self.packed.extend_from_slice(cells);
        Ok(())
    }

    /// One trimmed text that lies at `start`.
    fn parse(&mut self, text: &str, start: usize) -> Result<(PackedCell, Written), Refusal> {
        Ok(match numeral::parse(text, start) {
            Some((value, written)) => (PackedCell(value.to_bits()), written),
            None => (self.cell_of(Entry { text, stored: StoredValue::Text })?, Written::default()),
        })
    }

    /// For the cells that are appended next.
    fn append_written(&mut self, written: &[Written], marks: Marks) {
        self.written.resize(self.packed.len(), Written::default());
        self.written.extend_from_slice(written);
        self.marks = self.marks.with(marks);
    }

    /// `rows` ascend.
    pub(super) fn remove(&mut self, rows: &[usize]) {
        for &row in rows {
            if let Cell::Entry(index) = self.packed()[row].get() {
                self.dictionary.uses[index] -= 1;
            }
        }
        if !self.written.is_empty() {
            self.written.resize(self.packed.len(), Written::default());
            close_gaps(&mut self.written[self.skipped..], rows);
        }
        close_gaps(&mut self.packed[self.skipped..], rows);
        self.skipped += rows.len();
    }
}

/// Moves the items that stay towards the end, over those at `gaps`.
pub(super) fn close_gaps<T: Copy>(items: &mut [T], gaps: &[usize]) {
    for (index, &gap) in gaps.iter().enumerate().rev() {
        let start = index.checked_sub(1).map_or(0, |above| gaps[above] + 1);
        items.copy_within(start..gap, start + gaps.len() - index);
    }
}
