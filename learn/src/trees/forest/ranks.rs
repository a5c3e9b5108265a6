//! Each value as its rank among the feature's distinct values, and as a bucket of such ranks.

use super::table::Table;
use crate::trees::columns::{Columns, threshold_between};
use crate::trees::sorter::RowSorter;
use crate::{Context, Result};

pub(super) const MOST_BUCKETS: usize = 256;

/// A rank must fit in a sorting key, and a count in the digits of an `f32`.
pub(super) const MOST_ROWS: usize = 1 << 23;

pub(super) struct Ranked {
    pub(super) scales: Vec<Scale>,
    pub(super) ranks: Table<u32>,
    pub(super) buckets: Table<u8>,
}

/// What the ranks and buckets of one feature stand for.
pub(super) struct Scale {
    /// By rank.
    values: Vec<f32>,
    /// The lowest rank of each bucket, then the number of ranks.
    starts: Vec<u32>,
}

/// The first best cut so far. The default stands for none.
#[derive(Clone, Copy, Default)]
pub(super) struct RankCut {
    /// Comparable within a node, and above 0.
    pub(super) gain: u64,
    pub(super) feature: usize,
    /// The highest rank on the left, and the lowest on the right.
    pub(super) between: [u32; 2],
}

impl RankCut {
    #[inline(always)]
    pub(super) fn offer(&mut self, other: Self) {
        if other.gain > self.gain {
            *self = other;
        }
    }
}

impl Ranked {
    /// Its row `i` is row `order[i]` of `columns`.
    pub(super) fn new(columns: Columns, order: &[u32], context: &Context) -> Result<Self> {
        let (rows, features) = (order.len(), columns.features);
        let ranked = context.map(features, RowSorter::default, |sorter, feature| {
            let column = columns.column(feature);
            Ok(rank(sorter.sort(order.iter().map(|&row| column[row as usize]))))
        })?;
        drop(columns);
        let (scales, cells): (_, Vec<_>) = ranked.into_iter().unzip();
        Ok(Self {
            scales,
            ranks: Table::by_row(rows, features, |row, feature| cells[feature][row] >> 8),
            buckets: Table::new(rows, features, |row, feature| cells[feature][row] as u8),
        })
    }
}

/// Gives each row its rank, above a byte for its bucket. Few values get a bucket each. Otherwise
/// buckets share the rows evenly, and a value that fills a share stands alone.
fn rank(sorted: &[(f32, u32)]) -> (Scale, Vec<u32>) {
    let ties = || sorted.chunk_by(|a, b| a.0 == b.0);
    let distinct = ties().count();
    let mut scale = Scale { values: Vec::with_capacity(distinct), starts: Vec::new() };
    let mut cells = vec![0; sorted.len()];
    let (mut rows_left, mut room) = (sorted.len(), 0);
    for (tie, rank) in ties().zip(0..) {
        let buckets_left = MOST_BUCKETS - scale.starts.len();
        if buckets_left > 0 && (tie.len() > room || distinct - rank as usize <= buckets_left) {
            scale.starts.push(rank);
            room = rows_left.div_ceil(buckets_left);
        }
        (rows_left, room) = (rows_left - tie.len(), room.saturating_sub(tie.len()));
        scale.values.push(tie[0].0);
        for &(_, row) in tie {
            cells[row as usize] = rank << 8 | (scale.starts.len() as u32 - 1);
        }
    }
    scale.starts.push(distinct as u32);
    (scale, cells)
}

impl Scale {
    #[inline(always)]
    pub(super) fn buckets(&self) -> usize {
        self.starts.len() - 1
    }

    /// Whether each bucket is one rank.
    #[inline(always)]
    pub(super) fn is_exact(&self) -> bool {
        self.buckets() == self.values.len()
    }

    #[inline(always)]
    pub(super) fn ranks_of(&self, bucket: usize) -> std::ops::Range<u32> {
        self.starts[bucket]..self.starts[bucket + 1]
    }

    #[inline(always)]
    pub(super) fn bucket_of(&self, rank: u32) -> u8 {
        (self.starts.partition_point(|&start| start <= rank) - 1) as u8
    }

    #[inline(always)]
    pub(super) fn threshold(&self, [low, high]: [u32; 2]) -> f32 {
        threshold_between(self.values[low as usize], self.values[high as usize])
    }
}
