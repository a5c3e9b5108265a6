//! What a file holds beyond its [`Dataset`]. It is stored under a hash of its own, so that it changes
//! the identity of no task that does not use it.

use crate::{Dataset, GivenSplits};

/// The dates, free text, weights and given splits of a [`Dataset`], in the order of its rows.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Supplement {
    pub dates: Vec<DateColumn>,
    pub texts: Vec<TextColumn>,
    /// Finite, and at least 0.
    pub weights: Option<Vec<f64>>,
    /// How many of the last rows came from a test file.
    pub test_rows: Option<usize>,
    pub splits: Option<GivenSplits>,
}

/// A column of dates, which a [`Dataset`] lacks.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[doc(hidden)]
pub struct DateColumn {
    pub name: String,
    /// Since 1970, with NaN for a gap.
    pub seconds: Vec<f64>,
}

/// A column of free text, which a [`Dataset`] holds only as categories.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[doc(hidden)]
pub struct TextColumn {
    /// The index of those categories among the data set's columns.
    pub column: usize,
    /// Empty for a gap.
    pub values: Vec<String>,
}

impl Supplement {
    /// Whether the data set has all that the file held.
    pub fn is_empty(&self) -> bool {
        !self.has_columns()
            && self.weights.is_none()
            && self.test_rows.is_none()
            && self.splits.is_none()
    }

    /// Whether it has dates or text.
    pub fn has_columns(&self) -> bool {
        !(self.dates.is_empty() && self.texts.is_empty())
    }

    /// The part that bears on every model.
    #[must_use]
    pub fn without_columns(&self) -> Self {
        let (weights, splits) = (self.weights.clone(), self.splits.clone());
        Self { weights, test_rows: self.test_rows, splits, ..Self::default() }
    }

    /// Whether it may be indexed by the rows and columns of `dataset`.
    pub fn fits(&self, dataset: &Dataset) -> bool {
        let (rows, columns) = dataset.features.dim();
        self.dates.iter().all(|dates| dates.seconds.len() == rows)
            && self.texts.iter().all(|text| text.values.len() == rows && text.column < columns)
            && self.weights.iter().all(|weights| weights.len() == rows)
            && self.test_rows.is_none_or(|tests| (1..rows).contains(&tests))
            && self.splits.iter().all(|splits| splits.rows() == rows)
    }
}

/// By the stored form, in which a gap equals a gap.
impl PartialEq for Supplement {
    fn eq(&self, other: &Self) -> bool {
        self.to_bytes() == other.to_bytes()
    }
}

impl Eq for Supplement {}
