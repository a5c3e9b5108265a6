//! The shape of a fitted tree, and which leaf each row falls in.

use super::columns::Columns;
use super::kernels::{BLOCK, Kernels, MOST_FORKS_TO_SWEEP, with_kernels};

/// Moves the rows of `leaf` whose `feature` is above `threshold` to a new leaf.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Fork {
    pub(super) leaf: u32,
    pub(super) feature: u32,
    pub(super) threshold: f32,
}

/// A tree as the history of its growth: all rows start in leaf 0, and fork `i` makes leaf `i + 1`.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Tree {
    pub(super) forks: Vec<Fork>,
}

/// A node, for walking. A leaf has no `children`.
#[derive(Clone, Copy)]
struct Node {
    /// The place of the first of two.
    children: u32,
    fork: Fork,
}

impl Tree {
    pub(super) fn leaves(&self) -> usize {
        self.forks.len() + 1
    }

    /// Splits `leaf`, and returns the new leaf.
    #[inline(always)]
    pub(super) fn fork(&mut self, leaf: u32, feature: usize, threshold: f32) -> u32 {
        self.forks.push(Fork { leaf, feature: feature as u32, threshold });
        self.forks.len() as u32
    }

    /// Writes the leaf of each row. `leaves` covers the padded rows.
    pub(super) fn route(&self, columns: &Columns, leaves: &mut [u32]) {
        if self.forks.len() <= MOST_FORKS_TO_SWEEP {
            with_kernels!(|kernels| kernels.sweep(&self.forks, columns, leaves));
        } else {
            self.walk(columns, leaves);
        }
    }

    /// Moves a block of rows down together, a level at a time, so that their loads overlap.
    fn walk(&self, columns: &Columns, leaves: &mut [u32]) {
        let nodes = self.nodes();
        for first in (0..leaves.len()).step_by(BLOCK) {
            let mut moving: [_; BLOCK] = std::array::from_fn(|offset| (first + offset, 0));
            let mut count = BLOCK;
            while count > 0 {
                for place in 0..std::mem::take(&mut count) {
                    let (row, at) = moving[place];
                    let Node { children, fork } = nodes[at as usize];
                    let value = columns.column(fork.feature as usize)[row];
                    leaves[row] = fork.leaf;
                    moving[count] = (row, children + u32::from(value > fork.threshold));
                    count += usize::from(children > 0);
                }
            }
        }
    }

    fn nodes(&self) -> Vec<Node> {
        let end = |leaf| Node { children: 0, fork: Fork { leaf, feature: 0, threshold: 0.0 } };
        let mut nodes = vec![end(0)];
        let mut places = vec![0; self.leaves()];
        for (&fork, new) in self.forks.iter().zip(1..) {
            let children = nodes.len();
            nodes[places[fork.leaf as usize]] = Node { children: children as u32, fork };
            nodes.extend([end(fork.leaf), end(new)]);
            (places[fork.leaf as usize], places[new as usize]) = (children, children + 1);
        }
        nodes
    }
}
