//! CSV and its kin.

use csv::{ReaderBuilder, StringRecord};

use super::grid::{Grid, SAMPLE_ROWS, commonest};
use crate::files::table::Table;
use crate::files::text::{quoted, trim};
use crate::files::{FileOptions, Problem};

/// Where two fit equally well the later wins, as commas also occur inside numbers.
const SEPARATORS: [u8; 4] = [b',', b'|', b';', b'\t'];

pub(super) fn read(text: &str, options: &FileOptions) -> Result<Table, Problem> {
    let separator = match options.separator.as_deref().map(str::as_bytes) {
        None => likeliest_separator(text),
        Some(b"tab" | b"\\t") => b'\t',
        Some(b"space") => b' ',
        Some(&[byte]) => byte,
        Some(other) => {
            let other = quoted(&String::from_utf8_lossy(other));
            return Err(format!(
                "--separator must be one ASCII character, tab or space, not {other}"
            ));
        }
    };
    let mut table =
        Table::new(&format!("text separated by {:?}", char::from(separator)), "line", Vec::new());
    table.point_may_group = separator != b',';
    let mut grid = Grid::of_lines(table);
    let mut reader = reader(text, separator);
    let mut record = StringRecord::new();
    loop {
        let start = reader.position().clone();
        if !reader.read_record(&mut record).map_err(|error| error.to_string())? {
            return grid.finish(options.header);
        }
        // The reader's position is before any empty lines that it skipped.
        let source =
            text.get(start.byte() as usize..reader.position().byte() as usize).unwrap_or("");
        let line = start.line() as usize + source.bytes().take_while(|&byte| byte == b'\n').count();
        if source.trim().contains('\n') && source.matches('"').count() % 2 == 1 {
            return Err(format!(
                "line {line}: a quote is opened and never closed; close or remove it"
            ));
        }
        grid.push(line, &cells(&record, separator))?;
    }
}

fn reader(text: &str, separator: u8) -> csv::Reader<&[u8]> {
    ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes())
}

fn cells(record: &StringRecord, separator: u8) -> Vec<&str> {
    // After a space, the CSV reader takes quotes for part of the value.
    let unquoted = |cell| trim(cell).strip_prefix('"')?.strip_suffix('"');
    let cells = record.iter().filter(|cell| separator != b' ' || !cell.is_empty());
    cells
        .map(|cell| cell.starts_with(' ').then(|| unquoted(cell)).flatten().unwrap_or(cell))
        .collect()
}

/// The one that splits most of the first rows into the same number of cells; else runs of spaces.
fn likeliest_separator(text: &str) -> u8 {
    let agreement = |separator: u8| {
        let records = reader(text, separator).into_records().map_while(Result::ok);
        let filled = records.filter(|record| !trim(record.as_slice()).is_empty());
        let (width, rows) = commonest(filled.take(SAMPLE_ROWS).map(|record| record.len()))?;
        (width > 1).then_some((rows, separator))
    };
    let best = SEPARATORS.into_iter().filter_map(agreement).max_by_key(|&(rows, _)| rows);
    best.map_or(b' ', |(_, separator)| separator)
}
