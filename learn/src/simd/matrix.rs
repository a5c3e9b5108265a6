//! Matrices laid out for vectors: each row starts a cache line, and zeros fill up its last one.

use std::slice::{ChunksExact, ChunksExactMut};

use pulp::bytemuck::cast_slice;

use super::product::{Real, View, product};

/// The bytes of a cache line, and of the widest vector.
const LINE: usize = 64;

/// Row-major.
#[derive(Debug, Default)]
pub(crate) struct Matrix<T> {
    /// It has a line to spare, so that the values can start on one.
    buffer: Vec<T>,
    start: usize,
    rows: usize,
    columns: usize,
    stride: usize,
}

impl<T: Real> Matrix<T> {
    const PER_LINE: usize = LINE / size_of::<T>();

    pub(crate) fn zeros(rows: usize, columns: usize) -> Self {
        // Rows a multiple of four lines apart would crowd into a few sets of the cache.
        let lines = columns.div_ceil(Self::PER_LINE);
        let stride = (lines + usize::from(lines.is_multiple_of(4))) * Self::PER_LINE;
        let buffer = vec![T::zeroed(); rows * stride + Self::PER_LINE];
        let start = buffer.as_ptr().addr().wrapping_neg() % LINE / size_of::<T>();
        Self { buffer, start, rows, columns, stride }
    }

    pub(crate) fn from_fn(
        rows: usize,
        columns: usize,
        mut entry: impl FnMut(usize, usize) -> T,
    ) -> Self {
        let mut matrix = Self::zeros(rows, columns);
        for (row, values) in matrix.padded_rows_mut().enumerate() {
            for (column, value) in values[..columns].iter_mut().enumerate() {
                *value = entry(row, column);
            }
        }
        matrix
    }

    pub(crate) fn rows(&self) -> usize {
        self.rows
    }

    pub(crate) fn columns(&self) -> usize {
        self.columns
    }

    #[inline(always)]
    pub(crate) fn row(&self, row: usize) -> &[T] {
        &self.padded()[row * self.stride..][..self.columns]
    }

    /// Every row with its padding.
    #[inline(always)]
    pub(crate) fn padded(&self) -> &[T] {
        &self.buffer[self.start..][..self.rows * self.stride]
    }

    /// Whoever changes the values must leave the padding at 0.
    #[inline(always)]
    pub(crate) fn padded_mut(&mut self) -> &mut [T] {
        &mut self.buffer[self.start..][..self.rows * self.stride]
    }

    #[inline(always)]
    pub(crate) fn padded_rows(&self) -> ChunksExact<'_, T> {
        self.padded().chunks_exact(self.stride)
    }

    #[inline(always)]
    pub(crate) fn padded_rows_mut(&mut self) -> ChunksExactMut<'_, T> {
        let stride = self.stride;
        self.padded_mut().chunks_exact_mut(stride)
    }

    pub(crate) fn view(&self) -> View<'_, T> {
        let Self { rows, columns, stride, .. } = *self;
        View { values: self.padded(), rows, columns, row_step: stride, column_step: 1 }
    }

    /// Brings the values into the cache. Memory gives them faster in order than it does down
    /// the columns, which is how a product reads its right side.
    pub(crate) fn fetch(&self) {
        let lines = cast_slice::<_, u8>(self.padded()).as_chunks::<LINE>().0;
        std::hint::black_box(lines.iter().fold(0, |any, line| any | line[0]));
    }

    /// Becomes some rows of `other`.
    pub(crate) fn select(&mut self, other: &Self, rows: &[usize]) {
        self.reshape(rows.len(), other.columns);
        for (ours, &row) in self.padded_rows_mut().zip(rows) {
            ours.copy_from_slice(&other.padded()[row * other.stride..][..other.stride]);
        }
    }

    /// Becomes the transpose of `other`.
    pub(crate) fn transpose(&mut self, other: &Self) {
        self.reshape(other.columns, other.rows);
        let mut first = 0;
        while first < other.rows {
            first += match other.rows - first {
                1 => self.fill_columns::<1>(first, other),
                2 => self.fill_columns::<2>(first, other),
                3 => self.fill_columns::<3>(first, other),
                _ => self.fill_columns::<4>(first, other),
            };
        }
    }

    /// Copies `COUNT` rows of `other` from `first` on to as many columns, and returns their number.
    fn fill_columns<const COUNT: usize>(&mut self, first: usize, other: &Self) -> usize {
        let theirs: [_; COUNT] = std::array::from_fn(|row| other.row(first + row));
        let theirs = theirs.map(|row| &row[..other.columns]);
        for (column, ours) in (0..other.columns).zip(self.padded_rows_mut()) {
            for (ours, theirs) in ours[first..][..COUNT].iter_mut().zip(theirs) {
                *ours = theirs[column];
            }
        }
        COUNT
    }

    /// Becomes `left · right`.
    pub(crate) fn multiply(&mut self, left: View<T>, right: &Self) {
        self.reshape(left.rows, right.columns);
        product(self.padded_mut(), left, right.view(), false);
    }

    /// Goes on with the sums of a product, as if `left` had had more columns and `right` more rows.
    pub(crate) fn add_product(&mut self, left: View<T>, right: &Self) {
        assert_eq!((self.rows, self.columns), (left.rows, right.columns));
        product(self.padded_mut(), left, right.view(), true);
    }

    /// The values are left to be overwritten.
    fn reshape(&mut self, rows: usize, columns: usize) {
        if columns == self.columns && self.start + rows * self.stride <= self.buffer.len() {
            self.rows = rows;
        } else {
            *self = Self::zeros(rows, columns);
        }
    }
}

impl<T: Real> Clone for Matrix<T> {
    fn clone(&self) -> Self {
        let mut copy = Self::zeros(self.rows, self.columns);
        copy.padded_mut().copy_from_slice(self.padded());
        copy
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_transpose_swaps_rows_and_columns_and_keeps_its_padding_clear() {
        let mut turned = Matrix::default();
        for (rows, columns) in [(1, 1), (7, 72), (7, 3), (32, 5), (10, 33)] {
            let entry = |row, column| (1 + 100 * row + column) as f64;
            turned.transpose(&Matrix::from_fn(rows, columns, entry));
            let expected = Matrix::from_fn(columns, rows, |column, row| entry(row, column));
            assert_eq!(turned.padded(), expected.padded());
            assert!(turned.clone().padded().as_ptr().addr().is_multiple_of(LINE));
        }
    }
}
