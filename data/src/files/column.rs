//! Some rows of a table, seen one column at a time.

use std::borrow::Cow;

use super::missing::{self, Absence};
use super::raw::{Cell, Declared, Entry, Marks, Notation, PackedCell, RawColumn, StoredValue};
use super::roles::Asked;
use super::selection::Selection;
use super::text::quoted;

/// Some rows of a column, counted from 0 among themselves.
///
/// Each holds a number or an entry of the column's dictionary. A question that is put to the
/// [entries](Self::entries) and not to the rows costs next to nothing, however long the file is.
pub(super) struct ColumnView<'a> {
    pub selection: &'a Selection<'a>,
    pub asked: Asked,
    /// Its place in the table.
    pub index: usize,
    raw: &'a RawColumn,
    rows: &'a [usize],
    cells: Cow<'a, [PackedCell]>,
    /// How many of the rows have each entry.
    uses: Cow<'a, [u32]>,
    /// Why each entry is no value.
    absences: Vec<Option<Absence>>,
    /// The rows whose number the option `missing` names. Empty if there are none.
    is_named: Vec<bool>,
}

impl<'a> ColumnView<'a> {
    pub(super) fn new(selection: &'a Selection<'a>, index: usize, rows: &'a [usize]) -> Self {
        Self::taken_for(selection.roles.asked(index), selection, index, rows)
    }

    /// For a column whose kind is known, whatever the options say.
    pub(super) fn taken_for(
        asked: Asked,
        selection: &'a Selection<'a>,
        index: usize,
        rows: &'a [usize],
    ) -> Self {
        let raw = &selection.table.columns[index];
        let (mut cells, mut uses) = (Cow::from(raw.cells.packed()), Cow::from(raw.cells.uses()));
        if rows.len() < cells.len() {
            cells = rows.iter().map(|&row| cells[row]).collect();
            let mut own = vec![0; uses.len()];
            for cell in &*cells {
                if let Cell::Entry(index) = cell.get() {
                    own[index] += 1;
                }
            }
            uses = own.into();
        }
        let (absences, is_named) = (Vec::new(), Vec::new());
        let mut view = Self { selection, asked, index, raw, rows, cells, uses, absences, is_named };
        let absence = |index| missing::absence(&view, raw.cells.entry(index));
        view.absences = (0..view.uses.len()).map(absence).collect();
        missing::mark_named(&mut view);
        view
    }

    /// Takes a row for one that the option `missing` names, with any that share its entry.
    pub(super) fn mark_named(&mut self, row: usize) {
        match self.cells[row].get() {
            Cell::Entry(index) => self.absences[index] = Some(Absence::Named),
            Cell::Number(_) => {
                self.is_named.resize(self.rows.len(), false);
                self.is_named[row] = true;
            }
        }
    }

    pub(super) fn name(&self) -> String {
        self.selection.table.name(self.index)
    }

    pub(super) fn declared(&self) -> &'a Declared {
        &self.raw.declared
    }

    /// Whether the user or, failing that, the file says that the values are names.
    pub(super) fn holds_names(&self) -> bool {
        match self.asked {
            Asked::Nothing => self.declared().is_names(),
            asked => asked == Asked::Categories,
        }
    }

    pub(super) fn len(&self) -> usize {
        self.rows.len()
    }

    /// How messages refer to the column.
    pub(super) fn title(&self) -> String {
        match self.raw.name.as_str() {
            "" => format!("column {}", self.index + 1),
            name => format!("column {} ({})", self.index + 1, quoted(name)),
        }
    }

    pub(super) fn place(&self, row: usize) -> String {
        let table = &self.selection.table;
        format!("{} {}, {}", table.line_noun, table.lines[self.rows[row]], self.title())
    }

    pub(super) fn stored(&self, row: usize) -> StoredValue {
        self.raw.cells.stored(self.rows[row])
    }

    pub(super) fn text(&self, row: usize) -> &'a str {
        self.raw.cells.text(self.rows[row])
    }

    pub(super) fn spelling(&self, row: usize) -> Cow<'a, str> {
        self.raw.cells.spelling(self.rows[row])
    }

    /// See [`Cells::label`](super::raw::Cells::label).
    pub(super) fn label(&self, row: usize) -> Cow<'a, str> {
        self.raw.cells.label(self.rows[row])
    }

    pub(super) fn have_one_label(&self, row: usize, other: usize) -> bool {
        self.raw.cells.have_one_label(self.rows[row], self.rows[other])
    }

    pub(super) fn cell(&self, row: usize) -> Cell {
        self.cells[row].get()
    }

    pub(super) fn notation(&self) -> Notation {
        self.raw.cells.notation
    }

    pub(super) fn marks(&self, row: usize) -> Marks {
        self.raw.cells.marks(self.rows[row])
    }

    /// No numeral has any other.
    pub(super) fn all_marks(&self) -> Marks {
        self.raw.cells.all_marks()
    }

    /// The cell as messages show it.
    pub(super) fn shown(&self, row: usize) -> String {
        quoted(&self.spelling(row))
    }

    /// Why a row has no value.
    pub(super) fn absence(&self, row: usize) -> Option<Absence> {
        match self.cell(row) {
            Cell::Entry(index) => self.absences[index],
            Cell::Number(_) => (self.is_named.get(row) == Some(&true)).then_some(Absence::Named),
        }
    }

    /// The rows that have a value.
    pub(super) fn present(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.len()).filter(|&row| self.absence(row).is_none())
    }

    pub(super) fn count_present(&self) -> usize {
        self.count_numbers() + self.entries(None).map(|(_, rows)| rows).sum::<usize>()
    }

    /// The rows that have none, for this reason.
    pub(super) fn absent(&self, why: Absence) -> impl Iterator<Item = usize> {
        (0..self.len()).filter(move |&row| self.absence(row) == Some(why))
    }

    /// The rows whose value is text, with that text.
    pub(super) fn texts(&self) -> impl Iterator<Item = (usize, &'a str)> + Clone {
        let has_any = self.notation() == Notation::Numerals || self.words().next().is_some();
        let is_text =
            |&row: &usize| self.absence(row).is_none() && self.stored(row) == StoredValue::Text;
        (0..if has_any { self.len() } else { 0 }).filter(is_text).map(|row| (row, self.text(row)))
    }

    /// The entries that are absent for this reason, or else present, and how many rows have each.
    pub(super) fn entries(&self, why: Option<Absence>) -> impl Iterator<Item = (Entry<'a>, usize)> {
        let is_such = move |&index: &usize| self.uses[index] > 0 && self.absences[index] == why;
        let indices = (0..self.uses.len()).filter(is_such);
        indices.map(|index| (self.raw.cells.entry(index), self.uses[index] as usize))
    }

    /// The distinct [texts](Self::texts) that are not numerals, and how many rows have each.
    pub(super) fn words(&self) -> impl Iterator<Item = (&'a str, usize)> {
        let texts = self.entries(None).filter(|(entry, _)| entry.stored == StoredValue::Text);
        texts.map(|(entry, rows)| (entry.text, rows))
    }

    /// The rows whose value is a number and not an entry.
    pub(super) fn numbers(&self) -> impl Iterator<Item = (usize, f64)> {
        let rows = if self.count_numbers() > 0 { self.len() } else { 0 };
        (0..rows).filter_map(|row| match self.cell(row) {
            Cell::Number(number) if self.absence(row).is_none() => Some((row, number)),
            _ => None,
        })
    }

    fn count_numbers(&self) -> usize {
        let named = self.is_named.iter().filter(|&&is_named| is_named).count();
        self.len() - named - self.uses.iter().map(|&rows| rows as usize).sum::<usize>()
    }

    /// For each row, its number, what its entry stands for, or NaN for a gap.
    pub(super) fn values(&self, of_entry: impl Fn(Entry) -> f64) -> Vec<f64> {
        let of_entry = |index: usize| match (self.uses[index], self.absences[index]) {
            (1.., None) => of_entry(self.raw.cells.entry(index)),
            _ => f64::NAN,
        };
        let of_entries: Vec<_> = (0..self.uses.len()).map(of_entry).collect();
        let value = |cell: &PackedCell| match cell.get() {
            Cell::Number(number) => number,
            Cell::Entry(index) => of_entries[index],
        };
        let mut values: Vec<_> = self.cells.iter().map(value).collect();
        for (value, _) in values.iter_mut().zip(&self.is_named).filter(|(_, is_named)| **is_named) {
            *value = f64::NAN;
        }
        values
    }

    /// `of_row`, asked only once of the rows that share an entry.
    pub(super) fn memoized<T: Copy>(&self, of_row: impl Fn(usize) -> T) -> impl FnMut(usize) -> T {
        let mut known = Vec::new();
        move |row| match self.cell(row) {
            Cell::Entry(index) if self.uses[index] > 1 => {
                if known.len() <= index {
                    known.resize(index + 1, None);
                }
                *known[index].get_or_insert_with(|| of_row(row))
            }
            _ => of_row(row),
        }
    }
}
