//! The steps on a stream, where each row is encoded by what the rows before it showed.

use ndarray::ArrayView1;

use super::columns::{CategoryCounts, ColumnSummary, Summaries};
use super::encoding::{NumberEncoding, category};
use super::{NumericColumn, Preprocessing, Steps, one_hot};

/// A feature must keep its meaning as rows arrive, so categories take theirs as they first appear.
pub(crate) struct RunningEncoder {
    steps: Steps,
    summaries: Summaries,
}

impl RunningEncoder {
    pub(crate) fn new(steps: Steps, categories: &[Option<usize>]) -> Self {
        Self { steps, summaries: Summaries::new(categories) }
    }

    pub(crate) fn width(&self) -> usize {
        let width = |column: &ColumnSummary| match column {
            ColumnSummary::Numeric(_) => 1,
            ColumnSummary::Categorical(counts) => width(counts),
        };
        self.summaries.columns.iter().map(width).sum()
    }

    pub(crate) fn observe(&mut self, row: ArrayView1<f64>) {
        self.summaries.observe(row.iter().copied());
    }

    /// Appends the row's features.
    pub(crate) fn encode(&self, row: ArrayView1<f64>, features: &mut Vec<f64>) {
        let Summaries { ref columns, rows } = self.summaries;
        for (column, &value) in columns.iter().zip(row) {
            match *column {
                ColumnSummary::Numeric(moments) => {
                    let column = NumericColumn { moments, rows, values: &Vec::new };
                    let Steps { impute, scale, .. } = self.steps;
                    features.push(NumberEncoding::fit(impute, scale, &column).encode(value));
                }
                ColumnSummary::Categorical(ref counts) => {
                    let category = category(value).or(counts.mode);
                    one_hot::indicate(&counts.seen, width(counts), category, features);
                }
            }
        }
    }
}

fn width(column: &CategoryCounts) -> usize {
    column.counts.len().min(Preprocessing::MAX_CATEGORIES)
}
