//! How far a few test rows could move a measure of labels.
//!
//! A spread that is estimated from the rows is too small when an outcome is rare: a model that
//! happens to find none of ten positives shows no spread in its recall at all. So results are also
//! held to the number of rows that they rest on.

use std::cell::OnceCell;

use bakeoff_shared::learn::Measure;

use crate::confusion::ConfusionMatrix;
use crate::stats::snap;

/// A result that rests on more rows than this is left to the t-test.
const MAX_ROWS: u64 = 16;

/// One model's counts on each entry of a file. The default is of what no row can move.
#[derive(Default)]
pub(super) struct Reach<'t> {
    entries: Vec<OnEntry<'t>>,
    /// By the number of rows. Each of a model's pairs asks the same.
    known: [OnceCell<[f64; 2]>; MAX_ROWS as usize + 1],
}

#[derive(Clone)]
struct OnEntry<'t> {
    measure: Measure,
    score: f64,
    counts: &'t ConfusionMatrix,
    /// How often `counts` has each row.
    weight: u64,
    /// The classes from the smallest up, and from the largest down.
    orders: [Vec<usize>; 2],
}

impl<'t> Reach<'t> {
    pub(super) fn new(
        measure: Measure,
        entries: impl Iterator<Item = (&'t ConfusionMatrix, u64)>,
    ) -> Self {
        let scored = |(counts, weight): (&'t ConfusionMatrix, u64)| {
            let score = counts.score(measure)?;
            let mut classes: Vec<usize> = counts.present().collect();
            classes.sort_by_key(|&class| counts.size(class));
            let orders = [classes.iter().rev().copied().collect(), classes];
            Some(OnEntry { measure, score, counts, weight, orders })
        };
        Self { entries: entries.filter_map(scored).collect(), ..Self::default() }
    }

    pub(super) fn farthest<'a>(all: impl Iterator<Item = &'a Self>) -> Self
    where
        't: 'a,
    {
        Self { entries: all.flat_map(|reach| reach.entries.clone()).collect(), ..Self::default() }
    }

    /// How far down and how far up the measure would go, had this many rows gone the other way.
    pub(super) fn of(&self, rows: u64) -> [f64; 2] {
        *self.known[rows as usize].get_or_init(|| self.moved_by(rows))
    }

    fn moved_by(&self, rows: u64) -> [f64; 2] {
        let [mut down, mut up] = [0.0f64; 2];
        for &OnEntry { measure, score, counts, weight, ref orders } in &self.entries {
            let changed = orders.iter().flat_map(|classes| {
                [counts.corrected(classes, rows * weight), counts.spoilt(classes, rows * weight)]
            });
            for moved in changed.filter_map(|counts| counts.score(measure)) {
                (down, up) = (down.max(score - moved), up.max(moved - score));
            }
        }
        [down, up]
    }
}

/// The fewest rows of either model that would close the gap from the first to the second, if few do.
pub(super) fn rows_to_close(gap: f64, [a, b]: [&Reach; 2]) -> Option<u64> {
    let (higher, lower) = if gap > 0.0 { (a, b) } else { (b, a) };
    let closes = |&rows: &u64| snap(higher.of(rows)[0].max(lower.of(rows)[1]) - gap.abs()) >= 0.0;
    let counts: [u64; MAX_ROWS as usize] = std::array::from_fn(|before| before as u64 + 1);
    counts.get(counts.partition_point(|rows| !closes(rows))).copied()
}
