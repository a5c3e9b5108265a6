//! Ways to give every class the same number of training rows, as imbalanced-learn's samplers do.

pub(super) mod random;
pub(super) mod smote;

use ndarray::{Array2, ArrayView2};

use super::{Fit, Step};
use crate::examples::check_cells;
use crate::{Context, Result, Seed, Training};

pub(super) const NONE: Step =
    Step::new("none", "The training rows stay as they are", Fit::Resample(None)).online();

/// Chooses the rows to train on. It also takes [`crate::Metadata::categories`].
pub(crate) type Resample = fn(Training, &[Option<usize>], Seed, &Context) -> Result<Vec<Draw>>;

/// A row to train on.
#[derive(Clone, Copy)]
pub(crate) struct Draw {
    /// The row whose label, weight, group and place in time it has.
    pub(crate) row: usize,
    /// Another row, and the share of the way to it by which the numbers move.
    towards: Option<(usize, f64)>,
}

impl Draw {
    fn copy(row: usize) -> Self {
        Self { row, towards: None }
    }
}

pub(crate) fn features(
    x: ArrayView2<f64>,
    categories: &[Option<usize>],
    draws: &[Draw],
) -> Array2<f64> {
    Array2::from_shape_fn((draws.len(), x.ncols()), |(at, column)| {
        let Draw { row, towards } = draws[at];
        let value = x[[row, column]];
        match towards.map(|(other, way)| (x[[other, column]], way)) {
            // There is no way to a gap, nor between two categories.
            Some((end, way)) if !end.is_nan() && !is_category(categories, column) => {
                value + way * (end - value)
            }
            _ => value,
        }
    })
}

fn is_category(categories: &[Option<usize>], column: usize) -> bool {
    matches!(categories.get(column), Some(Some(_)))
}

fn rows_by_class(training: Training) -> Vec<Vec<usize>> {
    let mut classes = vec![Vec::new(); training.classes];
    for (row, &label) in training.y.iter().enumerate() {
        classes[label as usize].push(row);
    }
    classes
}

/// Every row, and for each smaller class what `more` makes of its rows and the number it lacks.
fn topped_up(
    training: Training,
    mut more: impl FnMut(&[usize], usize) -> Result<Vec<Draw>>,
) -> Result<Vec<Draw>> {
    let classes = rows_by_class(training);
    let largest = classes.iter().map(Vec::len).max().unwrap_or(0);
    let (rows, width) = (largest * classes.len(), training.x.ncols());
    check_cells(rows, width, "resampling", "use `under`, or `class_weight`")?;
    let mut draws: Vec<_> = (0..training.y.len()).map(Draw::copy).collect();
    for rows in classes.iter().filter(|rows| rows.len() < largest) {
        draws.extend(more(rows, largest - rows.len())?);
    }
    Ok(draws)
}
