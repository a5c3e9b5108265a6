//! Histograms: the [`Sums`] of a leaf's rows in each bin of each feature.
//!
//! They are kept cumulative, so each entry is one side of a cut. A sibling's is still a subtraction.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use super::bins::Column;
use super::sums::Sums;
use crate::simd::vectorized;
use crate::{Context, Result};

/// The features of a block have at most this many bins, which fill a first-level cache.
const MOST_BLOCK_BINS: usize = 2048;
/// About how many additions it costs to start on a row of unknown length.
const SPARSE_ROW_COST: usize = 8;
/// A histogram of fewer cells than this is not worth a thread's start.
const FEWEST_CELLS_TO_SHARE: usize = 1 << 19;

/// The training rows, laid out to be summed.
pub(super) struct Layout {
    /// Where each feature's bins start in a histogram, and then where they all end.
    starts: Vec<usize>,
    blocks: Vec<Block>,
}

/// Neighbouring features, row by row. A cell is its bin's place among all those of the block.
struct Block {
    bins: usize,
    /// For each feature, the places of its bins, and which of these is the commonest.
    features: Vec<(Range<usize>, usize)>,
    cells: Vec<u16>,
    /// If the commonest bins are left out, where each row's cells start, and then where all end.
    sparse_starts: Option<Vec<usize>>,
}

impl Layout {
    pub(super) fn new(columns: &[Column], context: &Context) -> Result<Self> {
        let (mut starts, mut blocks) = (vec![0], Vec::<Range<usize>>::new());
        for (feature, column) in columns.iter().enumerate() {
            let end = starts[feature] + column.width;
            starts.push(end);
            match blocks.last_mut() {
                Some(block) if end - starts[block.start] <= MOST_BLOCK_BINS => block.end += 1,
                _ => blocks.push(feature..feature + 1),
            }
        }
        let lay_out = |(): &mut (), at: usize| Ok(Block::new(&columns[blocks[at].clone()]));
        Ok(Self { starts, blocks: context.map(blocks.len(), || (), lay_out)? })
    }

    /// The length of a histogram.
    pub(super) fn bins(&self) -> usize {
        self.starts[self.starts.len() - 1]
    }

    #[inline(always)]
    pub(super) fn bins_of(&self, feature: usize) -> Range<usize> {
        self.starts[feature]..self.starts[feature + 1]
    }

    /// Overwrites `histogram` with that of `rows`, whose `derivatives` sum to `total`.
    pub(super) fn sum(
        &self,
        rows: &[u32],
        derivatives: &[Sums],
        total: Sums,
        mut histogram: &mut [Sums],
        context: &Context,
    ) -> Result<()> {
        let parts = self.blocks.iter().map(|block| {
            let part;
            (part, histogram) = std::mem::take(&mut histogram).split_at_mut(block.bins);
            (block, part)
        });
        if rows.len() * self.starts.len() < FEWEST_CELLS_TO_SHARE {
            for (block, part) in parts {
                block.sum(rows, derivatives, total, part);
            }
            return Ok(());
        }
        let parts: Vec<_> = parts.map(Mutex::new).collect();
        let sum_block = |(): &mut (), at: usize| {
            let (block, part) = &mut *parts[at].lock().unwrap_or_else(PoisonError::into_inner);
            block.sum(rows, derivatives, total, part);
            Ok(())
        };
        context.map(parts.len(), || (), sum_block).map(drop)
    }
}

/// Turns a parent's histogram into that of the sibling of `child`.
pub(super) fn subtract(parent: &mut [Sums], child: &[Sums]) {
    vectorized(
        #[inline(always)]
        || {
            for (parent, &child) in parent.iter_mut().zip(child) {
                *parent = *parent - child;
            }
        },
    );
}

impl Block {
    fn new(columns: &[Column]) -> Self {
        let rows = columns[0].bins.len();
        let (mut bins, mut uncommon_cells, mut features) = (0, 0, Vec::new());
        for column in columns {
            let mut counts = [0; 256];
            for &bin in &column.bins {
                counts[usize::from(bin)] += 1;
            }
            let commonest = (0..column.width).max_by_key(|&bin| counts[bin]).unwrap_or(0);
            uncommon_cells += rows - counts[commonest];
            features.push((bins..bins + column.width, bins + commonest));
            bins += column.width;
        }
        let is_sparse = uncommon_cells + SPARSE_ROW_COST * rows < columns.len() * rows;
        let mut cells =
            Vec::with_capacity(if is_sparse { uncommon_cells } else { columns.len() * rows });
        let mut sparse_starts = is_sparse.then(|| vec![0]);
        for row in 0..rows {
            for (column, (places, commonest)) in columns.iter().zip(&features) {
                let place = places.start + usize::from(column.bins[row]);
                if !is_sparse || place != *commonest {
                    cells.push(place as u16);
                }
            }
            if let Some(starts) = &mut sparse_starts {
                starts.push(cells.len());
            }
        }
        Self { bins, features, cells, sparse_starts }
    }

    fn sum(&self, rows: &[u32], derivatives: &[Sums], total: Sums, histogram: &mut [Sums]) {
        histogram.fill(Sums::default());
        let width = self.features.len();
        for &row in rows {
            let row = row as usize;
            let cells = match &self.sparse_starts {
                Some(starts) => &self.cells[starts[row]..starts[row + 1]],
                None => &self.cells[row * width..][..width],
            };
            let derivatives = derivatives[row];
            let (fours, rest) = cells.as_chunks::<4>();
            for four in fours {
                for &place in four {
                    histogram[usize::from(place)] += derivatives;
                }
            }
            for &place in rest {
                histogram[usize::from(place)] += derivatives;
            }
        }
        for (places, commonest) in &self.features {
            let mut below = Sums::default();
            for bin in &mut histogram[places.clone()] {
                below += *bin;
                *bin = below;
            }
            if self.sparse_starts.is_some() {
                for bin in &mut histogram[*commonest..places.end] {
                    *bin += total - below;
                }
            }
        }
    }
}
