//! The rows of a stage: a subset of fixed size, drawn again and again without replacement.

use std::ops::Range;

use crate::Seed;
use crate::simd::vectorized;
use crate::trees::criterion::Grid;

/// Fisher and Yates's shuffle, which puts the bag first, and stops once the smaller of the two
/// sides is drawn.
pub(super) struct Shuffle {
    pub(super) rows: usize,
    /// How many rows are in the bag.
    pub(super) size: usize,
    /// For each place that is drawn, the place that it swaps with. Padded to whole vectors.
    partners: Vec<u32>,
}

impl Shuffle {
    pub(super) fn new(rows: usize, share: f64) -> Self {
        let size = ((share * rows as f64) as usize).max(1);
        Self { rows, size, partners: vec![0; size.min(rows - size).next_multiple_of(8)] }
    }

    /// Whether the bag is drawn, rather than the rows that stay out of it.
    pub(super) fn draws_bag(&self) -> bool {
        2 * self.size <= self.rows
    }

    /// The places of the smaller side.
    pub(super) fn drawn(&self) -> Range<usize> {
        if self.draws_bag() { 0..self.size } else { self.size..self.rows }
    }

    pub(super) fn apply<T>(&mut self, seed: Seed, rows: &mut [T]) {
        let (draws_bag, drawn, count) = (self.draws_bag(), self.drawn(), self.rows as u32);
        let partners = self.partners.iter_mut().zip(drawn.start..);
        vectorized(
            #[inline(always)]
            move || {
                for (partner, place) in partners {
                    let (at, random) = (place as u32, seed.nth(place).0);
                    *partner = match draws_bag {
                        true => at.wrapping_add(scale(random, count.wrapping_sub(at))),
                        false => scale(random, at + 1),
                    };
                }
            },
        );
        let swaps = drawn.zip(&self.partners);
        if draws_bag {
            swaps.for_each(|(place, &partner)| rows.swap(place, partner as usize));
        } else {
            swaps.rev().for_each(|(place, &partner)| rows.swap(place, partner as usize));
        }
    }
}

/// `random * bound / 2^64`, by products narrow enough for vector lanes.
#[inline(always)]
fn scale(random: u64, bound: u32) -> u32 {
    let [high, low] = [random >> 32, random & 0xffff_ffff].map(|half| half * u64::from(bound));
    ((high + (low >> 32)) >> 32) as u32
}

/// A bag of row numbers.
pub(super) struct Bag {
    shuffle: Shuffle,
    /// A permutation of the rows that starts with those in the bag.
    shuffled: Vec<u32>,
    /// For each row, 1 if it is in the bag and 0 if not.
    pub(super) counts: Vec<f32>,
    /// Of the rows in the bag, in its order.
    pub(super) labels: Vec<u32>,
    pub(super) weights: Vec<f64>,
}

impl Bag {
    pub(super) fn new(rows: usize, share: f64) -> Self {
        let shuffle = Shuffle::new(rows, share);
        Self {
            labels: vec![0; shuffle.size],
            weights: vec![1.0; shuffle.size],
            shuffle,
            shuffled: (0..rows as u32).collect(),
            counts: vec![1.0; rows.next_power_of_two()],
        }
    }

    /// The grid on which any sum of the rows' targets is exact.
    pub(super) fn grid(&self) -> Grid {
        Grid::new(self.shuffle.rows as f64)
    }

    pub(super) fn rows(&self) -> &[u32] {
        &self.shuffled[..self.shuffle.size]
    }

    /// `labels` and `weights` are those of all rows.
    pub(super) fn redraw(&mut self, seed: Seed, labels: &[u32], weights: Option<&[f64]>) {
        self.shuffle.apply(seed, &mut self.shuffled);
        let count = f32::from(self.shuffle.draws_bag());
        self.counts[..self.shuffle.rows].fill(1.0 - count);
        for &row in &self.shuffled[self.shuffle.drawn()] {
            self.counts[row as usize] = count;
        }
        for (label, &row) in self.labels.iter_mut().zip(&self.shuffled) {
            *label = labels[row as usize];
        }
        if let Some(weights) = weights {
            for (weight, &row) in self.weights.iter_mut().zip(&self.shuffled) {
                *weight = weights[row as usize];
            }
        }
    }
}
