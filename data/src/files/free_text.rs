//! Tells free text from the names of categories.

use super::column::ColumnView;
use super::raw::Declared;
use super::roles::Asked;

const FEWEST_MEAN_WORDS: usize = 3;
/// Fewer values than this are a list to choose from, however wordy.
const FEWEST_VALUES: usize = 20;
const MOST_ROWS_PER_VALUE: usize = 10;

/// Whether a column with `distinct` values has several words in a cell, and seldom repeats one.
pub(super) fn is_held_by(column: &ColumnView, distinct: usize) -> bool {
    let cells = column.count_present();
    let words = || column.texts().map(|(_, cell)| cell.split_whitespace().count()).sum::<usize>();
    column.asked == Asked::Nothing
        && matches!(column.declared(), Declared::Nothing | Declared::Strings)
        && distinct >= FEWEST_VALUES
        && distinct * MOST_ROWS_PER_VALUE >= cells
        && words() >= FEWEST_MEAN_WORDS * cells
}

/// Empty for a gap.
pub(super) fn values(column: &ColumnView) -> Vec<String> {
    let value = |row: usize| column.absence(row).is_none().then(|| column.spelling(row).into());
    (0..column.len()).map(|row| value(row).unwrap_or_default()).collect()
}
