//! Splits a node of an extremely randomised tree (Geurts, Ernst and Wehenkel, 2006).
//!
//! A node tries one cut of each feature that it draws, uniform between the feature's least and
//! greatest value there, and keeps the best by Gini impurity. Nothing is sorted, and eight features
//! are tried at once.

use std::hint::select_unpredictable;

use super::Forest;
use super::descent::{Batch, Node, Sample, Split, Splitter, class_runs, partition};
use super::lanes::{Isa, LANES, Lanes};
use super::table::Table;
use crate::Seed;
use crate::trees::draws::draw_unit;

#[derive(Clone, Copy, Default)]
struct RandomCut {
    feature: usize,
    threshold: f32,
    /// `Σ lₖ² / L + Σ rₖ² / R`, as in [`super::gini`]. It is 0 for no cut.
    gain: f64,
}

pub(super) struct RandomSplitter<'a, S: Isa> {
    isa: S,
    table: &'a Table<f32>,
    /// The weight of each row, on a grid. `None` if all are 1.
    weights: Option<&'a [f64]>,
    /// Whether every sample weighs 1.
    is_uniform: bool,
    features_tried: usize,
    least: usize,
    /// The batch's features of the node's rows.
    values: Vec<Lanes<S, f32>>,
}

impl<'a, S: Isa> RandomSplitter<'a, S> {
    pub(super) fn new(
        isa: S,
        table: &'a Table<f32>,
        weights: Option<&'a [f64]>,
        Forest { limits, bootstrap, .. }: Forest,
    ) -> Self {
        let is_uniform = weights.is_none() && !bootstrap;
        let (features_tried, least) =
            (limits.features_tried(table.features), limits.min_samples_leaf);
        Self { isa, table, weights, is_uniform, features_tried, least, values: Vec::new() }
    }

    #[inline(always)]
    fn best_cut(&mut self, node: &mut Node) -> Option<RandomCut> {
        let samples = node.samples;
        if self.values.len() < samples.len() {
            self.values.resize(samples.len(), self.isa.splat(0.0));
        }
        let (mut best, mut any_varies, mut turn) = (RandomCut::default(), false, 0);
        // As in scikit-learn, the search goes on for as long as every feature is constant.
        while turn < self.features_tried || (!any_varies && turn < self.table.features) {
            let first_turn = turn;
            let batch = if turn < self.features_tried {
                node.batch(turn..self.features_tried)
            } else {
                Batch::of(node.feature(turn))
            };
            turn += batch.len;
            if batch.len == 1 && !self.table.varies(batch.features[0], samples) {
                continue;
            }
            let mut shares = [0.0; LANES];
            for (share, turn) in shares.iter_mut().zip(first_turn..turn) {
                *share = self.share(node.seed, turn);
            }
            let [least, greatest] = match batch.len {
                ..=4 => self.gather::<4>(samples, &batch),
                5..=6 => self.gather::<6>(samples, &batch),
                _ => self.gather::<LANES>(samples, &batch),
            };
            let varies = greatest.above(least).to_bits() & (u8::MAX >> (LANES - batch.len));
            if varies == 0 {
                continue;
            }
            any_varies = true;
            let mut thresholds = [0.0; LANES];
            for (lane, threshold) in thresholds.iter_mut().enumerate() {
                *threshold = threshold_at(shares[lane], least[lane], greatest[lane]);
            }
            let (gains, allowed) = self.measure(samples, self.isa.lanes(thresholds));
            let (mut gain, mut winner) = (best.gain.to_bits(), LANES);
            for (lane, own) in gains[..batch.len].iter().enumerate() {
                let own = own.to_bits() * u64::from(allowed >> lane & 1);
                (gain, winner) = select_unpredictable(own > gain, (own, lane), (gain, winner));
            }
            if let Some(&feature) = batch.features.get(winner) {
                let (threshold, gain) = (thresholds[winner], gains[winner]);
                best = RandomCut { feature, threshold, gain };
            }
        }
        (best.gain > 0.0).then_some(best)
    }

    /// How far along its range the feature of a turn is cut.
    #[inline(always)]
    fn share(&self, node: Seed, turn: usize) -> f64 {
        draw_unit(node, self.table.features + turn)
    }

    /// Fills the first `N` lanes of `values`, and returns the least and the greatest.
    #[inline(always)]
    fn gather<const N: usize>(&mut self, samples: &[Sample], batch: &Batch) -> [Lanes<S, f32>; 2] {
        let (mut least, mut greatest) = (self.isa.splat(f32::MAX), self.isa.splat(f32::MIN));
        let selection = self.table.select::<N>(batch, samples);
        for (kept, &sample) in self.values.iter_mut().zip(samples) {
            let values = self.isa.padded(selection.cells(sample));
            (*kept, least, greatest) = (values, least.min(values), greatest.max(values));
        }
        [least, greatest]
    }

    /// The gain of each lane's cut, and a bit for each that leaves enough rows on both sides.
    #[inline(always)]
    fn measure(&self, samples: &[Sample], thresholds: Lanes<S, f32>) -> (Lanes<S, f64>, u8) {
        let (isa, zero) = (self.isa, self.isa.splat(0.0));
        let (mut right_rows, mut totals, mut squares) = (isa.splat(0), [zero; 2], [zero; 2]);
        for run in class_runs(samples) {
            let (values, mut rows) = (&self.values[run.clone()], isa.splat(0));
            let (mut right, mut weight) = (zero, 0.0);
            // A mask is -1, so subtracting it counts.
            if self.is_uniform {
                for values in values {
                    rows = rows - values.above(thresholds);
                }
                (right, weight) = (rows.to_f64(), f64::from(run.len() as u32));
            } else {
                for (values, sample) in values.iter().zip(&samples[run]) {
                    let (goes_right, own) = (values.above(thresholds), sample.weight(self.weights));
                    rows = rows - goes_right;
                    right = right - goes_right.to_f64() * isa.splat(own);
                    weight += own;
                }
            }
            right_rows = right_rows + rows;
            let left = isa.splat(weight) - right;
            totals = [totals[0] + left, totals[1] + right];
            squares = [squares[0] + left * left, squares[1] + right * right];
        }
        let fewer = right_rows.min(isa.splat(samples.len() as u32) - right_rows);
        let allowed = fewer.above(isa.splat(self.least as u32 - 1));
        (squares[0] / totals[0] + squares[1] / totals[1], allowed.to_bits())
    }

    /// All features that tell two rows apart do so equally well, so the first of them wins.
    #[inline(always)]
    fn first_cut(&self, node: &mut Node, pair: [Sample; 2]) -> Option<RandomCut> {
        let (one, other) = (self.table.row(pair[0]), self.table.row(pair[1]));
        (0..one.len()).find_map(|turn| {
            let feature = node.feature(turn);
            let (a, b) = (one[feature], other[feature]);
            (a != b).then(|| {
                let threshold = threshold_at(self.share(node.seed, turn), a.min(b), a.max(b));
                RandomCut { feature, threshold, gain: 1.0 }
            })
        })
    }
}

impl<S: Isa> Splitter for RandomSplitter<'_, S> {
    type Place = f32;

    #[inline(always)]
    fn split(&mut self, mut node: Node, parted: &mut [Sample]) -> Option<Split<f32>> {
        let RandomCut { feature, threshold, .. } = match *node.samples {
            [one, other] => self.first_cut(&mut node, [one, other]),
            _ => self.best_cut(&mut node),
        }?;
        let values = self.table.column(feature, node.samples);
        let left = partition(node.samples, parted, move |sample| values.at(sample) > threshold);
        Some(Split { feature, place: threshold, left })
    }

    #[inline(always)]
    fn threshold(&self, _: usize, threshold: f32) -> f32 {
        threshold
    }
}

/// A `share` of the way from `least` to `greatest`, and below the latter even after rounding.
#[inline(always)]
pub(super) fn threshold_at(share: f64, least: f32, greatest: f32) -> f32 {
    let threshold = (f64::from(least) + share * (f64::from(greatest) - f64::from(least))) as f32;
    if threshold < greatest { threshold } else { least }
}
