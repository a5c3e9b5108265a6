//! The kernels in AVX2. They need shuffles that the portable layer does not offer.

use std::arch::x86_64::{__m128d, __m256, __m256d, __m256i, _CMP_GT_OQ};

use pulp::cast;
use pulp::x86::V3;

use super::{BLOCK, Kernels, Lookup, Run};
use crate::trees::columns::Columns;
use crate::trees::criterion::{Cut, Keys, Variance, Weighted, WeightedVariance};
use crate::trees::tree::Fork;

/// For each set of eight lanes, the shuffle that moves them to the front.
static TO_FRONT: [__m256i; 256] = {
    let mut table = [[0u32; 8]; 256];
    let mut entry = 0;
    while entry < 256 * 8 {
        let (set, lane) = (entry / 8, entry % 8);
        if set >> lane & 1 == 1 {
            table[set][(set & ((1 << lane) - 1)).count_ones() as usize] = lane as u32;
        }
        entry += 1;
    }
    cast(table)
};

/// The set of the lanes whose row has a value above `threshold`, among the first `lanes`.
#[inline(always)]
fn above(simd: V3, rows: &[u32; 8], lanes: usize, column: Lookup<f32>, threshold: f32) -> u8 {
    // Eight loads are faster than the gather instruction.
    let values = cast(std::array::from_fn::<_, 8, _>(|lane| column.at(rows[lane])));
    let threshold: __m256 = cast([threshold; 8]);
    let is_above = simd.avx._mm256_cmp_ps::<_CMP_GT_OQ>(values, threshold);
    (simd.avx._mm256_movemask_ps(is_above) & ((1 << lanes.min(8)) - 1)) as u8
}

/// Appends a set of lanes to the first `len` of `list`. Up to eight entries after them are spoilt.
#[inline(always)]
fn append(simd: V3, list: &mut [u32], len: &mut usize, rows: [u32; 8], set: u8) {
    let shuffle = TO_FRONT[usize::from(set)];
    store(list, *len, cast(simd.avx2._mm256_permutevar8x32_epi32(cast(rows), shuffle)));
    *len += set.count_ones() as usize;
}

#[inline(always)]
fn load(list: &[u32], at: usize) -> &[u32; 8] {
    &list[at..at + 8].as_chunks().0[0]
}

#[inline(always)]
fn store(list: &mut [u32], at: usize, rows: [u32; 8]) {
    list[at..at + 8].copy_from_slice(&rows);
}

impl Kernels for V3 {
    #[inline(always)]
    fn filter(self, run: Run, counts: Lookup<f32>, kept: &mut [u32]) -> usize {
        let mut len = 0;
        for (rows, at) in run.padded.as_chunks().0.iter().zip((0..run.len).step_by(8)) {
            append(self, kept, &mut len, *rows, above(self, rows, run.len - at, counts, 0.0));
        }
        len
    }

    #[inline(always)]
    fn partition(
        self,
        list: &mut [u32],
        len: usize,
        column: Lookup<f32>,
        threshold: f32,
        spill: &mut [u32],
    ) {
        let neighbours = *load(list, len);
        let (mut at, mut left, mut right) = (0, 0, 0);
        while at < len {
            let set = above(self, load(list, at), len - at, column, threshold);
            let rows = *load(list, at);
            append(self, list, &mut left, rows, !set);
            append(self, spill, &mut right, rows, set);
            at += 8;
        }
        at = 0;
        while at < right {
            store(list, len - right + at, *load(spill, at));
            at += 8;
        }
        store(list, len, neighbours);
    }

    #[inline(always)]
    fn scan(self, variance: &mut Variance, run: Run, sum: f64) -> Cut<f64> {
        let avx = self.avx;
        let Variance { targets, keys, reciprocals, sums } = variance;
        let targets = Lookup::new(targets);

        let steps = (run.len + 2) / 4;
        let rows = &run.padded.as_chunks::<4>().0[..steps];
        let of_left = &reciprocals.rising.as_chunks::<4>().0[..steps];
        let of_right = &reciprocals.of_right_sides(run.len).as_chunks::<4>().0[..steps];
        let kept = &mut sums.as_chunks_mut::<4>().0[..steps];

        let mean = splat(sum / f64::from(run.len as u32));
        let mut counts: __m256d = cast([1.0, 2.0, 3.0, 4.0]);
        let (mut before, mut best) = (splat(0.0), Best::new(*keys));
        for step in 0..steps {
            let target = |lane: usize| splat(targets.at(rows[step][lane]));
            let (a, b, c, d) = (target(0), target(1), target(2), target(3));
            let ab = avx._mm256_add_pd(a, b);
            let abc = avx._mm256_add_pd(ab, c);
            let abcd = avx._mm256_add_pd(abc, d);
            let running = avx._mm256_blend_pd::<0b1100>(
                avx._mm256_blend_pd::<0b0010>(a, ab),
                avx._mm256_blend_pd::<0b1000>(abc, abcd),
            );
            let left_sums = avx._mm256_add_pd(before, running);
            before = avx._mm256_add_pd(before, abcd);
            kept[step] = cast(left_sums);

            let excess = avx._mm256_sub_pd(left_sums, avx._mm256_mul_pd(counts, mean));
            let scale = avx._mm256_mul_pd(cast(of_left[step]), cast(of_right[step]));
            best.offer(self, avx._mm256_mul_pd(avx._mm256_mul_pd(excess, excess), scale));
            counts = avx._mm256_add_pd(counts, splat(4.0));
        }
        keys.unpack(best.key(self), |left| sums[left - 1])
    }

    #[inline(always)]
    fn scan_weighted(
        self,
        variance: &mut WeightedVariance,
        run: Run,
        sum: Weighted,
    ) -> Cut<Weighted> {
        let Self { sse2, avx, avx2, .. } = self;
        let WeightedVariance { rows: pairs, keys, sums } = variance;
        let pairs = Lookup::new(pairs);
        let steps = (run.len + 2) / 4;
        let rows = &run.padded.as_chunks::<4>().0[..steps];

        let (weight, mean) = (splat(sum.weight), splat(sum.target / sum.weight));
        let (mut before, mut best): (__m128d, _) = (cast([0.0; 2]), Best::new(*keys));
        for (rows, kept) in rows.iter().zip(sums.as_chunks_mut::<4>().0) {
            let pair =
                |lane: usize| cast([pairs.at(rows[lane]).weight, pairs.at(rows[lane]).target]);
            let a = sse2._mm_add_pd(before, pair(0));
            let b = sse2._mm_add_pd(before, sse2._mm_add_pd(pair(0), pair(1)));
            let c = sse2._mm_add_pd(b, pair(2));
            before = sse2._mm_add_pd(b, sse2._mm_add_pd(pair(2), pair(3)));
            for (kept, sum) in kept.iter_mut().zip([a, b, c, before]) {
                [kept.weight, kept.target] = cast(sum);
            }
            let (even, odd) = (avx._mm256_set_m128d(c, a), avx._mm256_set_m128d(before, b));
            let (left, targets) =
                (avx._mm256_unpacklo_pd(even, odd), avx._mm256_unpackhi_pd(even, odd));

            let excess = avx._mm256_sub_pd(targets, avx._mm256_mul_pd(left, mean));
            let sides = avx._mm256_mul_pd(left, avx._mm256_sub_pd(weight, left));
            let gains = avx._mm256_div_pd(avx._mm256_mul_pd(excess, excess), sides);
            let is_cut = avx2._mm256_cmpgt_epi64(cast([run.len as u64; 4]), best.lefts);
            best.offer(self, avx._mm256_blendv_pd(splat(-1.0), gains, cast(is_cut)));
        }
        keys.unpack(best.key(self), |left| sums[left - 1])
    }

    #[inline(always)]
    fn sweep(self, forks: &[Fork], columns: &Columns, leaves: &mut [u32]) {
        let avx2 = self.avx2;
        for (block, leaves) in leaves.as_chunks_mut::<BLOCK>().0.iter_mut().enumerate() {
            let mut bytes: [__m256i; BLOCK / 32] = cast([0u8; BLOCK]);
            let mut new = cast([0u8; 32]);
            for fork in forks {
                new = avx2._mm256_add_epi8(new, cast([1u8; 32]));
                let values = columns.block(fork.feature as usize, block).as_chunks().0;
                for (bytes, values) in bytes.iter_mut().zip(values) {
                    let in_leaf = avx2._mm256_cmpeq_epi8(*bytes, cast([fork.leaf as u8; 32]));
                    let moved =
                        avx2._mm256_and_si256(in_leaf, bytes_above(self, values, fork.threshold));
                    *bytes = avx2._mm256_blendv_epi8(*bytes, new, moved);
                }
            }
            for (leaves, bytes) in leaves.as_chunks_mut::<32>().0.iter_mut().zip(bytes) {
                let in_order =
                    avx2._mm256_permutevar8x32_epi32(bytes, cast([0u32, 4, 1, 5, 2, 6, 3, 7]));
                for (leaf, byte) in leaves.iter_mut().zip(cast::<_, [u8; 32]>(in_order)) {
                    *leaf = u32::from(byte);
                }
            }
        }
    }
}

/// A byte for each value, all ones if it is above `threshold`. Packing leaves the even groups of
/// four in the low half, and the odd ones in the high half.
#[inline(always)]
fn bytes_above(V3 { avx, avx2, .. }: V3, values: &[f32; 32], threshold: f32) -> __m256i {
    let mut eights: [__m256; 4] = cast(*values);
    for eight in &mut eights {
        *eight = avx._mm256_cmp_ps::<_CMP_GT_OQ>(*eight, cast([threshold; 8]));
    }
    let [a, b, c, d]: [__m256i; 4] = cast(eights);
    avx2._mm256_packs_epi16(avx2._mm256_packs_epi32(a, b), avx2._mm256_packs_epi32(c, d))
}

#[inline(always)]
fn splat(value: f64) -> __m256d {
    cast([value; 4])
}

/// The largest key in each lane, of cuts that come four at a time.
struct Best {
    keys: __m256d,
    mask: __m256d,
    /// How many rows the next four cuts leave on the left.
    lefts: __m256i,
}

impl Best {
    #[inline(always)]
    fn new(keys: Keys) -> Self {
        Self { keys: splat(0.0), mask: cast([keys.mask; 4]), lefts: cast([1u64, 2, 3, 4]) }
    }

    /// A negative gain never wins.
    #[inline(always)]
    fn offer(&mut self, V3 { avx, avx2, .. }: V3, gains: __m256d) {
        let keys = avx._mm256_xor_pd(avx._mm256_or_pd(gains, self.mask), cast(self.lefts));
        self.keys = avx._mm256_max_pd(self.keys, keys);
        self.lefts = avx2._mm256_add_epi64(self.lefts, cast([4u64; 4]));
    }

    #[inline(always)]
    fn key(self, V3 { avx, .. }: V3) -> u64 {
        let halves =
            avx._mm256_max_pd(self.keys, avx._mm256_permute2f128_pd::<1>(self.keys, self.keys));
        cast::<_, [u64; 4]>(avx._mm256_max_pd(halves, avx._mm256_permute_pd::<0b0101>(halves)))[0]
    }
}
