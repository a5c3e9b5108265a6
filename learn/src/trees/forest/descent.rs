//! Grows one tree depth first, touching only the features that each node draws.
//!
//! Rows are numbered by class, and a node's rows stay in order, rising or falling. So each class is
//! one run, and a node is pure if its first and last rows agree. A split copies the rows to the
//! same range of a second buffer, from both ends.

use std::hint::select_unpredictable;
use std::ops::Range;

use super::lanes::{Isa, LANES};
use super::votes::{Ballots, VotingTree};
use crate::trees::Limits;
use crate::trees::draws::FeatureOrder;
use crate::trees::tree::Tree;
use crate::{Context, Result, Seed};

/// A node of this many rows takes long enough to ask whether the fit should stop.
const ROWS_WORTH_A_CHECK: usize = 1 << 14;

/// A row in a tree's sample.
#[derive(Clone, Copy, Default)]
#[repr(align(8))]
pub(super) struct Sample {
    pub(super) row: u32,
    /// The class, above a byte for the count.
    tag: u32,
}

impl Sample {
    pub(super) const MOST_CLASSES: usize = 1 << 24;

    #[inline(always)]
    pub(super) fn new(row: u32, class: u32, count: u8) -> Self {
        Self { row, tag: class << 8 | u32::from(count) }
    }

    #[inline(always)]
    pub(super) fn class(self) -> u32 {
        self.tag >> 8
    }

    /// How often the bootstrap drew it.
    #[inline(always)]
    pub(super) fn count(self) -> u32 {
        self.tag & 0xff
    }

    #[inline(always)]
    pub(super) fn weight(self, weights: Option<&[f64]>) -> f64 {
        f64::from(self.count()) * weights.map_or(1.0, |weights| weights[self.row as usize])
    }
}

/// The places of each class among a node's samples, from the lowest class up.
#[inline(always)]
pub(super) fn class_runs(samples: &[Sample]) -> impl Iterator<Item = Range<usize>> {
    let mut rest = 0..samples.len();
    std::iter::from_fn(move || {
        let (Range { start, end }, samples) = (rest.clone(), &samples[rest.clone()]);
        let (first, last) = (samples.first()?.class(), samples.last()?.class());
        if first == last {
            return Some(std::mem::take(&mut rest));
        }
        let (lowest, rises) = (first.min(last), first < last);
        let middle = start + samples.partition_point(|sample| (sample.class() == lowest) == rises);
        let (front, back) = (start..middle, middle..end);
        rest = select_unpredictable(rises, back.clone(), front.clone());
        Some(select_unpredictable(rises, front, back))
    })
}

/// A node of several classes that is large and shallow enough to split.
pub(super) struct Node<'a> {
    pub(super) samples: &'a [Sample],
    pub(super) is_root: bool,
    pub(super) seed: Seed,
    order: &'a mut FeatureOrder,
}

/// Up to [`LANES`] features of a node, in the order of their turns.
#[derive(Clone, Copy)]
pub(super) struct Batch {
    /// The lanes past `len` hold feature 0.
    pub(super) features: [usize; LANES],
    pub(super) len: usize,
}

impl Batch {
    #[inline(always)]
    pub(super) fn of(feature: usize) -> Self {
        Self { features: [feature, 0, 0, 0, 0, 0, 0, 0], len: 1 }
    }

    #[inline(always)]
    pub(super) fn features(&self) -> &[usize] {
        &self.features[..self.len]
    }
}

impl Node<'_> {
    /// Turns are taken in order, from 0.
    #[inline(always)]
    pub(super) fn feature(&mut self, turn: usize) -> usize {
        self.order.feature(self.seed, turn)
    }

    /// The features of as many of `turns` as fit.
    #[inline(always)]
    pub(super) fn batch(&mut self, turns: Range<usize>) -> Batch {
        let mut batch = Batch { features: [0; LANES], len: turns.len().min(LANES) };
        for (feature, turn) in batch.features.iter_mut().zip(turns) {
            *feature = self.feature(turn);
        }
        batch
    }
}

pub(super) struct Split<P> {
    pub(super) feature: usize,
    pub(super) place: P,
    /// How many rows go left.
    pub(super) left: usize,
}

pub(super) trait Splitter {
    /// Where a feature is cut.
    type Place: Copy;

    /// Chooses a cut, if there is one, and fills `parted` by [`partition`].
    fn split(&mut self, node: Node, parted: &mut [Sample]) -> Option<Split<Self::Place>>;

    /// It is asked once the tree is grown, when the cache misses of many splits can overlap.
    fn threshold(&self, feature: usize, place: Self::Place) -> f32;
}

/// Copies the samples that go left to the front of `parted`, and the others to its back in reverse.
/// Returns how many went left.
#[inline(never)]
pub(super) fn partition(
    samples: &[Sample],
    parted: &mut [Sample],
    goes_right: impl Fn(Sample) -> bool,
) -> usize {
    let mut left = 0;
    for (&sample, unplaced) in samples.iter().zip((0..samples.len()).rev()) {
        let goes_right = goes_right(sample);
        parted[select_unpredictable(goes_right, left + unplaced, left)] = sample;
        left += usize::from(!goes_right);
    }
    left
}

struct Pending {
    leaf: u32,
    depth: usize,
    places: Range<usize>,
}

pub(super) struct Descent<'a, P: Splitter> {
    splitter: P,
    limits: Limits,
    order: FeatureOrder,
    /// The weight of each row, on a grid. `None` if all are 1.
    weights: Option<&'a [f64]>,
    /// For the nodes at odd depths.
    spare: Vec<Sample>,
    tree: Tree,
    /// Of each fork.
    places: Vec<P::Place>,
    ballots: Ballots,
}

impl<'a, P: Splitter> Descent<'a, P> {
    pub(super) fn new(
        splitter: P,
        limits: Limits,
        features: usize,
        weights: Option<&'a [f64]>,
    ) -> Self {
        let order = FeatureOrder::new(features, limits.features_tried(features));
        let (spare, tree, places, ballots) = Default::default();
        Self { splitter, limits, order, weights, spare, tree, places, ballots }
    }

    /// Grows a tree on `samples`, which are in the order of their rows.
    pub(super) fn grow(
        &mut self,
        isa: impl Isa,
        samples: &mut [Sample],
        seed: Seed,
        context: &Context,
    ) -> Result<VotingTree> {
        self.tree.forks.clear();
        self.places.clear();
        self.ballots.reset(samples.len());
        self.spare.resize(samples.len(), Sample::default());
        let mut pending = vec![Pending { leaf: 0, depth: 0, places: 0..samples.len() }];
        isa.run(
            #[inline(always)]
            || {
                while let Some(node) = pending.pop() {
                    if node.places.len() >= ROWS_WORTH_A_CHECK {
                        context.check()?;
                    }
                    if let Some([left, right]) = self.visit(node, samples, seed) {
                        pending.push(right);
                        pending.push(left);
                    }
                }
                for (fork, &place) in self.tree.forks.iter_mut().zip(&self.places) {
                    fork.threshold = self.splitter.threshold(fork.feature as usize, place);
                }
                Ok(VotingTree::new(&self.tree, &self.ballots))
            },
        )
    }

    /// Splits a node in two, or records its votes.
    #[inline(always)]
    fn visit(&mut self, node: Pending, even: &mut [Sample], seed: Seed) -> Option<[Pending; 2]> {
        let Pending { leaf, depth, places: Range { start, end } } = node;
        let (even, odd) = (&mut even[start..end], &mut self.spare[start..end]);
        let (samples, parted) = if depth % 2 == 0 { (&*even, odd) } else { (&*odd, even) };
        let (len, class) = (samples.len(), samples[0].class());
        if class == samples[len - 1].class() {
            self.ballots.unanimous(leaf, class);
            return None;
        }
        let seed = FeatureOrder::node_seed(seed, start, len);
        let node = Node { samples, is_root: depth == 0, seed, order: &mut self.order };
        if len >= self.limits.rows_to_split(depth)
            && let Some(split) = self.splitter.split(node, parted)
        {
            let new = self.tree.fork(leaf, split.feature, f32::NAN);
            self.places.push(split.place);
            let (depth, middle) = (depth + 1, start + split.left);
            return Some([
                Pending { leaf, depth, places: start..middle },
                Pending { leaf: new, depth, places: middle..end },
            ]);
        }
        let weigh = |run: &[Sample]| run.iter().map(|one| one.weight(self.weights)).sum::<f64>();
        let (runs, total) = (samples.chunk_by(|a, b| a.class() == b.class()), weigh(samples));
        self.ballots.divided(leaf, runs.map(|run| (run[0].class(), weigh(run) / total)));
        None
    }
}
