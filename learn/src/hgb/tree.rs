//! A fitted tree, and how rows find their leaves in it.

use super::bins::Column;
use crate::simd::vectorized;

/// How many rows are routed together.
const BLOCK: usize = 1024;

/// Which of a feature's bins go right.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Rule {
    /// The bins above this one. Missing values go left.
    Above(u8),
    /// The bins above this one, and missing values.
    AboveOrMissing(u8),
    /// The bins whose bits are set.
    Among(u32),
}

/// Evaluates `$body` with `$goes_right` as the rule's test of a bin, once compiled for each kind of
/// rule, so that a loop in it has no branch.
macro_rules! with_test {
    ($rule:expr, |$goes_right:ident| $body:expr) => {
        match $rule {
            Rule::Above(cut) => {
                let $goes_right = |bin: u8| bin > cut;
                $body
            }
            Rule::AboveOrMissing(cut) => {
                let $goes_right = |bin: u8| bin.wrapping_sub(1) >= cut;
                $body
            }
            Rule::Among(set) => {
                let $goes_right = |bin: u8| set.wrapping_shr(bin.into()) & 1 == 1;
                $body
            }
        }
    };
}

impl Rule {
    /// Moves the rows that go right behind the others. Both sides keep their order.
    pub(super) fn partition(self, bins: &[u8], rows: &mut [u32], spill: &mut [u32]) {
        let mut right = 0;
        with_test!(self, |goes_right| for at in 0..rows.len() {
            let row = rows[at];
            (rows[at - right], spill[right]) = (row, row);
            right += usize::from(goes_right(bins[row as usize]));
        });
        let left = rows.len() - right;
        rows[left..].copy_from_slice(&spill[..right]);
    }
}

/// The split of a leaf. Its left side keeps the leaf's number, and its right side takes the next.
#[derive(Clone, Copy, Debug)]
pub(super) struct Fork {
    pub(super) leaf: u16,
    pub(super) feature: u32,
    pub(super) rule: Rule,
}

#[derive(Debug)]
pub(super) struct Tree {
    /// In the order in which they were made.
    pub(super) forks: Vec<Fork>,
    /// What each leaf adds to a score.
    pub(super) steps: Vec<f32>,
}

impl Tree {
    /// Moves each row's score by the step of its leaf. Showing each fork in turn to a block of
    /// rows takes whole vectors, where a walk down the tree would take one row at a time.
    pub(super) fn add_to(&self, scores: &mut [f32], columns: &[Column]) {
        vectorized(
            #[inline(always)]
            || {
                for (block, scores) in scores.chunks_mut(BLOCK).enumerate() {
                    let leaves = &mut [0; BLOCK][..scores.len()];
                    for (fork, new) in self.forks.iter().zip(1..=u16::MAX) {
                        let bins = &columns[fork.feature as usize].bins[block * BLOCK..];
                        let old = fork.leaf;
                        with_test!(fork.rule, |goes_right| {
                            for (leaf, &bin) in leaves.iter_mut().zip(bins) {
                                *leaf = if (*leaf == old) & goes_right(bin) { new } else { *leaf };
                            }
                        });
                    }
                    for (score, &mut leaf) in scores.iter_mut().zip(leaves) {
                        *score += self.steps[usize::from(leaf)];
                    }
                }
            },
        );
    }
}
