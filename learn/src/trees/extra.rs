//! Grows an extremely randomised tree (Geurts, Ernst and Wehenkel, 2006).
//!
//! A node tries one cut of each feature that it draws, uniform between the feature's least and
//! greatest value there, and keeps the best by Gini impurity. Nothing is sorted by value. Rows stay
//! sorted by class instead, so that a class's weight on the left is a sum over one slice.

use std::ops::Range;

use super::Limits;
use super::columns::Columns;
use super::draws::{FeatureOrder, draw_unit};
use super::kernels::partition_by;
use super::votes::VotingTree;
use crate::Seed;
use crate::simd::vectorized;

/// A range of the grower's rows.
struct Node {
    leaf: u32,
    depth: usize,
    rows: Range<usize>,
}

/// The rows of one class in the node at hand.
struct ClassRun {
    class: u32,
    /// Counted from the node's first row.
    places: Range<usize>,
    weight: f64,
}

#[derive(Clone, Copy)]
struct RandomCut {
    feature: usize,
    threshold: f32,
    /// How many rows go left.
    left: usize,
    /// `Σ lₖ² / L + Σ rₖ² / R`, as in [`super::gini`].
    gain: f64,
}

pub(super) struct ExtraGrower<'a> {
    columns: &'a Columns,
    labels: &'a [u32],
    /// Every training row.
    by_class: &'a [u32],
    limits: Limits,
    features_tried: usize,
    feature_order: FeatureOrder,
    /// The weight of each training row in this tree, on a grid. `None` if all are 1.
    weights: Option<Vec<f64>>,
    rows: Vec<u32>,
    spill: Vec<u32>,
    runs: Vec<ClassRun>,
    /// One feature of the node's rows.
    values: Vec<f32>,
    grown: VotingTree,
}

impl<'a> ExtraGrower<'a> {
    pub(super) fn new(
        columns: &'a Columns,
        labels: &'a [u32],
        by_class: &'a [u32],
        limits: Limits,
    ) -> Self {
        let features_tried = limits.features_tried(columns.features);
        Self {
            columns,
            labels,
            by_class,
            limits,
            features_tried,
            feature_order: FeatureOrder::new(columns.features, features_tried),
            weights: None,
            rows: Vec::new(),
            spill: vec![0; labels.len()],
            runs: Vec::new(),
            values: vec![0.0; labels.len()],
            grown: VotingTree::default(),
        }
    }

    /// Grows a tree on the rows whose weight is above 0.
    pub(super) fn grow(&mut self, weights: Vec<f64>, seed: Seed) -> VotingTree {
        self.rows.clear();
        self.rows.extend(self.by_class.iter().filter(|&&row| weights[row as usize] > 0.0));
        self.weights = weights.iter().any(|&weight| weight != 1.0).then_some(weights);
        self.grown.tree.forks.clear();
        self.grown.votes.clear();
        self.grown.spans = vec![[0; 2]];
        let mut pending = vec![Node { leaf: 0, depth: 0, rows: 0..self.rows.len() }];
        vectorized(
            #[inline(always)]
            || {
                while let Some(node) = pending.pop() {
                    self.find_runs(&node);
                    match self.best_cut(&node, seed) {
                        Some(cut) => pending.extend(self.split(node, cut)),
                        None => self.vote(node.leaf),
                    }
                }
            },
        );
        self.grown.clone()
    }

    #[inline(always)]
    fn find_runs(&mut self, node: &Node) {
        let rows = &self.rows[node.rows.clone()];
        let class_of = |&row: &u32| self.labels[row as usize];
        self.runs.clear();
        let mut start = 0;
        while let Some(class) = rows.get(start).map(class_of) {
            let end = start + rows[start..].partition_point(|row| class_of(row) == class);
            let weight = match &self.weights {
                None => (end - start) as f64,
                Some(weights) => rows[start..end].iter().map(|&row| weights[row as usize]).sum(),
            };
            self.runs.push(ClassRun { class, places: start..end, weight });
            start = end;
        }
    }

    #[inline(always)]
    fn best_cut(&mut self, node: &Node, tree_seed: Seed) -> Option<RandomCut> {
        let (len, features) = (node.rows.len(), self.columns.features);
        if self.runs.len() == 1 || len < self.limits.rows_to_split(node.depth) {
            return None;
        }
        let seed = FeatureOrder::node_seed(tree_seed, node.rows.start, len);
        let (mut best, mut any_varies) = (None::<RandomCut>, false);
        for turn in 0..features {
            // As in scikit-learn, the search goes on for as long as every feature is constant.
            if turn >= self.features_tried && any_varies {
                break;
            }
            let feature = self.feature_order.feature(seed, turn);
            let [least, greatest] = self.gather(node, feature);
            if least < greatest {
                any_varies = true;
                let threshold = threshold_at(draw_unit(seed, features + turn), least, greatest);
                let cut = self.measure(node, feature, threshold);
                let is_allowed = cut.left.min(len - cut.left) >= self.limits.min_samples_leaf;
                if is_allowed && best.is_none_or(|best| cut.gain > best.gain) {
                    best = Some(cut);
                }
            }
        }
        best
    }

    /// Fills `values`, and returns the least and the greatest.
    #[inline(always)]
    fn gather(&mut self, node: &Node, feature: usize) -> [f32; 2] {
        let column = self.columns.lookup(feature);
        let (mut least, mut greatest) = (f32::MAX, f32::MIN);
        for (kept, &row) in self.values.iter_mut().zip(&self.rows[node.rows.clone()]) {
            let value = column.at(row);
            *kept = value;
            least = if least < value { least } else { value };
            greatest = if greatest > value { greatest } else { value };
        }
        [least, greatest]
    }

    /// `values` holds `feature`.
    #[inline(always)]
    fn measure(&self, node: &Node, feature: usize, threshold: f32) -> RandomCut {
        let rows = &self.rows[node.rows.clone()];
        let (mut left, mut totals, mut squares) = (0, [0.0; 2], [0.0; 2]);
        for ClassRun { places, weight, .. } in &self.runs {
            let goes_left = self.values[places.clone()].iter().map(|&x| u32::from(x <= threshold));
            let count: u32 = goes_left.clone().sum();
            let left_weight = match &self.weights {
                None => f64::from(count),
                Some(weights) => (goes_left.zip(&rows[places.clone()]))
                    .map(|(goes_left, &row)| f64::from(goes_left) * weights[row as usize])
                    .sum(),
            };
            left += count as usize;
            for (side, weight) in [left_weight, weight - left_weight].into_iter().enumerate() {
                totals[side] += weight;
                squares[side] += weight * weight;
            }
        }
        let gain = squares[0] / totals[0] + squares[1] / totals[1];
        RandomCut { feature, threshold, left, gain }
    }

    #[inline(always)]
    fn split(&mut self, node: Node, cut: RandomCut) -> [Node; 2] {
        let column = self.columns.lookup(cut.feature);
        let goes_right = |row| column.at(row) > cut.threshold;
        partition_by(&mut self.rows[node.rows.clone()], &mut self.spill, goes_right);
        let new = self.grown.tree.fork(node.leaf, cut.feature, cut.threshold);
        self.grown.spans.push([0; 2]);
        let (depth, middle) = (node.depth + 1, node.rows.start + cut.left);
        [
            Node { leaf: new, depth, rows: middle..node.rows.end },
            Node { leaf: node.leaf, depth, rows: node.rows.start..middle },
        ]
    }

    #[inline(always)]
    fn vote(&mut self, leaf: u32) {
        let VotingTree { spans, votes, .. } = &mut self.grown;
        let (first, total) = (votes.len(), self.runs.iter().map(|run| run.weight).sum::<f64>());
        votes.extend(self.runs.iter().map(|run| (run.class, run.weight / total)));
        spans[leaf as usize] = [first as u32, votes.len() as u32];
    }
}

/// A `share` of the way from `least` to `greatest`, and below the latter even after rounding.
#[inline(always)]
fn threshold_at(share: f64, least: f32, greatest: f32) -> f32 {
    let threshold = (f64::from(least) + share * (f64::from(greatest) - f64::from(least))) as f32;
    if threshold < greatest { threshold } else { least }
}
