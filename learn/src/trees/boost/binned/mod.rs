//! Grows a regression tree from histograms (Ke et al., 2017), and still finds the exact cuts.
//!
//! Sums are exact, so a histogram gives the same gain for a cut between two bins as a scan of sorted
//! rows does, and the larger child's histogram is its parent's minus its sibling's. A feature of few
//! values has a bin for each. Of any other, a bin's totals bound the gain of the cuts inside it, and
//! only the few bins that might hold the best are opened ([`search`]). With `max_bins`, none is.

mod bins;
mod histogram;
mod search;

use crate::Seed;
use crate::simd::vectorized;
use crate::trees::Limits;
use crate::trees::columns::{Sorted, threshold_between};
use crate::trees::criterion::{Weighted, is_constant};
use crate::trees::draws::FeatureOrder;
use crate::trees::kernels::{Kernels, Lookup, Run, SLACK, with_kernels};
use crate::trees::tree::Tree;
use bins::BinnedFeature;
pub(super) use bins::Binning;
pub(crate) use bins::MOST_BINS;
use histogram::{Histogram, Histograms, Totals};
use search::{Choice, FEW_ROWS, Search};

/// A range of the grower's rows, which are ascending within it.
#[derive(Clone, Copy)]
struct Node {
    leaf: u32,
    depth: usize,
    start: usize,
    len: usize,
    sum: Weighted,
}

pub(super) struct BinnedGrower<'a> {
    data: &'a Sorted,
    limits: Limits,
    is_exact: bool,
    features: Vec<BinnedFeature>,
    feature_order: FeatureOrder,
    histograms: Histograms,
    search: Search<'a>,
    /// Nodes of up to this many rows are searched without histograms.
    few_rows: usize,
    /// 0, 1, 2 and so on, and those of them that are in the bag.
    all_rows: Vec<u32>,
    rows: Vec<u32>,
    spill: Vec<u32>,
    pub(super) targets: Vec<Weighted>,
}

impl<'a> BinnedGrower<'a> {
    pub(super) fn new(data: &'a Sorted, limits: Limits, binning: Binning, weighted: bool) -> Self {
        let (count, is_exact) = (data.columns.features, matches!(binning, Binning::Exact { .. }));
        let features: Vec<_> = (0..count).map(|at| BinnedFeature::new(data, at, binning)).collect();
        let mean_bins = features.iter().map(BinnedFeature::len).sum::<usize>() / count.max(1);
        Self {
            data,
            limits,
            is_exact,
            feature_order: FeatureOrder::new(count, limits.features_tried(count)),
            histograms: Histograms::new(&features, data.rows),
            features,
            search: Search::new(data, limits.min_samples_leaf, weighted || !is_exact),
            few_rows: if is_exact { mean_bins.clamp(2, FEW_ROWS) } else { 0 },
            all_rows: (0..data.rows as u32).chain([0; SLACK]).collect(),
            rows: vec![0; data.rows + SLACK],
            spill: vec![0; data.rows + 2 * SLACK],
            targets: vec![Weighted::default(); data.rows],
        }
    }

    /// Grows `tree` anew on the rows whose count is above 0.
    pub(super) fn grow(&mut self, counts: &[f32], seed: Seed, tree: &mut Tree) {
        tree.forks.clear();
        let all = Run { padded: &self.all_rows, len: self.data.rows };
        let len = with_kernels!(|kernels| kernels.filter(all, Lookup::new(counts), &mut self.rows));
        let add = |sum, &row: &u32| sum + self.targets[row as usize];
        let sum = self.rows[..len].iter().fold(Weighted::default(), add);
        let root = Node { leaf: 0, depth: 0, start: 0, len, sum };
        let mut pending = vec![(root, None)];
        while let Some((node, mut histogram)) = pending.pop() {
            let choice = vectorized(
                #[inline(always)]
                || self.choose(node, &mut histogram, seed),
            );
            let Some([small, large]) = choice.and_then(|choice| self.split(node, choice, tree))
            else {
                self.histograms.recycle(histogram);
                continue;
            };
            let mut of_small = None;
            match &mut histogram {
                Some(whole) if self.may_split(large) && self.needs_histogram(large) => {
                    let rows = &self.rows[small.start..][..small.len];
                    if self.may_split(small) && self.needs_histogram(small) {
                        *whole -= of_small.insert(self.histograms.of_rows(rows, &self.targets));
                    } else {
                        self.histograms.remove(whole, rows, &self.targets);
                    }
                }
                _ => self.histograms.recycle(histogram.take()),
            }
            // With the smaller child next, no more than log₂ rows histograms are ever pending.
            pending.extend([(large, histogram), (small, of_small)]);
        }
    }

    fn rows(&self, node: Node) -> &[u32] {
        &self.rows[node.start..][..node.len]
    }

    fn may_split(&self, node: Node) -> bool {
        node.len >= self.limits.rows_to_split(node.depth)
    }

    /// Whether a histogram of all features, which can be handed down, is cheaper than one for each
    /// feature that is tried.
    fn needs_histogram(&self, node: Node) -> bool {
        let tried = self.limits.features_tried(self.features.len());
        node.len > self.few_rows && self.histograms.pay_off(node.len, tried)
    }

    /// The first best cut of `node`, if it has one.
    #[inline(always)]
    fn choose(&mut self, node: Node, whole: &mut Option<Histogram>, seed: Seed) -> Option<Choice> {
        if !self.may_split(node) || self.is_pure(node) {
            return None;
        }
        let rows = &self.rows[node.start..][..node.len];
        let (targets, has_few_rows) = (&self.targets[..], node.len <= self.few_rows);
        if whole.is_none() && self.needs_histogram(node) {
            *whole = Some(self.histograms.of_rows(rows, targets));
        }
        // All features that tell two rows apart do so equally well, so the first of them wins.
        let is_pair = self.is_exact && node.len == 2 && node.depth > 0;
        let tried = if is_pair { 1 } else { self.limits.features_tried(self.features.len()) };
        let seed = FeatureOrder::node_seed(seed, node.start, node.len);
        self.search.start(node.len, node.sum);
        for turn in 0..self.features.len() {
            let at = self.feature_order.feature(seed, turn);
            let feature = &self.features[at];
            if has_few_rows {
                self.search.try_rows(turn, at, rows, targets);
            } else {
                let bins = match whole {
                    Some(whole) => self.histograms.part(whole, at, Totals::new(node.sum, node.len)),
                    None => self.histograms.of_feature(feature, rows, targets),
                };
                self.search.try_bins(turn, at, feature, bins);
            }
            // As in scikit-learn, the search goes on for as long as it has found nothing.
            if turn + 1 >= tried
                && let Some(choice) = self.search.finish(rows, targets)
            {
                return Some(choice);
            }
        }
        None
    }

    /// As the grower of sorted lists decides it. That one adds up the error by the first feature's
    /// order, which can matter only within a hair of the limit.
    fn is_pure(&self, node: Node) -> bool {
        let is_within = |share: f64, rows: &[u32]| {
            let pairs = rows.iter().map(|&row| self.targets[row as usize]);
            let pair = |Weighted { weight, target }| (share * weight, target / weight);
            is_constant(node.sum.weight, node.sum.target, pairs.map(pair))
        };
        let rows = self.rows(node);
        if !self.is_exact {
            return is_within(1.0, rows);
        }
        let in_order = || {
            let (mut rows, column) = (rows.to_vec(), self.data.columns.lookup(0));
            rows.sort_by(|&a, &b| column.at(a).total_cmp(&column.at(b)));
            rows
        };
        is_within(1.0 - 1e-6, rows) && (is_within(1.0 + 1e-6, rows) || is_within(1.0, &in_order()))
    }

    /// Makes the cut, and returns the children, the smaller first, unless both are leaves.
    fn split(&mut self, node: Node, choice: Choice, tree: &mut Tree) -> Option<[Node; 2]> {
        let Choice { feature, mut threshold, .. } = choice;
        let column = self.data.columns.lookup(feature);
        if self.is_exact {
            threshold = middle_of_gap(self.rows(node), column, threshold);
        }
        let left = Node { depth: node.depth + 1, len: choice.left, sum: choice.sum, ..node };
        let right = Node {
            leaf: tree.fork(node.leaf, feature, threshold),
            start: node.start + left.len,
            len: node.len - left.len,
            sum: node.sum - left.sum,
            ..left
        };
        if !self.may_split(left) && !self.may_split(right) {
            return None;
        }
        let (rows, spill) = (&mut self.rows[node.start..], &mut self.spill);
        with_kernels!(|kernels| kernels.partition(rows, node.len, column, threshold, spill));
        Some(if left.len <= right.len { [left, right] } else { [right, left] })
    }
}

/// The threshold between the highest value of `rows` that is not above `edge`, and the next.
fn middle_of_gap(rows: &[u32], column: Lookup<f32>, edge: f32) -> f32 {
    vectorized(
        #[inline(always)]
        || {
            let (mut below, mut above) = ([f32::MIN; 8], [f32::MAX; 8]);
            let (eights, rest) = rows.as_chunks::<8>();
            let last = std::array::from_fn(|lane| rest.get(lane).copied().unwrap_or(rows[0]));
            for at in 0..=eights.len() {
                let eight = eights.get(at).unwrap_or(&last);
                let values: [f32; 8] = std::array::from_fn(|lane| column.at(eight[lane]));
                for (lane, value) in values.into_iter().enumerate() {
                    let low = if value <= edge { value } else { f32::MIN };
                    let high = if value <= edge { f32::MAX } else { value };
                    below[lane] = if low > below[lane] { low } else { below[lane] };
                    above[lane] = if high < above[lane] { high } else { above[lane] };
                }
            }
            let highest = below.into_iter().fold(f32::MIN, f32::max);
            threshold_between(highest, above.into_iter().fold(f32::MAX, f32::min))
        },
    )
}
