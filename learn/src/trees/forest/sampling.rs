//! What sets one tree of a forest apart from the next.

use super::Forest;
use super::descent::Sample;
use crate::trees::criterion::Grid;
use crate::trees::{draw, relative_weights};
use crate::{Metadata, Seed, Training};

pub(super) struct Draws {
    /// On a grid that has room for a bootstrap that draws the heaviest row every time.
    weights: Vec<f64>,
    /// `None` if every tree takes every row.
    rows: Option<Seed>,
    pub(super) features: Seed,
}

impl Draws {
    pub(super) fn new(forest: &Forest, training: Training, metadata: Metadata, seed: Seed) -> Self {
        let weights = relative_weights(training, metadata, forest.balanced);
        let grid = Grid::new(weights.len() as f64 * weights.iter().copied().fold(1.0, f64::max));
        Self {
            weights: weights.into_iter().map(|weight| grid.round_weight(weight)).collect(),
            rows: forest.bootstrap.then(|| seed.derive("rows")),
            features: seed.derive("features"),
        }
    }

    /// `None` if all are 1.
    pub(super) fn weights(&self) -> Option<&[f64]> {
        self.weights.iter().any(|&weight| weight != 1.0).then_some(&self.weights)
    }

    /// Updates how often each row is in the tree, from all ones at first. The odds that a row comes
    /// up 256 times are below 1 in 256 factorial, so a byte will do.
    pub(super) fn count<T: From<u8> + Copy + std::ops::AddAssign>(
        &self,
        tree: usize,
        counts: &mut [T],
    ) {
        if let Some(seed) = self.rows.map(|seed| seed.nth(tree)) {
            counts.fill(T::from(0));
            for index in 0..counts.len() {
                counts[draw(seed, index, counts.len())] += T::from(1);
            }
        }
    }

    /// Each row's weight in a tree. A row drawn several times is not copied, but weighs more.
    pub(super) fn weigh(&self, counts: &[f32]) -> impl Iterator<Item = f64> {
        counts.iter().zip(&self.weights).map(|(&count, weight)| f64::from(count) * weight)
    }
}

/// The training rows, numbered anew in the order of their classes.
pub(super) struct ByClass<'a> {
    pub(super) draws: &'a Draws,
    /// The old number of each.
    pub(super) order: Vec<u32>,
    labels: Vec<u32>,
    weights: Option<Vec<f64>>,
}

impl<'a> ByClass<'a> {
    pub(super) fn new(labels: &[u32], draws: &'a Draws) -> Self {
        let mut order: Vec<_> = (0..labels.len() as u32).collect();
        order.sort_by_key(|&row| labels[row as usize]);
        let rows = || order.iter().map(|&row| row as usize);
        let weights = draws.weights().map(|weights| rows().map(|row| weights[row]).collect());
        Self { draws, labels: rows().map(|row| labels[row]).collect(), weights, order }
    }

    /// `None` if all are 1.
    pub(super) fn weights(&self) -> Option<&[f64]> {
        self.weights.as_deref()
    }

    /// Updates `counts`, and writes the rows of a tree to the front of `samples`.
    pub(super) fn sample<'s>(
        &self,
        tree: usize,
        counts: &mut [u8],
        samples: &'s mut [Sample],
    ) -> &'s mut [Sample] {
        self.draws.count(tree, counts);
        let mut len = 0;
        for ((&old, &class), row) in self.order.iter().zip(&self.labels).zip(0..) {
            let count = counts[old as usize];
            samples[len] = Sample::new(row, class, count);
            len += usize::from(count > 0);
        }
        &mut samples[..len]
    }
}
