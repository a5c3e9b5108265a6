//! The labelled rows of a table, seen one column at a time.

use std::borrow::Cow;

use super::FileOptions;
use super::error::Refusal;
use super::missing::{self, Absence};
use super::numbers::Decimal;
use super::numeric;
use super::raw::{Declared, RawColumn, RawTable, StoredValue};
use super::roles::{Asked, Roles};
use super::text::quoted;

/// The rows of a table that are in use, and what holds for all its columns.
pub(super) struct Selection<'a> {
    pub table: &'a RawTable,
    pub options: &'a FileOptions,
    pub roles: Roles,
    pub rows: Vec<usize>,
    /// As the user gave it.
    pub decimal: Option<Decimal>,
    /// The marks that the table's columns show beyond doubt.
    pub marks_shown: Vec<Decimal>,
}

impl<'a> Selection<'a> {
    /// Selects the rows that have a label.
    pub(super) fn new(table: &'a RawTable, options: &'a FileOptions) -> Result<Self, Refusal> {
        Self::with_roles(table, options, Roles::new(table, options)?)
    }

    pub(super) fn with_roles(
        table: &'a RawTable,
        options: &'a FileOptions,
        roles: Roles,
    ) -> Result<Self, Refusal> {
        let mut all = Self {
            table,
            options,
            roles,
            rows: (0..table.lines.len()).collect(),
            decimal: options.decimal.as_deref().map(Decimal::named).transpose()?,
            marks_shown: Vec::new(),
        };
        all.rows = all.column(all.roles.target).present().collect();
        all.marks_shown = numeric::marks_shown(&all);
        Ok(all)
    }

    pub(super) fn column(&self, index: usize) -> ColumnView<'_> {
        ColumnView::new(self, index, &self.rows)
    }

    /// A column with its unlabelled rows too.
    pub(super) fn whole_column<'b>(&'b self, index: usize, all: &'b [usize]) -> ColumnView<'b> {
        ColumnView::new(self, index, all)
    }
}

/// Some rows of a column, counted from 0 among themselves.
pub(super) struct ColumnView<'a> {
    pub selection: &'a Selection<'a>,
    pub asked: Asked,
    /// Why each row has no value.
    pub absences: Vec<Option<Absence>>,
    /// Its place in the table.
    pub index: usize,
    raw: &'a RawColumn,
    rows: &'a [usize],
}

impl<'a> ColumnView<'a> {
    fn new(selection: &'a Selection<'a>, index: usize, rows: &'a [usize]) -> Self {
        let (raw, asked) = (&selection.table.columns[index], selection.roles.asked(index));
        let mut view = Self { selection, asked, absences: Vec::new(), index, raw, rows };
        missing::mark(&mut view);
        view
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
        let table = self.selection.table;
        format!("{} {}, {}", table.line_noun, table.lines[self.rows[row]], self.title())
    }

    pub(super) fn stored(&self, row: usize) -> StoredValue {
        self.raw.stored(self.rows[row])
    }

    pub(super) fn text(&self, row: usize) -> &'a str {
        self.raw.text(self.rows[row])
    }

    pub(super) fn spelling(&self, row: usize) -> Cow<'a, str> {
        self.raw.spelling(self.rows[row])
    }

    /// The cell as messages show it.
    pub(super) fn shown(&self, row: usize) -> String {
        quoted(&self.spelling(row))
    }

    /// The rows that have a value.
    pub(super) fn present(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.len()).filter(|&row| self.absences[row].is_none())
    }

    /// The rows that have none, for this reason.
    pub(super) fn absent(&self, why: Absence) -> impl Iterator<Item = usize> {
        (0..self.len()).filter(move |&row| self.absences[row] == Some(why))
    }

    /// The rows whose value is text, with that text.
    pub(super) fn texts(&self) -> impl Iterator<Item = (usize, &'a str)> + Clone {
        let is_text = |&row: &usize| self.stored(row) == StoredValue::Text;
        self.present().filter(is_text).map(|row| (row, self.text(row)))
    }
}
