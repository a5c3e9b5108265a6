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

/// The order in which nodes try the features. The first of equally good features wins, so the
/// order starts at random even where all are tried.
pub(super) struct FeatureOrder {
    /// Distances from the first feature.
    offsets: Vec<usize>,
    /// The places that the last node swapped with, from its turn 1 to before `turns`.
    swapped: Vec<usize>,
    turns: usize,
    is_shuffled: bool,
}

impl FeatureOrder {
    pub(super) fn new(features: usize, tried: usize) -> Self {
        let is_shuffled = tried < features && features > 2;
        Self { offsets: (0..features).collect(), swapped: vec![0; features], turns: 1, is_shuffled }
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
                for (turn, &place) in self.swapped[..self.turns].iter().enumerate() {
                    (self.offsets[turn], self.offsets[place]) = (turn, place);
                }
            }
            let place = turn + draw(node, turn, features - turn);
            self.offsets.swap(turn, place);
            (self.swapped[turn], self.turns) = (place, turn + 1);
            offset = self.offsets[turn];
        }
        let feature = draw(node, 0, features) + offset;
        feature.min(feature.wrapping_sub(features))
    }
}
