//! What a table's columns hold, and whether they are scaled by default.

use ndarray::{Array2, ArrayView2};

use super::{Encoder, FittingRows, Steps};
use crate::{Context, Extras, Metadata, Result, Seed};

/// What a table's columns hold. A missing value is NaN, and a category is its index.
#[derive(Clone, Debug, PartialEq)]
pub struct Preprocessing {
    /// For each column, its number of categories; `None` if it is numeric.
    pub categories: Vec<Option<usize>>,
    /// Whether numbers are standardised for a model that has no `scale` step of its own.
    pub scale: bool,
}

impl Preprocessing {
    /// The most categories of one column that get a feature. The others are all zeros.
    pub const MAX_CATEGORIES: usize = 32;

    /// The features of a whole table, fitted on all of it: for describing data, never for testing.
    pub fn describe(&self, x: ArrayView2<f64>) -> Result<Array2<f64>> {
        // The default steps read no labels.
        let fitting = FittingRows {
            rows: &Vec::from_iter(0..x.nrows()),
            splitter: Metadata::default().splitter(&[]),
            classes: 0,
            seed: Seed(0),
            context: &Context::default(),
        };
        let steps = Steps::defaults(self.scale);
        let (_, features) =
            Encoder::fit(steps, &self.categories, x, Extras::default(), &fitting, true)?;
        Ok(features.unwrap_or_else(|| x.as_standard_layout().into_owned()))
    }
}
