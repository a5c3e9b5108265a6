//! The best cut of what is left of a chain's node.

use super::{Feature, Lists, Peeler, Piece};
use crate::Seed;
use crate::simd::vectorized;
use crate::trees::draws::FeatureOrder;
use crate::trees::forest::tally::Tally;

#[derive(Clone, Copy, Default)]
pub(super) struct ListCut {
    /// 0 for no cut.
    pub(super) gain: u64,
    pub(super) feature: usize,
    /// The rows before this place in the feature's list go left.
    pub(super) place: usize,
    /// How many of them are still in the node.
    pub(super) left: usize,
}

impl ListCut {
    #[inline(always)]
    fn offer(&mut self, tally: &Tally, feature: usize, place: usize) {
        let gain = tally.gain();
        if gain > self.gain {
            *self = Self { gain, feature, place, left: tally.left_rows };
        }
    }
}

impl Peeler<'_> {
    pub(super) fn best_cut(&mut self, lists: Lists, tree_seed: Seed) -> Option<ListCut> {
        let (Piece { start, len, .. }, features) = (self.pieces[0], self.columns.features);
        let seed = FeatureOrder::node_seed(tree_seed, start, len);
        self.tally.enter(len, self.totals.iter().copied());
        // Gains tie when they differ only in the bits of the mask. Rounding is less than that.
        let weight: f64 = self.totals.iter().sum();
        let slack = weight * weight * self.tally.rules.keys.mask as f64 * 8.0 * f64::EPSILON;
        let (mut best, mut turns) = (ListCut::default(), 0..self.limits.features_tried(features));
        // As in scikit-learn, the search goes on for as long as it has found nothing.
        while best.gain == 0 && turns.start < features {
            let drawn: Vec<_> = turns.clone().map(|turn| self.order.feature(seed, turn)).collect();
            let mut record = 0f64;
            for &feature in &drawn {
                record = record.max(self.estimate(lists, feature));
            }
            for &feature in &drawn {
                self.examine(lists.of(feature), feature, record - slack, &mut best);
            }
            turns = turns.end..turns.end + 1;
        }
        (best.gain > 0).then_some(best)
    }

    /// Brings a feature's blocks up to date, and returns the best estimate of a cut between them.
    fn estimate(&mut self, lists: Lists, feature: usize) -> f64 {
        let (Feature { blocks, removed, .. }, column) =
            (&mut self.features[feature], self.columns.column(feature));
        if removed.is_none() {
            blocks.fill(lists.of(feature), column, &self.entries, self.totals.len());
        }
        let peeled = &self.peeled[removed.replace(self.peeled.len()).unwrap_or(0)..];
        // In a loop of their own, these cache misses overlap.
        self.values.clear();
        self.values.extend(peeled.iter().map(|&(row, _)| column[row as usize]));
        for (&value, &(_, entry)) in self.values.iter().zip(peeled) {
            blocks.remove(value, entry);
        }
        let least = self.limits.min_samples_leaf;
        vectorized(
            #[inline(always)]
            || blocks.estimate(least),
        )
    }

    /// Offers `best` the cuts within and after each block whose bound is above `bar`.
    fn examine(&mut self, list: &[u32], feature: usize, bar: f64, best: &mut ListCut) {
        let (blocks, tally) = (&self.features[feature].blocks, &mut self.tally);
        let column = self.columns.column(feature);
        for (block, _) in blocks.bounds.iter().enumerate().filter(|&(_, &bound)| bound > bar) {
            let places = blocks.places(block);
            let value = |place: usize| column[list[place] as usize];
            let has_cuts = value(places.start) < value(places.end - 1)
                && blocks.rows_before(block) < blocks.rows_before(block + 1);
            let from = if has_cuts { block } else { block + 1 };
            tally.seek(blocks.rows_before(from), |class| blocks.weight_before(from, class));
            if has_cuts {
                let mut previous = None;
                for place in places.clone().filter(|&at| self.piece_of[list[at] as usize] == 0) {
                    // Few cuts are good enough to be worth the cache misses of looking for a tie.
                    if tally.gain() > best.gain
                        && previous.is_some_and(|at| value(at) < value(place))
                    {
                        best.offer(tally, feature, place);
                    }
                    let (class, weight) = self.entries.at(list[place]);
                    tally.shift(class, weight);
                    previous = Some(place);
                }
            }
            best.offer(tally, feature, places.end);
        }
    }
}
