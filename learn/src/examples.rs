//! A data set as arrays, and the checks on a table of features.

use std::slice::ChunksExact;

use ndarray::{Array2, ArrayView1, ArrayView2};

use crate::{Error, Preprocessing, Result};

/// The largest table of features, in cells: 2 GiB.
const MAX_CELLS: usize = 1 << 28;

/// A whole data set, as it was generated or read.
#[derive(Clone, Copy, Debug)]
pub struct Examples<'a> {
    pub x: ArrayView2<'a, f64>,
    /// The labels to learn from.
    pub y: &'a [u32],
    pub classes: usize,
    pub groups: Option<&'a [u32]>,
    /// Whether the rows are in time order, which tuning must then respect.
    pub ordered: bool,
    /// `None` if the columns are numbers with no gaps, which by default stay as they are.
    pub preprocessing: Option<&'a Preprocessing>,
}

impl Examples<'_> {
    /// For each column, its number of categories; `None` if it is numeric.
    pub(crate) fn categories(&self) -> Vec<Option<usize>> {
        self.preprocessing.map_or_else(|| vec![None; self.x.ncols()], |p| p.categories.clone())
    }

    /// Whether numbers are standardised for a model that does not say otherwise.
    pub(crate) fn is_scaled(&self) -> bool {
        self.preprocessing.is_some_and(|preprocessing| preprocessing.scale)
    }
}

pub(crate) fn pick<T: Clone>(values: &[T], places: &[usize]) -> Vec<T> {
    places.iter().map(|&place| values[place].clone()).collect()
}

/// A row-major copy of some rows. ndarray's `select` takes many times as long on narrow tables.
pub fn select_rows(x: ArrayView2<f64>, rows: &[usize]) -> Array2<f64> {
    let mut cells = Vec::with_capacity(rows.len() * x.ncols());
    for &row in rows {
        append_row(x.row(row), &mut cells);
    }
    Array2::from_shape_vec((rows.len(), x.ncols()), cells).expect("each row has added its cells")
}

#[inline]
pub(crate) fn append_row(row: ArrayView1<f64>, cells: &mut Vec<f64>) {
    match row.to_slice() {
        Some(values) => cells.extend_from_slice(values),
        None => cells.extend(row),
    }
}

/// The rows of a table that the pipeline has made, as plain slices.
pub(crate) fn rows<'a>(x: &ArrayView2<'a, f64>) -> Result<ChunksExact<'a, f64>> {
    let cells = x.to_slice().filter(|_| x.ncols() > 0);
    let cells = cells.ok_or_else(|| Error::failed("features must be row-major, and not empty"))?;
    Ok(cells.chunks_exact(x.ncols()))
}

/// Refuses a table that is too large to hold, before `step` makes it.
pub(crate) fn check_cells(rows: usize, width: usize, step: &str, advice: &str) -> Result<()> {
    if rows.saturating_mul(width) <= MAX_CELLS {
        return Ok(());
    }
    Err(Error::Failed(format!(
        "{step} gives {rows} rows of {width} features, past the limit of {MAX_CELLS} cells; {advice}"
    )))
}

pub(crate) fn check_finite(features: &[f64]) -> Result<()> {
    if all_finite(features) { Ok(()) } else { Err(too_large()) }
}

pub(crate) fn too_large() -> Error {
    Error::failed("a feature is infinite, or too large to square; rescale it")
}

pub(crate) fn all_finite<'a>(values: impl IntoIterator<Item = &'a f64>) -> bool {
    values.into_iter().fold(true, |finite, value| finite & value.is_finite())
}
