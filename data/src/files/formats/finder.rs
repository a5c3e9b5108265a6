//! Finds the table in rows that people laid out: under a title, between empty rows and comments.

use std::rc::Rc;

use super::header;
use super::layout::{SAMPLE_ROWS, SampleRow, TableLayout, extent, is_hashed};
use crate::files::FileOptions;
use crate::files::error::{Refusal, refusal};
use crate::files::message::option;
use crate::files::raw::{MAX_BYTES, Place, RawTable, RawValue, check_size};
use crate::files::text::{counted, trim};

/// Opening comments do not count towards the sample, until they have this many cells.
const MAX_COMMENT_CELLS: usize = 100_000;

pub(super) struct TableFinder<'a> {
    table: RawTable,
    options: &'a FileOptions,
    /// A sheet does not store the empty cells at the end of a row; a line must.
    is_sheet: bool,
    /// The first rows and their lines, until the table has its columns.
    sample: Vec<SampleRow>,
    sample_lines: Vec<usize>,
    opening_comments: usize,
    opening_cells: usize,
    layout: TableLayout,
    /// The fewest cells that a row may have.
    least_cells: usize,
    /// That of the table's first row.
    top_line: usize,
    comment_lines: Vec<usize>,
    /// Whether rows have been handed over, and so the header is behind us.
    has_begun: bool,
}

impl<'a> TableFinder<'a> {
    pub(super) fn of_lines(table: RawTable, options: &'a FileOptions) -> Self {
        Self {
            table,
            options,
            is_sheet: false,
            sample: Vec::new(),
            sample_lines: Vec::new(),
            opening_comments: 0,
            opening_cells: 0,
            layout: TableLayout::default(),
            least_cells: 0,
            top_line: 0,
            comment_lines: Vec::new(),
            has_begun: false,
        }
    }

    pub(super) fn of_sheet(table: RawTable, options: &'a FileOptions) -> Self {
        Self { is_sheet: true, ..Self::of_lines(table, options) }
    }

    pub(super) fn push(&mut self, line: usize, cells: &[RawValue]) -> Result<(), Refusal> {
        if line <= self.options.skip.unwrap_or(0) {
            return Ok(());
        }
        if extent(cells) == 0 {
            self.table.empty_rows += usize::from(!cells.is_empty());
            return Ok(());
        }
        if !self.table.columns.is_empty() {
            return self.push_row(line, cells);
        }
        check_size(1, cells.len())?;
        let is_opening = self.opening_comments == self.sample.len();
        if is_opening && is_hashed(cells) && self.opening_cells < MAX_COMMENT_CELLS {
            self.opening_comments += 1;
            self.opening_cells += cells.len();
        }
        let trimmed = |cell: &RawValue| RawValue {
            text: trim(&cell.text).to_owned().into(),
            stored: cell.stored,
        };
        self.sample.push(cells.iter().map(trimmed).collect());
        self.sample_lines.push(line);
        if self.sample.len() == self.opening_comments + SAMPLE_ROWS {
            self.lay_out()
        } else {
            Ok(())
        }
    }

    /// Whether a line has the table's width, is neither empty nor like a comment, and cannot
    /// take the table past the limit on bytes.
    pub(super) fn is_surely_a_row(&self, cells: &[Place]) -> bool {
        let mut texts = cells.iter().map(|place| trim(&self.table.file[place.range()]));
        cells.len() == self.table.columns.len()
            && self.table.file.len() <= MAX_BYTES
            && texts.find(|text| !text.is_empty()).is_some_and(|first| !first.starts_with('#'))
    }

    /// Adds lines that are surely rows.
    pub(super) fn extend(&mut self, lines: &[usize], cells: &[Place]) -> Result<(), Refusal> {
        self.table.extend(lines, cells)
    }

    /// Names the text that the next rows lie in. No row may be waiting to be handed over.
    pub(super) fn continue_in(&mut self, file: Rc<String>) {
        let empty = self.table.without_rows(file);
        let RawTable { format, notes, .. } = std::mem::replace(&mut self.table, empty);
        (self.table.format, self.table.notes) = (format, notes);
    }

    /// Hands over the rows so far. More may follow.
    pub(super) fn finish(&mut self) -> Result<RawTable, Refusal> {
        self.lay_out()?;
        let mut table = std::mem::take(&mut self.table);
        let comment_lines = std::mem::take(&mut self.comment_lines);
        if std::mem::replace(&mut self.has_begun, true) {
            header::remove_copies(&mut table);
        } else {
            self.settle(&mut table, &comment_lines)?;
        }
        self.table = table.without_rows(Rc::default());
        Ok(table)
    }

    fn settle(&self, table: &mut RawTable, comment_lines: &[usize]) -> Result<(), Refusal> {
        if table.lines.is_empty() {
            return Err(refusal!(Empty, "it is empty"));
        }
        if let Some(first) = comment_lines.first() {
            let (comments, noun) = (counted(comment_lines.len(), "comment"), table.line_noun);
            table.notes.guess(
                format!("{comments} among the rows, first at {noun} {first}"),
                option("comment"),
            );
        }
        header::settle(table, self.options.header)
    }

    fn lay_out(&mut self) -> Result<(), Refusal> {
        let mut sample = std::mem::take(&mut self.sample);
        let Some(widest) = sample.iter().map(Vec::len).max() else { return Ok(()) };
        if self.is_sheet {
            for row in &mut sample {
                row.resize(widest, RawValue::default());
            }
        }
        self.layout = TableLayout::of(&sample, self.options);
        let above = self.layout.rows_above;
        if above > 0 {
            let is_comments = sample[..above].iter().all(|row| is_hashed(row));
            let choice =
                format!("{} above the table skipped", counted(above, self.table.line_noun));
            self.table.notes.guess(choice, option(if is_comments { "comment" } else { "skip" }));
        }
        let mut top = std::mem::take(&mut sample[above]);
        if self.layout.lacks_first_name {
            top.insert(0, RawValue::default());
            self.table.notes.guess("a header with no name for the first column", option("skip"));
        }
        self.table.add_unnamed_columns(top.len());
        self.least_cells = if self.is_sheet { 0 } else { extent(&top) };
        self.top_line = self.sample_lines[above];
        self.table.push(self.top_line, &top)?;
        for (row, cells) in sample.iter().enumerate().skip(above + 1) {
            self.push_row(self.sample_lines[row], cells)?;
        }
        Ok(())
    }

    fn push_row(&mut self, line: usize, cells: &[RawValue]) -> Result<(), Refusal> {
        let width = self.table.columns.len();
        let fits = cells.len() >= self.least_cells && extent(cells) <= width;
        if self.layout.has_comments && is_hashed(cells) && (!fits || self.layout.is_prose(cells)) {
            self.comment_lines.push(line);
            return Ok(());
        }
        if fits {
            return self.table.push(line, cells);
        }
        let (noun, top) = (self.table.line_noun, self.top_line);
        let (column, found) = (cells.len().min(width) + 1, counted(cells.len(), "cell"));
        Err(refusal!(
            Malformed,
            "{noun} {line}, column {column}: the row has {found}, but {noun} {top} has {width}; \
             complete or remove it, quote values that hold the separator, or pass ",
            option("separator"),
            " or ",
            option("skip"),
        ))
    }
}
