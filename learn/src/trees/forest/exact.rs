//! Splits a node at the best of all cuts of the features that it draws.
//!
//! Three searches find the same cut, and each node takes the one that should cost it least.

use super::descent::{Batch, Node, Sample, Split, Splitter, partition};
use super::lanes::Isa;
use super::large::LargeSearch;
use super::movers;
use super::network::MOST_SORTED;
use super::ranks::{RankCut, Ranked};
use super::small::SmallSearch;
use super::tally::{Rules, Tally};

pub(super) struct ExactSplitter<'a, S: Isa> {
    data: &'a Ranked,
    features_tried: usize,
    /// For each feature, the most rows that are quicker to sort than to count.
    sorts_up_to: Vec<usize>,
    small: SmallSearch<S>,
    large: LargeSearch<S>,
    tally: Tally,
}

impl<'a, S: Isa> ExactSplitter<'a, S> {
    pub(super) fn new(isa: S, data: &'a Ranked, rules: Rules, features_tried: usize) -> Self {
        let sorts_up_to =
            data.scales.iter().map(|scale| (16 + scale.buckets() / 2).min(MOST_SORTED)).collect();
        Self {
            data,
            features_tried,
            sorts_up_to,
            small: SmallSearch::new(isa, rules),
            large: LargeSearch::new(isa, rules),
            tally: Tally::new(rules),
        }
    }

    #[inline(always)]
    fn best_cut(&mut self, node: &mut Node) -> Option<RankCut> {
        let (samples, Ranked { ranks, .. }) = (node.samples, self.data);
        let (mut best, mut record, mut turn) = (RankCut::default(), 0.0, 0);
        // As in scikit-learn, the search goes on for as long as it has found nothing.
        while turn < self.features_tried || (best.gain == 0 && turn < ranks.features) {
            let batch = if turn < self.features_tried {
                node.batch(turn..self.features_tried)
            } else {
                Batch::of(node.feature(turn))
            };
            turn += batch.len;
            if batch.len == 1 && !ranks.varies(batch.features[0], samples) {
                continue;
            }
            let limits = batch.features().iter().map(|&feature| self.sorts_up_to[feature]);
            let is_small = samples.len() <= limits.fold(0, usize::max);
            if !(is_small && self.small.search(ranks, samples, &batch, &mut best)) {
                self.search_by_class(samples, &batch, &mut best, &mut record);
            }
        }
        (best.gain > 0).then_some(best)
    }

    /// Counting takes time for each class in each bucket, so a node of many classes may do better
    /// to sort its rows, a feature at a time.
    #[inline(never)]
    fn search_by_class(
        &mut self,
        samples: &[Sample],
        batch: &Batch,
        best: &mut RankCut,
        record: &mut f32,
    ) {
        let Self { data, tally, large, .. } = self;
        let buckets = batch.features().iter().map(|&feature| data.scales[feature].buckets());
        let counts = large.histogram.enter(samples) * buckets.fold(0, usize::max);
        if counts <= 4 * batch.len * samples.len() {
            large.search(data, samples, batch, tally, (best, record));
        } else {
            movers::search(&data.ranks, samples, batch, tally, best);
        }
    }

    /// All features that tell two rows apart do so equally well, so the first of them wins.
    #[inline(always)]
    fn first_cut(&self, node: &mut Node, pair: [Sample; 2]) -> Option<RankCut> {
        let (one, other) = (self.data.ranks.row(pair[0]), self.data.ranks.row(pair[1]));
        (0..one.len()).find_map(|turn| {
            let feature = node.feature(turn);
            let between = [one[feature].min(other[feature]), one[feature].max(other[feature])];
            (between[0] < between[1]).then_some(RankCut { gain: 1, feature, between })
        })
    }
}

impl<S: Isa> Splitter for ExactSplitter<'_, S> {
    type Place = [u32; 2];

    #[inline(always)]
    fn split(&mut self, mut node: Node, parted: &mut [Sample]) -> Option<Split<[u32; 2]>> {
        let samples = node.samples;
        let RankCut { feature, between, .. } = match *samples {
            [one, other] if !node.is_root => self.first_cut(&mut node, [one, other]),
            _ => self.best_cut(&mut node),
        }?;
        let (scale, low) = (&self.data.scales[feature], between[0]);
        let ranks = self.data.ranks.column(feature, samples);
        // Each reads the table that its search has left in the cache.
        let left = if samples.len() <= self.sorts_up_to[feature] {
            partition(samples, parted, move |sample| ranks.at(sample) > low)
        } else {
            let buckets = self.data.buckets.column(feature, samples);
            let last = scale.bucket_of(low);
            if scale.ranks_of(usize::from(last)).len() == 1 {
                partition(samples, parted, move |sample| buckets.at(sample) > last)
            } else {
                partition(samples, parted, move |sample| {
                    if buckets.at(sample) == last {
                        ranks.at(sample) > low
                    } else {
                        buckets.at(sample) > last
                    }
                })
            }
        };
        Some(Split { feature, place: between, left })
    }

    #[inline(always)]
    fn threshold(&self, feature: usize, between: [u32; 2]) -> f32 {
        self.data.scales[feature].threshold(between)
    }
}
