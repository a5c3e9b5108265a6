//! Finds the table in rows that people laid out: under a title, between empty rows.

use std::collections::BTreeMap;

use super::header::has_header;
use crate::files::Problem;
use crate::files::numbers::is_number;
use crate::files::table::{Cells, Table, check_size};
use crate::files::text::{counted, trim};

/// The layout is judged from this many rows.
pub(super) const SAMPLE_ROWS: usize = 100;

pub(super) struct Grid {
    table: Table,
    /// A sheet does not store the empty cells at the end of a row; a line must.
    is_sheet: bool,
    /// The first rows with their lines, until the table has its columns.
    sample: Vec<(usize, Vec<String>)>,
    /// The fewest cells that a row may have.
    least_cells: usize,
}

impl Grid {
    pub(super) fn of_lines(table: Table) -> Self {
        Self { table, is_sheet: false, sample: Vec::new(), least_cells: 0 }
    }

    pub(super) fn of_sheet(table: Table) -> Self {
        Self { is_sheet: true, ..Self::of_lines(table) }
    }

    pub(super) fn push(&mut self, line: usize, cells: &[impl AsRef<str>]) -> Result<(), Problem> {
        if extent(cells) == 0 {
            return Ok(());
        }
        if !self.table.columns.is_empty() {
            return self.push_row(line, cells);
        }
        check_size(1, cells.len())?;
        self.sample.push((line, cells.iter().map(|cell| trim(cell.as_ref()).to_owned()).collect()));
        if self.sample.len() == SAMPLE_ROWS { self.lay_out() } else { Ok(()) }
    }

    pub(super) fn finish(mut self, header: Option<bool>) -> Result<Table, Problem> {
        self.lay_out()?;
        let mut table = self.table;
        if table.lines.is_empty() {
            return Err("it is empty".into());
        }
        if header.map_or_else(|| has_header(&table), Ok)? {
            table.promote_header();
        } else {
            table.format.push("no header".into());
        }
        Ok(table)
    }

    fn lay_out(&mut self) -> Result<(), Problem> {
        let mut sample = std::mem::take(&mut self.sample);
        let Some(widest) = sample.iter().map(|(_, cells)| cells.len()).max() else { return Ok(()) };
        if self.is_sheet {
            sample.iter_mut().for_each(|(_, cells)| cells.resize(widest, String::new()));
        }
        let width = commonest(sample.iter().map(|(_, cells)| cells.len()))
            .map_or(widest, |(width, _)| width);
        let fullest = sample.iter().map(|(_, cells)| filled(cells)).max().unwrap_or(0);
        let titles =
            sample.iter().position(|(_, cells)| !is_title(cells, width, fullest)).unwrap_or(0);
        if titles > 0 {
            self.table
                .format
                .push(format!("{} above the table skipped", counted(titles, self.table.unit)));
        }
        let rows = &mut sample[titles..];
        if lacks_index_name(rows) {
            rows[0].1.insert(0, String::new());
        }
        self.table.columns.resize_with(rows[0].1.len(), Cells::default);
        self.least_cells = if self.is_sheet { 0 } else { extent(&rows[0].1) };
        rows.iter().try_for_each(|(line, cells)| self.push_row(*line, cells))
    }

    fn push_row(&mut self, line: usize, cells: &[impl AsRef<str>]) -> Result<(), Problem> {
        let (width, unit) = (self.table.columns.len(), self.table.unit);
        if cells.len() < self.least_cells || extent(cells) > width {
            return Err(format!(
                "{unit} {line}, column {}: the row has {}, but {unit} {} has {width}; complete or \
                 remove it, quote values that hold the separator, or pass --separator",
                cells.len().min(width) + 1,
                counted(cells.len(), "cell"),
                self.table.lines.first().unwrap_or(&line),
            ));
        }
        self.table.push(line, cells.iter().map(AsRef::as_ref))
    }
}

/// The commonest value, the largest on a tie, and how often it occurs.
pub(super) fn commonest(values: impl Iterator<Item = usize>) -> Option<(usize, usize)> {
    let mut counts = BTreeMap::new();
    values.for_each(|value| *counts.entry(value).or_insert(0) += 1);
    counts.into_iter().max_by_key(|&(_, count)| count)
}

/// The number of cells up to the last that is filled.
fn extent(cells: &[impl AsRef<str>]) -> usize {
    cells.iter().rposition(|cell| !trim(cell.as_ref()).is_empty()).map_or(0, |last| last + 1)
}

fn filled(cells: &[String]) -> usize {
    cells.iter().filter(|cell| !cell.is_empty()).count()
}

/// A comment, or a row that starts with words and fills at most half of the table's width.
fn is_title(cells: &[String], width: usize, fullest: usize) -> bool {
    let first = cells.iter().find(|cell| !cell.is_empty()).map_or("", String::as_str);
    let is_sparse = 2 * filled(cells) <= fullest && extent(cells) < width;
    !is_number(first) && is_sparse || first.starts_with('#') && cells.len() != width
}

/// R's `write.table` numbers the rows and gives that column no cell in the header.
fn lacks_index_name(rows: &[(usize, Vec<String>)]) -> bool {
    let [(_, header), body @ ..] = rows else { return false };
    let is_numbered = |(number, (_, cells)): (usize, &(usize, Vec<String>))| {
        extent(cells) == header.len() + 1 && cells[0].parse() == Ok(number + 1)
    };
    body.len() > 1 && body.iter().enumerate().all(is_numbered)
}
