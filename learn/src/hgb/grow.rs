//! Grows one tree, always splitting the leaf that gains most.
//!
//! A crew opens the most promising leaves ahead of their turn. The tree still takes them in order,
//! so it is the same tree, and a wrong guess only wastes work.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::lanes::LANES;
use super::nodes::{Bud, Grower, Node};
use super::rows::RowSet;
use super::split::Candidate;
use super::together;
use super::tree::{Fork, Tree};
use crate::crew::Crew;
use crate::{Result, Seed};

/// Waiting leaves keep up to this many bins of histograms, at 12 bytes each.
const MOST_KEPT_BINS: usize = if cfg!(test) { 1 << 13 } else { 1 << 23 };

/// The tree of `rows`, whose derivatives are in the grower's workspace.
pub(super) fn grow<'a>(
    grower: &Grower<'a>,
    rows: RowSet,
    seed: Seed,
    crew: Option<&Crew<'_, 'a>>,
) -> Result<Tree> {
    let histogram = match crew {
        Some(crew) => together::sum_root(grower, &rows, crew),
        None => grower.sum(&rows),
    };
    let sums = histogram.total();
    let mut growth = Growth { grower, splits: Vec::new(), closed: 0, queue: BinaryHeap::new() };
    let root = growth.record(grower.bud(Node { rows, sums, depth: 0, seed }, histogram));
    growth.enqueue(root, 0);

    let (mut leaves, mut forks) = (vec![sums], Vec::new());
    let most_forks = grower.problem.settings.max_leaves - 1;
    while forks.len() < most_forks
        && let Some(Entry { leaf: Reverse(leaf), split: number, .. }) = growth.queue.pop()
    {
        grower.problem.context.check()?;
        let Split { candidate: Candidate { feature, rule, left, .. }, .. } = growth.splits[number];
        forks.push(Fork { leaf: leaf as u16, feature: feature as u32, rule });
        leaves.push(leaves[leaf] - left);
        leaves[leaf] = left;
        if forks.len() < most_forks {
            match crew {
                Some(crew) => growth.open_with_others(number, most_forks - forks.len(), crew),
                None => growth.open(number),
            }
            let [left, right] = growth.splits[number].children;
            growth.enqueue(left, leaf);
            growth.enqueue(right, forks.len());
        }
    }
    Ok(Tree::new(forks, leaves.into_iter().map(|leaf| grower.criterion.step(leaf)).collect()))
}

/// A tree while it grows.
struct Growth<'g, 'a> {
    grower: &'g Grower<'a>,
    /// All that have been found, whether or not the tree takes them.
    splits: Vec<Split>,
    /// How many of them have their bud.
    closed: usize,
    /// The splits of the tree's leaves.
    queue: BinaryHeap<Entry>,
}

struct Split {
    candidate: Candidate,
    /// Until it is opened.
    bud: Option<Bud>,
    /// From then on, the numbers of its sides' splits.
    children: [Option<usize>; 2],
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    /// Its bits, which sort as it does.
    gain: u32,
    leaf: Reverse<usize>,
    split: usize,
}

impl<'a> Growth<'_, 'a> {
    /// Returns the number of the bud's split.
    fn record(&mut self, bud: Option<Bud>) -> Option<usize> {
        let mut bud = bud?;
        self.closed += 1;
        if self.closed > self.most_histograms() {
            bud.histogram = None;
        }
        self.splits.push(Split { candidate: bud.split, bud: Some(bud), children: [None; 2] });
        Some(self.splits.len() - 1)
    }

    fn most_histograms(&self) -> usize {
        MOST_KEPT_BINS / (self.grower.problem.layout.lines() * LANES)
    }

    fn entry(&self, split: usize, leaf: usize) -> Entry {
        Entry { gain: self.splits[split].candidate.gain.to_bits(), leaf: Reverse(leaf), split }
    }

    fn enqueue(&mut self, split: Option<usize>, leaf: usize) {
        if let Some(split) = split {
            self.queue.push(self.entry(split, leaf));
        }
    }

    fn adopt(&mut self, parent: usize, children: [Option<Bud>; 2]) {
        self.closed -= 1;
        self.splits[parent].children = children.map(|child| self.record(child));
    }

    fn open(&mut self, split: usize) {
        if let Some(bud) = self.splits[split].bud.take() {
            self.adopt(split, self.grower.open(bud));
        }
    }

    /// Unless `split` is open, opens it and those whose turn will likely come.
    fn open_with_others(&mut self, split: usize, forks_left: usize, crew: &Crew<'_, 'a>) {
        let Some(bud) = self.splits[split].bud.take() else { return };
        let mut buds = vec![(split, bud)];
        // Growth is played forward on what is known. Children yet unknown will take many turns, and
        // while there are few leaves, the weakest may never get one.
        let most_buds = (1 + self.queue.len().div_ceil(2)).min(self.most_histograms() / 2);
        let mut queue = self.queue.clone();
        for _ in 0..forks_left / 2 {
            let Some(Entry { split, .. }) = queue.pop().filter(|_| buds.len() < most_buds) else {
                break;
            };
            buds.extend(self.splits[split].bud.take().map(|bud| (split, bud)));
            let children = self.splits[split].children.into_iter().flatten();
            queue.extend(children.map(|child| self.entry(child, 0)));
        }
        for (split, children) in together::open(self.grower, buds, crew) {
            self.adopt(split, children);
        }
    }
}
