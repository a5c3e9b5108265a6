//! Adds up the rows of a node by bin.
//!
//! A row's bins lie side by side, for as many features at a time as keep their totals in the
//! nearest cache. Where most rows are in their features' commonest bins, as after one-hot encoding,
//! those are left out, and worked out afterwards from the node's total.

use std::array::from_fn;
use std::ops::{Add, Range, Sub, SubAssign};

use super::bins::{BinnedFeature, MOST_BINS};
use crate::simd::vectorized;
use crate::trees::criterion::Weighted;

/// The most bins of a block of features.
const BLOCK: usize = 1024;

/// Of some rows, in one vector: the weight, the weighted target, the number, and the weighted
/// target without its sign.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(super) struct Totals([f64; 4]);

impl Totals {
    /// The magnitude is right for rows that are never parted.
    #[inline(always)]
    pub(super) fn new(Weighted { weight, target }: Weighted, count: usize) -> Self {
        Self([weight, target, f64::from(count as u32), target.abs()])
    }

    #[inline(always)]
    pub(super) fn sum(self) -> Weighted {
        Weighted { weight: self.0[0], target: self.0[1] }
    }

    #[inline(always)]
    pub(super) fn count(self) -> f64 {
        self.0[2]
    }

    #[inline(always)]
    pub(super) fn magnitude(self) -> f64 {
        self.0[3]
    }
}

impl Add for Totals {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(from_fn(|lane| self.0[lane] + other.0[lane]))
    }
}

impl Sub for Totals {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(from_fn(|lane| self.0[lane] - other.0[lane]))
    }
}

/// The bins of all features, and then a [`BLOCK`] of padding, so that a mask does for a bounds check.
pub(super) struct Histogram(Vec<Totals>);

impl Histogram {
    fn bins(&mut self) -> &mut [Totals] {
        let len = self.0.len() - BLOCK;
        &mut self.0[..len]
    }
}

impl SubAssign<&mut Histogram> for Histogram {
    fn sub_assign(&mut self, part: &mut Self) {
        let bins = self.bins().iter_mut().zip(part.bins());
        vectorized(
            #[inline(always)]
            move || {
                for (whole, part) in bins {
                    *whole = *whole - *part;
                }
            },
        );
    }
}

/// Some neighbouring features.
struct Block {
    /// The place of its first bin in a histogram.
    start: usize,
    /// Row after row, `width` bins counted from `start`.
    bins: Vec<u16>,
    width: usize,
}

/// Where a feature is in a histogram.
struct Part {
    bins: Range<usize>,
    /// The bin that is not kept up.
    left_out: Option<u8>,
}

pub(super) struct Histograms {
    blocks: Vec<Block>,
    parts: Vec<Part>,
    /// How many bins there are, and how many of them each row is added to.
    len: usize,
    width: usize,
    spare: Vec<Histogram>,
    single: Box<[Totals; MOST_BINS]>,
}

impl Histograms {
    pub(super) fn new(mut features: &[BinnedFeature], rows: usize) -> Self {
        let single = Box::new([Totals::default(); MOST_BINS]);
        let (blocks, parts, spare) = Default::default();
        let mut this = Self { blocks, parts, len: 0, width: 0, spare, single };
        while !features.is_empty() {
            let mut bins = 0;
            let fits = |feature: &&BinnedFeature| {
                bins += feature.len();
                bins <= BLOCK
            };
            let block;
            (block, features) = features.split_at(features.iter().take_while(fits).count());
            this.add_block(block, rows);
        }
        this
    }

    fn add_block(&mut self, features: &[BinnedFeature], rows: usize) {
        let mut rare = vec![0; rows];
        for feature in features {
            for (count, &bin) in rare.iter_mut().zip(&feature.bins) {
                *count += usize::from(Some(bin) != feature.commonest);
            }
        }
        let widest = rare.iter().copied().max().unwrap_or(0).max(1);
        let is_sparse = 4 * widest <= 3 * features.len();
        let (start, width) = (self.len, if is_sparse { widest } else { features.len() });
        // Short rows are filled up with common bins, so that all take the same number of steps.
        let mut fillers: Vec<_> = rare.iter().map(|rare| width - rare).collect();
        let mut ends: Vec<_> = (0..rows).map(|row| row * width).collect();
        let mut bins = vec![0; rows * width];
        for feature in features {
            for ((&bin, end), fillers) in feature.bins.iter().zip(&mut ends).zip(&mut fillers) {
                let is_common = Some(bin) == feature.commonest;
                if !is_common || *fillers > 0 {
                    bins[*end] = (self.len - start) as u16 + u16::from(bin);
                    (*end, *fillers) = (*end + 1, *fillers - usize::from(is_common));
                }
            }
            let left_out = feature.commonest.filter(|_| is_sparse);
            self.parts.push(Part { bins: self.len..self.len + feature.len(), left_out });
            self.len += feature.len();
        }
        self.width += width;
        self.blocks.push(Block { start, bins, width });
    }

    /// Whether a node of `rows` is better served by a whole histogram than by `tried` single ones.
    /// Most whole ones come by subtraction, and in a single one each row waits for the last.
    pub(super) fn pay_off(&self, rows: usize, tried: usize) -> bool {
        let untried = self.len - self.len * tried / self.parts.len().max(1);
        3 * untried + rows * self.width / 2 <= 4 * rows * tried
    }

    pub(super) fn of_rows(&mut self, rows: &[u32], targets: &[Weighted]) -> Histogram {
        let new = || Histogram(vec![Totals::default(); self.len + BLOCK]);
        let mut histogram = self.spare.pop().unwrap_or_else(new);
        histogram.bins().fill(Totals::default());
        self.update(&mut histogram, rows, targets, Totals::add);
        histogram
    }

    pub(super) fn remove(&self, histogram: &mut Histogram, rows: &[u32], targets: &[Weighted]) {
        self.update(histogram, rows, targets, Totals::sub);
    }

    #[inline(always)]
    fn update(
        &self,
        histogram: &mut Histogram,
        rows: &[u32],
        targets: &[Weighted],
        combine: impl Fn(Totals, Totals) -> Totals,
    ) {
        for &Block { start, ref bins, width } in &self.blocks {
            let (totals, bins) = (&mut histogram.0[start..][..BLOCK], &bins[..]);
            let combine = &combine;
            vectorized(
                #[inline(always)]
                move || {
                    let totals = &mut totals[..BLOCK];
                    for row in rows.iter().map(|&row| row as usize) {
                        let own = Totals::new(targets[row], 1);
                        for &bin in &bins[row * width..][..width] {
                            let total = &mut totals[usize::from(bin) % BLOCK];
                            *total = combine(*total, own);
                        }
                    }
                },
            );
        }
    }

    pub(super) fn recycle(&mut self, histogram: Option<Histogram>) {
        self.spare.extend(histogram);
    }

    /// The bins of one feature, in the histogram of a node whose rows add up to `all`.
    #[inline(always)]
    pub(super) fn part<'h>(
        &self,
        whole: &'h mut Histogram,
        at: usize,
        all: Totals,
    ) -> &'h [Totals] {
        let Part { bins, left_out } = &self.parts[at];
        let bins = &mut whole.0[bins.clone()];
        if let Some(bin) = left_out.map(usize::from) {
            bins[bin] = Totals::default();
            let rest = bins.iter().fold(all, |rest, &other| rest - other);
            bins[bin] = Totals::new(rest.sum(), rest.count() as usize);
        }
        bins
    }

    /// The bins of one feature alone.
    #[inline(always)]
    pub(super) fn of_feature(
        &mut self,
        feature: &BinnedFeature,
        rows: &[u32],
        targets: &[Weighted],
    ) -> &[Totals] {
        let (totals, bins) = (&mut *self.single, &feature.bins[..targets.len()]);
        totals[..feature.len()].fill(Totals::default());
        for row in rows.iter().map(|&row| row as usize) {
            let total = &mut totals[usize::from(bins[row])];
            *total = *total + Totals::new(targets[row], 1);
        }
        &totals[..feature.len()]
    }
}
