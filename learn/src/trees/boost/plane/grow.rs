//! Grows several trees at once.
//!
//! A node has a list of its rows for each feature. A cut leaves the children's lists by its own
//! feature in place, and deals out the other list to fresh memory. Nodes of like size are taken
//! together and padded to the same length, so that their loops have no end to mispredict.

use std::hint::select_unpredictable;
use std::ops::Range;

use super::MOST_ROWS;
use super::kernels::{Entry, OVERRUN, PlaneKernels, Scan, Sides, Sums, other_rank, target};
use super::node::{LARGE, Node, Queues, TREES};
use super::ranks::{Axes, Fork};
use crate::Seed;
use crate::trees::Limits;
use crate::trees::criterion::{Keys, is_constant};
use crate::trees::kernels::with_kernels;

/// A node's variance is at least the gain of any cut, so only one with less can be pure.
const FAINT_GAIN: f64 = 1.01 * f64::EPSILON;

/// The feature that a node tries first, and the key of each feature's best cut. If it tries only
/// one, both keys are that one's.
#[derive(Clone, Copy, Default)]
struct Scanned {
    first: usize,
    keys: [u64; 2],
}

/// A list to deal out: the arguments of [`PlaneKernels::deal`].
#[derive(Clone, Copy, Default)]
struct Deal {
    from: u32,
    to: u32,
    fours: u16,
    highest_left: u16,
    right: u16,
}

pub(super) struct Grove<'a> {
    axes: &'a Axes,
    keys: Keys,
    max_depth: usize,
    tries_both: bool,
    /// Of each tree.
    seeds: [Seed; TREES],
    fork_counts: [usize; TREES],
    forks: [[Fork; MOST_ROWS]; TREES],
    queues: Queues,
    /// All lists, which take up the first `used` entries.
    entries: Vec<Entry>,
    used: usize,
    /// Of the generation at hand.
    scanned: Vec<Scanned>,
    sums: Vec<Sums>,
    deals: Vec<Deal>,
}

impl<'a> Grove<'a> {
    /// For trees of `rows` in all.
    pub(super) fn new(axes: &'a Axes, keys: Keys, rows: usize, limits: Limits) -> Self {
        Self {
            axes,
            keys,
            max_depth: limits.max_depth.unwrap_or(usize::MAX),
            tries_both: limits.features_tried(2) == 2,
            seeds: [Seed(0); TREES],
            fork_counts: [0; TREES],
            forks: [[Fork::default(); MOST_ROWS]; TREES],
            queues: Queues::new(rows, limits),
            entries: Vec::new(),
            used: 0,
            scanned: vec![Scanned::default(); rows / 2],
            sums: vec![Sums::default(); rows / 2 + 1],
            deals: vec![Deal::default(); rows / 2 + 1],
        }
    }

    pub(super) fn forks(&self, tree: usize) -> &[Fork] {
        &self.forks[tree][..self.fork_counts[tree]]
    }

    pub(super) fn clear(&mut self) {
        (self.used, self.fork_counts) = (0, [0; TREES]);
        self.queues.clear();
    }

    /// Starts `tree` on `len` rows whose targets add up to `sum`. The caller fills in the lists:
    /// the first from entry 1, and the second from entry `len + 1`.
    pub(super) fn plant(&mut self, tree: usize, seed: Seed, len: usize, sum: f64) -> &mut Sides {
        self.seeds[tree] = seed;
        let start = self.used;
        self.used += 2 * len + 1;
        self.make_room();
        let root = Node::root(tree, self.max_depth, [start + 1, start + len + 1], len, sum);
        self.queues.push(root, true);
        sides(&mut self.entries, start)
    }

    #[inline(always)]
    fn make_room(&mut self) {
        let needed = self.used + size_of::<Sides>() / size_of::<Entry>();
        if self.entries.len() < needed {
            self.entries.resize(needed, 0);
        }
    }

    pub(super) fn grow(&mut self) {
        self.split_queue::<LARGE>();
        self.split_queue::<5>();
        self.split_queue::<4>();
        self.split_queue::<3>();
        self.split_queue::<2>();
        self.split_pairs();
    }

    /// Splits the nodes of a queue, and their children that join it, a generation at a time. Each
    /// pass is short, so that the processor can overlap one node with the next.
    fn split_queue<const QUEUE: usize>(&mut self) {
        let mut places = self.queues.places(QUEUE);
        while !places.is_empty() {
            if self.tries_both {
                self.scan::<QUEUE, 2>(places.clone());
            } else {
                self.scan::<QUEUE, 1>(places.clone());
            }
            self.used += OVERRUN;
            let fresh = self.used;
            let deals = self.cut::<QUEUE>(places.clone());
            self.make_room();
            self.deal::<QUEUE>(deals, fresh);
            places = places.end..self.queues.places(QUEUE).end;
        }
    }

    #[inline(always)]
    fn scan<const QUEUE: usize, const TRIED: usize>(&mut self, places: Range<usize>) {
        with_kernels!(|kernels| {
            let (entries, mut sums, keys) = (&self.entries[..], &mut self.sums[..], self.keys);
            for (node, scanned) in self.queues.nodes[places].iter().zip(&mut self.scanned) {
                let (first, len) = (node.first_feature(&self.seeds), node.len());
                let (fours, starts) = (fours::<QUEUE>(len), node.lists(first * (2 - TRIED)));
                let lists = std::array::from_fn(|at| &entries[starts[at] - 1..][..4 * fours + 1]);
                let scan = Scan { len, fours, mean: node.sum / f64::from(len as u32), keys };
                let own_sums;
                (own_sums, sums) = sums.split_at_mut(fours);
                let keys = kernels.scan_lists::<TRIED>(lists, scan, own_sums);
                *scanned = Scanned { first, keys: [keys[0], keys[TRIED - 1]] };
            }
        });
    }

    /// Makes the best cuts, and returns how many lists there are to deal out.
    #[inline(always)]
    fn cut<const QUEUE: usize>(&mut self, places: Range<usize>) -> usize {
        with_kernels!(|_kernels| {
            let (entries, mask) = (&self.entries[..], self.keys.mask);
            let (mut first_sums, mut used, mut deals) = (0, self.used, 0);
            for (place, &Scanned { first, keys }) in places.zip(&self.scanned) {
                let node = self.queues.nodes[place];
                let (len, fours, sums) = (node.len(), fours::<QUEUE>(node.len()), first_sums);
                first_sums += fours;
                let feature = usize::from((keys[1] | mask) + first as u64 > keys[0] | mask);
                let key = select_unpredictable(feature == 1, keys[1], keys[0]);
                if key < FAINT_GAIN.to_bits()
                    && is_pure(&entries[node.lists(0)[0]..][..len], node.sum)
                {
                    continue;
                }
                let (left, [own, other]) = ((!key & mask) as usize, node.lists(feature));
                let sums = &self.sums[sums + (left - 1) / 4].0;
                let sum = sums[feature & usize::from(self.tries_both)][(left - 1) % 4];
                let rank = |place| self.axes.rank(feature, other_rank(entries[own + place]));
                let (high, low, tree) = (rank(left), rank(left - 1), node.tree());
                let new = self.fork_counts[tree] + 1;
                self.forks[tree][(new - 1) % MOST_ROWS] =
                    Fork::new(node.leaf(), feature, low, high);
                self.fork_counts[tree] = new;

                let right = left + 4 * fours - len + 4;
                let children = node.children((feature, left, sum), new, [used, used + right]);
                let may_split = node.children_may_split();
                let queues = self.queues.push(children[0], may_split)
                    | self.queues.push(children[1], may_split);
                let [fours, highest_left, right] = [fours, low, right].map(|field| field as u16);
                self.deals[deals] =
                    Deal { from: other as u32, to: used as u32, fours, highest_left, right };
                deals += usize::from(queues > 0);
                used += 4 * usize::from(fours) + 4;
            }
            self.used = used;
            deals
        })
    }

    /// Fills the lists from entry `fresh` on.
    #[inline(always)]
    fn deal<const QUEUE: usize>(&mut self, count: usize, fresh: usize) {
        with_kernels!(|kernels| {
            let (old, new) = self.entries.split_at_mut(fresh);
            for deal in &self.deals[..count] {
                let fours = fours::<QUEUE>(4 * usize::from(deal.fours));
                let list = old[deal.from as usize..][..4 * fours].as_chunks().0;
                let sides = sides(new, deal.to as usize - fresh);
                kernels.deal(list, deal.highest_left.into(), sides, deal.right.into());
            }
        });
    }

    /// Both features tell two rows apart equally well, so the first wins.
    fn split_pairs(&mut self) {
        for node in &self.queues.nodes[self.queues.places(1)] {
            let (feature, tree) = (node.first_feature(&self.seeds), node.tree());
            let pair = &self.entries[node.lists(feature)[0]..][..2];
            let [low, high] = [0, 1].map(|side| self.axes.rank(feature, other_rank(pair[side])));
            let count = &mut self.fork_counts[tree];
            self.forks[tree][*count % MOST_ROWS] = Fork::new(node.leaf(), feature, low, high);
            // This is what `is_pure` comes to.
            let gap = target(pair[0]) - target(pair[1]);
            *count += usize::from(gap * gap > 4.0 * f64::EPSILON);
        }
    }
}

/// How many times four entries are read of a node of `len` rows.
#[inline(always)]
fn fours<const QUEUE: usize>(len: usize) -> usize {
    if QUEUE == LARGE { len.div_ceil(4) } else { 1 << (QUEUE - 2) }
}

#[inline(always)]
fn sides(entries: &mut [Entry], start: usize) -> &mut Sides {
    entries[start..].first_chunk_mut().expect("room was made")
}

#[inline(never)]
fn is_pure(list: &[Entry], sum: f64) -> bool {
    is_constant(list.len() as f64, sum, list.iter().map(|&entry| (1.0, target(entry))))
}
