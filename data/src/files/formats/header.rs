//! Whether a table's first row names the columns, judged by how it differs from the rows below.

use std::collections::HashSet;

use super::grid::SAMPLE_ROWS;
use crate::files::Problem;
use crate::files::numbers::{Decimal, is_number};
use crate::files::table::{Cells, Table};
use crate::files::text::{fold, is_missing};

/// What the top cell of a column is, beside the cells below it.
#[derive(Clone, Copy, PartialEq)]
enum Top {
    WordOverNumbers,
    Number(f64),
    /// One of the column's few values.
    KnownCategory,
    /// Unlike any of the column's few values.
    NewCategory,
    Unclear,
}

pub(super) fn has_header(table: &Table) -> Result<bool, Problem> {
    let tops: Vec<_> = table.columns.iter().map(top).collect();
    let numbers: Vec<_> = tops
        .iter()
        .filter_map(|top| if let Top::Number(x) = *top { Some(x) } else { None })
        .collect();
    let [word, known, new] =
        [Top::WordOverNumbers, Top::KnownCategory, Top::NewCategory].map(|top| tops.contains(&top));
    // Numbers can be names too: years, or a questionnaire's 1 to 30, or pandas's 0, 1, 2.
    let could_be_names =
        !known && numbers.iter().all(|x| x.fract() == 0.0) && numbers.is_sorted_by(|a, b| a < b);
    let counts_up = could_be_names && numbers.windows(2).all(|pair| pair[1] == pair[0] + 1.0);
    let verdict = match numbers.len() {
        0 if word || !known => Some(true),
        0 => (!new).then_some(false),
        _ if word => could_be_names.then_some(true),
        5.. if counts_up => Some(true),
        count if counts_up && count >= 3 - usize::from(new) => None,
        _ => Some(false),
    };
    verdict.ok_or_else(|| {
        format!(
            "{} {} looks partly like column names and partly like data; pass --header true or --header false",
            table.unit, table.lines[0],
        )
    })
}

fn top(column: &Cells) -> Top {
    let cell = column.get(0);
    if let Some(number) = Decimal::Point.parse(cell).or_else(|| Decimal::Comma.parse(cell)) {
        return Top::Number(number);
    }
    if is_missing(cell) {
        return Top::Unclear;
    }
    let below = || column.iter().skip(1).filter(|cell| !is_missing(cell));
    let sample: Vec<_> = below().take(SAMPLE_ROWS).collect();
    let is_numeric = 2 * sample.iter().filter(|cell| is_number(cell)).count() > sample.len();
    if is_numeric {
        return Top::WordOverNumbers;
    }
    let key = fold(cell);
    if sample.iter().any(|other| fold(other) == key) || below().any(|other| other == cell) {
        Top::KnownCategory
    } else if 2 * sample.iter().collect::<HashSet<_>>().len() <= sample.len() {
        Top::NewCategory
    } else {
        Top::Unclear
    }
}
