//! A fitted tree, and how rows find their leaves in it.
//!
//! Showing each fork in turn to a block of rows takes whole vectors, where a walk down the tree
//! takes one row at a time. So rows are swept through the first forks, and walk only the rest.

use super::MOST_LEAVES;
use super::bins::Column;
use super::rows::WORD;
use crate::Result;
use crate::simd::vectorized;
use crate::stored::{self, BinRule};

/// How many rows are swept together.
const BLOCK: usize = 32 * WORD;
/// A sweep holds a leaf's number in a byte.
const MOST_SWEPT_FORKS: usize = u8::MAX as usize;

/// Which of a feature's bins go right.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Rule {
    /// The bins above `cut`, and perhaps missing values. Some bin stays on the left.
    Above { cut: u8, with_missing: bool },
    /// The bins whose bits are set.
    Among(u32),
}

/// Evaluates `$body` with `$goes_right` as the rule's test of a bin, once compiled for each kind of
/// rule, so that a loop in it has no branch.
macro_rules! with_test {
    ($rule:expr, |$goes_right:ident| $body:expr) => {
        match $rule {
            Rule::Above { cut, with_missing } => {
                // Less 1, the missing bin is the highest. Vectors compare only signed bytes.
                let shift = 128 + u8::from(with_missing);
                let $goes_right =
                    |bin: u8| bin.wrapping_sub(shift) as i8 > cut.wrapping_sub(shift) as i8;
                $body
            }
            Rule::Among(set) => {
                let $goes_right = |bin: u8| set.wrapping_shr(bin.into()) & 1 == 1;
                $body
            }
        }
    };
}
pub(super) use with_test;

impl Rule {
    fn sends_right(self, bin: u8) -> bool {
        with_test!(self, |goes_right| goes_right(bin))
    }
}

/// A byte of ones, or of zeros, as a vector's comparison gives.
#[inline(always)]
pub(super) fn mask(is_set: bool) -> u8 {
    u8::from(is_set).wrapping_neg()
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
    forks: Vec<Fork>,
    /// What each leaf adds to a score.
    steps: Vec<f32>,
    walk: Option<Box<Walk>>,
}

/// The way through the forks that are not swept.
#[derive(Debug)]
struct Walk {
    /// For each leaf of the sweep, the fork that splits it.
    first: Vec<Option<u16>>,
    /// For each fork, those that split its two sides.
    next: Vec<[Option<u16>; 2]>,
}

impl Tree {
    pub(super) fn new(forks: Vec<Fork>, steps: Vec<f32>) -> Self {
        let walk = (forks.len() > MOST_SWEPT_FORKS).then(|| {
            let (mut first, mut next) = (vec![None; steps.len()], vec![[None; 2]; forks.len()]);
            for (at, fork) in forks.iter().enumerate().skip(MOST_SWEPT_FORKS).rev() {
                next[at] = [first[usize::from(fork.leaf)].replace(at as u16), first[at + 1]];
            }
            first.truncate(MOST_SWEPT_FORKS + 1);
            Box::new(Walk { first, next })
        });
        Self { forks, steps, walk }
    }

    /// Moves each score by the step of its row's leaf. The first row is at the start of a word.
    pub(super) fn add_to(&self, scores: &mut [f32], columns: &[Column], first_row: usize) {
        let mut steps = [0.0; MOST_SWEPT_FORKS + 1];
        let swept = self.steps.len().min(steps.len());
        steps[..swept].copy_from_slice(&self.steps[..swept]);
        for (scores, first_row) in scores.chunks_mut(BLOCK).zip((first_row..).step_by(BLOCK)) {
            let leaves = &mut [0; BLOCK][..scores.len().next_multiple_of(WORD)];
            self.sweep(leaves, columns, first_row);
            let scores_and_leaves = scores.iter_mut().zip(&*leaves);
            if let Some(walk) = &self.walk {
                for ((score, &leaf), row) in scores_and_leaves.zip(first_row..) {
                    *score += self.steps[self.walk_on(walk, leaf.into(), columns, row)];
                }
            } else {
                for (score, &leaf) in scores_and_leaves {
                    *score += steps[usize::from(leaf)];
                }
            }
        }
    }

    fn sweep(&self, leaves: &mut [u8], columns: &[Column], first_row: usize) {
        vectorized(
            #[inline(always)]
            || {
                for (fork, new) in self.forks.iter().zip(1..=u8::MAX) {
                    let bins = &columns[fork.feature as usize].bins[first_row..][..leaves.len()];
                    let old = fork.leaf as u8;
                    with_test!(fork.rule, |goes_right| {
                        for (leaf, &bin) in leaves.iter_mut().zip(bins) {
                            *leaf ^= mask((*leaf == old) & goes_right(bin)) & (old ^ new);
                        }
                    });
                }
            },
        );
    }

    fn walk_on(&self, walk: &Walk, mut leaf: usize, columns: &[Column], row: usize) -> usize {
        let mut next = walk.first[leaf];
        while let Some(at) = next.map(usize::from) {
            let Fork { feature, rule, .. } = self.forks[at];
            let goes_right = rule.sends_right(columns[feature as usize].bins[row]);
            leaf = if goes_right { at + 1 } else { leaf };
            next = walk.next[at][usize::from(goes_right)];
        }
        leaf
    }

    pub(super) fn stored(&self) -> stored::Tree<BinRule, f32> {
        let fork = |&Fork { leaf, feature, rule }: &Fork| match rule {
            Rule::Above { cut, with_missing } => {
                (leaf.into(), feature, BinRule::Above { cut, with_missing })
            }
            Rule::Among(bins) => (leaf.into(), feature, BinRule::Among(bins)),
        };
        stored::Tree { forks: self.forks.iter().map(fork).collect(), leaves: self.steps.clone() }
    }

    pub(super) fn load(tree: stored::Tree<BinRule, f32>, features: usize) -> Result<Self> {
        tree.check(features, MOST_LEAVES)?;
        let fork = |(leaf, feature, rule): (u32, _, _)| {
            let rule = match rule {
                BinRule::Above { cut, with_missing } => Rule::Above { cut, with_missing },
                BinRule::Among(bins) => Rule::Among(bins),
            };
            Fork { leaf: leaf as u16, feature, rule }
        };
        Ok(Self::new(tree.forks.into_iter().map(fork).collect(), tree.leaves))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Seed;
    use crate::hgb::bins::Kind;
    use crate::simd::testing::on_every_instruction_set;

    #[test]
    fn rows_reach_the_leaves_that_the_forks_in_turn_would_give() {
        let (mut rng, rows) = (Seed(4).rng(), 1500);
        let column =
            |_| Column::new((0..rows).map(|_| rng.below(32) as u8).collect(), 32, Kind::Ordered);
        let columns: Vec<_> = (0..9).map(column).collect();
        for count in [0, 30, 255, 256, 2000] {
            let fork = |made: usize| {
                let rule = match rng.below(3) {
                    0 => Rule::Among(rng.below(1 << 31) as u32),
                    kind => Rule::Above { cut: 1 + rng.below(30) as u8, with_missing: kind == 1 },
                };
                Fork { leaf: rng.below(made + 1) as u16, feature: rng.below(9) as u32, rule }
            };
            let forks: Vec<_> = (0..count).map(fork).collect();
            let plain = |row: usize| {
                forks.iter().zip(1..).fold(0, |leaf, (fork, new)| {
                    let bin = columns[fork.feature as usize].bins[row];
                    if leaf == fork.leaf && fork.rule.sends_right(bin) { new } else { leaf }
                })
            };
            let tree = Tree::new(forks.clone(), (0..=count).map(|leaf| leaf as f32).collect());
            let scores = on_every_instruction_set(|| {
                let mut scores = vec![0.0; rows - WORD];
                tree.add_to(&mut scores, &columns, WORD);
                scores
            });
            assert_eq!(scores, Vec::from_iter((WORD..rows).map(plain).map(f32::from)));
        }
    }
}
