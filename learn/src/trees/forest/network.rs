//! Sorts every lane at once, by Batcher's odd-even merge sort.
//!
//! A sorting network compares fixed places, so it has no branch to mispredict and serves all lanes
//! alike. Its items here are sorted blocks of four, and it merges two where it would compare them,
//! which halves the trips to memory.

use std::sync::LazyLock;

use super::lanes::{Isa, Lanes};

pub(super) const MOST_SORTED: usize = 128;
const BLOCK: usize = 4;
const BLOCKS: usize = MOST_SORTED / BLOCK;

/// For each number of blocks, the pairs to merge.
static NETWORKS: LazyLock<Vec<Vec<[u8; 2]>>> =
    LazyLock::new(|| (0..=BLOCKS).map(merge_exchange).collect());

/// Knuth's form of the network, which takes any number of items.
fn merge_exchange(items: usize) -> Vec<[u8; 2]> {
    let halvings = |from: usize| std::iter::successors(Some(from), |step| Some(step / 2));
    let half = items.next_power_of_two() / 2;
    let mut pairs = Vec::new();
    for bit in halvings(half).take_while(|&bit| bit > 0) {
        let merges = halvings(half).take_while(|&span| span > bit).map(|span| (span - bit, bit));
        for (distance, side) in [(bit, 0)].into_iter().chain(merges) {
            let firsts = (0..items - distance).filter(|first| first & bit == side);
            pairs.extend(firsts.map(|first| [first as u8, (first + distance) as u8]));
        }
    }
    pairs
}

/// Sorts the first `len` keys, and spoils up to three after them.
#[inline(always)]
pub(super) fn sort<S: Isa>(isa: S, keys: &mut [Lanes<S, u32>; MOST_SORTED + BLOCK], len: usize) {
    macro_rules! order {
        ($($low:ident $high:ident),*) => {$(
            ($low, $high) = ($low.min($high), $low.max($high));
        )*};
    }
    keys[len..][..BLOCK - 1].fill(isa.splat(u32::MAX));
    let (blocks, count) = (keys.as_chunks_mut::<BLOCK>().0, len.div_ceil(BLOCK));
    for block in &mut blocks[..count] {
        let [mut a, mut b, mut c, mut d] = *block;
        order!(a b, c d, a c, b d, b c);
        *block = [a, b, c, d];
    }
    for &[low, high] in &NETWORKS[count] {
        let (low, high) = (usize::from(low) % BLOCKS, usize::from(high) % BLOCKS);
        let [mut a, mut b, mut c, mut d] = blocks[low];
        let [mut e, mut f, mut g, mut h] = blocks[high];
        order!(a e, b f, c g, d h, c e, d f, b c, d e, f g);
        (blocks[low], blocks[high]) = ([a, b, c, d], [e, f, g, h]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_length_is_sorted_in_every_lane() {
        let (isa, mut rng) = (pulp::Scalar::new(), crate::Seed(1).rng());
        for len in 0..=MOST_SORTED {
            let mut keys = std::array::from_fn(|_| {
                isa.lanes([2, 2, 3, 9, 50, 99, 999, 9999].map(|levels| rng.below(levels) as u32))
            });
            let before = keys;
            sort(isa, &mut keys, len);
            for lane in 0..8 {
                let [mut expected, sorted] = [&before, &keys]
                    .map(|keys| Vec::from_iter(keys[..len].iter().map(|key| key[lane])));
                expected.sort_unstable();
                assert_eq!(sorted, expected);
            }
        }
    }
}
