//! Nodes, packed into a few words, and the queues in which they wait by size.

use super::{MOST_FITS, MOST_ROWS};
use crate::Seed;
use crate::trees::Limits;
use crate::trees::draws::{FeatureOrder, draw};

/// Queue `q` is for nodes of up to `2^q` rows, and this one for all that are larger.
pub(super) const LARGE: usize = 6;

/// A power of two, so that a mask does for a bounds check.
pub(super) const TREES: usize = MOST_FITS.next_power_of_two();

#[derive(Clone, Copy, Default)]
pub(super) struct Node {
    pub(super) sum: f64,
    /// In a half each, where its list of each feature starts.
    lists: u64,
    /// From the lowest quarter up: its number of rows; its number as a leaf, counted on from
    /// [`MOST_ROWS`] times its tree's; the rows in leaves to its left; the levels allowed below it.
    shape: u64,
}

impl Node {
    pub(super) fn root(
        tree: usize,
        levels: usize,
        lists: [usize; 2],
        len: usize,
        sum: f64,
    ) -> Self {
        let [leaf, levels] = [tree * MOST_ROWS, levels.min(MOST_ROWS)].map(|field| field as u64);
        Self { sum, lists: pack(lists, 0), shape: len as u64 | leaf << 16 | levels << 48 }
    }

    #[inline(always)]
    pub(super) fn len(self) -> usize {
        usize::from(self.shape as u16)
    }

    #[inline(always)]
    pub(super) fn leaf(self) -> usize {
        (self.shape >> 16) as usize % MOST_ROWS
    }

    #[inline(always)]
    pub(super) fn tree(self) -> usize {
        (self.shape >> 16) as usize / MOST_ROWS % TREES
    }

    /// Where the list of `feature` starts, and the other.
    #[inline(always)]
    pub(super) fn lists(self, feature: usize) -> [usize; 2] {
        let lists = self.lists.rotate_right(32 * feature as u32);
        [lists as u32 as usize, (lists >> 32) as usize]
    }

    #[inline(always)]
    pub(super) fn children_may_split(self) -> bool {
        self.shape >> 48 > 1
    }

    /// The feature that it tries first, given the seed of each tree.
    #[inline(always)]
    pub(super) fn first_feature(self, seeds: &[Seed; TREES]) -> usize {
        let start = usize::from((self.shape >> 32) as u16);
        draw(FeatureOrder::node_seed(seeds[self.tree()], start, self.len()), 0, 2)
    }

    /// The children of a cut by `feature` after `left` rows that add up to `sum`. The right one is
    /// leaf `new`, and their lists by the other feature start at `others`.
    #[inline(always)]
    pub(super) fn children(
        self,
        (feature, left, sum): (usize, usize, f64),
        new: usize,
        others: [usize; 2],
    ) -> [Self; 2] {
        let ([own, _], below) = (self.lists(feature), self.shape - (1 << 48));
        let moved = (left << 32) - left + ((new - self.leaf()) << 16);
        [
            Self {
                sum,
                lists: pack([own, others[0]], feature),
                shape: below & !0xffff | left as u64,
            },
            Self {
                sum: self.sum - sum,
                lists: pack([own + left, others[1]], feature),
                shape: below + moved as u64,
            },
        ]
    }
}

#[inline(always)]
fn pack([own, other]: [usize; 2], feature: usize) -> u64 {
    (own as u64 | (other as u64) << 32).rotate_left(32 * feature as u32)
}

pub(super) struct Queues {
    pub(super) nodes: Vec<Node>,
    /// Each queue has this many places in `nodes`.
    room: usize,
    ends: [usize; (LARGE + 1).next_power_of_two()],
    /// The queue for each number of rows. Queue 0 is for leaves, and is never read.
    by_len: [u8; 2 * MOST_ROWS],
}

impl Queues {
    /// For trees of `rows` in all.
    pub(super) fn new(rows: usize, limits: Limits) -> Self {
        let queue = |len: usize| match len < limits.min_samples_split {
            true => 0,
            false => len.next_power_of_two().ilog2().min(LARGE as u32) as u8,
        };
        let (nodes, by_len) =
            (vec![Node::default(); (LARGE + 1) * rows], std::array::from_fn(queue));
        Self { nodes, room: rows, ends: Default::default(), by_len }
    }

    pub(super) fn clear(&mut self) {
        self.ends = std::array::from_fn(|queue| queue * self.room);
    }

    /// Where the nodes that have joined `queue` since it was cleared are in `nodes`.
    #[inline(always)]
    pub(super) fn places(&self, queue: usize) -> std::ops::Range<usize> {
        queue * self.room..self.ends[queue]
    }

    /// Returns the queue that `node` joined. A leaf is written too, and not counted, as a branch
    /// here is unpredictable.
    #[inline(always)]
    pub(super) fn push(&mut self, node: Node, may_split: bool) -> usize {
        let by_len = self.by_len[node.len() % self.by_len.len()];
        let queue = usize::from(by_len) % self.ends.len() * usize::from(may_split);
        let end = self.ends[queue];
        self.nodes[end] = node;
        self.ends[queue] = end + usize::from(queue > 0);
        queue
    }
}
