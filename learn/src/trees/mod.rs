//! Decision trees, shared by the single tree, the forests and boosting.
//!
//! Splits are scikit-learn's: features are read as 32-bit floats and, but for extra trees, every
//! cut between two distinct values is tried, at their midpoint. Two rules make a tree independent
//! of how it is computed, which leaves the kernels free. Sums are exact, so their order does not
//! matter (see [`criterion::Grid`]), and a node's random draws depend only on the node.

mod boost;
mod columns;
mod criterion;
mod draws;
mod forest;
mod grow;
mod kernels;
mod limits;
mod sorter;
#[cfg(test)]
mod tests;
mod tree;

pub(crate) use boost::{Boosting, MOST_BINS, Problem};
pub(crate) use draws::{draw, draw_unit};
pub(crate) use forest::{Cuts, Forest};
pub(crate) use limits::{Limits, MOST_TREES};

use crate::{Metadata, Training};

/// The weight of each row, at a mean of 1. Only their ratios matter to a tree, and a
/// [`criterion::Grid`] needs to know their size.
pub(crate) fn relative_weights(training: Training, metadata: Metadata, balanced: bool) -> Vec<f64> {
    let mean = metadata.weights.and_then(|weights| crate::mean(weights.iter().copied()));
    let weights = metadata.row_weights(training, balanced).into_iter();
    weights.map(|weight| weight / mean.unwrap_or(1.0)).collect()
}
