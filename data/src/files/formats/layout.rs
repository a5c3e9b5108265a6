//! Judges from a file's first rows where its table starts, and what in it is a comment.

use std::collections::BTreeMap;

use super::header::is_clearly_header;
use crate::files::FileOptions;
use crate::files::missing::looks_missing;
use crate::files::numbers::is_number;
use crate::files::raw::RawValue;

/// The layout is judged from this many rows.
pub(super) const SAMPLE_ROWS: usize = 100;

/// A row's cells, trimmed.
pub(super) type SampleRow = Vec<RawValue<'static>>;

#[derive(Default)]
pub(super) struct TableLayout {
    /// The rows of titles and comments above the table.
    pub rows_above: usize,
    /// The header has no cell for the first column, as R writes it.
    pub lacks_first_name: bool,
    /// Whether a line that starts with `#` may be a comment.
    pub has_comments: bool,
    /// The columns that mostly hold numbers.
    numeric: Vec<usize>,
}

impl TableLayout {
    pub(super) fn of(sample: &[SampleRow], options: &FileOptions) -> Self {
        let from_plain = || sample.iter().skip_while(|row| is_hashed(row));
        let plain = || from_plain().filter(|row| !is_hashed(row));
        // In a column of colours or ticket numbers, most rows start with `#`.
        let has_comments = options.comment.is_none() && 2 * plain().count() > from_plain().count();
        let rows = || sample.iter().filter(|row| !(has_comments && is_hashed(row)));
        let width = commonest(rows().map(Vec::len)).map_or(0, |(width, _)| width);
        let fullest = rows().map(|row| filled(row)).max().unwrap_or(0);
        let is_above = |row: &SampleRow| {
            options.skip.is_none() && is_title(row, width, fullest)
                || options.comment.is_none() && is_hashed(row) && row.len() != width
        };
        let mut rows_above = sample.iter().position(|row| !is_above(row)).unwrap_or(0);
        if has_comments {
            rows_above += comments_that_fit(&sample[rows_above..], is_above, options);
        }
        let holds_numbers = |&column: &usize| {
            let is_numeric =
                |row: &&SampleRow| row.get(column).is_some_and(|cell| is_number(&cell.text));
            2 * rows().filter(is_numeric).count() > rows().count()
        };
        Self {
            rows_above,
            lacks_first_name: lacks_first_name(&sample[rows_above..], has_comments),
            has_comments,
            numeric: (0..width).filter(holds_numbers).collect(),
        }
    }

    /// Whether a row that has the table's width is a comment all the same: it starts like one, and
    /// has words where the table has numbers.
    pub(super) fn is_prose(&self, cells: &[RawValue]) -> bool {
        let is_word =
            |cell: &RawValue| !is_number(cell.text.trim()) && !looks_missing(cell.text.trim());
        opens_like_prose(cells) && self.numeric.iter().any(|&i| cells.get(i).is_some_and(is_word))
    }
}

/// The commonest value, the largest on a tie, and how often it occurs.
pub(super) fn commonest(values: impl Iterator<Item = usize>) -> Option<(usize, usize)> {
    let mut counts = BTreeMap::new();
    for value in values {
        *counts.entry(value).or_insert(0) += 1;
    }
    counts.into_iter().max_by_key(|&(_, count)| count)
}

/// The number of cells up to the last that is filled.
pub(super) fn extent(cells: &[RawValue]) -> usize {
    cells.iter().rposition(RawValue::is_filled).map_or(0, |last| last + 1)
}

pub(super) fn filled(cells: &[RawValue]) -> usize {
    cells.iter().filter(|cell| cell.is_filled()).count()
}

pub(super) fn first_text<'a>(cells: &'a [RawValue]) -> &'a str {
    cells.iter().find(|cell| cell.is_filled()).map_or("", |cell| cell.text.trim_start())
}

pub(super) fn is_hashed(cells: &[RawValue]) -> bool {
    first_text(cells).starts_with('#') && !looks_missing(first_text(cells))
}

fn opens_like_prose(cells: &[RawValue]) -> bool {
    is_hashed(cells) && first_text(cells).trim_start_matches('#').starts_with(' ')
}

/// A row that starts with words and fills at most half of the table's width.
fn is_title(cells: &[RawValue], width: usize, fullest: usize) -> bool {
    !is_number(first_text(cells)) && 2 * filled(cells) <= fullest && extent(cells) < width
}

/// How many of the first rows are comments, though as wide as the table. With no header below them,
/// the last is the header, as NumPy writes it.
fn comments_that_fit(
    rows: &[SampleRow],
    is_above: impl Fn(&SampleRow) -> bool,
    options: &FileOptions,
) -> usize {
    let opening = rows.iter().take_while(|row| is_hashed(row) || is_above(row)).count();
    let prose = rows[..opening].iter().take_while(|row| opens_like_prose(row) || is_above(row));
    match &rows[opening..] {
        _ if options.header == Some(false) => prose.count().min(rows.len() - 1),
        [top, below @ ..] if opening > 0 && is_clearly_header(top, below) => opening,
        _ => (0..opening.min(prose.count() + 1)).rfind(|&row| !is_above(&rows[row])).unwrap_or(0),
    }
}

fn lacks_first_name(rows: &[SampleRow], has_comments: bool) -> bool {
    let [header, below @ ..] = rows else { return false };
    let body = || below.iter().filter(|row| !(has_comments && is_hashed(row)));
    let is_numbered = || body().zip(1..).all(|(row, number)| row[0].text.parse() == Ok(number));
    let padded = || [&[RawValue::default()], &header[..]].concat();
    let width = header.len() + 1;
    body().count() > 1
        && body().all(|row| row.len() >= width && extent(row) <= width)
        && 2 * body().filter(|row| extent(row) == width).count() > body().count()
        && (is_numbered() || is_clearly_header(&padded(), below))
}
