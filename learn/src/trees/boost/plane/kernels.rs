//! The inner loops on a plane. The bodies here are the portable ones, and define the results.

use super::MOST_ROWS;
use crate::trees::criterion::Keys;

/// A row in the list of one feature: its target, whose last bits are 0 on the grid, and in those
/// bits its rank by the other feature. So neither a scan nor a partition looks anything up.
pub(super) type Entry = u64;

pub(super) const RANK_BITS: Entry = MOST_ROWS as Entry - 1;

#[inline(always)]
pub(super) fn target(entry: Entry) -> f64 {
    f64::from_bits(entry & !RANK_BITS)
}

#[inline(always)]
pub(super) fn other_rank(entry: Entry) -> usize {
    (entry & RANK_BITS) as usize
}

/// Room for both sides of any partition.
pub(super) type Sides = [Entry; 2 * MOST_ROWS + 4];

/// Four running sums of each list of a scan.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct Sums(pub(super) [[f64; 4]; 2]);

/// A node to scan.
#[derive(Clone, Copy)]
pub(super) struct Scan {
    pub(super) len: usize,
    /// How many times four entries are read. That covers `len`, and the rest may be any entries.
    #[cfg_attr(
        not(target_arch = "x86_64"),
        expect(dead_code, reason = "only AVX2 reads by fours")
    )]
    pub(super) fours: usize,
    pub(super) mean: f64,
    pub(super) keys: Keys,
}

pub(super) trait PlaneKernels: Copy {
    /// For each list, which starts one entry early, the key of its first best cut. The running sums
    /// go to `sums`, four at a time.
    #[inline(always)]
    fn scan_lists<const N: usize>(
        self,
        lists: [&[Entry]; N],
        Scan { len, mean, keys, .. }: Scan,
        sums: &mut [Sums],
    ) -> [u64; N] {
        let (mut best, mut sum) = ([0; N], [0.0; N]);
        for left in 1..len {
            let scale = RISING[left - 1] * RISING[len - left - 1];
            for list in 0..N {
                sum[list] += target(lists[list][left]);
                sums[(left - 1) / 4].0[list][(left - 1) % 4] = sum[list];
                let excess = sum[list] - COUNTS[left - 1] * mean;
                best[list] = best[list].max(keys.pack(excess * excess * scale, left));
            }
        }
        best
    }

    /// Copies the entries whose rank is above `highest_left` to `right` and on, and the others to
    /// the start. Up to four entries after each side are spoilt.
    #[inline(always)]
    fn deal(self, list: &[[Entry; 4]], highest_left: usize, sides: &mut Sides, mut right: usize) {
        let mut left = 0;
        for &entry in list.as_flattened() {
            (sides[left], sides[right]) = (entry, entry);
            let goes_right = usize::from(other_rank(entry) > highest_left);
            (left, right) = (left + 1 - goes_right, right + goes_right);
        }
    }

    /// Replaces each count by the sum of those up to it.
    #[inline(always)]
    fn accumulate(self, counts: &mut [[[u16; 2]; 8]]) {
        let mut total = [0; 2];
        for count in counts.as_flattened_mut() {
            total = [total[0] + count[0], total[1] + count[1]];
            *count = total;
        }
    }
}

impl PlaneKernels for pulp::Scalar {}

/// The most entries that a scan reads past a node's end.
pub(super) const OVERRUN: usize = 16;

/// A table of `$len` numbers, made at compile time.
macro_rules! table {
    ($len:expr, |$at:ident| $entry:expr) => {{
        let (mut table, mut $at) = ([0.0; $len], 0);
        while $at < $len {
            table[$at] = $entry;
            $at += 1;
        }
        table
    }};
}

/// 1, 2, 3 and so on.
pub(super) static COUNTS: [f64; MOST_ROWS] = table!(MOST_ROWS, |at| (at + 1) as f64);

/// Their reciprocals.
pub(super) static RISING: [f64; MOST_ROWS] = table!(MOST_ROWS, |at| 1.0 / (at + 1) as f64);

/// The same backwards, then -1, so that a cut past the end has no gain.
#[cfg(target_arch = "x86_64")]
pub(super) static FALLING: [f64; MOST_ROWS + OVERRUN] = table!(MOST_ROWS + OVERRUN, |at| {
    if at < MOST_ROWS { 1.0 / (MOST_ROWS - at) as f64 } else { -1.0 }
});
