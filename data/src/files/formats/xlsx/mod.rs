//! Excel workbooks, read cell by cell so that a stray far-off cell costs no memory.

mod merged;
mod rows;

use std::io::Cursor;

use calamine::{Reader, SheetVisible, Xlsx, XlsxError};

use self::merged::MergedCells;
use self::rows::SheetRows;
use super::dialect;
use super::finder::TableFinder;
use super::layout::{filled, first_text};
use crate::files::FileOptions;
use crate::files::error::{Refusal, refusal};
use crate::files::message::{message, option};
use crate::files::raw::RawTable;
use crate::files::text::{counted, fold, listed, quoted};

/// A sheet with fewer rows of several cells is taken for notes.
const LEAST_ROWS: usize = 10;

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

pub(super) fn read(bytes: &[u8], options: &FileOptions) -> Result<RawTable, Refusal> {
    let mut workbook = Workbook::new(Cursor::new(bytes)).map_err(damaged)?;
    let sheet = match &options.sheet {
        Some(wanted) => find_sheet(&workbook, wanted)?,
        None => choose_sheet(&mut workbook)?,
    };
    let mut merged = MergedCells::new(workbook.merge_cells_by_sheet_name(&sheet).map_err(damaged)?);
    let mut table = RawTable::new(&format!("xlsx, sheet {}", quoted(&sheet)), "row", Vec::new());
    table.point_may_group = true;
    let comment = dialect::comment(options)?;
    let mut finder = TableFinder::of_sheet(table, options);
    let mut rows = SheetRows::open(&mut workbook, &sheet)?;
    while let Some((row, mut cells)) = rows.next_row()? {
        if comment.is_some_and(|mark| first_text(&cells).starts_with(char::from(mark))) {
            continue;
        }
        merged.fill(row, &mut cells)?;
        finder.push(row as usize + 1, &cells)?;
    }
    let mut table = finder.finish()?;
    if merged.filled > 0 {
        table.format.push(format!("{} filled", counted(merged.filled, "merged cell")));
    }
    if rows.formulas_are_all_zero() {
        table.notes.warn(message!(
            "every formula has the result 0, which some programs save in place of calculating it; \
             recalculate the workbook in a spreadsheet program and save it"
        ));
    }
    Ok(table)
}

fn damaged(error: XlsxError) -> Refusal {
    refusal!(Malformed, "it is not a readable xlsx workbook ({error}); save it as xlsx or CSV")
}

fn choices(names: &[String]) -> String {
    listed(names.iter().map(|name| quoted(name)))
}

fn find_sheet(workbook: &Workbook, wanted: &str) -> Result<String, Refusal> {
    let names = workbook.sheet_names();
    names.iter().find(|name| fold(name) == fold(wanted)).cloned().ok_or_else(|| {
        let (wanted, names) = (quoted(wanted), choices(&names));
        refusal!(
            InvalidOption,
            option("sheet"),
            ": there is no sheet {wanted}; choose one of {names}"
        )
    })
}

/// The only visible sheet that holds a table.
fn choose_sheet(workbook: &mut Workbook) -> Result<String, Refusal> {
    let (mut tables, mut most_rows, mut hidden) = (Vec::new(), 1, Vec::new());
    for sheet in workbook.sheets_metadata().to_vec() {
        if sheet.visible != SheetVisible::Visible {
            hidden.push(sheet.name);
            continue;
        }
        let (mut rows, mut count) = (SheetRows::open(workbook, &sheet.name)?, 0);
        while count < LEAST_ROWS
            && let Some((_, cells)) = rows.next_row()?
        {
            count += usize::from(filled(&cells) > 1);
        }
        if count > most_rows {
            (tables, most_rows) = (Vec::new(), count);
        }
        if count == most_rows {
            tables.push(sheet.name);
        }
    }
    match &tables[..] {
        [only] => Ok(only.clone()),
        [] if hidden.is_empty() => Err(refusal!(Empty, "no sheet holds a table")),
        [] => Err(refusal!(
            Empty,
            "no visible sheet holds a table; ",
            option("sheet"),
            " can name a hidden one: ",
            choices(&hidden),
        )),
        _ => Err(refusal!(
            Ambiguous,
            "several sheets hold a table; choose one of ",
            choices(&tables),
            " with ",
            option("sheet"),
        )),
    }
}
