//! Excel workbooks, read cell by cell so that a stray far-off cell costs no memory.

use std::fs::File;
use std::io::BufReader;
use std::ops::ControlFlow;

use calamine::{DataRef, Reader, Xlsx, XlsxError};

use super::grid::Grid;
use crate::files::table::{Table, check_size};
use crate::files::text::{fold, listed, quoted};
use crate::files::{FileOptions, Problem};

/// A sheet with fewer rows of several cells is taken for notes.
const LEAST_ROWS: usize = 10;

type Workbook = Xlsx<BufReader<File>>;

pub(super) fn read(file: File, options: &FileOptions) -> Result<Table, Problem> {
    let mut workbook = Workbook::new(BufReader::new(file)).map_err(damaged)?;
    let sheet = choose_sheet(&mut workbook, options.sheet.as_deref())?;
    let mut table = Table::new(&format!("xlsx, sheet {}", quoted(&sheet)), "row", Vec::new());
    table.point_may_group = true;
    let mut grid = Grid::of_sheet(table);
    for_each_row(&mut workbook, &sheet, |row, cells| {
        grid.push(row, cells).map(ControlFlow::Continue)
    })?;
    grid.finish(options.header)
}

fn damaged(error: XlsxError) -> Problem {
    format!("it is not a readable xlsx workbook ({error}); unpack it, or save it as xlsx or CSV")
}

/// The sheet that was asked for, or the only one that holds a table.
fn choose_sheet(workbook: &mut Workbook, wanted: Option<&str>) -> Result<String, Problem> {
    let names = workbook.sheet_names();
    let choices = |names: &[String]| listed(names.iter().map(|name| quoted(name)));
    if let Some(wanted) = wanted {
        return names.iter().find(|name| fold(name) == fold(wanted)).cloned().ok_or_else(|| {
            format!(
                "--sheet: there is no sheet {}; choose one of {}",
                quoted(wanted),
                choices(&names)
            )
        });
    }
    let mut sizes = Vec::new();
    for name in &names {
        let mut rows = 0;
        for_each_row(workbook, name, |_, cells| {
            rows += usize::from(cells.iter().filter(|cell| !cell.is_empty()).count() > 1);
            Ok(if rows < LEAST_ROWS { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
        })?;
        sizes.push(rows);
    }
    let largest =
        sizes.iter().copied().max().filter(|&rows| rows > 0).ok_or("no sheet holds a table")?;
    let tables: Vec<_> = names
        .into_iter()
        .zip(sizes)
        .filter(|(_, rows)| *rows == largest)
        .map(|(name, _)| name)
        .collect();
    match &tables[..] {
        [only] => Ok(only.clone()),
        _ => Err(format!(
            "several sheets hold a table; choose one of {} with --sheet",
            choices(&tables)
        )),
    }
}

/// Calls `visit` with the number and the cells of each row that has any.
fn for_each_row(
    workbook: &mut Workbook,
    sheet: &str,
    mut visit: impl FnMut(usize, &[String]) -> Result<ControlFlow<()>, Problem>,
) -> Result<(), Problem> {
    let mut reader = match workbook.worksheet_cells_reader(sheet) {
        Err(XlsxError::NotAWorksheet(_)) => return Ok(()),
        reader => reader.map_err(damaged)?,
    };
    let (mut current, mut cells) = (0, Vec::new());
    while let Some(cell) = reader.next_cell().map_err(damaged)? {
        let (row, column) = cell.get_position();
        let (row, column) = (row as usize + 1, column as usize);
        if row != current {
            if visit(current, &cells)?.is_break() {
                return Ok(());
            }
            current = row;
            cells.clear();
        }
        let text = text(cell.get_value());
        if !text.is_empty() {
            check_size(1, column + 1)?;
            cells.resize(cells.len().max(column + 1), String::new());
            cells[column] = text;
        }
    }
    visit(current, &cells).map(drop)
}

fn text(cell: &DataRef) -> String {
    match cell {
        DataRef::Empty => String::new(),
        DataRef::Int(number) => number.to_string(),
        // A fourth decimal keeps a stored 1.234 from being taken for a typed thousand.
        DataRef::Float(number) => match number.to_string() {
            text if text.split_once('.').is_some_and(|(_, decimals)| decimals.len() == 3) => {
                text + "0"
            }
            text => text,
        },
        DataRef::Bool(truth) => truth.to_string(),
        DataRef::SharedString(text) => (*text).to_owned(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text.clone()
        }
        DataRef::DateTime(time) if time.is_duration() || time.as_f64() < 1.0 => {
            text(&DataRef::Float(time.as_f64()))
        }
        DataRef::DateTime(time) => {
            let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
            format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}.{milli:03}")
        }
        DataRef::Error(error) => error.to_string(),
    }
}
