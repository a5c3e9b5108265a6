//! The random choices of a tree: its rows, and the features of each node.
//!
//! A tree takes microseconds, less than keying a stream cipher for each of its nodes would, so the
//! draws are SplitMix64's: [`Seed::nth`] on a counter.

use crate::Seed;

/// Draw number `index`, uniform in `0..bound` to within `bound / 2^64`.
#[inline(always)]
pub(crate) fn draw(seed: Seed, index: usize, bound: usize) -> usize {
    ((u128::from(seed.nth(index).0) * bound as u128) >> 64) as usize
}

/// Draw number `index`, uniform in [0, 1).
#[inline(always)]
pub(crate) fn draw_unit(seed: Seed, index: usize) -> f64 {
    (seed.nth(index).0 >> 11) as f64 / (1u64 << 53) as f64
}

/// Sets `counts` to how often each row comes up in as many draws as there are rows.
pub(super) fn bootstrap(seed: Seed, counts: &mut [f32]) {
    counts.fill(0.0);
    for index in 0..counts.len() {
        counts[draw(seed, index, counts.len())] += 1.0;
    }
}

/// A subset of the rows, of fixed size, that is drawn again and again without replacement.
pub(super) struct Bag {
    /// A permutation of the rows that starts with those in the bag.
    shuffled: Vec<u32>,
    size: usize,
    /// For each row, 1 if it is in the bag and 0 if not.
    pub(super) counts: Vec<f32>,
}

impl Bag {
    pub(super) fn new(rows: usize, share: f64) -> Self {
        let size = ((share * rows as f64) as usize).max(1);
        Self {
            shuffled: (0..rows as u32).collect(),
            size,
            counts: vec![1.0; rows.next_power_of_two()],
        }
    }

    pub(super) fn rows(&self) -> &[u32] {
        &self.shuffled[..self.size]
    }

    /// Fisher and Yates's shuffle, stopped once the smaller of the two sides is drawn.
    pub(super) fn redraw(&mut self, seed: Seed) {
        let (shuffled, counts) = (&mut self.shuffled[..], &mut self.counts[..]);
        let rows = shuffled.len();
        if 2 * self.size <= rows {
            counts[..rows].fill(0.0);
            for place in 0..self.size {
                shuffled.swap(place, place + draw(seed, place, rows - place));
                counts[shuffled[place] as usize] = 1.0;
            }
        } else {
            counts[..rows].fill(1.0);
            for place in (self.size..rows).rev() {
                shuffled.swap(place, draw(seed, place, place + 1));
                counts[shuffled[place] as usize] = 0.0;
            }
        }
    }
}

/// The order in which nodes try the features. The first of equally good features wins, so the
/// order starts at random even where all are tried.
pub(super) struct FeatureOrder {
    /// Distances from the first feature.
    offsets: Vec<usize>,
    is_shuffled: bool,
}

impl FeatureOrder {
    pub(super) fn new(features: usize, tried: usize) -> Self {
        Self { offsets: (0..features).collect(), is_shuffled: tried < features && features > 2 }
    }

    /// The seed of the node that has `len` rows, with `start` rows in the leaves to its left.
    #[inline(always)]
    pub(super) fn node_seed(tree: Seed, start: usize, len: usize) -> Seed {
        Seed(tree.0 ^ ((start as u64) << 32 | len as u64))
    }

    /// A node's feature number `turn`. Turns are taken in order, from 0.
    #[inline(always)]
    pub(super) fn feature(&mut self, node: Seed, turn: usize) -> usize {
        let features = self.offsets.len();
        let mut offset = turn;
        if self.is_shuffled && turn > 0 {
            if turn == 1 {
                self.offsets.iter_mut().enumerate().for_each(|(place, offset)| *offset = place);
            }
            self.offsets.swap(turn, turn + draw(node, turn, features - turn));
            offset = self.offsets[turn];
        }
        let feature = draw(node, 0, features) + offset;
        feature.min(feature.wrapping_sub(features))
    }
}
