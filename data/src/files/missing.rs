//! Which cells have no value.

use std::collections::BTreeSet;

use super::column::ColumnView;
use super::error::{Refusal, refusal};
use super::message::{message, option, setting};
use super::notes::Notes;
use super::numbers::Decimal;
use super::raw::{Cell, Declared, Entry, StoredValue};
use super::roles::Asked;
use super::selection::Selection;
use super::text::{counted, listed, quoted, trim};
use super::{numeric, units};

const USUAL_SPELLINGS: [&str; 7] = ["?", "NA", "N/A", "#N/A", "NaN", "null", "<null>"];
const CALCULATE: &str = "open the workbook in a spreadsheet program and save it";

/// Why a cell has no value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Absence {
    /// The file says so.
    Null,
    Blank,
    UsualSpelling,
    /// It is one of the option `missing`.
    Named,
}

/// Whether text is blank, or one of the usual ways to write "no value".
pub(super) fn looks_missing(text: &str) -> bool {
    text.is_empty() || USUAL_SPELLINGS.iter().any(|spelling| text.eq_ignore_ascii_case(spelling))
}

/// Why an entry is no value, judged by its spelling.
pub(super) fn absence(column: &ColumnView, entry: Entry) -> Option<Absence> {
    let options = column.selection.options;
    let is_declared = column.declared().is_names() && column.asked != Asked::Numbers;
    let takes_usual = !options.exact_missing && !is_declared;
    match (entry.stored, trim(entry.text)) {
        (StoredValue::Null | StoredValue::Uncalculated, _) => Some(Absence::Null),
        _ if options.missing.iter().any(|named| is_spelled(&entry.spelling(), named)) => {
            Some(Absence::Named)
        }
        (StoredValue::Text, "") => Some(Absence::Blank),
        (StoredValue::Text, text) if takes_usual && looks_missing(text) => {
            Some(Absence::UsualSpelling)
        }
        _ => None,
    }
}

/// Marks the numbers that the option `missing` names: by their spelling, and then by their value.
pub(super) fn mark_named(column: &mut ColumnView) {
    let options = column.selection.options;
    for named in &options.missing {
        let readings = [Decimal::Point, Decimal::Comma].map(|mark| mark.parse(trim(named)));
        let rows = (column.numbers().filter(|&(_, number)| readings.contains(&Some(number))))
            .filter_map(|(row, _)| is_spelled(&column.spelling(row), named).then_some(row));
        for row in rows.collect::<Vec<_>>() {
            column.mark_named(row);
        }
    }
    for named in &options.missing {
        for row in rows_equal_to(column, named, column.present()) {
            column.mark_named(row);
        }
    }
}

fn is_spelled(spelling: &str, named: &str) -> bool {
    trim(spelling).eq_ignore_ascii_case(trim(named))
}

/// Those of `rows` that hold the number `named`, however they write it. Codes are not numbers.
fn rows_equal_to(
    column: &ColumnView,
    named: &str,
    rows: impl Iterator<Item = usize>,
) -> Vec<usize> {
    let parse = |text: &str, mark: Decimal| mark.parse(text).or_else(|| mark.other().parse(text));
    let Some(sentinel) = parse(named, Decimal::Point).filter(|_| !column.holds_names()) else {
        return Vec::new();
    };
    let unit = units::shared(column);
    let mark = numeric::decimal_mark(column, unit).unwrap_or(Decimal::Point);
    let mut is_equal = column.memoized(|row| match (column.cell(row), column.stored(row)) {
        (_, StoredValue::Number(number)) => number == sentinel,
        (Cell::Number(number), _) if !column.marks(row).has(mark.other()) => number == sentinel,
        _ => parse(&units::without(column.text(row), unit), mark) == Some(sentinel),
    });
    rows.filter(|&row| is_equal(row)).collect()
}

/// Reports the spellings that were taken for missing, formulas without results, and values of the
/// option `missing` that no cell has.
pub(super) fn report(selection: &Selection, notes: &mut Notes) -> Result<(), Refusal> {
    // The unlabelled rows count too.
    let all: Vec<_> = (0..selection.table.lines.len()).collect();
    let mut spellings = BTreeSet::new();
    let mut unmatched: Vec<_> = selection.options.missing.iter().collect();
    for index in 0..selection.table.columns.len() {
        let column = ColumnView::new(selection, index, &all);
        unmatched.retain(|named| {
            !column.absent(Absence::Named).any(|row| is_spelled(&column.spelling(row), named))
                && rows_equal_to(&column, named, column.absent(Absence::Named)).is_empty()
        });
        if selection.roles.other_use(index) != Some("drop") {
            if *column.declared() == Declared::Nothing || column.asked == Asked::Numbers {
                let usual = column.entries(Some(Absence::UsualSpelling));
                spellings.extend(usual.map(|(entry, _)| entry.text));
            }
            report_formulas(&column, notes)?;
        }
    }
    if !spellings.is_empty() {
        let spellings = listed(spellings.into_iter().map(quoted));
        notes.guess(format!("{spellings} for a missing value"), option("exact_missing"));
    }
    for named in unmatched {
        notes.warn(message!(setting("missing", named), " matches no cell; check its spelling"));
    }
    Ok(())
}

fn report_formulas(column: &ColumnView, notes: &mut Notes) -> Result<(), Refusal> {
    if column.entries(Some(Absence::Null)).all(|(entry, _)| entry.stored == StoredValue::Null) {
        return Ok(());
    }
    let mut rows = (0..column.len()).filter(|&row| column.stored(row) == StoredValue::Uncalculated);
    let Some(first) = rows.next() else { return Ok(()) };
    let (place, formulas) = (column.place(first), counted(1 + rows.count(), "formula"));
    if column.present().next().is_none() {
        return Err(refusal!(
            InvalidValue,
            "{place}: the column holds only formulas that were never calculated; {CALCULATE}"
        ));
    }
    notes.warn(message!(
        "{place}: read {formulas} as missing, for never having been calculated; {CALCULATE}"
    ));
    Ok(())
}
