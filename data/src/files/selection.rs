//! The labelled rows of a table.

use super::column::ColumnView;
use super::error::Refusal;
use super::numbers::Decimal;
use super::raw::{Cells, RawTable};
use super::roles::Roles;
use super::{FileOptions, numeric};

/// The rows of a table that are in use, and what holds for all its columns.
pub(super) struct Selection<'a> {
    pub table: RawTable,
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
    pub(super) fn new(table: RawTable, options: &'a FileOptions) -> Result<Self, Refusal> {
        let roles = Roles::new(&table, options)?;
        Self::with_roles(table, options, roles)
    }

    /// Every row, of a table whose columns a schema gives their parts.
    pub(super) fn whole(table: RawTable, options: &'a FileOptions) -> Result<Self, Refusal> {
        Ok(Self {
            rows: (0..table.lines.len()).collect(),
            table,
            options,
            roles: Roles::default(),
            decimal: options.decimal.as_deref().map(Decimal::named).transpose()?,
            marks_shown: Vec::new(),
        })
    }

    pub(super) fn with_roles(
        table: RawTable,
        options: &'a FileOptions,
        roles: Roles,
    ) -> Result<Self, Refusal> {
        let mut all = Self { roles, ..Self::whole(table, options)? };
        let target = all.column(all.roles.target);
        if target.count_present() < target.len() {
            all.rows = target.present().collect();
        }
        all.marks_shown = numeric::marks_shown(&all);
        Ok(all)
    }

    pub(super) fn column(&self, index: usize) -> ColumnView<'_> {
        ColumnView::new(self, index, &self.rows)
    }

    /// Frees a column that has been read, for the next one's values to take its room.
    pub(super) fn release(&mut self, index: usize) {
        self.table.columns[index].cells = Cells::default();
    }
}
