//! The shape of a fitted tree, and which leaf each row falls in.

use super::columns::Columns;
use super::kernels::{BLOCK, Kernels, MOST_FORKS_TO_SWEEP, with_kernels};
use crate::{Result, stored};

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
            Walk::new(self, |leaf| leaf).route(columns, leaves);
        }
    }

    pub(super) fn stored<Leaf>(&self, leaves: Vec<Leaf>) -> stored::Tree<f32, Leaf> {
        let forks = self.forks.iter().map(|fork| (fork.leaf, fork.feature, fork.threshold));
        stored::Tree { forks: forks.collect(), leaves }
    }

    /// Also gives the leaves.
    pub(super) fn load<Leaf>(
        tree: stored::Tree<f32, Leaf>,
        features: usize,
    ) -> Result<(Self, Vec<Leaf>)> {
        tree.check(features, MOST_LEAVES)?;
        let fork = |(leaf, feature, threshold)| Fork { leaf, feature, threshold };
        Ok((Self { forks: tree.forks.into_iter().map(fork).collect() }, tree.leaves))
    }
}

/// A tree of at least one fork, laid out for walking down it.
pub(super) struct Walk {
    junctions: Vec<Junction>,
}

#[derive(Clone, Copy)]
struct Junction {
    feature: u32,
    threshold: f32,
    /// On each side another junction, or [`LEAF`] and a label.
    next: [u32; 2],
}

const LEAF: u32 = 1 << 31;
/// A label leaves two bits for marks.
pub(super) const MOST_LEAVES: usize = 1 << 30;

impl Walk {
    pub(super) fn new(tree: &Tree, label: impl Fn(u32) -> u32) -> Self {
        // Going back through the history, this is what has become of each leaf since.
        let mut fates: Vec<_> = (0..tree.leaves() as u32).map(|leaf| LEAF | label(leaf)).collect();
        let mut junctions = Vec::with_capacity(tree.forks.len());
        for (place, &Fork { leaf, feature, threshold }) in tree.forks.iter().enumerate().rev() {
            let left = std::mem::replace(&mut fates[leaf as usize], place as u32);
            junctions.push(Junction { feature, threshold, next: [left, fates[place + 1]] });
        }
        junctions.reverse();
        Self { junctions }
    }

    /// Writes the label of each row's leaf. A block of rows moves down together, a level at a time,
    /// so that their loads overlap.
    pub(super) fn route(&self, columns: &Columns, labels: &mut [u32]) {
        let (junctions, stride) = (&self.junctions[..], columns.padded_rows());
        for (block, reached) in labels.as_chunks_mut::<BLOCK>().0.iter_mut().enumerate() {
            let values = columns.starting_at(block * BLOCK);
            let mut moving: [u8; BLOCK] = std::array::from_fn(|row| row as u8);
            let mut count = BLOCK.min(columns.rows - block * BLOCK);
            reached.fill(0);
            while count > 0 {
                for place in 0..std::mem::take(&mut count).min(BLOCK) {
                    let row = usize::from(moving[place]) % BLOCK;
                    let Junction { feature, threshold, next } = &junctions[reached[row] as usize];
                    let value = values[*feature as usize * stride + row];
                    let next = next[usize::from(value > *threshold)];
                    (reached[row], moving[count % BLOCK]) = (next, row as u8);
                    count += usize::from(next < LEAF);
                }
            }
            for label in reached {
                *label &= !LEAF;
            }
        }
    }

    /// The tree that it was made from, and the label of each leaf.
    pub(super) fn history(&self) -> (Tree, Vec<u32>) {
        let fork = |it: &Junction| Fork { leaf: 0, feature: it.feature, threshold: it.threshold };
        let mut forks: Vec<_> = self.junctions.iter().map(fork).collect();
        let mut labels = vec![0; forks.len() + 1];
        for (place, junction) in self.junctions.iter().enumerate() {
            for (next, leaf) in junction.next.into_iter().zip([forks[place].leaf, place as u32 + 1])
            {
                if next < LEAF {
                    forks[next as usize].leaf = leaf;
                } else {
                    labels[leaf as usize] = next ^ LEAF;
                }
            }
        }
        (Tree { forks }, labels)
    }
}
