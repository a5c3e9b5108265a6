//! Grows one tree, a level at a time, without sorting or allocating.
//!
//! Each feature has a list of the tree's rows. A node owns the same range of every list, and within
//! it each list is sorted by its feature. A split partitions the range stably, which keeps that so.

use super::Limits;
use super::columns::{Sorted, threshold_between};
use super::criterion::{Criterion, Cut};
use super::draws::FeatureOrder;
use super::kernels::{Kernels, Run, SLACK, with_kernels};
use super::tree::{Fork, Tree};
use crate::Seed;

/// A node that is large and shallow enough to split.
#[derive(Clone, Copy, Default)]
struct Open<S> {
    id: u32,
    start: u32,
    len: u32,
    sum: S,
}

pub(super) struct Grower<'a, C: Criterion> {
    data: &'a Sorted,
    limits: Limits,
    features_tried: usize,
    feature_order: FeatureOrder,
    pub(super) criterion: C,
    /// The list of each feature, with room for every training row and [`SLACK`].
    lists: Vec<u32>,
    spill: Vec<u32>,
    level: Vec<Open<C::Sum>>,
    /// The nodes of the level that split, each with its feature and cut.
    chosen: Vec<(Open<C::Sum>, usize, Cut<C::Sum>)>,
}

impl<'a, C: Criterion> Grower<'a, C> {
    pub(super) fn new(data: &'a Sorted, limits: Limits, criterion: C) -> Self {
        let features = data.columns.features;
        let features_tried = limits.features_tried(features);
        Self {
            data,
            limits,
            features_tried,
            feature_order: FeatureOrder::new(features, features_tried),
            criterion,
            lists: vec![0; (data.rows + SLACK) * features],
            spill: vec![0; data.rows + 2 * SLACK],
            level: vec![Open::default(); data.rows / 2 + 2],
            chosen: Vec::new(),
        }
    }

    /// Grows `tree` anew on the rows whose count is above 0, and shows `on_leaf` each leaf's number
    /// and rows.
    pub(super) fn grow(
        &mut self,
        counts: &[f32],
        seed: Seed,
        tree: &mut Tree,
        mut on_leaf: impl FnMut(u32, &[u32]),
    ) {
        tree.forks.clear();
        with_kernels!(|kernels| {
            let mut open = self.plant(kernels, counts, &mut on_leaf);
            let mut depth = 0;
            while open > 0 {
                depth += 1;
                self.choose_cuts(kernels, open, seed, &mut on_leaf);
                open = self.split(kernels, self.limits.rows_to_split(depth), tree, &mut on_leaf);
            }
        });
    }

    /// Fills the lists, and returns the number of open nodes: the root, or none.
    #[inline(always)]
    fn plant(
        &mut self,
        kernels: impl Kernels,
        counts: &[f32],
        on_leaf: &mut impl FnMut(u32, &[u32]),
    ) -> usize {
        let mut len = 0;
        for (feature, list) in self.lists.chunks_exact_mut(self.data.rows + SLACK).enumerate() {
            let all = Run { padded: self.data.order(feature), len: self.data.rows };
            len = kernels.filter(all, counts, list);
        }
        let rows = &self.lists[..len];
        if len < self.limits.rows_to_split(0) {
            on_leaf(0, rows);
            return 0;
        }
        self.level[0] = Open { id: 0, start: 0, len: len as u32, sum: self.criterion.sum(rows) };
        1
    }

    /// Finds the best cut of each of the `open` nodes of the level.
    #[inline(always)]
    fn choose_cuts(
        &mut self,
        kernels: impl Kernels,
        open: usize,
        seed: Seed,
        on_leaf: &mut impl FnMut(u32, &[u32]),
    ) {
        self.chosen.clear();
        for place in 0..open {
            let node = self.level[place];
            let (start, len) = (node.start as usize, node.len as usize);
            let (mut best_feature, mut best) = (0, Cut::default());
            if !self.criterion.is_pure(&self.lists[start..][..len], node.sum) {
                let seed = FeatureOrder::node_seed(seed, start, len);
                for turn in 0..self.data.columns.features {
                    let feature = self.feature_order.feature(seed, turn);
                    let cut = self.best_cut(kernels, &node, feature);
                    (best_feature, best) = std::hint::select_unpredictable(
                        cut.gain > best.gain,
                        (feature, cut),
                        (best_feature, best),
                    );
                    // As in scikit-learn, the search goes on for as long as it has found nothing.
                    if turn + 1 >= self.features_tried && best.left > 0 {
                        break;
                    }
                }
            }
            if best.left > 0 {
                self.chosen.push((node, best_feature, best));
            } else {
                on_leaf(node.id, &self.lists[start..][..len]);
            }
        }
    }

    /// The best cut that parts distinct values and leaves enough rows on each side.
    #[inline(always)]
    fn best_cut(
        &mut self,
        kernels: impl Kernels,
        node: &Open<C::Sum>,
        feature: usize,
    ) -> Cut<C::Sum> {
        let start = feature * (self.data.rows + SLACK) + node.start as usize;
        let run = Run { padded: &self.lists[start..], len: node.len as usize };
        let (repeats, least) = (self.data.repeats[feature], self.limits.min_samples_leaf);
        let value = |place: usize| self.data.columns.column(feature)[run.padded[place] as usize];
        let allowed =
            |left: usize| (value(left - 1) < value(left)) & (left.min(run.len - left) >= least);
        // Where few cuts are barred, the best of all is seldom one of them.
        if repeats <= self.data.rows / 4 {
            let cut = self.criterion.best_cut(kernels, run, node.sum);
            if (repeats == 0 && least == 1) || allowed(cut.left) {
                return cut;
            }
        }
        if value(0) == value(run.len - 1) {
            return Cut::default();
        }
        self.criterion.best_allowed_cut(run.rows(), node.sum, allowed)
    }

    /// Makes the chosen cuts, and returns how many children have the `least` rows to stay open.
    #[inline(always)]
    fn split(
        &mut self,
        kernels: impl Kernels,
        least: usize,
        tree: &mut Tree,
        on_leaf: &mut impl FnMut(u32, &[u32]),
    ) -> usize {
        let stride = self.data.rows + SLACK;
        let features = self.data.columns.features;
        let mut open = 0;
        for &(node, feature, cut) in &self.chosen {
            let (start, len) = (node.start as usize, node.len as usize);
            let column = self.data.columns.column(feature);
            let rows = &self.lists[feature * stride + start..][..len];
            let value = |place: usize| column[rows[place] as usize];
            let threshold = threshold_between(value(cut.left - 1), value(cut.left));
            let id = tree.nodes() as u32;
            tree.forks.push(Fork { node: node.id, feature: feature as u32, threshold });

            let left = Open { id, start: node.start, len: cut.left as u32, sum: cut.sum };
            let right = Open {
                id: id + 1,
                start: node.start + left.len,
                len: node.len - left.len,
                sum: node.sum - left.sum,
            };
            let open_before = open;
            for (child, rows) in [(left, &rows[..cut.left]), (right, &rows[cut.left..])] {
                self.level[open] = child;
                open += usize::from(rows.len() >= least);
                if rows.len() < least {
                    on_leaf(child.id, rows);
                }
            }
            if open > open_before {
                for other in 0..features - 1 {
                    let other = other + usize::from(other >= feature);
                    let list = &mut self.lists[other * stride + start..];
                    kernels.partition(list, len, column, threshold, &mut self.spill);
                }
            }
        }
        open
    }
}
