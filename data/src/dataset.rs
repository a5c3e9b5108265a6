//! A labelled table of numbers, whether generated or read from a file.

use ndarray::Array2;

/// Rows of features, each with its class.
#[derive(Clone, Debug, PartialEq)]
pub struct Dataset {
    /// One row per example, row-major. A missing value is NaN; a category is its index.
    pub features: Array2<f64>,
    pub columns: Vec<Column>,
    /// Indices into `classes`.
    pub labels: Vec<u32>,
    /// The names of the classes. Of two, the second is the positive one.
    pub classes: Vec<String>,
    /// Rows that share a number stay on one side of every split.
    pub groups: Option<Vec<u32>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    pub name: String,
    /// The names of the categories; `None` for a numeric column.
    pub categories: Option<Vec<String>>,
}

/// The most values that a data set may hold: 400 MB of them.
#[doc(hidden)]
pub const MAX_CELLS: usize = 50_000_000;
pub(crate) const MAX_COLUMNS: usize = 100_000;
pub(crate) const MAX_CLASSES: usize = 256;
