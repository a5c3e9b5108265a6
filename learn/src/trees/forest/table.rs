//! Features, laid out for nodes that read a few of them.
//!
//! A node with a large share of the rows reads the fewest cache lines by column. In a small node
//! the rows are far apart, and it does better where each row's features are together.

use super::descent::{Batch, Sample};

const CACHE_LINE: usize = 64;

pub(super) struct Table<T> {
    by_row: Vec<T>,
    by_column: Vec<T>,
    rows: usize,
    pub(super) features: usize,
    /// The smallest node that reads by column: it has a row for each cache line of one.
    dense: usize,
}

impl<T: Copy> Table<T> {
    /// For small nodes only.
    pub(super) fn by_row(rows: usize, features: usize, cell: impl Fn(usize, usize) -> T) -> Self {
        let mut by_row = Vec::with_capacity(rows * features);
        for row in 0..rows {
            by_row.extend((0..features).map(|feature| cell(row, feature)));
        }
        Self { by_row, by_column: Vec::new(), rows, features, dense: usize::MAX }
    }

    pub(super) fn new(rows: usize, features: usize, cell: impl Fn(usize, usize) -> T) -> Self {
        let table = Self::by_row(rows, features, cell);
        let mut by_column = table.by_row.clone();
        for (row, cells) in table.by_row.chunks_exact(features.max(1)).enumerate() {
            for (feature, &cell) in cells.iter().enumerate() {
                by_column[feature * rows + row] = cell;
            }
        }
        Self { by_column, dense: rows * size_of::<T>() / CACHE_LINE, ..table }
    }

    #[inline(always)]
    pub(super) fn row(&self, sample: Sample) -> &[T] {
        &self.by_row[sample.row as usize * self.features..][..self.features]
    }

    /// One feature, for a node of these samples.
    #[inline(always)]
    pub(super) fn column(&self, feature: usize, samples: &[Sample]) -> Selection<'_, T, 1> {
        self.select(&Batch::of(feature), samples)
    }

    /// The first `N` lanes of a batch, for a node of these samples.
    #[inline(always)]
    pub(super) fn select<const N: usize>(
        &self,
        batch: &Batch,
        samples: &[Sample],
    ) -> Selection<'_, T, N> {
        let (cells, row_stride, feature_stride) = if samples.len() >= self.dense {
            (&self.by_column[..], 1, self.rows)
        } else {
            (&self.by_row[..], self.features, 1)
        };
        // Slices of one length share their bounds check.
        let reach = (self.rows - 1) * row_stride + 1;
        let mut columns = [cells; N];
        for (column, feature) in columns.iter_mut().zip(batch.features) {
            *column = &cells[feature * feature_stride..][..reach];
        }
        Selection { columns, row_stride }
    }
}

impl<T: Copy + PartialEq> Table<T> {
    #[inline(always)]
    pub(super) fn varies(&self, feature: usize, samples: &[Sample]) -> bool {
        let column = self.column(feature, samples);
        let first = column.at(samples[0]);
        samples[1..].iter().any(|&sample| column.at(sample) != first)
    }
}

/// `N` features of a table.
#[derive(Clone, Copy)]
pub(super) struct Selection<'a, T, const N: usize> {
    columns: [&'a [T]; N],
    row_stride: usize,
}

impl<T: Copy, const N: usize> Selection<'_, T, N> {
    #[inline(always)]
    pub(super) fn cells(&self, sample: Sample) -> [T; N] {
        let place = sample.row as usize * self.row_stride;
        let mut cells = [self.columns[0][place]; N];
        for (cell, column) in cells.iter_mut().zip(&self.columns) {
            *cell = column[place];
        }
        cells
    }
}

impl<T: Copy> Selection<'_, T, 1> {
    #[inline(always)]
    pub(super) fn at(&self, sample: Sample) -> T {
        self.cells(sample)[0]
    }
}
