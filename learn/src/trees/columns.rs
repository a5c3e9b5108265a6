//! Features by column, and the rows sorted by each.

use ndarray::ArrayView2;

use super::kernels::{BLOCK, Lookup, SLACK};
use super::sorter::RowSorter;

/// Column-major features. Each column is padded with zeros to whole blocks.
pub(super) struct Columns {
    values: Vec<f32>,
    /// The length of a column's [`Lookup`], which runs on into the next columns.
    span: usize,
    pub(super) rows: usize,
    pub(super) features: usize,
}

impl Columns {
    pub(super) fn new(x: ArrayView2<f64>) -> Self {
        let (rows, features) = x.dim();
        let stride = rows.next_multiple_of(BLOCK);
        let span = rows.next_power_of_two();
        let mut values = vec![0.0; stride * features + span];
        for (row, example) in x.rows().into_iter().enumerate() {
            for (feature, &value) in example.iter().enumerate() {
                values[feature * stride + row] = narrow(value);
            }
        }
        Self { values, span, rows, features }
    }

    #[inline(always)]
    pub(super) fn padded_rows(&self) -> usize {
        self.rows.next_multiple_of(BLOCK)
    }

    #[inline(always)]
    pub(super) fn column(&self, feature: usize) -> &[f32] {
        &self.values[feature * self.padded_rows()..][..self.padded_rows()]
    }

    /// The columns from `row` on: feature `f` of row `row + i` is at `f * padded_rows() + i`.
    #[inline(always)]
    pub(super) fn starting_at(&self, row: usize) -> &[f32] {
        &self.values[row..]
    }

    #[inline(always)]
    pub(super) fn block(&self, feature: usize, block: usize) -> &[f32; BLOCK] {
        &self.values.as_chunks().0[feature * self.rows.div_ceil(BLOCK) + block]
    }

    #[inline(always)]
    pub(super) fn lookup(&self, feature: usize) -> Lookup<'_, f32> {
        let start = feature * self.padded_rows();
        Lookup::new(&self.values[start..start + self.span])
    }
}

/// Columns whose first `rows` rows are for training, and sorted once for all trees.
pub(super) struct Sorted {
    pub(super) columns: Columns,
    pub(super) rows: usize,
    /// For each feature, the training rows by ascending value, then [`SLACK`].
    orders: Vec<u32>,
    /// For each feature, how many training rows repeat another's value.
    pub(super) repeats: Vec<usize>,
}

impl Sorted {
    pub(super) fn new(columns: Columns, rows: usize) -> Self {
        let mut orders = Vec::with_capacity((rows + SLACK) * columns.features);
        let mut repeats = Vec::with_capacity(columns.features);
        let mut sorter = RowSorter::default();
        for feature in 0..columns.features {
            let sorted = sorter.sort(columns.column(feature)[..rows].iter().copied());
            orders.extend(sorted.iter().map(|&(_, row)| row).chain([0; SLACK]));
            repeats.push(sorted.windows(2).filter(|pair| pair[0].0 == pair[1].0).count());
        }
        Self { columns, rows, orders, repeats }
    }

    /// The training rows by ascending value of `feature`, then [`SLACK`].
    #[inline(always)]
    pub(super) fn order(&self, feature: usize) -> &[u32] {
        &self.orders[feature * (self.rows + SLACK)..][..self.rows + SLACK]
    }
}

/// A feature as a tree reads it. Adding zero makes -0 and 0 one value.
#[inline(always)]
pub(super) fn narrow(value: f64) -> f32 {
    (value as f32).clamp(f32::MIN, f32::MAX) + 0.0
}

/// The largest `f32` that is not above the midpoint of two values.
#[inline(always)]
pub(super) fn threshold_between(one: f32, other: f32) -> f32 {
    let middle = (f64::from(one) + f64::from(other)) * 0.5;
    let nearest = middle as f32;
    // This is `next_down` where it was rounded up, without a branch that would be a coin toss.
    let bits = nearest.to_bits() as i32;
    let step_down = -(bits >> 31 | 1);
    f32::from_bits((bits + step_down * i32::from(f64::from(nearest) > middle)) as u32)
}
