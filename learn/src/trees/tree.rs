//! The shape of a fitted tree, and which leaf each row falls in.

use super::columns::Columns;
use super::kernels::{BLOCK, Kernels, with_kernels};

/// Up to this many splits, sweeping the rows once per split beats walking down for each row.
const MOST_SPLITS_TO_SWEEP: usize = 255;

/// Sends the rows of `node` whose `feature` is above `threshold` to one child, and the rest to the
/// other.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Fork {
    pub(super) node: u32,
    pub(super) feature: u32,
    pub(super) threshold: f32,
}

/// Node 0 is the root. Fork `i` makes nodes `2i + 1` (at or below its threshold) and `2i + 2`.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Tree {
    pub(super) forks: Vec<Fork>,
}

impl Tree {
    pub(super) fn nodes(&self) -> usize {
        2 * self.forks.len() + 1
    }

    /// Splits `node`, and returns the number of its first child.
    #[inline(always)]
    pub(super) fn fork(&mut self, node: u32, feature: usize, threshold: f32) -> u32 {
        let first = self.nodes() as u32;
        self.forks.push(Fork { node, feature: feature as u32, threshold });
        first
    }

    /// Writes the node at which each row ends. `leaves` covers the padded rows.
    pub(super) fn route(&self, columns: &Columns, leaves: &mut [u32]) {
        if self.forks.len() <= MOST_SPLITS_TO_SWEEP {
            with_kernels!(|kernels| kernels.sweep(&self.forks, columns, leaves));
        } else {
            self.walk(columns, leaves);
        }
    }

    /// Moves a block of rows down together, a level at a time, so that their loads overlap.
    pub(super) fn walk(&self, columns: &Columns, leaves: &mut [u32]) {
        // A leaf leads to itself. In these steps `node` is the first child.
        let stay = |node| Fork { node, feature: 0, threshold: f32::INFINITY };
        let mut steps: Vec<_> = (0..self.nodes() as u32).map(stay).collect();
        for (fork, node) in self.forks.iter().zip((1..).step_by(2)) {
            steps[fork.node as usize] = Fork { node, ..*fork };
        }
        leaves.fill(0);
        for first in (0..leaves.len()).step_by(BLOCK) {
            let mut moving: [usize; BLOCK] = std::array::from_fn(|offset| first + offset);
            let mut count = BLOCK;
            while count > 0 {
                for place in 0..std::mem::take(&mut count) {
                    let row = moving[place];
                    let step = steps[leaves[row] as usize];
                    let value = columns.column(step.feature as usize)[row];
                    moving[count] = row;
                    count += usize::from(step.node != leaves[row]);
                    leaves[row] = step.node + u32::from(value > step.threshold);
                }
            }
        }
    }
}
