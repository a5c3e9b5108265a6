//! The steps once they are fitted: from a row of a table to its features.

use ndarray::{Array2, ArrayView1, ArrayView2};

use super::columns::{ColumnSummary, Summaries};
use super::{NumericColumn, Steps};
use crate::examples::too_large;
use crate::{Error, Result};

/// The largest table of features, in cells: 2 GiB.
const MAX_CELLS: usize = 1 << 28;

/// What a table's columns hold. A missing value is NaN, and a category is its index.
#[derive(Clone, Debug, PartialEq)]
pub struct Preprocessing {
    /// For each column, its number of categories; `None` if it is numeric.
    pub categories: Vec<Option<usize>>,
    /// Whether numbers are standardised for a model that names no `scale` step.
    pub scale: bool,
}

impl Preprocessing {
    /// The most categories of one column that get a feature. The others are all zeros.
    pub const MAX_CATEGORIES: usize = 32;

    /// The features of a whole table, fitted on all of it: for describing data, never for testing.
    pub fn describe(&self, x: ArrayView2<f64>) -> Result<Array2<f64>> {
        let rows: Vec<_> = (0..x.nrows()).collect();
        Encoder::fit(Steps::defaults(self.scale), &self.categories, x, &rows)
            .encode_all(x.rows().into_iter())
    }
}

pub(super) trait CategoryEncoding: Send + Sync {
    /// The number of features.
    fn width(&self) -> usize;

    /// Appends the features of a category, or of a missing one.
    fn encode(&self, category: Option<usize>, features: &mut Vec<f64>);

    /// The number of codes, if its one feature is still a category.
    fn codes(&self) -> Option<usize> {
        None
    }
}

#[derive(Clone, Copy)]
pub(super) struct Scaling {
    centre: f64,
    spread: f64,
}

impl Scaling {
    pub(super) fn new(centre: f64, spread: f64) -> Self {
        let spread = match spread {
            // It would turn every value into 0, where NaN gets the error that the column deserves.
            f64::INFINITY => f64::NAN,
            _ if spread > 0.0 => spread,
            _ => 1.0,
        };
        Self { centre, spread }
    }
}

pub(super) struct NumberEncoding {
    fill: f64,
    scaling: Scaling,
    /// Nothing was learnt from a column that had no value, so later values count as gaps.
    was_empty: bool,
}

impl NumberEncoding {
    pub(super) fn fit(steps: Steps, column: &NumericColumn) -> Self {
        let fill = (steps.impute)(column);
        Self { fill, scaling: (steps.scale)(column, fill), was_empty: column.moments.count == 0.0 }
    }

    /// Infinite if the arithmetic overflows, so that NaN always means a gap.
    pub(super) fn encode(&self, value: f64) -> f64 {
        let value = if value.is_nan() || self.was_empty { self.fill } else { value };
        let scaled = (value - self.scaling.centre) / self.scaling.spread;
        if scaled.is_nan() && !value.is_nan() { f64::INFINITY } else { scaled }
    }
}

pub(crate) struct Encoder(Vec<ColumnEncoding>);

enum ColumnEncoding {
    Numeric(NumberEncoding),
    Categorical(Box<dyn CategoryEncoding>),
}

impl Encoder {
    /// Reads `rows` of `x`, and no others.
    pub(crate) fn fit(
        steps: Steps,
        categories: &[Option<usize>],
        x: ArrayView2<f64>,
        rows: &[usize],
    ) -> Self {
        let mut summaries = Summaries::new(categories);
        for &row in rows {
            summaries.observe(x.row(row));
        }
        let fit = |(column, summary): (usize, &ColumnSummary)| match *summary {
            ColumnSummary::Numeric(moments) => {
                let values = &|| rows.iter().map(|&row| x[[row, column]]).collect();
                let column = NumericColumn { moments, rows: rows.len(), values };
                ColumnEncoding::Numeric(NumberEncoding::fit(steps, &column))
            }
            ColumnSummary::Categorical(ref counts) => {
                ColumnEncoding::Categorical((steps.encode)(counts))
            }
        };
        Self(summaries.columns.iter().enumerate().map(fit).collect())
    }

    pub(crate) fn encode_all<'a>(
        &self,
        rows: impl ExactSizeIterator<Item = ArrayView1<'a, f64>>,
    ) -> Result<Array2<f64>> {
        let (count, width) = (rows.len(), self.width());
        if count.saturating_mul(width) > MAX_CELLS {
            return Err(Error::Failed(format!(
                "one-hot encoding gives {count} rows of {width} features, past the limit of \
                 {MAX_CELLS} cells; drop some categorical columns"
            )));
        }
        let mut features = Vec::with_capacity(count * width);
        for row in rows {
            for (encoding, &value) in self.0.iter().zip(row) {
                match encoding {
                    ColumnEncoding::Numeric(encoding) => features.push(encoding.encode(value)),
                    ColumnEncoding::Categorical(encoding) => {
                        encoding.encode(category(value), &mut features);
                    }
                }
            }
        }
        if features.iter().any(|feature| feature.is_infinite()) {
            return Err(too_large());
        }
        Array2::from_shape_vec((count, width), features).map_err(Error::failed)
    }

    /// As [`crate::Metadata::categories`].
    pub(crate) fn categories(&self) -> Vec<Option<usize>> {
        let mut categories = Vec::new();
        for encoding in &self.0 {
            match encoding {
                ColumnEncoding::Numeric(_) => categories.push(None),
                ColumnEncoding::Categorical(encoding) => {
                    categories.extend(std::iter::repeat_n(encoding.codes(), encoding.width()));
                }
            }
        }
        if categories.iter().any(Option::is_some) { categories } else { Vec::new() }
    }

    fn width(&self) -> usize {
        let width = |encoding: &ColumnEncoding| match encoding {
            ColumnEncoding::Numeric(_) => 1,
            ColumnEncoding::Categorical(encoding) => encoding.width(),
        };
        self.0.iter().map(width).sum()
    }
}

pub(super) fn category(value: f64) -> Option<usize> {
    (!value.is_nan()).then_some(value as usize)
}
