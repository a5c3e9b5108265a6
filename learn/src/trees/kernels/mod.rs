//! The inner loops of the trees. The bodies here are the portable ones, and define the results;
//! `avx2` replaces them where the processor allows.

#[cfg(target_arch = "x86_64")]
mod avx2;

use super::columns::Columns;
use super::criterion::{Criterion, Cut, Variance, Weighted, WeightedVariance};
use super::tree::Fork;

/// How many entries past the end of a list a kernel may touch, so that it needs no loop for a tail.
pub(super) const SLACK: usize = 16;

/// How many rows are routed together.
pub(super) const BLOCK: usize = 128;

/// A sweep holds a leaf's number in a byte. Beyond this, walking down the tree is faster anyway.
pub(super) const MOST_FORKS_TO_SWEEP: usize = u8::MAX as usize;

/// Evaluates `$body` with the [`Kernels`] of this processor, compiled for its instruction set.
macro_rules! with_kernels {
    (|$kernels:ident| $body:expr) => {
        match $crate::trees::kernels::avx2() {
            #[cfg(target_arch = "x86_64")]
            Some($kernels) => $crate::trees::kernels::in_avx2(
                $kernels,
                #[inline(always)]
                || $body,
            ),
            _ => {
                let $kernels = pulp::Scalar::new();
                $body
            }
        }
    };
}
pub(super) use with_kernels;

/// The bound must be `FnOnce` itself, as for [`crate::simd::vectorized`].
#[cfg(target_arch = "x86_64")]
#[inline(always)]
pub(super) fn in_avx2<T>(simd: pulp::x86::V3, kernel: impl FnOnce() -> T) -> T {
    simd.vectorize(kernel)
}

/// The AVX2 kernels, if the processor has them. Most nodes are too small to fill wider vectors.
#[cfg(target_arch = "x86_64")]
pub(super) fn avx2() -> Option<pulp::x86::V3> {
    match crate::simd::instruction_set() {
        pulp::Arch::V3(simd) => Some(simd),
        pulp::Arch::V4(wider) => Some(*wider),
        _ => None,
    }
}

#[cfg(not(target_arch = "x86_64"))]
pub(super) fn avx2() -> Option<std::convert::Infallible> {
    None
}

/// `len` row numbers, followed by at least [`SLACK`] that do not count.
#[derive(Clone, Copy)]
pub(super) struct Run<'a> {
    pub(super) padded: &'a [u32],
    pub(super) len: usize,
}

impl<'a> Run<'a> {
    #[inline(always)]
    pub(super) fn rows(self) -> &'a [u32] {
        &self.padded[..self.len]
    }
}

/// A table by row or node number, whose length is a power of two: a mask does for a bounds check.
#[derive(Clone, Copy)]
pub(super) struct Lookup<'a, T> {
    entries: &'a [T],
    mask: usize,
}

impl<'a, T: Copy> Lookup<'a, T> {
    #[inline(always)]
    pub(super) fn new(entries: &'a [T]) -> Self {
        debug_assert!(entries.len().is_power_of_two());
        assert!(!entries.is_empty());
        Self { entries, mask: entries.len() - 1 }
    }

    #[inline(always)]
    pub(super) fn at(self, index: u32) -> T {
        self.entries[index as usize & self.mask]
    }
}

/// Tables that spare a scan its divisions.
pub(super) struct Reciprocals {
    /// 1/1, 1/2, 1/3 and so on.
    rising: Vec<f64>,
    /// The same backwards, then [`SLACK`] times -1, so that a cut past the end has no gain.
    falling: Vec<f64>,
}

impl Reciprocals {
    pub(super) fn new(rows: usize) -> Self {
        let rising: Vec<_> = (1..=rows + SLACK).map(|count| 1.0 / count as f64).collect();
        let falling = rising.iter().rev().copied().chain([-1.0; SLACK]).collect();
        Self { rising, falling }
    }

    /// The reciprocal of the right side's size, for each cut of `len` rows.
    #[inline(always)]
    fn of_right_sides(&self, len: usize) -> &[f64] {
        &self.falling[self.rising.len() + 1 - len..]
    }

    /// `1 / (left * right)` for each cut of `len` rows.
    #[inline(always)]
    pub(super) fn of_sides(&self, len: usize) -> impl Iterator<Item = f64> {
        self.rising.iter().zip(self.of_right_sides(len)).map(|(left, right)| left * right)
    }
}

pub(super) trait Kernels: Copy {
    /// Copies the rows whose count is above 0 to `kept`, and returns how many they are.
    #[inline(always)]
    fn filter(self, run: Run, counts: Lookup<f32>, kept: &mut [u32]) -> usize {
        let mut len = 0;
        for &row in run.rows() {
            kept[len] = row;
            len += usize::from(counts.at(row) > 0.0);
        }
        len
    }

    /// Among the first `len` of `list`, moves the rows above `threshold` behind the others. Both
    /// sides keep their order.
    #[inline(always)]
    fn partition(
        self,
        list: &mut [u32],
        len: usize,
        column: Lookup<f32>,
        threshold: f32,
        spill: &mut [u32],
    ) {
        partition_by(&mut list[..len], spill, |row| column.at(row) > threshold);
    }

    /// The first best of all cuts of at least two rows.
    #[inline(always)]
    fn scan(self, variance: &mut Variance, run: Run, sum: f64) -> Cut<f64> {
        variance.best_allowed_cut(run.rows(), sum, |_| true)
    }

    /// The same for weighted rows.
    #[inline(always)]
    fn scan_weighted(
        self,
        variance: &mut WeightedVariance,
        run: Run,
        sum: Weighted,
    ) -> Cut<Weighted> {
        variance.best_allowed_cut(run.rows(), sum, |_| true)
    }

    /// Writes the leaf of each row, by showing each fork in turn to a block of rows.
    #[inline(always)]
    fn sweep(self, forks: &[Fork], columns: &Columns, leaves: &mut [u32]) {
        for (block, leaves) in leaves.as_chunks_mut::<BLOCK>().0.iter_mut().enumerate() {
            leaves.fill(0);
            for (fork, new) in forks.iter().zip(1..) {
                let values = columns.block(fork.feature as usize, block);
                for (leaf, &value) in leaves.iter_mut().zip(values) {
                    *leaf =
                        if (*leaf == fork.leaf) & (value > fork.threshold) { new } else { *leaf };
                }
            }
        }
    }
}

impl Kernels for pulp::Scalar {}

/// Moves the rows that go right behind the others. Both sides keep their order.
#[inline(always)]
pub(super) fn partition_by(rows: &mut [u32], spill: &mut [u32], goes_right: impl Fn(u32) -> bool) {
    let mut right = 0;
    for place in 0..rows.len() {
        let row = rows[place];
        (rows[place - right], spill[right]) = (row, row);
        right += usize::from(goes_right(row));
    }
    let left = rows.len() - right;
    rows[left..].copy_from_slice(&spill[..right]);
}
