//! The best cut of a large node, without sorting most of its rows.
//!
//! One pass counts each class in each bucket of eight features. That scores the cuts between
//! buckets, and bounds those within: a cut's gain is, up to constants, `Σ (lₖ R - rₖ L)² / (L R)`,
//! and each term is convex in the weights of class `k` and of the rest on the left. So inside a
//! bucket a term is greatest where all or none of the class, and of the rest, has gone left.
//!
//! These estimates only rule buckets out. The few that may hold the best cut are scored exactly.

use super::descent::{Batch, Sample};
use super::histogram::Histogram;
use super::lanes::{Isa, Lanes};
use super::movers::{self, Mover};
use super::ranks::{MOST_BUCKETS, RankCut, Ranked};
use super::tally::{Rules, Tally};

pub(super) struct LargeSearch<S: Isa> {
    isa: S,
    rules: Rules,
    pub(super) histogram: Histogram<S>,
    /// For each bucket, estimates of the cut after it, and of any cut that touches it.
    estimates: Vec<[Lanes<S, f32>; 2]>,
    /// The buckets that may hold the best cut, each with a bit for the lanes where it may.
    suspects: Vec<(u8, u8)>,
    places: Vec<u32>,
    movers: Vec<Mover>,
}

impl<S: Isa> LargeSearch<S> {
    pub(super) fn new(isa: S, rules: Rules) -> Self {
        let (estimates, suspects, places, movers) = Default::default();
        let histogram = Histogram::new(isa, rules.least > 1);
        Self { isa, rules, histogram, estimates, suspects, places, movers }
    }

    /// Offers `best` every cut that could win, in the node that the histogram has entered. `record`
    /// is that node's highest estimate so far.
    pub(super) fn search(
        &mut self,
        data: &Ranked,
        samples: &[Sample],
        batch: &Batch,
        tally: &mut Tally,
        (best, record): (&mut RankCut, &mut f32),
    ) {
        self.isa.run(
            #[inline(always)]
            || {
                let scales = || batch.features().iter().map(|&feature| &data.scales[feature]);
                let buckets = scales().fold(1, |most, scale| scale.buckets().max(most));
                let classes = self.histogram.runs.len();
                self.histogram.count(&data.buckets, samples, batch, buckets);
                let counts = self.histogram.classes[..classes].iter();
                tally.enter(samples.len(), counts.map(|counts| f64::from(counts[buckets][0])));
                if scales().all(|scale| scale.is_exact()) {
                    self.estimate::<false>(classes, buckets);
                } else {
                    self.estimate::<true>(classes, buckets);
                }
                let mut lanes = self.find_suspects(classes, samples.len(), record);
                while lanes != 0 {
                    let lane = lanes.trailing_zeros() as usize;
                    self.examine(data, samples, (lane, batch.features[lane]), tally, best);
                    lanes &= lanes - 1;
                }
            },
        );
    }

    /// Fills `estimates`. `WIDE` is whether any bucket has cuts within it.
    #[inline(always)]
    fn estimate<const WIDE: bool>(&mut self, classes: usize, buckets: usize) {
        let (isa, zero) = (self.isa, self.isa.splat(0.0));
        self.estimates.clear();
        self.estimates.resize(buckets, [zero; 2]);
        let weights = &self.histogram.weights[1..=buckets];
        let weight = weights[buckets - 1].to_f32();
        // The terms of two classes are equal, so one will do.
        for counts in &self.histogram.classes[..if classes == 2 { 1 } else { classes }] {
            let total = counts[buckets].to_f32();
            let term = {
                #[inline(always)]
                |own: Lanes<S, f32>, left: Lanes<S, f32>| {
                    let right = weight - left;
                    let excess = own * right - (total - own) * left;
                    excess * excess / (left * right).max(isa.splat(1.0))
                }
            };
            let (mut own_before, mut left_before, mut before) = (zero, zero, zero);
            let steps = counts[1..].iter().zip(weights).zip(&mut self.estimates);
            for ((own, left), [cut, bound]) in steps {
                let (own, left) = (own.to_f32(), left.to_f32());
                let after = term(own, left);
                *cut = *cut + after;
                if WIDE {
                    let within = own - own_before;
                    let own_first = term(own, left_before + within);
                    let own_last = term(own_before, left - within);
                    *bound = *bound + before.max(after).max(own_first.max(own_last));
                    (own_before, left_before, before) = (own, left, after);
                } else {
                    *bound = *cut;
                }
            }
        }
    }

    /// Fills `suspects`, and returns a bit for each lane that has any.
    #[inline(always)]
    fn find_suspects(&mut self, classes: usize, rows: usize, record: &mut f32) -> u8 {
        let (isa, least) = (self.isa, self.rules.least as u32);
        let mut highest = isa.splat(record.to_bits());
        for ([cut, _], &left) in self.estimates.iter().zip(&self.histogram.rows[1..]) {
            // Floats that are not negative sort as their bits do.
            let mut cut = isa.bits(**cut);
            if least > 1 {
                cut = cut & left.min(isa.splat(rows as u32) - left).above(isa.splat(least - 1));
            }
            highest = highest.max(cut);
        }
        *record = f32::from_bits(highest.iter().copied().fold(0, u32::max));

        // Rounding moves a term `t` by less than 2⁻²¹ W √t. Exact gains within 2⁻²⁸ W² may tie.
        let weight = self.histogram.weights[self.estimates.len()][0] as f32;
        let rounding = classes as f32 * record.sqrt() / (1 << 19) as f32;
        let bar = isa.splat(*record - weight * (rounding + weight / (1 << 26) as f32));
        let mut all_lanes = 0;
        self.suspects.clear();
        for (bucket, ([_, bound], ends)) in
            self.estimates.iter().zip(self.histogram.weights.windows(2)).enumerate()
        {
            let lanes = (bound.above(bar) & ends[1].above(ends[0])).to_bits();
            if lanes != 0 {
                self.suspects.push((bucket as u8, lanes));
                all_lanes |= lanes;
            }
        }
        all_lanes
    }

    /// Offers `best` the cuts within and after the suspects of one lane.
    #[inline(always)]
    fn examine(
        &mut self,
        data: &Ranked,
        samples: &[Sample],
        (lane, feature): (usize, usize),
        tally: &mut Tally,
        best: &mut RankCut,
    ) {
        let scale = &data.scales[feature];
        self.movers.clear();
        if !scale.is_exact() {
            self.sort_suspects(data, samples, (lane, feature));
        }
        let seek = |tally: &mut Tally, bucket: usize| {
            let rows = self.histogram.rows[bucket][lane] as usize;
            tally.seek(rows, |run| f64::from(self.histogram.classes[run][bucket][lane]));
        };
        let weight_before = |bucket: usize| self.histogram.weights[bucket][lane];
        let mut movers = &self.movers[..];
        for bucket in in_lane(&self.suspects, lane) {
            let ranks = scale.ranks_of(bucket);
            let within;
            (within, movers) =
                movers.split_at(movers.partition_point(|row| row.rank() < ranks.end));
            seek(tally, bucket + usize::from(within.is_empty()));
            movers::scan(within, feature, tally, best);

            let mut later = bucket + 1..scale.buckets();
            let Some(next) = later.find(|&next| weight_before(next + 1) > weight_before(next))
            else {
                break;
            };
            let next = scale.ranks_of(next);
            let high = match movers.first() {
                Some(mover) if next.contains(&mover.rank()) => mover.rank(),
                _ if next.len() == 1 => next.start,
                // The cut touches a bucket that is ruled out.
                _ => continue,
            };
            let low = within.last().map_or(ranks.start, |mover| mover.rank());
            best.offer(RankCut { gain: tally.gain(), feature, between: [low, high] });
        }
    }

    /// Fills `movers` with the rows of a lane's suspects, but for buckets of one value.
    #[inline(always)]
    fn sort_suspects(
        &mut self,
        data: &Ranked,
        samples: &[Sample],
        (lane, feature): (usize, usize),
    ) {
        let mut is_wanted = [false; MOST_BUCKETS];
        for bucket in in_lane(&self.suspects, lane) {
            is_wanted[bucket] = data.scales[feature].ranks_of(bucket).len() > 1;
        }
        if !is_wanted.contains(&true) {
            return;
        }
        self.places.resize(self.places.len().max(samples.len()), 0);
        let (buckets, ranks) =
            (data.buckets.column(feature, samples), data.ranks.column(feature, samples));
        for (run, places) in self.histogram.runs.iter().enumerate() {
            let (samples, wanted, mut found) = (&samples[places.clone()], &mut self.places[..], 0);
            for (&sample, place) in samples.iter().zip(0..) {
                wanted[found] = place;
                found += usize::from(is_wanted[usize::from(buckets.at(sample))]);
            }
            let wanted = wanted[..found].iter().map(|&place| samples[place as usize]);
            self.movers.extend(wanted.map(|sample| Mover::new(ranks.at(sample), run, sample)));
        }
        self.movers.sort_unstable();
    }
}

#[inline(always)]
fn in_lane(suspects: &[(u8, u8)], lane: usize) -> impl Iterator<Item = usize> {
    suspects.iter().filter(move |(_, lanes)| lanes >> lane & 1 == 1).map(|&(at, _)| usize::from(at))
}
