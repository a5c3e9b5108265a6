//! The kernels in AVX2. They need shuffles that the portable layer does not offer.

use std::arch::x86_64::{__m256, __m256d, __m256i};

use pulp::cast;
use pulp::x86::V3;

use super::{Kernels, Run};
use crate::trees::criterion::{Cut, Variance};

/// For each set of eight lanes, the shuffle that moves them to the front.
static TO_FRONT: [[u32; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut entry = 0;
    while entry < 256 * 8 {
        let (set, lane) = (entry / 8, entry % 8);
        if set >> lane & 1 == 1 {
            table[set][(set & ((1 << lane) - 1)).count_ones() as usize] = lane as u32;
        }
        entry += 1;
    }
    table
};

/// The set of the lanes whose row has a value above `threshold`, among the first `lanes`.
#[inline(always)]
fn above(simd: V3, rows: [u32; 8], lanes: usize, column: &[f32], threshold: f32) -> u8 {
    assert!((1..1 << 31).contains(&column.len()));
    let rows = simd.avx2._mm256_min_epu32(cast(rows), cast([column.len() as u32 - 1; 8]));
    #[allow(unsafe_code)]
    // SAFETY: every index was just clamped to the last of `column`, and is a positive `i32`.
    let values = unsafe { simd.avx2._mm256_i32gather_ps::<4>(column.as_ptr(), rows) };
    let threshold: __m256 = cast([threshold; 8]);
    let is_above = simd.avx._mm256_cmp_ps::<{ std::arch::x86_64::_CMP_GT_OQ }>(values, threshold);
    (simd.avx._mm256_movemask_ps(is_above) & ((1 << lanes.min(8)) - 1)) as u8
}

/// Appends a set of lanes to the first `len` of `list`. Up to eight entries after them are spoilt.
#[inline(always)]
fn append(simd: V3, list: &mut [u32], len: &mut usize, rows: [u32; 8], set: u8) {
    let shuffle = cast(TO_FRONT[usize::from(set)]);
    store(list, *len, cast(simd.avx2._mm256_permutevar8x32_epi32(cast(rows), shuffle)));
    *len += set.count_ones() as usize;
}

#[inline(always)]
fn load(list: &[u32], at: usize) -> [u32; 8] {
    list[at..at + 8].as_chunks().0[0]
}

#[inline(always)]
fn store(list: &mut [u32], at: usize, rows: [u32; 8]) {
    list[at..at + 8].copy_from_slice(&rows);
}

impl Kernels for V3 {
    #[inline(always)]
    fn filter(self, run: Run, counts: &[f32], kept: &mut [u32]) -> usize {
        let (mut at, mut len) = (0, 0);
        while at < run.len {
            let rows = load(run.padded, at);
            append(self, kept, &mut len, rows, above(self, rows, run.len - at, counts, 0.0));
            at += 8;
        }
        len
    }

    #[inline(always)]
    fn partition(
        self,
        list: &mut [u32],
        len: usize,
        column: &[f32],
        threshold: f32,
        spill: &mut [u32],
    ) {
        let neighbours = load(list, len);
        let (mut at, mut left, mut right) = (0, 0, 0);
        while at < len {
            let rows = load(list, at);
            let set = above(self, rows, len - at, column, threshold);
            append(self, list, &mut left, rows, !set);
            append(self, spill, &mut right, rows, set);
            at += 8;
        }
        at = 0;
        while at < right {
            store(list, len - right + at, load(spill, at));
            at += 8;
        }
        store(list, len, neighbours);
    }

    #[inline(always)]
    fn scan(self, variance: &mut Variance, run: Run, sum: f64) -> Cut<f64> {
        let Self { avx, avx2, .. } = self;
        let Variance { targets, keys, reciprocals, sums } = variance;
        let splat = |value: f64| -> __m256d { cast([value; 4]) };
        let last = targets.len() - 1;
        let targets = &targets[..=last];

        let steps = (run.len + 2) / 4;
        let rows = &run.padded.as_chunks::<4>().0[..steps];
        let of_left = &reciprocals.rising.as_chunks::<4>().0[..steps];
        let of_right = &reciprocals.of_right_sides(run.len).as_chunks::<4>().0[..steps];
        let kept = &mut sums.as_chunks_mut::<4>().0[..steps];

        let mean = splat(sum / f64::from(run.len as u32));
        let mask: __m256d = cast([keys.mask; 4]);
        let mut counts: __m256d = cast([1.0, 2.0, 3.0, 4.0]);
        let mut tags: __m256i = cast([1u64, 2, 3, 4]);
        let (mut before, mut best) = (splat(0.0), splat(0.0));
        for step in 0..steps {
            let target = |lane: usize| splat(targets[rows[step][lane] as usize & last]);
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
            let gains = avx._mm256_mul_pd(avx._mm256_mul_pd(excess, excess), scale);
            let keys = avx._mm256_xor_pd(avx._mm256_or_pd(gains, mask), cast(tags));
            best = avx._mm256_max_pd(best, keys);
            counts = avx._mm256_add_pd(counts, splat(4.0));
            tags = avx2._mm256_add_epi64(tags, cast([4u64; 4]));
        }
        best = avx._mm256_max_pd(best, avx._mm256_permute2f128_pd::<1>(best, best));
        best = avx._mm256_max_pd(best, avx._mm256_permute_pd::<0b0101>(best));
        keys.unpack(cast::<_, [u64; 4]>(best)[0], |left| sums[left - 1])
    }
}
