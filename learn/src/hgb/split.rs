//! The best split of a node, from its histogram.

use super::booster::Problem;
use super::criterion::Criterion;
use super::cuts::{BestCuts, DRAW_BITS, Sampling, Scan};
use super::histogram::{Histogram, Line};
use super::lanes::{LANES, Lanes, Vectors, with_vectors};
use super::layout::Group;
use super::sums::Sums;
use super::tree::Rule;
use crate::Seed;

/// A category with fewer of a node's rows than this is not picked for a set.
const FEWEST_CATEGORY_ROWS: i32 = 10;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Candidate {
    pub(super) gain: f32,
    pub(super) feature: usize,
    pub(super) rule: Rule,
    pub(super) left: Sums,
}

/// The best split with any gain, among the features and cuts that `seed` draws.
pub(super) fn best_split(
    Problem { settings, columns, layout, .. }: &Problem,
    criterion: Criterion,
    histogram: &Histogram,
    seed: Seed,
) -> Option<Candidate> {
    let total = histogram.total();
    let unsplit = criterion.score_unsplit(total);
    let mut search = Search { criterion, total, score: unsplit, best: None };
    let tries = settings.rows_per_cut.map(|rows| (total.rows as usize).div_ceil(rows).min(256));
    let wanted = settings.limits.features_tried(columns.len());
    let mut draw = Draw { undrawn: columns.len() as u64, wanted: wanted as u64 };
    let is_random = wanted < columns.len() || tries.is_some();
    with_vectors!(|vectors| for (number, group) in layout.groups.iter().enumerate() {
        let below = &histogram.0[group.lines.clone()];
        let (drawn, draws) = if is_random {
            draw.among(group.features.len(), seed, number)
        } else {
            (u8::MAX, [0; LANES])
        };
        for lane in lanes_of(drawn & group.unordered) {
            search.try_sets(group.features[lane], below.iter().map(|line| line.get(lane)));
        }
        if drawn & !group.unordered != 0 {
            let bins = only(vectors, drawn, group.ordered_bins);
            let sampling = tries.map(|tries| Sampling { tries: tries as i32, draws });
            search.try_cuts(vectors, group, below, bins, sampling);
        }
    });
    let (feature, rule, left) = search.best?;
    Some(Candidate { gain: search.score - unsplit, feature, rule, left })
}

/// Draws exactly `wanted` features, by giving each in turn its share of the places still open.
struct Draw {
    undrawn: u64,
    wanted: u64,
}

impl Draw {
    /// A bit for each of a group's first `lanes` that is drawn, and spare random bits for each.
    #[inline(always)]
    fn among(&mut self, lanes: usize, seed: Seed, group: usize) -> (u8, Lanes) {
        let mut random = [0; LANES];
        for (at, pair) in random.as_chunks_mut().0.iter_mut().enumerate() {
            let bits = seed.nth(group * LANES / 2 + at).0;
            *pair = [bits as u32, (bits >> 32) as u32];
        }
        let mut drawn = 0;
        for (lane, &random) in random.iter().enumerate().take(lanes) {
            let is_drawn = (u64::from(random) * self.undrawn) >> u32::BITS < self.wanted;
            self.undrawn -= 1;
            self.wanted -= u64::from(is_drawn);
            drawn |= u8::from(is_drawn) << lane;
        }
        (drawn, random.map(|random| (random % (1 << DRAW_BITS)) as i32))
    }
}

/// Clears the lanes whose bit is not set.
#[inline(always)]
fn only(vectors: impl Vectors, bits: u8, values: Lanes) -> Lanes {
    let own_bits = vectors.and([bits.into(); LANES], std::array::from_fn(|lane| 1 << lane));
    vectors.and(vectors.greater(own_bits, [0; LANES]), values)
}

/// The places of the set bits.
#[inline(always)]
fn lanes_of(mut bits: u8) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (bits != 0).then_some(bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lane
    })
}

struct Search {
    criterion: Criterion,
    total: Sums,
    /// The score to beat.
    score: f32,
    best: Option<(usize, Rule, Sums)>,
}

impl Search {
    /// Missing values go left. If the node has none, later ones go with most rows.
    #[inline(always)]
    fn try_cuts(
        &mut self,
        vectors: impl Vectors,
        group: &Group,
        below: &[Line],
        bins: Lanes,
        sampling: Option<Sampling>,
    ) {
        let (criterion, total, missing) = (self.criterion, self.total, &below[0]);
        let BestCuts { scores, cuts } =
            Scan { vectors, criterion, below, total, moved: &Line::EMPTY }.best(bins, sampling);
        let highest = scores.into_iter().fold(0, i32::max) as u32;
        if highest >= self.score.to_bits().max(1) {
            let is_highest = |lane: usize| u8::from(scores[lane] as u32 == highest) << lane;
            for lane in lanes_of((0..LANES).map(is_highest).sum()) {
                let left = below[cuts[lane] as usize].get(lane);
                let with_missing = missing.rows[lane] == 0 && left.rows <= total.rows - left.rows;
                let rule = Rule::Above { cut: cuts[lane] as u8, with_missing };
                self.offer(f32::from_bits(highest), group.features[lane], rule, left);
            }
        }
        if missing.rows != [0; LANES] {
            self.try_missing_on_the_right(group, below, bins, sampling);
        }
    }

    #[inline(never)]
    fn try_missing_on_the_right(
        &mut self,
        group: &Group,
        below: &[Line],
        mut bins: Lanes,
        sampling: Option<Sampling>,
    ) {
        let (criterion, total, missing) = (self.criterion, self.total, &below[0]);
        for (bins, rows) in bins.iter_mut().zip(missing.rows) {
            *bins *= i32::from(rows > 0);
        }
        let BestCuts { cuts, .. } = with_vectors!(|vectors| {
            Scan { vectors, criterion, below, total, moved: missing }.best(bins, sampling)
        });
        for (lane, &feature) in group.features.iter().enumerate().filter(|&(at, _)| bins[at] > 0) {
            let left = below[cuts[lane] as usize].get(lane) - missing.get(lane);
            self.try_one(feature, Rule::Above { cut: cuts[lane] as u8, with_missing: true }, left);
            // A draw of cuts may pass over this one, which is like no other.
            self.try_one(feature, Rule::Above { cut: 0, with_missing: false }, missing.get(lane));
        }
    }

    /// Sorts the categories by their steps (Fisher, 1958), and sets apart up to half of them from
    /// either end. Those too small to sort stay with the rest.
    fn try_sets(&mut self, feature: usize, below: impl Iterator<Item = Sums>) {
        let mut categories = [(0.0, 0, Sums::default()); u32::BITS as usize];
        let (mut count, mut previous) = (0, Sums::default());
        for (bin, cumulative) in (0..u32::BITS).zip(below) {
            let sums = cumulative - std::mem::replace(&mut previous, cumulative);
            if sums.rows >= FEWEST_CATEGORY_ROWS {
                categories[count] = (self.criterion.smoothed_ratio(sums), bin, sums);
                count += 1;
            }
        }
        let categories = &mut categories[..count];
        categories.sort_by(|a, b| a.0.total_cmp(&b.0));
        for _ in 0..2 {
            let (mut set, mut left) = (0, self.total);
            for &(_, bin, sums) in &categories[..count.div_ceil(2)] {
                (set, left) = (set | 1 << bin, left - sums);
                self.try_one(feature, Rule::Among(set), left);
            }
            categories.reverse();
        }
    }

    fn try_one(&mut self, feature: usize, rule: Rule, left: Sums) {
        let right = self.total - left;
        if self.criterion.allows(left) && self.criterion.allows(right) {
            self.offer(self.criterion.score(left, right), feature, rule, left);
        }
    }

    /// Features are not met in the table's order, but that order settles a tie.
    #[inline(always)]
    fn offer(&mut self, score: f32, feature: usize, rule: Rule, left: Sums) {
        let is_earlier = self.best.is_some_and(|(best, ..)| feature < best);
        if score > self.score || (score == self.score && is_earlier) {
            (self.score, self.best) = (score, Some((feature, rule, left)));
        }
    }
}
