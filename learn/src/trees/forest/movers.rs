//! The plainest search of a node: sort rows by rank, and move them to the left one by one.

use super::descent::{Batch, Sample, class_runs};
use super::ranks::RankCut;
use super::table::Table;
use super::tally::Tally;

/// A row on its way to the left side. These sort by rank.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Mover(u64);

impl Mover {
    /// `run` is the place of its class among the node's.
    #[inline(always)]
    pub(super) fn new(rank: u32, run: usize, sample: Sample) -> Self {
        Self(u64::from(rank) << 32 | (run as u64) << 8 | u64::from(sample.count()))
    }

    #[inline(always)]
    pub(super) fn rank(self) -> u32 {
        (self.0 >> 32) as u32
    }
}

/// Moves sorted rows to the left, and offers `best` each cut between two of them.
#[inline(always)]
pub(super) fn scan(movers: &[Mover], feature: usize, tally: &mut Tally, best: &mut RankCut) {
    for (place, mover) in movers.iter().enumerate() {
        tally.shift((mover.0 as u32 >> 8) as usize, f64::from(mover.0 as u8));
        if let Some(next) = movers.get(place + 1) {
            let gain = tally.gain() * u64::from(mover.rank() < next.rank());
            best.offer(RankCut { gain, feature, between: [mover.rank(), next.rank()] });
        }
    }
}

/// Offers `best` every cut.
pub(super) fn search(
    ranks: &Table<u32>,
    samples: &[Sample],
    batch: &Batch,
    tally: &mut Tally,
    best: &mut RankCut,
) {
    let runs = || class_runs(samples).map(|run| &samples[run]);
    let totals = runs().map(|run| run.iter().map(|sample| sample.weight(None)).sum());
    tally.enter(samples.len(), totals);
    let mut movers = Vec::with_capacity(samples.len());
    for &feature in batch.features() {
        let ranks = ranks.column(feature, samples);
        movers.clear();
        for (run, samples) in runs().enumerate() {
            movers.extend(samples.iter().map(|&sample| Mover::new(ranks.at(sample), run, sample)));
        }
        movers.sort_unstable();
        tally.seek(0, |_| 0.0);
        scan(&movers, feature, tally, best);
    }
}
