//! Grows one tree, always splitting the leaf that gains most.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use super::booster::Problem;
use super::histogram::subtract;
use super::split::{Candidate, Criterion};
use super::sums::{Sums, quantise};
use super::tree::{Fork, Tree};
use crate::{Context, Result, Seed};

/// Waiting leaves keep up to this many bins of histograms, at 16 bytes each. The children of any
/// other leaf are both summed from their rows.
const MOST_KEPT_BINS: usize = if cfg!(test) { 1 << 11 } else { 1 << 23 };

/// The buffers of one tree, which the next uses again.
#[derive(Default)]
pub(super) struct Grower {
    gradients: Vec<f32>,
    hessians: Vec<f32>,
    /// For each training row.
    derivatives: Vec<Sums>,
    /// The tree's rows, each leaf's together.
    rows: Vec<u32>,
    spill: Vec<u32>,
    spare_histograms: Vec<Vec<Sums>>,
}

struct Leaf {
    /// Its part of [`Grower::rows`].
    rows: Range<usize>,
    sums: Sums,
    depth: usize,
    seed: Seed,
    split: Option<Candidate>,
    histogram: Option<Vec<Sums>>,
}

impl Leaf {
    fn new(first_row: usize, sums: Sums, depth: usize, seed: Seed) -> Self {
        let rows = first_row..first_row + sums.rows();
        Self { rows, sums, depth, seed, split: None, histogram: None }
    }
}

impl Grower {
    /// The tree that moves score number `score`, fitted to the rows of `sample`.
    pub(super) fn grow(
        &mut self,
        problem: &Problem,
        probabilities: &[f32],
        score: usize,
        sample: &[u32],
        seed: Seed,
        context: &Context,
    ) -> Result<Tree> {
        let Problem { settings, loss, .. } = problem;
        self.gradients.resize(loss.rows(), 0.0);
        self.hessians.resize(loss.rows(), 0.0);
        loss.derivatives(probabilities, score, &mut self.gradients, &mut self.hessians);
        let units = quantise(&self.gradients, &self.hessians, &mut self.derivatives);
        sample.clone_into(&mut self.rows);
        self.spill.resize(sample.len(), 0);

        let total =
            sample.iter().fold(Sums::default(), |sum, &r| sum + self.derivatives[r as usize]);
        let mut growth = Growth {
            grower: self,
            problem,
            criterion: Criterion::new(problem, units),
            context,
            leaves: vec![Leaf::new(0, total, 0, seed)],
            waiting: BinaryHeap::new(),
        };
        growth.consider(0, None)?;
        let mut forks = Vec::new();
        while growth.leaves.len() < settings.max_leaves
            && let Some((_, Reverse(leaf))) = growth.waiting.pop()
            && let Some(split) = growth.leaves[leaf].split
        {
            context.check()?;
            growth.split(leaf, split)?;
            forks.push(Fork { leaf: leaf as u16, feature: split.feature as u32, rule: split.rule });
        }
        let Growth { leaves, criterion, .. } = growth;
        let steps = leaves.iter().map(|leaf| criterion.step(leaf.sums)).collect();
        self.spare_histograms.extend(leaves.into_iter().filter_map(|leaf| leaf.histogram));
        Ok(Tree { forks, steps })
    }
}

/// A tree while it grows.
struct Growth<'a> {
    grower: &'a mut Grower,
    problem: &'a Problem<'a>,
    criterion: Criterion<'a>,
    context: &'a Context,
    leaves: Vec<Leaf>,
    /// The leaves that have a split, by the bits of its gain.
    waiting: BinaryHeap<(u32, Reverse<usize>)>,
}

impl Growth<'_> {
    fn split(&mut self, left: usize, split: Candidate) -> Result<()> {
        let Leaf { ref rows, sums, depth, seed, .. } = self.leaves[left];
        let rows = rows.clone();
        let child = |first, sums, side| Leaf::new(first, sums, depth + 1, seed.derive(side));
        let right = self.leaves.len();
        self.leaves.push(child(rows.start + split.left.rows(), sums - split.left, "right"));
        let parent =
            std::mem::replace(&mut self.leaves[left], child(rows.start, split.left, "left"));

        let is_left_smaller = 2 * split.left.rows() <= sums.rows();
        let (smaller, larger) = if is_left_smaller { (left, right) } else { (right, left) };
        if !self.may_split(larger) {
            self.grower.spare_histograms.extend(parent.histogram);
            return Ok(());
        }
        let bins = &self.problem.columns[split.feature].bins;
        split.rule.partition(bins, &mut self.grower.rows[rows], &mut self.grower.spill);
        let (mut of_smaller, mut of_larger) = (None, parent.histogram);
        if let Some(of_parent) = &mut of_larger {
            subtract(of_parent, of_smaller.insert(self.sum(smaller)?));
        }
        self.consider(smaller, of_smaller)?;
        self.consider(larger, of_larger)
    }

    fn may_split(&self, leaf: usize) -> bool {
        let (settings, leaf) = (self.problem.settings, &self.leaves[leaf]);
        self.leaves.len() < settings.max_leaves
            && leaf.rows.len() >= settings.limits.rows_to_split(leaf.depth)
    }

    /// Looks for the split of a new leaf, and has it wait if there is one.
    fn consider(&mut self, number: usize, histogram: Option<Vec<Sums>>) -> Result<()> {
        if !self.may_split(number) {
            self.grower.spare_histograms.extend(histogram);
            return Ok(());
        }
        let histogram = histogram.map_or_else(|| self.sum(number), Ok)?;
        let leaf = &mut self.leaves[number];
        leaf.split = self.criterion.best(&histogram, leaf.sums, leaf.seed);
        if let Some(split) = leaf.split {
            self.waiting.push((split.gain.to_bits(), Reverse(number)));
        }
        if leaf.split.is_some() && self.waiting.len() * histogram.len() <= MOST_KEPT_BINS {
            leaf.histogram = Some(histogram);
        } else {
            self.grower.spare_histograms.push(histogram);
        }
        Ok(())
    }

    /// A leaf's histogram, from its rows.
    fn sum(&mut self, leaf: usize) -> Result<Vec<Sums>> {
        let (layout, leaf) = (&self.problem.layout, &self.leaves[leaf]);
        let Grower { rows, derivatives, spare_histograms, .. } = &mut *self.grower;
        let mut histogram = spare_histograms.pop().unwrap_or_default();
        histogram.resize(layout.bins(), Sums::default());
        layout.sum(
            &rows[leaf.rows.clone()],
            derivatives,
            leaf.sums,
            &mut histogram,
            self.context,
        )?;
        Ok(histogram)
    }
}
