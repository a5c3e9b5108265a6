//! Which leaf each row falls in, by sets of rows.
//!
//! A fork is one intersection, whatever the number of rows. Bit `b` of a row's leaf number then
//! tells whether it is in the union of the leaves whose numbers have that bit, so transposing eight
//! such unions gives every row's leaf in a byte.

use std::array::from_fn;

use pulp::bytemuck::cast_slice_mut;
use pulp::{Simd, WithSimd};

use super::MOST_ROWS;
use super::ranks::{Axes, Fork};
use crate::simd::{instruction_set, vectorized};

const BYTES: usize = MOST_ROWS / 8;

/// How many leaves a byte can number, beside 0 for the rows of any other.
pub(super) const PAGE: usize = u8::MAX as usize;

/// Row `r` is bit `r / 64` of byte `r % 64`, so that a transposition leaves the rows in order.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct RowSet([u32; BYTES / 4]);

impl RowSet {
    pub(super) const EMPTY: Self = Self([0; BYTES / 4]);

    pub(super) fn insert(&mut self, row: usize) {
        cast_slice_mut::<_, u8>(&mut self.0)[row % BYTES] |= 1 << (row / BYTES);
    }

    pub(super) fn extend(&mut self, other: &Self) {
        self.0 = from_fn(|word| self.0[word] | other.0[word]);
    }
}

/// The leaf of each row, in words of four.
#[repr(align(64))]
pub(super) struct Leaves([u32; MOST_ROWS / 4]);

impl Leaves {
    pub(super) fn new() -> Self {
        Self([0; MOST_ROWS / 4])
    }

    #[inline(always)]
    pub(super) fn by_row(&self) -> &[u8; MOST_ROWS] {
        pulp::bytemuck::cast_ref(&self.0)
    }
}

pub(super) struct Router {
    /// The rows of leaf `l` are at `l + 1`, and there is room to round a page up to eight sets.
    sets: Vec<RowSet>,
    places: Vec<u16>,
}

impl Router {
    pub(super) fn new() -> Self {
        Self { sets: vec![RowSet::EMPTY; MOST_ROWS + 16], places: vec![0; MOST_ROWS] }
    }

    /// Writes the leaf of each row, counting from 1 at leaf `first`, and 0 beyond that [`PAGE`].
    pub(super) fn route(&mut self, axes: &Axes, forks: &[Fork], first: usize, leaves: &mut Leaves) {
        let (sets, places) = (&mut self.sets[..], &mut self.places[..]);
        let end = first + 1 + PAGE.min(forks.len() + 1 - first);
        vectorized(
            #[inline(always)]
            || {
                for (place, &fork) in places.iter_mut().zip(forks) {
                    *place = axes.first_above(fork) as u16;
                }
                sets[1] = *axes.rows_from(0);
                for ((fork, &place), new) in forks.iter().zip(&*places).zip(2..) {
                    let (parent, above) =
                        (usize::from(fork.leaf) + 1, axes.rows_from(place.into()));
                    let (rows, above) = (sets[parent].0, above.0);
                    sets[parent].0 = from_fn(|word| rows[word] & !above[word]);
                    sets[new].0 = from_fn(|word| rows[word] & above[word]);
                }
                sets[first] = RowSet::EMPTY;
                sets[end..end + 7].fill(RowSet::EMPTY);
            },
        );
        instruction_set().dispatch(Numbering { sets: sets[first..end + 7].as_chunks().0, leaves });
    }
}

/// Writes for each row the number of the set that holds it.
struct Numbering<'a> {
    sets: &'a [[RowSet; 8]],
    leaves: &'a mut Leaves,
}

impl WithSimd for Numbering<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let (leaves, _) = S::as_mut_simd_u32s(&mut self.leaves.0);
        let columns = leaves.len() / 8;
        for column in 0..columns {
            let mut bits = [simd.splat_u32s(0); 8];
            for (eight, sets) in self.sets.iter().enumerate() {
                let mut unions: [_; 8] = from_fn(|set| S::as_simd_u32s(&sets[set].0).0[column]);
                for (bit, rows) in bits[..3].iter_mut().enumerate() {
                    for pair in 0..4 >> bit {
                        *rows = simd.or_u32s(*rows, unions[2 * pair + 1]);
                        unions[pair] = simd.or_u32s(unions[2 * pair], unions[2 * pair + 1]);
                    }
                }
                for bit in 3..8 {
                    let mask = simd.splat_u32s(MASKS[eight % 32][bit - 3]);
                    bits[bit] = simd.or_u32s(bits[bit], simd.and_u32s(unions[0], mask));
                }
            }
            swap_blocks(simd, &mut bits, 1, 0x5555_5555);
            swap_blocks(simd, &mut bits, 2, 0x3333_3333);
            swap_blocks(simd, &mut bits, 4, 0x0f0f_0f0f);
            for (part, bytes) in bits.into_iter().enumerate() {
                leaves[part * columns + column] = bytes;
            }
        }
    }
}

/// Each bit of the numbers below 32, as a mask.
static MASKS: [[u32; 5]; 32] = {
    let (mut masks, mut at) = ([[0; 5]; 32], 0);
    while at < 5 * 32 {
        masks[at / 5][at % 5] = ((at / 5) as u32 >> (at % 5) & 1).wrapping_neg();
        at += 1;
    }
    masks
};

/// One of the three rounds that transpose the 8 × 8 bits which eight vectors have in each byte.
#[inline(always)]
fn swap_blocks<S: Simd>(simd: S, bits: &mut [S::u32s; 8], side: usize, mask: u32) {
    let (shift, mask) = (simd.splat_u32s(side as u32), simd.splat_u32s(mask));
    for pair in 0..4 {
        let low = pair / side * 2 * side + pair % side;
        let shifted = simd.wrapping_dyn_shr_u32s(bits[low], shift);
        let change = simd.and_u32s(simd.xor_u32s(shifted, bits[low + side]), mask);
        bits[low + side] = simd.xor_u32s(bits[low + side], change);
        bits[low] = simd.xor_u32s(bits[low], simd.wrapping_dyn_shl_u32s(change, shift));
    }
}
