//! The kernels of a plane in AVX2.

use std::arch::x86_64::{__m256d, __m256i};

use pulp::cast;
use pulp::x86::V3;

use super::MOST_ROWS;
use super::kernels::{COUNTS, Entry, FALLING, PlaneKernels, RANK_BITS, RISING, Scan, Sides, Sums};

/// For each set of four entries, the shuffles that move the others, and the set, to the front.
/// The lanes behind them hold whole entries too, as a scan may read them.
static TO_FRONT: [[__m256i; 2]; 16] = {
    let mut table = [[[[0u32, 1]; 4]; 2]; 16];
    let mut entry = 0usize;
    while entry < 16 * 4 {
        let (set, lane) = (entry / 4, entry % 4);
        let (side, before) = (set >> lane & 1, (set & ((1 << lane) - 1)).count_ones() as usize);
        let place = if side == 1 { before } else { lane - before };
        table[set][side][place] = [2 * lane as u32, 2 * lane as u32 + 1];
        entry += 1;
    }
    cast(table)
};

impl PlaneKernels for V3 {
    /// Each running sum is the one four places back plus the four targets since, and those come
    /// from loads that overlap, which is cheaper than moving them between lanes.
    #[inline(always)]
    fn scan_lists<const N: usize>(
        self,
        lists: [&[Entry]; N],
        Scan { len, fours, mean, keys }: Scan,
        sums: &mut [Sums],
    ) -> [u64; N] {
        let Self { sse2, avx, avx2, .. } = self;
        let earlier = lists.map(|list| &list.as_chunks::<4>().0[..fours]);
        let entries = lists.map(|list| &list[1..].as_chunks::<4>().0[..fours]);
        let counts = &COUNTS.as_chunks::<4>().0[..fours];
        let of_left = &RISING.as_chunks::<4>().0[..fours];
        let of_right = &FALLING[MOST_ROWS + 1 - len..].as_chunks::<4>().0[..fours];
        let sums = &mut sums[..fours];

        let zero: __m256d = cast([0.0; 4]);
        let (mut running, mut twos, mut best) = ([zero; N], [zero; N], [zero; N]);
        let target_bits = cast([!RANK_BITS; 4]);
        let mut earlier_bits = cast([0, !RANK_BITS, !RANK_BITS, !RANK_BITS]);
        let mut lefts = cast([1u64, 2, 3, 4]);
        for four in 0..fours {
            let expected = avx._mm256_mul_pd(cast(counts[four]), cast([mean; 4]));
            let scale = avx._mm256_mul_pd(cast(of_left[four]), cast(of_right[four]));
            for list in 0..N {
                let two = avx._mm256_add_pd(
                    avx._mm256_and_pd(cast(entries[list][four]), target_bits),
                    avx._mm256_and_pd(cast(earlier[list][four]), earlier_bits),
                );
                let two_before = avx._mm256_permute2f128_pd::<0x21>(twos[list], two);
                twos[list] = two;
                let window = avx._mm256_add_pd(two, two_before);
                running[list] =
                    if four == 0 { window } else { avx._mm256_add_pd(running[list], window) };
                sums[four].0[list] = cast(running[list]);

                let excess = avx._mm256_sub_pd(running[list], expected);
                let gains = avx._mm256_mul_pd(avx._mm256_mul_pd(excess, excess), scale);
                let gains = avx._mm256_or_pd(gains, cast([keys.mask; 4]));
                best[list] = avx._mm256_max_pd(best[list], avx._mm256_xor_pd(gains, cast(lefts)));
            }
            earlier_bits = target_bits;
            lefts = avx2._mm256_add_epi64(lefts, cast([4u64; 4]));
        }
        let (first, last) = (best[0], best[N - 1]);
        let halves = avx._mm256_max_pd(
            avx._mm256_unpacklo_pd(first, last),
            avx._mm256_unpackhi_pd(first, last),
        );
        let [low, high] = cast(halves);
        let best: [u64; 2] = cast(sse2._mm_max_pd(low, high));
        std::array::from_fn(|list| best[list])
    }

    #[inline(always)]
    fn deal(self, list: &[[Entry; 4]], highest_left: usize, sides: &mut Sides, right: usize) {
        let Self { avx, avx2, .. } = self;
        let mut ends = [0, right];
        for &entries in list {
            let ranks = avx2._mm256_and_si256(cast(entries), cast([RANK_BITS; 4]));
            let is_above = avx2._mm256_cmpgt_epi64(ranks, cast([highest_left; 4]));
            let set = avx._mm256_movemask_pd(cast(is_above)) as usize % 16;
            for (end, shuffle) in ends.into_iter().zip(TO_FRONT[set]) {
                let moved: [Entry; 4] =
                    cast(avx2._mm256_permutevar8x32_epi32(cast(entries), shuffle));
                sides[end % (2 * MOST_ROWS)..][..4].copy_from_slice(&moved);
            }
            let above = set.count_ones() as usize;
            ends = [ends[0] + 4 - above, ends[1] + above];
        }
    }

    #[inline(always)]
    fn accumulate(self, counts: &mut [[[u16; 2]; 8]]) {
        let avx2 = self.avx2;
        let mut before = cast([0u32; 8]);
        for counts in counts {
            let ones = cast(*counts);
            let twos = avx2._mm256_add_epi16(ones, avx2._mm256_slli_si256::<4>(ones));
            let fours = avx2._mm256_add_epi16(twos, avx2._mm256_slli_si256::<8>(twos));
            let halves = avx2._mm256_shuffle_epi32::<0xff>(fours);
            let swapped = avx2._mm256_permute2x128_si256::<1>(halves, halves);
            let lower = avx2._mm256_blend_epi32::<0x0f>(swapped, cast([0u32; 8]));
            *counts = cast(avx2._mm256_add_epi16(avx2._mm256_add_epi16(fours, lower), before));
            before = avx2._mm256_add_epi16(before, avx2._mm256_add_epi16(halves, swapped));
        }
    }
}
