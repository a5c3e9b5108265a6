//! Grows one tree, a level at a time, without sorting or allocating.
//!
//! Each feature has a list of the tree's rows. A node owns the same range of every list, and within
//! it each list is sorted by its feature. A split partitions the range stably, which keeps that so.

use std::hint::select_unpredictable;

use super::Limits;
use super::columns::{Sorted, threshold_between};
use super::criterion::{Criterion, Cut};
use super::draws::FeatureOrder;
use super::forest::peel::{Peeler, Piece};
use super::kernels::{Kernels, Lookup, Run, SLACK, with_kernels};
use super::tree::Tree;
use crate::Seed;

/// A node that is large and shallow enough to split.
#[derive(Clone, Copy, Default)]
struct Open<S> {
    /// Its number while it is a leaf.
    id: u32,
    start: u32,
    len: u32,
    sum: S,
}

/// A range of the lists whose rows above `highest_left` in `feature` must move to its end.
#[derive(Clone, Copy, Default)]
struct Parting {
    start: u32,
    len: u32,
    feature: u32,
    highest_left: f32,
}

/// A node that is not split.
pub(super) struct Leaf<'a, S> {
    pub(super) id: u32,
    pub(super) rows: &'a [u32],
    pub(super) sum: S,
}

pub(super) struct Grower<'a, C: Criterion> {
    data: &'a Sorted,
    limits: Limits,
    features_tried: usize,
    feature_order: FeatureOrder,
    pub(super) criterion: C,
    /// It splits the large nodes, where the criterion allows.
    pub(super) peeler: Option<Peeler<'a>>,
    /// The list of each feature, with room for every training row and [`SLACK`].
    lists: Vec<u32>,
    spill: Vec<u32>,
    level: Vec<Open<C::Sum>>,
    /// Open nodes of two rows, which need no search. Deep trees are full of them.
    pairs: Vec<(Open<C::Sum>, [u32; 2])>,
    pair_count: usize,
    /// The nodes of the level that split, each with its feature and cut.
    chosen: Vec<Chosen<C::Sum>>,
    /// Those of them with a child to search.
    unsorted: Vec<Parting>,
}

type Chosen<Sum> = (Open<Sum>, usize, Cut<Sum>);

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
            peeler: None,
            lists: vec![0; (data.rows + SLACK) * features],
            spill: vec![0; data.rows + 2 * SLACK],
            level: vec![Open::default(); data.rows / 2 + 2],
            pairs: vec![Default::default(); data.rows / 2 + 2],
            pair_count: 0,
            chosen: Vec::new(),
            unsorted: vec![Parting::default(); data.rows / 2 + 2],
        }
    }

    /// Grows `tree` anew on the rows whose count is above 0, and shows `on_leaf` each leaf.
    pub(super) fn grow(
        &mut self,
        counts: &[f32],
        seed: Seed,
        tree: &mut Tree,
        mut on_leaf: impl FnMut(&mut C, Leaf<C::Sum>),
    ) {
        tree.forks.clear();
        with_kernels!(|kernels| {
            let root = Piece { id: 0, depth: 0, start: 0, len: self.fill(kernels, counts) };
            let pieces = match &mut self.peeler {
                Some(peeler) => &peeler.carve(kernels, &mut self.lists, root, seed, tree)[..],
                None => &[root],
            };
            // One at a time, so that its rows stay in the cache.
            for &piece in pieces {
                let (mut open, mut depth) = (self.plant(piece, &mut on_leaf), piece.depth);
                while open > 0 {
                    depth += 1;
                    self.choose_cuts(kernels, open, seed, &mut on_leaf);
                    open =
                        self.split(kernels, self.limits.rows_to_split(depth), tree, &mut on_leaf);
                }
                self.split_pairs(seed, tree, &mut on_leaf);
            }
        });
    }

    /// Fills the lists, and returns their length.
    #[inline(always)]
    fn fill(&mut self, kernels: impl Kernels, counts: &[f32]) -> usize {
        let mut len = 0;
        for (feature, list) in self.lists.chunks_exact_mut(self.data.rows + SLACK).enumerate() {
            let all = Run { padded: self.data.order(feature), len: self.data.rows };
            len = kernels.filter(all, Lookup::new(counts), list);
        }
        len
    }

    /// Starts on a subtree, and returns the number of open nodes: its root, or none.
    #[inline(always)]
    fn plant(&mut self, piece: Piece, on_leaf: &mut impl FnMut(&mut C, Leaf<C::Sum>)) -> usize {
        let Piece { id, depth, start, len } = piece;
        let rows = &self.lists[start..][..len];
        let sum = self.criterion.sum(rows);
        let node = Open { id, start: start as u32, len: len as u32, sum };
        if len < self.limits.rows_to_split(depth) {
            on_leaf(&mut self.criterion, Leaf { id, rows, sum });
        } else if len == 2 && depth > 0 {
            (self.pairs[0], self.pair_count) = ((node, [rows[0], rows[1]]), 1);
        } else {
            self.level[0] = node;
            return 1;
        }
        0
    }

    /// Finds the best cut of each of the `open` nodes of the level.
    #[inline(always)]
    fn choose_cuts(
        &mut self,
        kernels: impl Kernels,
        open: usize,
        seed: Seed,
        on_leaf: &mut impl FnMut(&mut C, Leaf<C::Sum>),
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
                    let cut = self.best_cut(kernels, &node, feature, best.gain);
                    (best_feature, best) = select_unpredictable(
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
                let rows = &self.lists[start..][..len];
                on_leaf(&mut self.criterion, Leaf { id: node.id, rows, sum: node.sum });
            }
        }
    }

    /// The best cut that parts distinct values and leaves enough rows on each side, or else any cut
    /// that does not beat `record`.
    #[inline(always)]
    fn best_cut(
        &mut self,
        kernels: impl Kernels,
        node: &Open<C::Sum>,
        feature: usize,
        record: u64,
    ) -> Cut<C::Sum> {
        let start = feature * (self.data.rows + SLACK) + node.start as usize;
        let run = Run { padded: &self.lists[start..], len: node.len as usize };
        let (repeats, least) = (self.data.repeats[feature], self.limits.min_samples_leaf);
        let value = |place: usize| self.data.columns.lookup(feature).at(run.padded[place]);
        let allowed =
            |left: usize| (value(left - 1) < value(left)) & (left.min(run.len - left) >= least);
        // Where few cuts are barred, the best of all is seldom one of them.
        if repeats <= self.data.rows / 4 {
            let cut = self.criterion.best_cut(kernels, run, node.sum);
            if (repeats == 0 && least == 1) || cut.gain <= record || allowed(cut.left) {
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
        on_leaf: &mut impl FnMut(&mut C, Leaf<C::Sum>),
    ) -> usize {
        let stride = self.data.rows + SLACK;
        let features = self.data.columns.features;
        let (mut open, mut pairs, mut partings) = (0, self.pair_count, 0);
        for &(node, feature, cut) in &self.chosen {
            let (start, len) = (node.start as usize, node.len as usize);
            let column = self.data.columns.lookup(feature);
            let rows = &self.lists[feature * stride + start..][..len + 1];
            let value = |place: usize| column.at(rows[place]);
            let threshold = threshold_between(value(cut.left - 1), value(cut.left));
            let new = tree.fork(node.id, feature, threshold);

            let left = Open { id: node.id, start: node.start, len: cut.left as u32, sum: cut.sum };
            let right = Open {
                id: new,
                start: node.start + left.len,
                len: node.len - left.len,
                sum: node.sum - left.sum,
            };
            let open_before = open;
            for (child, rows) in [(left, rows), (right, &rows[cut.left..])] {
                // Written to both queues and counted in one, as a branch here is unpredictable.
                let len = child.len as usize;
                self.level[open] = child;
                open += usize::from(len >= least.max(3));
                self.pairs[pairs] = (child, [rows[0], rows[1]]);
                pairs += usize::from((len == 2) & (least == 2));
                if len < least {
                    on_leaf(
                        &mut self.criterion,
                        Leaf { id: child.id, rows: &rows[..len], sum: child.sum },
                    );
                }
            }
            self.unsorted[partings] = Parting {
                start: node.start,
                len: node.len,
                feature: feature as u32,
                highest_left: value(cut.left - 1),
            };
            partings += usize::from(open > open_before);
        }
        for other in 0..features - 1 {
            for &Parting { start, len, feature, highest_left } in &self.unsorted[..partings] {
                let column = self.data.columns.lookup(feature as usize);
                let other = other + usize::from(other >= feature as usize);
                let list = &mut self.lists[other * stride + start as usize..];
                kernels.partition(list, len as usize, column, highest_left, &mut self.spill);
            }
        }
        self.pair_count = pairs;
        open
    }

    /// All features that tell two rows apart do so equally well, so the first of them wins.
    #[inline(always)]
    fn split_pairs(
        &mut self,
        seed: Seed,
        tree: &mut Tree,
        on_leaf: &mut impl FnMut(&mut C, Leaf<C::Sum>),
    ) {
        let columns = &self.data.columns;
        'pairs: for &(node, rows) in &self.pairs[..std::mem::take(&mut self.pair_count)] {
            let seed = FeatureOrder::node_seed(seed, node.start as usize, 2);
            let features =
                if self.criterion.is_pure(&rows, node.sum) { 0 } else { columns.features };
            for turn in 0..features {
                let feature = self.feature_order.feature(seed, turn);
                let values = rows.map(|row| columns.lookup(feature).at(row));
                if values[0] != values[1] {
                    let new = tree.fork(node.id, feature, threshold_between(values[0], values[1]));
                    for side in 0..2 {
                        let id =
                            select_unpredictable(values[side] > values[1 - side], new, node.id);
                        let rows = &rows[side..=side];
                        let sum = self.criterion.sum(rows);
                        on_leaf(&mut self.criterion, Leaf { id, rows, sum });
                    }
                    continue 'pairs;
                }
            }
            on_leaf(&mut self.criterion, Leaf { id: node.id, rows: &rows, sum: node.sum });
        }
    }
}
