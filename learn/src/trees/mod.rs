//! Decision trees, shared by the single tree, the forest and boosting.
//!
//! Splits are scikit-learn's: features are read as 32-bit floats, every cut between two distinct
//! values is tried, and the threshold is their midpoint. Two rules make a tree independent of how
//! it is computed, which leaves the kernels free. Sums are exact, so their order does not matter
//! (see [`criterion::Grid`]), and a node's random draws depend only on the node.

mod boost;
mod classify;
mod columns;
mod criterion;
mod draws;
mod gini;
mod grow;
mod histogram;
mod kernels;
mod limits;
mod loss;
mod regress;
#[cfg(test)]
mod tests;
mod tree;

pub(crate) use boost::{Boosting, Problem};
pub(crate) use classify::Forest;
pub(crate) use histogram::MOST_BINS;
pub(crate) use limits::{Limits, MOST_TREES, optional_count};
