//! The best cut of a small node: sorts its rows by eight features at once, and scores every cut.
//!
//! A key holds a row's rank, the place of its class among the node's, and its count. So the sorted
//! keys are all that the scan reads.

use std::hint::select_unpredictable;

use super::descent::{Batch, Sample};
use super::lanes::{Isa, LANES, Lanes};
use super::network::{self, MOST_SORTED};
use super::ranks::RankCut;
use super::table::Table;
use super::tally::Rules;

const COUNT_BITS: u32 = 4;
const RANK_SHIFT: u32 = 9;
const MOST_COUNT: u32 = (1 << COUNT_BITS) - 1;
pub(super) const MOST_CLASSES: usize = 1 << (RANK_SHIFT - COUNT_BITS);

pub(super) struct SmallSearch<S: Isa> {
    isa: S,
    rules: Rules,
    keys: Box<[Lanes<S, u32>; MOST_SORTED + 4]>,
}

/// The classes of a node.
#[derive(Default)]
struct Census {
    classes: usize,
    /// The weight of each, if it fits.
    totals: [u8; MOST_CLASSES],
    weight: u32,
    /// `Σ totalₖ²`, or the weight of class 1 if the task has two.
    moment: u32,
}

impl<S: Isa> SmallSearch<S> {
    pub(super) fn new(isa: S, rules: Rules) -> Self {
        Self { isa, rules, keys: Box::new([isa.splat(0); _]) }
    }

    /// Offers `best` every cut of at most [`MOST_SORTED`] samples. Returns false, having done
    /// nothing, if their classes or counts do not fit the keys.
    #[inline(always)]
    pub(super) fn search(
        &mut self,
        ranks: &Table<u32>,
        samples: &[Sample],
        batch: &Batch,
        best: &mut RankCut,
    ) -> bool {
        let (len, mut census) = (samples.len(), Census::default());
        let fits = match (self.rules.is_binary, batch.len <= LANES / 2) {
            (true, true) => self.load::<true, { LANES / 2 }>(ranks, samples, batch, &mut census),
            (true, false) => self.load::<true, LANES>(ranks, samples, batch, &mut census),
            (false, true) => self.load::<false, { LANES / 2 }>(ranks, samples, batch, &mut census),
            (false, false) => self.load::<false, LANES>(ranks, samples, batch, &mut census),
        };
        if !fits {
            return false;
        }
        network::sort(self.isa, &mut self.keys, len);
        let cuts = match census.classes {
            _ if self.rules.is_binary => self.scan_binary(len, &census),
            ..=4 => self.scan::<1>(len, &census),
            5..=12 => self.scan::<3>(len, &census),
            _ => self.scan::<{ MOST_CLASSES / 4 }>(len, &census),
        };
        let mask = self.rules.keys.mask;
        let (mut gain, mut winner) = (best.gain, LANES);
        for (lane, cut) in cuts[..batch.len].iter().enumerate() {
            let own = select_unpredictable(cut.to_bits() == 0, 0, cut.to_bits() | mask);
            (gain, winner) = select_unpredictable(own > gain, (own, lane), (gain, winner));
        }
        if let Some(cut) = cuts.get(winner) {
            let left = (!cut.to_bits() & mask) as usize;
            let rank = |place: usize| self.keys[place][winner] >> RANK_SHIFT;
            let between = [rank(left - 1), rank(left)];
            *best = RankCut { gain, feature: batch.features[winner], between };
        }
        true
    }

    /// Makes the keys of the first `N` lanes and the census, and returns whether they hold.
    #[inline(always)]
    fn load<const BINARY: bool, const N: usize>(
        &mut self,
        ranks: &Table<u32>,
        samples: &[Sample],
        batch: &Batch,
        census: &mut Census,
    ) -> bool {
        let (isa, ranks) = (self.isa, ranks.select::<N>(batch, samples));
        let (mut class, mut run, mut total) = (samples[0].class(), 0, 0);
        let (mut weight, mut moment, mut all_counts, mut all_totals) = (0, 0, 0, 0);
        for (key, &sample) in self.keys.iter_mut().zip(samples) {
            let count = sample.count();
            if BINARY {
                run = sample.class();
                moment += count * run;
            } else {
                run += u32::from(sample.class() != class);
                let before = select_unpredictable(sample.class() == class, total, 0);
                (class, total) = (sample.class(), before + count);
                moment += count * (before + total);
                census.totals[run as usize % MOST_CLASSES] = total as u8;
                all_totals |= total;
            }
            weight += count;
            all_counts |= count;
            let ranks = isa.padded(ranks.cells(sample));
            *key = ranks << isa.splat(RANK_SHIFT) | isa.splat(run << COUNT_BITS | count);
        }
        (census.classes, census.weight, census.moment) = (run as usize + 1, weight, moment);
        all_counts <= MOST_COUNT && all_totals <= 0xff && census.classes <= MOST_CLASSES
    }

    /// Each lane's best cut, as [`Keys`](crate::trees::criterion::Keys) packs it.
    #[inline(always)]
    fn scan_binary(&self, len: usize, census: &Census) -> Lanes<S, f64> {
        let isa = self.isa;
        let mean = isa.splat(f64::from(census.moment) / f64::from(census.weight));
        let (weight, class_bit) = (isa.splat(census.weight), isa.splat(1 << COUNT_BITS));
        let (mut left, mut positive, mut best) = (isa.splat(0), isa.splat(0), isa.splat(0.0));
        for rows in 1..=len - self.rules.least {
            let key = self.keys[rows - 1];
            let count = key & isa.splat(MOST_COUNT);
            left = left + count;
            positive = positive + (count & (key & class_bit).equals(class_bit));
            let excess = positive.to_f64() - left.to_f64() * mean;
            best = self.better(best, rows, excess * excess, left * (weight - left));
        }
        best
    }

    /// The same for any classes. Each lane counts the weight of a class in a byte of its `WORDS`.
    #[inline(always)]
    fn scan<const WORDS: usize>(&self, len: usize, census: &Census) -> Lanes<S, f64> {
        let (isa, totals) = (self.isa, census.totals.as_chunks().0);
        let (zero, byte) = (isa.splat(0), isa.splat(0xff));
        let (mut lefts, mut left, mut best) = ([zero; WORDS], zero, isa.splat(0.0));
        let (mut left_squares, mut right_squares) = (zero, isa.splat(census.moment));
        for rows in 1..=len - self.rules.least {
            let key = self.keys[rows - 1];
            let count = key & isa.splat(MOST_COUNT);
            let mut shift = key >> isa.splat(COUNT_BITS - 3) & isa.splat(0xf8);
            let (mut before, mut total) = (zero, zero);
            for (lefts, &totals) in lefts.iter_mut().zip(totals) {
                // In all words but one the shift is out of range, and gives 0.
                before = before | *lefts >> shift;
                total = total | isa.splat(u32::from_le_bytes(totals)) >> shift;
                *lefts = *lefts + (count << shift);
                shift = shift - isa.splat(32);
            }
            let (before, total) = (before & byte, total & byte);
            let growth = count * (before + before + count);
            left_squares = left_squares + growth;
            right_squares = right_squares + growth - count * (total + total);
            left = left + count;
            let right = isa.splat(census.weight) - left;
            // This is at most 510 · left · right, which is below 2³¹.
            let numerator = left_squares * right + right_squares * left;
            best = self.better(best, rows, numerator.to_f64(), left * right);
        }
        best
    }

    /// The better of `best` and the cut after `rows` rows, whose gain is `numerator / sides`.
    #[inline(always)]
    fn better(
        &self,
        best: Lanes<S, f64>,
        rows: usize,
        numerator: Lanes<S, f64>,
        sides: Lanes<S, u32>,
    ) -> Lanes<S, f64> {
        if rows < self.rules.least {
            return best;
        }
        let (isa, shift) = (self.isa, self.isa.splat(RANK_SHIFT));
        // Between equal values the divisor becomes -1, and a negative gain never wins.
        let is_tie = (self.keys[rows - 1] >> shift).equals(self.keys[rows] >> shift);
        let gain = numerator / (sides | is_tie).to_f64();
        let bits = |bits: u64| isa.splat(f64::from_bits(bits));
        best.max((gain | bits(self.rules.keys.mask)) ^ bits(rows as u64))
    }
}
