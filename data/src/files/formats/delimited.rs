//! CSV and its kin.

use std::rc::Rc;

use super::dialect::Dialect;
use super::finder::TableFinder;
use super::records::Records;
use crate::files::FileOptions;
use crate::files::error::{Refusal, refusal};
use crate::files::message::{option, setting};
use crate::files::missing::looks_missing;
use crate::files::numbers::is_number;
use crate::files::raw::{RUN, RawTable, RawValue};
use crate::files::text::{counted, trim};

pub(super) fn read(text: String, options: &FileOptions) -> Result<RawTable, Refusal> {
    let (mut reader, start) = Reader::new(&text, options)?;
    reader.add(text, start, options.skip.unwrap_or(0), true)?;
    reader.table()
}

/// Reads a text whole, or a window of whole lines at a time.
pub(super) struct Reader<'a> {
    finder: TableFinder<'a>,
    dialect: Dialect,
    options: &'a FileOptions,
    /// Where the rows of several lines start.
    long_rows: Vec<usize>,
}

impl<'a> Reader<'a> {
    /// For a file that opens with `text`. Also gives where in that the lines to skip end.
    pub(super) fn new(text: &str, options: &'a FileOptions) -> Result<(Self, usize), Refusal> {
        let start = text.split_inclusive('\n').take(options.skip.unwrap_or(0)).map(str::len).sum();
        let dialect = Dialect::of(&text[start..], options)?;
        let finder = TableFinder::of_lines(empty_table(dialect, options), options);
        Ok((Self { finder, dialect, options, long_rows: Vec::new() }, start))
    }

    /// Adds the rows of `text` from `start`, which is below so many lines of the file. Unless the
    /// text `is_last`, a quote may go on past its end: that row is left, and its length is returned.
    pub(super) fn add(
        &mut self,
        mut text: String,
        start: usize,
        lines_above: usize,
        is_last: bool,
    ) -> Result<usize, Refusal> {
        let (finder, dialect) = (&mut self.finder, self.dialect);
        if dialect.separator == b' ' && text.contains('\t') {
            text = text.replace('\t', " ");
        }
        let text = Rc::new(text);
        finder.continue_in(text.clone());
        let mut records = Records::new(&text, start, dialect);
        // Rows wait here, to go into the columns a run at a time.
        let (mut lines, mut places, mut batched) = (Vec::new(), Vec::new(), 0);
        while let Some(record) = records.read(&mut places) {
            let (line, (batch, own)) = (lines_above + record.line, places.split_at(batched));
            if record.unescaped.is_empty() && !record.spans_lines && finder.is_surely_a_row(own) {
                lines.push(line);
                batched = places.len();
                if lines.len() < RUN {
                    continue;
                }
                finder.extend(&lines, &places)?;
            } else {
                finder.extend(&lines, batch)?;
                if !is_last && record.spans_lines && record.source.end == text.len() {
                    return Ok(record.source.len());
                }
                let source = &text[record.source.clone()];
                let cells: Vec<_> =
                    record.cells(&text, own).into_iter().map(RawValue::text).collect();
                if source.trim().contains('\n') {
                    check_quotes(source, &cells, dialect, self.options)
                        .map_err(|error| error.at_line(line))?;
                    self.long_rows.push(line);
                }
                finder.push(line, &cells)?;
            }
            lines.clear();
            places.clear();
            batched = 0;
        }
        finder.extend(&lines, &places)?;
        Ok(0)
    }

    /// The rows that were added since it was last called.
    pub(super) fn table(&mut self) -> Result<RawTable, Refusal> {
        let (mut table, long_rows) = (self.finder.finish()?, std::mem::take(&mut self.long_rows));
        if let Some(first) = long_rows.first().filter(|_| self.options.quote.is_none()) {
            let rows = counted(long_rows.len(), "row");
            let choice = format!("quotes that span lines in {rows}, first at line {first}");
            table.notes.guess(choice, option("quote"));
        }
        Ok(table)
    }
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
