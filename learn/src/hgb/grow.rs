//! Grows one tree, always splitting the leaf that gains most.
//!
//! A crew opens the most promising leaves ahead of their turn. The tree still takes them in order,
//! so it is the same tree, and a wrong guess only wastes work.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::lanes::LANES;
use super::nodes::{Bud, Grower, Node};
use super::rows::RowSet;
use super::sums::Sums;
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
    let mut growth = Growth { grower, leaves: vec![sums], buds: vec![None], queue: [].into() };
    growth.enqueue(0, grower.bud(Node { rows, sums, depth: 0, seed }, histogram));

    let (mut forks, most_forks) = (Vec::new(), grower.problem.settings.max_leaves - 1);
    while forks.len() < most_forks
        && let Some((_, Reverse(leaf))) = growth.queue.pop()
        && let Some(waiting) = growth.buds[leaf].take()
    {
        grower.problem.context.check()?;
        let Waiting { fork, sides: [left, right], state } = *waiting;
        forks.push(fork);
        let [left_bud, right_bud] = match (state, crew) {
            _ if forks.len() == most_forks => [None, None],
            (State::Open(children), _) => children,
            (State::Closed(bud), Some(crew)) => {
                growth.open_with_others(bud, most_forks - forks.len(), crew)
            }
            (State::Closed(bud), None) => growth.open(bud),
        };
        growth.leaves[leaf] = left;
        growth.leaves.push(right);
        growth.buds.push(None);
        growth.enqueue(leaf, left_bud);
        growth.enqueue(forks.len(), right_bud);
    }
    Ok(Tree::new(forks, growth.leaves.iter().map(|&leaf| grower.criterion.step(leaf)).collect()))
}

/// A tree while it grows.
struct Growth<'g, 'a> {
    grower: &'g Grower<'a>,
    leaves: Vec<Sums>,
    /// For each leaf.
    buds: Vec<Option<Box<Waiting>>>,
    /// The leaves that have a split, by the bits of its gain.
    queue: BinaryHeap<(u32, Reverse<usize>)>,
}

struct Waiting {
    fork: Fork,
    sides: [Sums; 2],
    state: State,
}

enum State {
    Closed(Bud),
    /// Its children have been examined.
    Open([Option<Bud>; 2]),
}

impl<'a> Growth<'_, 'a> {
    fn enqueue(&mut self, leaf: usize, bud: Option<Bud>) {
        let Some(mut bud) = bud else { return };
        self.queue.push((bud.split.gain.to_bits(), Reverse(leaf)));
        if self.queue.len() * self.grower.problem.layout.lines() * LANES > MOST_KEPT_BINS {
            bud.histogram = None;
        }
        let fork =
            Fork { leaf: leaf as u16, feature: bud.split.feature as u32, rule: bud.split.rule };
        let waiting = Waiting { fork, sides: bud.sides(), state: State::Closed(bud) };
        self.buds[leaf] = Some(Box::new(waiting));
    }

    fn open(&self, bud: Bud) -> [Option<Bud>; 2] {
        let Some(siblings) = self.grower.divide(bud) else { return [None, None] };
        let of_smaller = self.grower.sum(&siblings.smaller.rows);
        self.grower.examine(siblings, of_smaller)
    }

    /// Opens `bud`, and those near enough to the head of the queue that their turn will likely come.
    fn open_with_others(
        &mut self,
        bud: Bud,
        forks_left: usize,
        crew: &Crew<'_, 'a>,
    ) -> [Option<Bud>; 2] {
        let most_at_once = MOST_KEPT_BINS / (self.grower.problem.layout.lines() * LANES) / 2;
        let near = (forks_left / 3).min(self.queue.len().div_ceil(2)).min(most_at_once);
        let head: Vec<_> = std::iter::from_fn(|| self.queue.pop()).take(near).collect();
        let (mut buds, mut places) = (vec![bud], Vec::new());
        for &(_, Reverse(leaf)) in &head {
            if let Some(waiting) = &mut self.buds[leaf] {
                match std::mem::replace(&mut waiting.state, State::Open([None, None])) {
                    State::Closed(bud) => {
                        buds.push(bud);
                        places.push(leaf);
                    }
                    open @ State::Open(_) => waiting.state = open,
                }
            }
        }
        self.queue.extend(head);
        let mut opened = together::open(self.grower, buds, crew).into_iter();
        let own = opened.next().unwrap_or_default();
        for (leaf, children) in places.into_iter().zip(opened) {
            if let Some(waiting) = &mut self.buds[leaf] {
                waiting.state = State::Open(children);
            }
        }
        own
    }
}
