//! Finds a node's first best cut, and rules out nearly all others without working out their gain.
//!
//! A cut's gain is `excess² / sides`, where `excess = S - L m` and `sides = L (W - L)` (see
//! [`criterion`](crate::trees::criterion)). Inside a bin, the excess strays from the mean of its
//! values at the two ends by at most half of `Σ |target| + weight |m|`, and `sides` is least at an
//! end. That bounds the gain of every cut there, as branch and bound needs.

use std::cmp::Reverse;
use std::ops::Range;

use super::bins::BinnedFeature;
use super::histogram::Totals;
use crate::trees::columns::Sorted;
use crate::trees::criterion::{Keys, Weighted};
use crate::trees::kernels::{Kernels, Lookup, Run, SLACK, with_kernels};

/// The most rows that are compared each with each.
pub(super) const FEW_ROWS: usize = 16;

#[derive(Clone, Copy)]
pub(super) struct Choice {
    gain: u64,
    turn: usize,
    pub(super) feature: usize,
    /// Any value that parts the sides.
    pub(super) threshold: f32,
    /// How many rows go left, and their sum.
    pub(super) left: usize,
    pub(super) sum: Weighted,
}

/// A bin that may have the best cut inside it.
struct Suspect {
    turn: usize,
    feature: usize,
    places: Range<u32>,
    /// The bins to its left.
    before: Totals,
    most_gain: f64,
}

/// The best cut of a node so far.
struct Contest {
    keys: Keys,
    least_rows: usize,
    is_weighted: bool,
    len: usize,
    weight: f64,
    mean: f64,
    best: Option<Choice>,
    /// A gain that is not above this loses, whatever its rounding.
    floor: f64,
}

impl Contest {
    #[inline(always)]
    fn excess(&self, left: Weighted) -> f64 {
        left.target - left.weight * self.mean
    }

    #[inline(always)]
    fn sides(&self, left: Weighted) -> f64 {
        left.weight * (self.weight - left.weight)
    }

    /// Above 0 if the cut may win, and has rows on both sides.
    #[inline(always)]
    fn promise(&self, left: Weighted) -> f64 {
        let (excess, sides) = (self.excess(left), self.sides(left));
        lesser(excess * excess - self.floor * sides, sides)
    }

    /// The gain is worked out as the scan of a sorted list does it, to the bit.
    fn offer(&mut self, turn: usize, feature: usize, threshold: f32, left: usize, sum: Weighted) {
        if left.min(self.len - left) < self.least_rows {
            return;
        }
        let gain = if self.is_weighted {
            sum.gain(self.weight, self.mean)
        } else {
            let excess = self.excess(sum);
            excess * excess * ((1.0 / sum.weight) * (1.0 / (self.weight - sum.weight)))
        };
        let rival =
            Choice { gain: gain.to_bits() | self.keys.mask, turn, feature, threshold, left, sum };
        let rank = |choice: Choice| (choice.gain, Reverse((choice.turn, choice.left)));
        if self.best.is_none_or(|best| rank(rival) > rank(best)) {
            self.best = Some(rival);
            if gain > 0.0 {
                self.floor = f64::from_bits(rival.gain & !self.keys.mask) * (1.0 - 1e-9);
            }
        }
    }
}

#[inline(always)]
fn lesser(one: f64, other: f64) -> f64 {
    if one < other { one } else { other }
}

pub(super) struct Search<'a> {
    data: &'a Sorted,
    contest: Contest,
    suspects: Vec<Suspect>,
    /// While bins are opened: 1 for each row of the node, and those of them in the bin at hand.
    is_in_node: Vec<f32>,
    inside: Vec<u32>,
}

impl<'a> Search<'a> {
    pub(super) fn new(data: &'a Sorted, least_rows: usize, is_weighted: bool) -> Self {
        let (keys, len, weight, mean, best, floor) = (Keys::new(data.rows), 0, 0.0, 0.0, None, 0.0);
        Self {
            data,
            contest: Contest { keys, least_rows, is_weighted, len, weight, mean, best, floor },
            suspects: Vec::new(),
            is_in_node: vec![0.0; data.rows.next_power_of_two()],
            inside: vec![0; data.rows + SLACK],
        }
    }

    pub(super) fn start(&mut self, len: usize, Weighted { weight, target }: Weighted) {
        let mean = target / weight;
        self.contest = Contest { len, weight, mean, best: None, floor: -1.0, ..self.contest };
    }

    /// Tries the cuts between the `bins` of feature `at`, and notes the bins that may need opening.
    #[inline(always)]
    pub(super) fn try_bins(&mut self, turn: usize, at: usize, of: &BinnedFeature, bins: &[Totals]) {
        let (contest, mut left) = (&mut self.contest, Totals::default());
        if of.insides.is_empty() {
            for (&bin, &edge) in bins.iter().zip(&of.edges) {
                left = left + bin;
                if lesser(contest.promise(left.sum()), bin.count()) > 0.0 {
                    contest.offer(turn, at, edge, left.count() as usize, left.sum());
                }
            }
            return;
        }
        let (rounding, drift) = (16.0 * f64::EPSILON * contest.weight, contest.mean.abs());
        let (mut excess, mut sides) = (0.0, 0.0);
        for ((&bin, &edge), places) in bins.iter().zip(&of.edges).zip(&of.insides) {
            let (before, excess_before, sides_before) = (left, excess, sides);
            left = left + bin;
            (excess, sides) = (contest.excess(left.sum()), contest.sides(left.sum()));
            let stray = bin.magnitude() + bin.sum().weight * drift;
            let most_excess = 0.5 * ((excess_before + excess).abs() + stray) + rounding;
            let (square, least_sides) = (most_excess * most_excess, lesser(sides_before, sides));
            if lesser(square - contest.floor * least_sides, bin.count()) <= 0.0 {
                continue;
            }
            if contest.promise(left.sum()) > 0.0 {
                contest.offer(turn, at, edge, left.count() as usize, left.sum());
            }
            if bin.count() > 1.0 && !places.is_empty() {
                let (places, most_gain) = (places.clone(), square / least_sides);
                self.suspects.push(Suspect { turn, feature: at, places, before, most_gain });
            }
        }
    }

    /// Tries the cut after each of a few rows. Comparing all with all, in lanes, beats sorting them.
    #[inline(always)]
    pub(super) fn try_rows(&mut self, turn: usize, at: usize, rows: &[u32], targets: &[Weighted]) {
        let (column, contest) = (self.data.columns.lookup(at), &mut self.contest);
        let mut values = [f64::MAX; FEW_ROWS];
        for (value, &row) in values.iter_mut().zip(rows) {
            *value = column.at(row).into();
        }
        for cuts in &values.as_chunks::<8>().0[..rows.len().div_ceil(8)] {
            let (mut weights, mut sums) = ([0.0; 8], [0.0; 8]);
            for (&value, &row) in values.iter().zip(rows) {
                let Weighted { weight, target } = targets[row as usize];
                for lane in 0..8 {
                    weights[lane] += if value <= cuts[lane] { weight } else { 0.0 };
                    sums[lane] += if value <= cuts[lane] { target } else { 0.0 };
                }
            }
            let left = |lane: usize| Weighted { weight: weights[lane], target: sums[lane] };
            let promises: [f64; 8] = std::array::from_fn(|lane| contest.promise(left(lane)));
            let mut lanes = (0..8).fold(0u32, |set, at| set | u32::from(promises[at] > 0.0) << at);
            while lanes != 0 {
                let lane = lanes.trailing_zeros() as usize % 8;
                lanes &= lanes - 1;
                if contest.promise(left(lane)) > 0.0 {
                    let count = values.iter().filter(|&&value| value <= cuts[lane]).count();
                    contest.offer(turn, at, cuts[lane] as f32, count, left(lane));
                }
            }
        }
    }

    /// The first best cut of the features tried, of the node that has `rows`.
    pub(super) fn finish(&mut self, rows: &[u32], targets: &[Weighted]) -> Option<Choice> {
        if !self.suspects.is_empty() {
            self.mark(rows, 1.0);
            self.open_suspects(targets);
            self.mark(rows, 0.0);
        }
        self.contest.best
    }

    fn mark(&mut self, rows: &[u32], mark: f32) {
        for &row in rows {
            self.is_in_node[row as usize] = mark;
        }
    }

    fn open_suspects(&mut self, targets: &[Weighted]) {
        let Self { data, contest, suspects, is_in_node, inside } = self;
        with_kernels!(|kernels| {
            for Suspect { turn, feature, places, before, most_gain } in suspects.drain(..) {
                if most_gain < contest.floor {
                    continue;
                }
                let padded = &data.order(feature)[places.start as usize..];
                let all = Run { padded, len: places.len() };
                let count = kernels.filter(all, Lookup::new(is_in_node), inside);
                let (column, mut sum) = (data.columns.lookup(feature), before.sum());
                for (pair, left) in inside[..count].windows(2).zip(before.count() as usize + 1..) {
                    sum = sum + targets[pair[0] as usize];
                    if contest.promise(sum) > 0.0 && column.at(pair[0]) < column.at(pair[1]) {
                        contest.offer(turn, feature, column.at(pair[0]), left, sum);
                    }
                }
            }
        });
    }
}
