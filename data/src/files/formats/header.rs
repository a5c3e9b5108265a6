//! Whether a table's first row names the columns, judged by how it differs from the rows below.

use std::collections::HashSet;

use super::layout::{SAMPLE_ROWS, SampleRow};
use crate::files::error::{Refusal, refusal};
use crate::files::message::setting;
use crate::files::missing::looks_missing;
use crate::files::numbers::{Decimal, is_number};
use crate::files::raw::{RawTable, RawValue};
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
    let is_copy = |row| table.columns.iter().all(|column| column.text(row) == column.text(0));
    let mut is_data: Vec<_> = (0..rows).map(|row| !is_copy(row)).collect();
    let mut copies = is_data.iter().filter(|&&is_data| !is_data).count() - 1;
    let tops = |is_data: &[bool]| -> Vec<_> {
        let below = (1..rows).filter(|&row| is_data[row]);
        let columns = table.columns.iter();
        columns
            .map(|column| top(column.text(0), below.clone().map(|row| column.text(row))))
            .collect()
    };
    let mut evidence = tops(&is_data);
    let is_repeated = evidence.contains(&TopCell::WordOverNumbers)
        || is_clear(&evidence) && ROWS_PER_COPY * copies <= rows;
    if copies > 0 && !is_repeated {
        is_data[1..].fill(true);
        (copies, evidence) = (0, tops(&is_data));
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
    if has_header {
        if let Some(first) = (1..rows).find(|&row| !is_data[row]) {
            let (copies, line) = (counted(copies, "repeated header"), table.lines[first]);
            let choice = format!("{copies} left out, first at {noun} {line}");
            table.notes.guess(choice, setting("header", "false"));
        }
        for column in &mut table.columns {
            column.name = tidy(column.text(0));
        }
        table.retain(&is_data);
    }
    Ok(())
}

/// Whether something speaks for `row` being names, and nothing against it.
pub(super) fn is_clearly_header(row: &[RawValue], below: &[SampleRow]) -> bool {
    let others = below.iter().filter(|other| other[..] != *row);
    let column =
        |index: usize| others.clone().filter_map(move |other| Some(&*other.get(index)?.text));
    let tops: Vec<_> =
        row.iter().enumerate().map(|(index, cell)| top(&cell.text, column(index))).collect();
    is_clear(&tops)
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

fn top<'a>(cell: &str, below: impl Iterator<Item = &'a str> + Clone) -> TopCell {
    let parse = |cell: &str| Decimal::Point.parse(cell).or_else(|| Decimal::Comma.parse(cell));
    if looks_missing(cell) {
        return TopCell::Unclear;
    }
    let mut below = below.filter(|cell| !looks_missing(cell));
    let sample: Vec<_> = below.clone().take(SAMPLE_ROWS).collect();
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
    if sample.iter().any(|other| fold(other) == key) || below.any(|other| other == cell) {
        TopCell::KnownCategory
    } else if 2 * sample.iter().collect::<HashSet<_>>().len() <= sample.len() {
        TopCell::NewCategory
    } else {
        TopCell::Unclear
    }
}
