//! A node's rows, as the words of a bitmap that are not empty.
//!
//! A split then compares 64 neighbouring bins at once, where a list of rows would look up each. A
//! node never has more words than rows, so small nodes stay cheap.

use std::sync::Arc;

use super::lanes::{Vectors, with_vectors};
use super::tree::{Rule, mask, with_test};
use crate::Seed;
use crate::simd::{prefetch, vectorized};

/// How many rows a word stands for.
pub(super) const WORD: usize = u64::BITS as usize;

/// A word's bins are asked for this many words before its turn.
const WORDS_AHEAD: usize = 32;

/// Some of the rows from `WORD * number` on.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, packed(4))]
pub(super) struct Word {
    members: u64,
    number: u32,
}

pub(super) type RowSet = Arc<[Word]>;

/// The set of some rising rows.
pub(super) fn words(rows: &[usize]) -> Vec<Word> {
    let word = |rows: &[usize]| Word {
        members: rows.iter().fold(0, |members, row| members | 1 << (row % WORD)),
        number: (rows[0] / WORD) as u32,
    };
    rows.chunk_by(|a, b| a / WORD == b / WORD).map(word).collect()
}

/// Keeps each row with the probability `share`, which is below 1. A row is kept if its random number
/// is below the share, so all of a word's are drawn a digit at a time, until each is decided.
pub(super) fn draw(words: &[Word], share: f64, seed: Seed) -> impl Iterator<Item = Word> {
    let digits = (share * u64::MAX as f64) as u64;
    let draw_word = move |&Word { members, number }: &Word| {
        let (seed, mut undecided, mut below) = (seed.nth(number as usize), members, 0);
        for place in (0..u64::BITS).rev() {
            let differing = undecided & seed.nth(place as usize).0;
            below |= if digits >> place & 1 == 1 { differing } else { 0 };
            undecided ^= differing;
            if undecided == 0 {
                break;
            }
        }
        (below != 0).then_some(Word { members: below, number })
    };
    words.iter().filter_map(draw_word)
}

/// For each byte, the places of its set bits.
static SET_BITS: [[u32; 8]; 256] = {
    let (mut table, mut entry) = ([[0; 8]; 256], 0);
    while entry < 256 * 8 {
        let (byte, bit) = (entry / 8, entry % 8);
        if byte >> bit & 1 == 1 {
            table[byte][(byte & ((1usize << bit) - 1)).count_ones() as usize] = bit as u32;
        }
        entry += 1;
    }
    table
};

/// The rows' numbers, in `buffer`. Several are written at once, needed or not, which spares most
/// words a wrongly guessed branch.
pub(super) fn list<'a>(words: &[Word], buffer: &'a mut Vec<u32>) -> &'a [u32] {
    /// From this many rows to a word, a step for each byte is quicker than one for each row.
    const DENSE: usize = 8;
    vectorized(
        #[inline(always)]
        || {
            let count: usize = words.iter().map(|word| word.members.count_ones() as usize).sum();
            buffer.resize(buffer.len().max(count + 8), 0);
            let (rows, mut end) = (&mut buffer[..], 0);
            if count >= DENSE * words.len() {
                for &Word { members, number } in words {
                    for (at, byte) in (0..).zip(members.to_le_bytes()) {
                        let first = number * WORD as u32 + 8 * at;
                        let eight = SET_BITS[usize::from(byte)].map(|bit| first + bit);
                        rows[end..end + 8].copy_from_slice(&eight);
                        end += byte.count_ones() as usize;
                    }
                }
            } else {
                for &Word { mut members, number } in words {
                    let mut at = end;
                    end += members.count_ones() as usize;
                    while members != 0 {
                        for row in &mut rows[at..at + 4] {
                            *row = number * WORD as u32 + members.trailing_zeros();
                            members &= members.wrapping_sub(1);
                        }
                        at += 4;
                    }
                }
            }
            &rows[..count]
        },
    )
}

/// The rows that go left, and those that go right.
pub(super) fn partition(
    words: &[Word],
    rule: Rule,
    bins: &[u8],
    buffer: &mut Vec<Word>,
) -> [RowSet; 2] {
    buffer.resize(buffer.len().max(2 * words.len()), Word::default());
    let (bins, (left, right)) = (bins.as_chunks::<WORD>().0, buffer.split_at_mut(words.len()));
    let (lefts, rights) = with_vectors!(|vectors| {
        let (mut lefts, mut rights) = (0, 0);
        with_test!(rule, |goes_right| for (at, &Word { members, number }) in
            words.iter().enumerate()
        {
            if let Some(ahead) = words.get(at + WORDS_AHEAD) {
                prefetch(bins, ahead.number as usize);
            }
            let mut masks = bins[number as usize];
            for bin in &mut masks {
                *bin = mask(goes_right(*bin));
            }
            let moved = members & vectors.to_bits(masks);
            left[lefts] = Word { members: members ^ moved, number };
            right[rights] = Word { members: moved, number };
            lefts += usize::from(moved != members);
            rights += usize::from(moved != 0);
        });
        (lefts, rights)
    });
    [left[..lefts].into(), right[..rights].into()]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::testing::on_every_instruction_set;

    fn listed(words: &[Word]) -> Vec<usize> {
        list(words, &mut Vec::new()).iter().map(|&row| row as usize).collect()
    }

    #[test]
    fn a_partition_is_that_of_the_list_of_rows() {
        let mut rng = Seed(1).rng();
        for (width, share) in [(256, 1.0), (256, 0.01), (32, 0.5), (3, 0.1)] {
            let bins: Vec<_> = (0..40 * WORD).map(|_| rng.below(width) as u8).collect();
            let rows: Vec<_> = (0..bins.len() - 5).filter(|_| rng.unit() < share).collect();
            let cut = 1 + rng.below(width - 1) as u8;
            let above = [false, true].map(|with_missing| Rule::Above { cut, with_missing });
            for rule in above.into_iter().chain((width <= 32).then_some(Rule::Among(0x8a31_c4f5))) {
                let goes_left = |&row: &usize| match rule {
                    Rule::Above { with_missing, .. } if bins[row] == 0 => !with_missing,
                    Rule::Above { cut, .. } => bins[row] <= cut,
                    Rule::Among(set) => set >> bins[row] & 1 == 0,
                };
                let sides = on_every_instruction_set(|| {
                    partition(&words(&rows), rule, &bins, &mut Vec::new()).map(|set| listed(&set))
                });
                let (left, right): (Vec<_>, _) = rows.iter().copied().partition(goes_left);
                assert_eq!(sides, [left, right]);
            }
        }
    }

    #[test]
    fn a_draw_keeps_its_share_of_the_rows_and_no_others() {
        let even = words(&Vec::from_iter((0..200_000).step_by(2)));
        for share in [1e-9, 0.01, 0.5, 0.9] {
            let drawn = listed(&Vec::from_iter(draw(&even, share, Seed(2))));
            let deviation = (1e5 * share * (1.0 - share)).sqrt();
            assert!((drawn.len() as f64 - 1e5 * share).abs() < 4.0 * deviation, "{share}");
            assert!(drawn.iter().all(|row| row % 2 == 0));
        }
    }
}
