//! Whether a table's first row names the columns, judged by how it differs from the rows below.

use std::collections::HashSet;

use super::layout::{SAMPLE_ROWS, SampleRow};
use crate::files::error::{Refusal, refusal};
use crate::files::message::setting;
use crate::files::missing::looks_missing;
use crate::files::numbers::{Decimal, is_number};
use crate::files::raw::{Cells, RawColumn, RawTable, RawValue};
use crate::files::text::{counted, fold, tidy};

/// With more than one copy in this many rows, the first row is more likely common than repeated.
const ROWS_PER_COPY: usize = 5;

/// What the top cell of a column is, beside the cells below it.
#[derive(Clone, Copy, PartialEq)]
enum TopCell {
    WordOverNumbers,
    /// It is outside if it lies far from all the numbers below.
    Number {
        value: f64,
        is_outside: bool,
    },
    /// One of the column's few values.
    KnownCategory,
    /// Unlike any of the column's few values.
    NewCategory,
    Unclear,
}

/// Takes the first row, which must exist, for the columns' names if it is `declared` or seems to be
/// them. Its copies, which joining files leaves behind, go with it.
pub(super) fn settle(table: &mut RawTable, declared: Option<bool>) -> Result<(), Refusal> {
    let (rows, noun) = (table.lines.len(), table.line_noun);
    let is_copy = |&row: &usize| table.columns.iter().all(|it| it.cells.have_one_label(row, 0));
    // The first row, and its copies.
    let mut headers: Vec<_> = (0..rows).filter(is_copy).collect();
    let tops = |headers: &[usize]| -> Vec<_> {
        let below = (1..rows).filter(|row| headers.binary_search(row).is_err());
        let top = |RawColumn { cells, .. }: &RawColumn| {
            let others = below.clone().map(|row| cells.text(row));
            top(cells.text(0), others, || recurrences(cells) > headers.len())
        };
        table.columns.iter().map(top).collect()
    };
    let (mut evidence, copies) = (tops(&headers), headers.len() - 1);
    let is_repeated = evidence.contains(&TopCell::WordOverNumbers)
        || is_clear(&evidence) && ROWS_PER_COPY * copies <= rows;
    if copies > 0 && !is_repeated {
        headers.truncate(1);
        evidence = tops(&headers);
    }
    let Some(has_header) = declared.or_else(|| verdict(&evidence)) else {
        let line = table.lines[0];
        return Err(refusal!(
            Ambiguous,
            "{noun} {line} looks partly like column names and partly like data; pass ",
            setting("header", "true"),
            " or ",
            setting("header", "false"),
        ));
    };
    table.format.push(if has_header { "with a header" } else { "no header" }.into());
    table.has_header_row = has_header;
    if has_header {
        if let Some(&first) = headers.get(1) {
            let (copies, line) = (counted(copies, "repeated header"), table.lines[first]);
            let choice = format!("{copies} left out, first at {noun} {line}");
            table.notes.guess(choice, setting("header", "false"));
        }
        for column in &mut table.columns {
            column.name = tidy(column.cells.text(0));
        }
        table.remove(&headers);
    }
    Ok(())
}

/// Leaves out the header's copies from rows that follow those which were [settled](settle).
pub(super) fn remove_copies(table: &mut RawTable) {
    let is_name = |column: &RawColumn, row| {
        let text = column.cells.text(row);
        // Nearly every cell is ruled out by its first letter.
        let is_unlike = |(a, b): (u8, u8)| a != b && a.is_ascii() && b.is_ascii();
        !text.bytes().zip(column.name.bytes()).next().is_some_and(is_unlike)
            && tidy(text) == column.name
    };
    // Numbers for names could be a row of data too.
    let is_telling = |column: &RawColumn| !column.name.is_empty() && !is_number(&column.name);
    if table.has_header_row && table.columns.iter().any(is_telling) {
        let is_copy = |&row: &usize| table.columns.iter().all(|column| is_name(column, row));
        table.remove(&Vec::from_iter((0..table.lines.len()).filter(is_copy)));
    }
}

/// How many rows have the text of the first, which is not a numeral.
fn recurrences(cells: &Cells) -> usize {
    let is_same = |&(index, _): &(usize, &u32)| cells.entry(index).text == cells.text(0);
    cells.uses().iter().enumerate().filter(is_same).map(|(_, &rows)| rows as usize).sum()
}

/// Whether something speaks for `row` being names, and nothing against it.
pub(super) fn is_clearly_header(row: &[RawValue], below: &[SampleRow]) -> bool {
    let others = below.iter().filter(|other| other[..] != *row);
    let column =
        |index: usize| others.clone().filter_map(move |other| Some(&*other.get(index)?.text));
    let top = |(index, cell): (usize, &RawValue)| {
        top(&cell.text, column(index), || column(index).any(|other| other == cell.text))
    };
    is_clear(&row.iter().enumerate().map(top).collect::<Vec<_>>())
}

fn is_clear(tops: &[TopCell]) -> bool {
    (tops.contains(&TopCell::WordOverNumbers) || tops.contains(&TopCell::NewCategory))
        && !tops.contains(&TopCell::KnownCategory)
        && verdict(tops) == Some(true)
}

/// `None` if only the user can tell.
fn verdict(tops: &[TopCell]) -> Option<bool> {
    let (mut numbers, mut outside) = (Vec::new(), 0);
    for top in tops {
        if let TopCell::Number { value, is_outside } = *top {
            numbers.push(value);
            outside += usize::from(is_outside);
        }
    }
    let [word, known, new] =
        [TopCell::WordOverNumbers, TopCell::KnownCategory, TopCell::NewCategory]
            .map(|top| tops.contains(&top));
    // Numbers can be names too: years, wavelengths, a questionnaire's 1 to 30, or pandas's 0, 1, 2.
    let could_be_names =
        !known && numbers.iter().all(|x| x.fract() == 0.0) && numbers.is_sorted_by(|a, b| a < b);
    let counts_up = could_be_names && numbers.windows(2).all(|pair| pair[1] == pair[0] + 1.0);
    let has_lone_label = new && !known;
    match numbers.len() {
        0 if word || !known => Some(true),
        0 => (!new).then_some(false),
        _ if word => could_be_names.then_some(true),
        5.. if counts_up => Some(true),
        count @ 2.. if has_lone_label && outside == count => Some(true),
        count if has_lone_label && (2 * outside >= count || could_be_names && count > 1) => None,
        3.. if counts_up => None,
        _ => Some(false),
    }
}

/// `recurs` tells whether any cell below, however far, has the same text.
fn top<'a>(cell: &str, below: impl Iterator<Item = &'a str>, recurs: impl Fn() -> bool) -> TopCell {
    let parse = |cell: &str| Decimal::Point.parse(cell).or_else(|| Decimal::Comma.parse(cell));
    if looks_missing(cell) {
        return TopCell::Unclear;
    }
    let sample: Vec<_> = below.filter(|cell| !looks_missing(cell)).take(SAMPLE_ROWS).collect();
    if let Some(value) = parse(cell) {
        let others = || sample.iter().filter_map(|other| parse(other));
        let least = others().fold(f64::INFINITY, f64::min);
        let most = others().fold(f64::NEG_INFINITY, f64::max);
        // A sorted column starts just outside the range of the rest.
        let is_outside = value < least - (most - least) || value > most + (most - least);
        return TopCell::Number { value, is_outside };
    }
    if 2 * sample.iter().filter(|cell| is_number(cell)).count() > sample.len() {
        return TopCell::WordOverNumbers;
    }
    let key = fold(cell);
    if sample.iter().any(|other| fold(other) == key) || recurs() {
        TopCell::KnownCategory
    } else if 2 * sample.iter().collect::<HashSet<_>>().len() <= sample.len() {
        TopCell::NewCategory
    } else {
        TopCell::Unclear
    }
}
