//! The columns that steps read, and their summaries over the training rows.

use ndarray::ArrayView2;

use super::columns::{ColumnSummary, Summaries};
use super::{DatePart, numbers};
use crate::Extras;
pub(super) use crate::stored::Source;

impl Source {
    #[inline]
    pub(super) fn value(self, x: &ArrayView2<f64>, extras: &Extras, row: usize) -> f64 {
        match self {
            Self::Table(column) => x[[row, column]],
            Self::Date(column, part) => part.of(extras.dates[column][row]),
        }
    }
}

/// The table's columns and then each date's parts, with their numbers of categories.
pub(super) fn sources(
    categories: &[Option<usize>],
    dates: usize,
    parts: &[DatePart],
) -> (Vec<Source>, Vec<Option<usize>>) {
    let table =
        categories.iter().enumerate().map(|(column, &count)| (Source::Table(column), count));
    let dates = (0..dates).flat_map(|column| {
        parts.iter().map(move |part| (Source::Date(column, *part), part.categories()))
    });
    table.chain(dates).unzip()
}

/// A summary of each of the [`sources`].
pub(super) fn summarise(
    sources: &[Source],
    categories: &[Option<usize>],
    x: ArrayView2<f64>,
    extras: Extras,
    rows: &[usize],
) -> Vec<ColumnSummary> {
    let mut summaries = Summaries::new(categories).columns;
    let (mut table_moments, mut others) = (None, Vec::new());
    for (&source, summary) in sources.iter().zip(&mut summaries) {
        match (source, summary) {
            (Source::Table(column), ColumnSummary::Numeric(moments)) => {
                *moments = table_moments.get_or_insert_with(|| numbers::moments(x, rows))[column];
            }
            other => others.push(other),
        }
    }
    for &row in rows {
        for (source, summary) in &mut others {
            summary.observe(source.value(&x, &extras, row));
        }
    }
    summaries
}
