//! The work on one node of a growing tree, which needs nothing of any other node.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use super::block::Tallies;
use super::booster::Problem;
use super::criterion::Criterion;
use super::histogram::Histogram;
use super::pool::{Pool, Pooled};
use super::rows::{self, RowSet, Word};
use super::split::{Candidate, best_split};
use super::sums::Sums;
use crate::Seed;

/// The buffers of one tree, which the next uses again.
#[derive(Default)]
pub(super) struct Workspace {
    /// Each training row's tally. They are atomic only so that threads can fill their parts.
    pub(super) derivatives: Vec<AtomicU64>,
    histograms: Pool<Histogram>,
    summing: Pool<(Vec<u32>, Tallies)>,
    partitioning: Pool<Vec<Word>>,
}

pub(super) struct Node {
    pub(super) rows: RowSet,
    pub(super) sums: Sums,
    pub(super) depth: usize,
    pub(super) seed: Seed,
}

/// A leaf that has a split with some gain.
pub(super) struct Bud {
    node: Node,
    pub(super) split: Candidate,
    /// Without it, both children are summed from their rows.
    pub(super) histogram: Option<Pooled<Histogram>>,
}

impl Bud {
    /// How many rows must be summed to open it.
    pub(super) fn rows_to_sum(&self) -> usize {
        let [left, right] = self.sides();
        left.rows.min(right.rows) as usize
    }

    fn sides(&self) -> [Sums; 2] {
        [self.split.left, self.node.sums - self.split.left]
    }
}

/// The children of a bud, before their own splits are looked for.
pub(super) struct Siblings {
    pub(super) smaller: Node,
    larger: Node,
    is_left_smaller: bool,
    of_parent: Option<Pooled<Histogram>>,
}

/// What the threads that grow one tree share.
#[derive(Clone)]
pub(super) struct Grower<'a> {
    pub(super) problem: &'a Problem<'a>,
    pub(super) criterion: Criterion,
    pub(super) workspace: Arc<Pooled<Workspace>>,
}

impl Grower<'_> {
    /// The left and the right child, if they have a split.
    pub(super) fn open(&self, bud: Bud) -> [Option<Bud>; 2] {
        let Some(siblings) = self.divide(bud) else { return [None, None] };
        let of_smaller = self.sum(&siblings.smaller.rows);
        self.examine(siblings, of_smaller)
    }

    /// Parts a bud's rows, unless neither side could be split in turn.
    pub(super) fn divide(&self, bud: Bud) -> Option<Siblings> {
        let (sides, depth) = (bud.sides(), bud.node.depth + 1);
        if !sides.iter().any(|&sums| self.may_split(sums, depth)) {
            return None;
        }
        let Bud { node, split, histogram } = bud;
        let bins = &self.problem.columns[split.feature].bins;
        let [left, right] =
            rows::partition(&node.rows, split.rule, bins, &mut self.workspace.partitioning.take());
        let child = |rows, side| Node { rows, sums: sides[side], depth, seed: node.seed.nth(side) };
        let (left, right) = (child(left, 0), child(right, 1));
        let is_left_smaller = left.sums.rows <= right.sums.rows;
        let (smaller, larger) = if is_left_smaller { (left, right) } else { (right, left) };
        Some(Siblings { smaller, larger, is_left_smaller, of_parent: histogram })
    }

    /// The histogram of some rows.
    pub(super) fn sum(&self, words: &[Word]) -> Pooled<Histogram> {
        let Workspace { derivatives, histograms, summing, .. } = &**self.workspace;
        let (mut histogram, mut buffers) = (histograms.take(), summing.take());
        let (list, tallies) = &mut *buffers;
        self.problem.layout.sum(rows::list(words, list), derivatives, tallies, &mut histogram);
        histogram
    }

    /// Looks for each child's split.
    pub(super) fn examine(
        &self,
        Siblings { smaller, larger, is_left_smaller, of_parent }: Siblings,
        of_smaller: Pooled<Histogram>,
    ) -> [Option<Bud>; 2] {
        let larger = self.may_split(larger.sums, larger.depth).then(|| match of_parent {
            Some(mut histogram) => {
                histogram.subtract(&of_smaller);
                self.bud(larger, histogram)
            }
            None => {
                let histogram = self.sum(&larger.rows);
                self.bud(larger, histogram)
            }
        });
        let (smaller, larger) = (self.bud(smaller, of_smaller), larger.flatten());
        if is_left_smaller { [smaller, larger] } else { [larger, smaller] }
    }

    pub(super) fn bud(&self, node: Node, histogram: Pooled<Histogram>) -> Option<Bud> {
        if !self.may_split(node.sums, node.depth) {
            return None;
        }
        let split = best_split(self.problem, self.criterion, &histogram, node.seed.nth(2))?;
        Some(Bud { node, split, histogram: Some(histogram) })
    }

    fn may_split(&self, sums: Sums, depth: usize) -> bool {
        sums.rows as usize >= self.problem.settings.limits.rows_to_split(depth)
            && self.criterion.allows_halves(sums)
    }
}
