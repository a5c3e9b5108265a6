//! CSV and its kin.

use std::borrow::Cow;

use csv::StringRecord;

use super::dialect::Dialect;
use super::finder::TableFinder;
use crate::files::FileOptions;
use crate::files::error::{Refusal, refusal};
use crate::files::message::{option, setting};
use crate::files::missing::looks_missing;
use crate::files::numbers::is_number;
use crate::files::raw::{RawTable, RawValue};
use crate::files::text::{counted, trim};

pub(super) fn read(text: &str, options: &FileOptions) -> Result<RawTable, Refusal> {
    let skip = options.skip.unwrap_or(0);
    let text = &text[text.split_inclusive('\n').take(skip).map(str::len).sum()..];
    let dialect = Dialect::of(text, options)?;
    let text: Cow<str> = match dialect.separator {
        b' ' if text.contains('\t') => text.replace('\t', " ").into(),
        _ => text.into(),
    };
    let mut finder = TableFinder::of_lines(empty_table(dialect, options), options);
    let mut reader = dialect.reader(&text);
    let mut record = StringRecord::new();
    let mut long_rows = Vec::new();
    loop {
        let start = reader.position().clone();
        if !reader.read_record(&mut record).map_err(|error| refusal!(Malformed, "{error}"))? {
            break;
        }
        let read = text.get(start.byte() as usize..reader.position().byte() as usize).unwrap_or("");
        let (passed, source) = past_empty_lines(read, dialect);
        let line = skip + start.line() as usize + passed;
        let cells: Vec<_> = dialect.cells(&record).map(RawValue::text).collect();
        if source.trim().contains('\n') {
            check_quotes(source, &cells, dialect, options).map_err(|error| error.at_line(line))?;
            long_rows.push(line);
        }
        finder.push(line, &cells)?;
    }
    let mut table = finder.finish()?;
    if let Some(first) = long_rows.first().filter(|_| options.quote.is_none()) {
        let rows = counted(long_rows.len(), "row");
        let choice = format!("quotes that span lines in {rows}, first at line {first}");
        table.notes.guess(choice, option("quote"));
    }
    Ok(table)
}

fn empty_table(dialect: Dialect, options: &FileOptions) -> RawTable {
    let format = format!("text separated by {:?}", char::from(dialect.separator));
    let mut table = RawTable::new(&format, "line", Vec::new());
    table.point_may_group = dialect.separator != b',';
    if options.quote.is_none() && dialect.quote == Some(b'\'') {
        table.notes.guess("single quotes around cells", option("quote"));
    }
    table
}

/// The reader's position is before the empty lines and comments that it passes over. Gives their
/// number, and the rest.
fn past_empty_lines(text: &str, dialect: Dialect) -> (usize, &str) {
    let is_passed = |line: &&str| *line == "\n" || line.bytes().next() == dialect.comment;
    let passed = text.split_inclusive('\n').take_while(is_passed);
    (passed.clone().count(), &text[passed.map(str::len).sum()..])
}

/// Refuses a row of several lines that stray quotes have made.
fn check_quotes(
    source: &str,
    cells: &[RawValue],
    dialect: Dialect,
    options: &FileOptions,
) -> Result<(), Refusal> {
    let Some(quote) = dialect.quote.map(char::from) else { return Ok(()) };
    if source.matches(quote).count() % 2 == 1 {
        return Err(refusal!(
            Malformed,
            "a quote is opened and never closed; close or remove it, or pass ",
            setting("quote", "none"),
        ));
    }
    let numbers: Vec<_> = (0..cells.len()).filter(|&i| is_number(trim(&cells[i].text))).collect();
    let is_row = |line: &str| {
        let own: Vec<_> = line.split(char::from(dialect.separator)).map(trim).collect();
        own.len() == cells.len()
            && numbers.iter().all(|&i| is_number(own[i]) || looks_missing(own[i]))
    };
    // Prose has commas, so their number proves nothing by itself.
    let is_telling = dialect.separator == b'\t' || !numbers.is_empty();
    let lines = source.lines().filter(|line| !line.is_empty());
    if options.quote.is_none() && is_telling && lines.clone().all(is_row) {
        let lines = lines.count();
        return Err(refusal!(
            Ambiguous,
            "a quote makes one row of {lines} lines that each look like a row; pass ",
            setting("quote", "none"),
            " if they are, or else ",
            setting("quote", &quote.to_string()),
        ));
    }
    Ok(())
}
