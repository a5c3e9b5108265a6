//! Grows a regression tree from histograms, as LightGBM does (Ke et al., 2017).
//!
//! Each feature's values fall in bins of about equal size, and only cuts between bins are tried.
//! Sums are exact, so the larger child's histogram is its parent's minus its sibling's.

use super::Limits;
use super::columns::{Sorted, threshold_between};
use super::criterion::{Criterion, Cut, Weighted, WeightedVariance};
use super::draws::FeatureOrder;
use super::kernels::partition_by;
use super::tree::Tree;
use crate::Seed;
use crate::simd::vectorized;

pub(crate) const MOST_BINS: usize = 256;

/// The weight, the weighted target and the number of some rows, padded to one vector.
type Totals = [f64; 4];

/// For each feature, the totals of each bin.
type Histogram = Vec<[Totals; MOST_BINS]>;

struct BinnedFeature {
    /// The bin of each training row.
    bins: Vec<u8>,
    /// The threshold after each bin but the last.
    edges: Vec<f32>,
}

impl BinnedFeature {
    /// Equal values share a bin, and where the bins suffice every value has its own.
    fn new(data: &Sorted, feature: usize, max_bins: usize) -> Self {
        let (values, order) = (data.columns.column(feature), &data.order(feature)[..data.rows]);
        let mut distinct = data.rows - data.repeats[feature];
        let (mut bins, mut edges, mut start) = (vec![0; data.rows], Vec::new(), 0);
        for (place, pair) in (1..).zip(order.windows(2)) {
            let (previous, value) = (values[pair[0] as usize], values[pair[1] as usize]);
            if previous < value {
                distinct -= 1;
                let bins_left = max_bins - edges.len();
                if distinct < bins_left || (place - start) * bins_left >= data.rows - start {
                    edges.push(threshold_between(previous, value));
                    start = place;
                }
            }
            bins[pair[1] as usize] = edges.len() as u8;
        }
        Self { bins, edges }
    }
}

/// A range of the grower's rows.
#[derive(Clone, Copy)]
struct Node {
    leaf: u32,
    depth: usize,
    start: usize,
    len: usize,
    sum: Weighted,
}

pub(super) struct HistogramGrower {
    features: Vec<BinnedFeature>,
    limits: Limits,
    feature_order: FeatureOrder,
    pub(super) criterion: WeightedVariance,
    rows: Vec<u32>,
    spill: Vec<u32>,
    /// What each row of the node at hand adds to its bins.
    addends: Vec<Totals>,
    spare: Vec<Histogram>,
}

impl HistogramGrower {
    pub(super) fn new(data: &Sorted, limits: Limits, max_bins: usize) -> Self {
        let features = data.columns.features;
        Self {
            features: (0..features).map(|at| BinnedFeature::new(data, at, max_bins)).collect(),
            limits,
            feature_order: FeatureOrder::new(features, limits.features_tried(features)),
            criterion: WeightedVariance::new(data.rows),
            rows: vec![0; data.rows],
            spill: vec![0; data.rows],
            addends: Vec::new(),
            spare: Vec::new(),
        }
    }

    /// Grows `tree` anew on the rows whose count is above 0.
    pub(super) fn grow(&mut self, counts: &[f32], seed: Seed, tree: &mut Tree) {
        tree.forks.clear();
        let mut len = 0;
        for (row, &count) in (0..).zip(&counts[..self.rows.len()]) {
            self.rows[len] = row;
            len += usize::from(count > 0.0);
        }
        let sum = self.criterion.sum(&self.rows[..len]);
        let root = Node { leaf: 0, depth: 0, start: 0, len, sum };
        let mut pending = vec![(root, self.histogram(root))];
        while let Some((node, mut histogram)) = pending.pop() {
            let children = self.split(node, &histogram, seed, tree);
            let Some([small, large]) = children.filter(|[_, large]| self.may_split(*large)) else {
                self.spare.push(histogram);
                continue;
            };
            let of_small = self.histogram(small);
            let parts = of_small.as_flattened().as_flattened();
            for (total, part) in
                histogram.as_flattened_mut().as_flattened_mut().iter_mut().zip(parts)
            {
                *total -= part;
            }
            // With the smaller child next, no more than log₂ rows histograms are ever pending.
            pending.extend([(large, histogram), (small, of_small)]);
        }
    }

    fn may_split(&self, node: Node) -> bool {
        node.len >= self.limits.rows_to_split(node.depth)
    }

    fn histogram(&mut self, node: Node) -> Histogram {
        let empty = || vec![[[0.0; 4]; MOST_BINS]; self.features.len()];
        let mut histogram = self.spare.pop().unwrap_or_else(empty);
        let rows = &self.rows[node.start..][..node.len];
        self.addends.clear();
        self.addends.extend(rows.iter().map(|&row| {
            let Weighted { weight, target } = self.criterion.rows[row as usize];
            [weight, target, 1.0, 0.0]
        }));
        vectorized(
            #[inline(always)]
            || {
                for (totals, feature) in histogram.iter_mut().zip(&self.features) {
                    let bins = &feature.bins[..];
                    totals[..=feature.edges.len()].fill([0.0; 4]);
                    for (&row, &addend) in rows.iter().zip(&self.addends) {
                        let total = &mut totals[usize::from(bins[row as usize])];
                        *total = std::array::from_fn(|lane| total[lane] + addend[lane]);
                    }
                }
            },
        );
        histogram
    }

    /// Makes the best cut of `node`, if it has one, and returns the children, the smaller first.
    fn split(
        &mut self,
        node: Node,
        histogram: &Histogram,
        seed: Seed,
        tree: &mut Tree,
    ) -> Option<[Node; 2]> {
        let range = node.start..node.start + node.len;
        if !self.may_split(node) || self.criterion.is_pure(&self.rows[range.clone()], node.sum) {
            return None;
        }
        let seed = FeatureOrder::node_seed(seed, node.start, node.len);
        let tried = self.limits.features_tried(self.features.len());
        let (mut feature, mut last_bin, mut cut) = (0, 0, Cut::default());
        for turn in 0..self.features.len() {
            if turn >= tried && cut.left > 0 {
                break;
            }
            let rival = self.feature_order.feature(seed, turn);
            let bins = &histogram[rival][..self.features[rival].edges.len()];
            let (rival_bin, rival_cut) = self.best_cut(node, bins);
            if rival_cut.gain > cut.gain {
                (feature, last_bin, cut) = (rival, rival_bin, rival_cut);
            }
        }
        if cut.left == 0 {
            return None;
        }

        let BinnedFeature { bins, edges } = &self.features[feature];
        let left = Node { depth: node.depth + 1, len: cut.left, sum: cut.sum, ..node };
        let right = Node {
            leaf: tree.fork(node.leaf, feature, edges[last_bin]),
            start: node.start + left.len,
            len: node.len - left.len,
            sum: node.sum - left.sum,
            ..left
        };
        if self.may_split(left) || self.may_split(right) {
            let goes_right = |row: u32| usize::from(bins[row as usize]) > last_bin;
            partition_by(&mut self.rows[range], &mut self.spill, goes_right);
        }
        Some(if left.len <= right.len { [left, right] } else { [right, left] })
    }

    /// The first best cut after one of `bins`, and that bin.
    fn best_cut(&self, node: Node, bins: &[Totals]) -> (usize, Cut<Weighted>) {
        let least = self.limits.min_samples_leaf;
        let mean = node.sum.target / node.sum.weight;
        let (mut best, mut best_bin, mut best_sum) = (0, 0, Weighted::default());
        let (mut left, mut sum) = (0, Weighted::default());
        for (bin, &[weight, target, count, _]) in bins.iter().enumerate() {
            left += count as u32 as usize;
            sum = sum + Weighted { weight, target };
            let key = self.criterion.keys.pack(sum.gain(node.sum.weight, mean), left);
            if left.min(node.len - left) >= least && key > best {
                (best, best_bin, best_sum) = (key, bin, sum);
            }
        }
        (best_bin, self.criterion.keys.unpack(best, |_| best_sum))
    }
}
