//! What one fit on a plane does before and after each tree grows.

use std::array::from_fn;

use super::MOST_ROWS;
use super::grow::Grove;
use super::kernels::PlaneKernels;
use super::ranks::{Plane, Point};
use super::route::{Leaves, PAGE, Router};
use crate::simd::{exp_in_place, vectorized};
use crate::trees::boost::bag::Shuffle;
use crate::trees::boost::loss::{Scores, tame};
use crate::trees::boost::newton::step;
use crate::trees::boost::{Boosting, Seeds};
use crate::trees::criterion::Grid;
use crate::trees::kernels::with_kernels;
use crate::{Prediction, Seed};

/// How many rows of the bag a fit adds to its leaves before it is the next fit's turn.
const TURN: usize = 4;

#[repr(C, align(64))]
pub(super) struct Fit<'a> {
    /// By row.
    scores: [f64; MOST_ROWS],
    leaves: Leaves,
    /// The training rows, those in the bag first.
    shuffled: [Point; MOST_ROWS],
    /// In the same order: the loss's downward slope and its curvature, and after the bag 0.
    derivatives: [[f64; 2]; MOST_ROWS],
    targets: [f64; MOST_ROWS],
    /// By rank and feature: 1 for a training row, and 0 for a held-out one.
    is_training: [[u16; 2]; MOST_ROWS],
    /// The derivatives of each leaf of a page.
    sums: [[f64; 2]; PAGE + 1],
    /// Page by page, the step of each leaf of the last tree. The other rows' step is -0, as adding
    /// that changes nothing.
    steps: [[f64; PAGE + 1]; MOST_ROWS.div_ceil(PAGE)],
    plane: &'a Plane,
    shuffle: Shuffle,
    seeds: Seeds,
}

impl<'a> Fit<'a> {
    pub(super) fn new(boosting: &Boosting, plane: &'a Plane, seed: Seed) -> Self {
        let mut is_training = [[0; 2]; MOST_ROWS];
        mark(&plane.training, 1, &mut is_training);
        Self {
            scores: [plane.prior; MOST_ROWS],
            leaves: Leaves::new(),
            shuffled: from_fn(|row| plane.training.get(row).copied().unwrap_or_default()),
            derivatives: [[0.0; 2]; MOST_ROWS],
            targets: [0.0; MOST_ROWS],
            is_training,
            sums: [[0.0; 2]; PAGE + 1],
            steps: [[-0.0; PAGE + 1]; MOST_ROWS.div_ceil(PAGE)],
            plane,
            shuffle: Shuffle::new(plane.training.len(), boosting.subsample),
            seeds: Seeds::new(seed),
        }
    }

    /// Draws the bag of a stage, and starts `tree` on its residuals.
    pub(super) fn plant(&mut self, stage: usize, tree: usize, grove: &mut Grove) {
        self.shuffle.apply(self.seeds.rows(stage), &mut self.shuffled);
        let (size, draws_bag) = (self.shuffle.size, self.shuffle.draws_bag());
        let mut places = if draws_bag { [[0; 2]; MOST_ROWS] } else { self.is_training };
        mark(&self.shuffled[self.shuffle.drawn()], draws_bag.into(), &mut places);
        places[0][1] += size as u16;
        let lists = grove.plant(tree, self.seeds.features(stage, 0), size, self.differentiate());
        let counts = &mut places.as_chunks_mut().0[..self.plane.rows().div_ceil(8)];
        with_kernels!(|kernels| kernels.accumulate(counts));
        for (&point, &target) in self.shuffled[..size].iter().zip(&self.targets) {
            let [x, y] = [point.rank(0), point.rank(1)];
            let [by_x, by_y] = [places[x][0], places[y][1]].map(usize::from);
            (lists[by_x], lists[by_y]) = (target.to_bits() | y as u64, target.to_bits() | x as u64);
        }
    }

    /// Works out the derivatives and the targets of the bag, and returns the targets' sum.
    fn differentiate(&mut self) -> f64 {
        let (size, grid) = (self.shuffle.size, Grid::new(self.shuffle.rows as f64));
        let padded = size.next_multiple_of(4);
        let (points, scores) = (&self.shuffled[..padded], &self.scores);
        let (values, derivatives) = (&mut self.targets[..padded], &mut self.derivatives[..padded]);
        vectorized(
            #[inline(always)]
            move || {
                let fours = values.as_chunks_mut::<4>().0.iter_mut();
                for (margins, points) in fours.zip(points.as_chunks::<4>().0) {
                    *margins = from_fn(|lane| scores[points[lane].rank(0)]);
                }
                for (margin, point) in values.iter_mut().zip(points) {
                    *margin = tame(point.sign() * *margin);
                }
                exp_in_place(values);
                for ((value, pair), point) in values.iter_mut().zip(&mut *derivatives).zip(points) {
                    let residual = point.sign() / (1.0 + *value);
                    let p = (0.5 + 0.5 * point.sign()) - residual;
                    (*value, *pair) = (grid.round(residual), [residual, p * (1.0 - p)]);
                }
                for past_bag in size..padded {
                    (values[past_bag], derivatives[past_bag]) = (0.0, [0.0; 2]);
                }
                let add = |sums: [f64; 4], four: &[f64; 4]| from_fn(|lane| sums[lane] + four[lane]);
                values.as_chunks().0.iter().fold([0.0; 4], add).iter().sum()
            },
        )
    }

    /// Moves each row by the step of its leaf, for a page that has `count` leaves.
    fn add_steps(&mut self, page: usize, count: usize, rate: f64) {
        let steps = &mut self.steps[page];
        let (sums, rows) = (&mut self.sums[1..=count], self.plane.rows().next_multiple_of(4));
        let (scores, leaves) = (&mut self.scores[..rows], &self.leaves.by_row()[..rows]);
        vectorized(
            #[inline(always)]
            move || {
                for (own_step, sum) in steps[1..].iter_mut().zip(sums) {
                    *own_step = step(std::mem::take(sum), rate);
                }
                let fours = scores.as_chunks_mut::<4>().0.iter_mut();
                for (scores, leaves) in fours.zip(leaves.as_chunks::<4>().0) {
                    *scores = from_fn(|lane| scores[lane] + steps[usize::from(leaves[lane])]);
                }
            },
        );
    }

    /// The steps of the last tree, which had so many `leaves`.
    pub(super) fn steps(&self, leaves: usize) -> Vec<f64> {
        self.steps.iter().flat_map(|page| &page[1..]).take(leaves).copied().collect()
    }

    pub(super) fn predict_held_out(&self) -> Prediction {
        let rows = &self.plane.held_out;
        let scores = rows.iter().map(|row| self.scores[row.rank(0)]);
        Scores::of_log_odds(scores.collect()).predict(0..rows.len())
    }
}

#[inline(always)]
fn mark(points: &[Point], count: u16, counts: &mut [[u16; 2]; MOST_ROWS]) {
    for point in points {
        (counts[point.rank(0)][0], counts[point.rank(1)][1]) = (count, count);
    }
}

/// Moves the rows of each fit by the Newton steps of its tree's leaves.
pub(super) fn step_leaves(fits: &mut [Fit], grove: &Grove, router: &mut Router, rate: f64) {
    let leaves = |tree: usize| grove.forks(tree).len() + 1;
    for page in 0..(0..fits.len()).map(leaves).max().unwrap_or(0).div_ceil(PAGE) {
        let first = page * PAGE;
        for (tree, fit) in fits.iter_mut().enumerate().filter(|&(tree, _)| leaves(tree) > first) {
            router.route(&fit.plane.axes, grove.forks(tree), first, &mut fit.leaves);
        }
        sum_leaves(fits);
        for (tree, fit) in fits.iter_mut().enumerate() {
            match leaves(tree).saturating_sub(first) {
                0 => fit.sums.fill([0.0; 2]),
                count => fit.add_steps(page, count.min(PAGE), rate),
            }
        }
    }
}

/// A leaf's rows must be added in order, each waiting for the last, so the fits take turns.
fn sum_leaves(fits: &mut [Fit]) {
    let largest = fits.iter().map(|fit| fit.shuffle.size).max().unwrap_or(0);
    vectorized(
        #[inline(always)]
        || {
            for turn in 0..largest.min(MOST_ROWS).div_ceil(TURN) {
                for fit in &mut *fits {
                    let points: &[Point; TURN] = &fit.shuffled.as_chunks().0[turn];
                    let pairs: &[_; TURN] = &fit.derivatives.as_chunks().0[turn];
                    for (point, &[slope, curvature]) in points.iter().zip(pairs) {
                        let sum = &mut fit.sums[usize::from(fit.leaves.by_row()[point.rank(0)])];
                        *sum = [sum[0] + slope, sum[1] + curvature];
                    }
                }
            }
        },
    );
}
