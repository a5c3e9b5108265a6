//! Neighbouring numeric columns, taken along a row so that each lane of a vector holds another.

use std::ops::Range;

use ndarray::{ArrayView2, s};

use super::encoding::{NumberEncoding, Scaling};
use crate::examples::append_row;
use crate::moments::Moments;
use crate::simd::vectorized;

/// Each column's moments over `rows`, gaps aside, with the bits of [`Moments::add`].
pub(super) fn moments(x: ArrayView2<f64>, rows: &[usize]) -> Vec<Moments> {
    let [mut counts, mut means, mut squares] = [(); 3].map(|()| vec![0.0; x.ncols()]);
    let mut copy = Vec::new();
    vectorized(
        #[inline(always)]
        || {
            for &row in rows {
                let values = x.row(row).to_slice().unwrap_or_else(|| {
                    copy = x.row(row).to_vec();
                    &copy
                });
                observe(values, &mut counts, &mut means, &mut squares);
            }
        },
    );
    let column = |at| Moments { count: counts[at], mean: means[at], squares: squares[at] };
    (0..x.ncols()).map(column).collect()
}

#[inline(always)]
fn observe(values: &[f64], counts: &mut [f64], means: &mut [f64], squares: &mut [f64]) {
    for (((&value, count), mean), squares) in values.iter().zip(counts).zip(means).zip(squares) {
        let old = Moments { count: *count, mean: *mean, squares: *squares };
        let mut new = old;
        new.add(value);
        let kept = |old, new| if value.is_nan() { old } else { new };
        *count = kept(old.count, new.count);
        *mean = kept(old.mean, new.mean);
        *squares = kept(old.squares, new.squares);
    }
}

/// The encodings of some neighbouring columns of a table, field by field.
pub(super) struct NumberRun {
    columns: Range<usize>,
    centres: Vec<f64>,
    spreads: Vec<f64>,
    /// The feature of a gap.
    gaps: Vec<f64>,
}

impl NumberRun {
    /// No columns yet. The first will be the table's `column`.
    pub(super) fn at(column: usize) -> Self {
        Self { columns: column..column, centres: Vec::new(), spreads: Vec::new(), gaps: Vec::new() }
    }

    /// Adds the next column, which must have had a value.
    pub(super) fn push(&mut self, encoding: &NumberEncoding) {
        self.columns.end += 1;
        self.centres.push(encoding.scaling.centre);
        self.spreads.push(encoding.scaling.spread);
        self.gaps.push(encoding.encode(f64::NAN));
    }

    /// Appends the bits of [`NumberEncoding::encode`] for each column.
    #[inline(always)]
    pub(super) fn encode(&self, x: &ArrayView2<f64>, row: usize, features: &mut Vec<f64>) {
        let start = features.len();
        match x.row(row).to_slice() {
            Some(values) => features.extend_from_slice(&values[self.columns.clone()]),
            None => append_row(x.slice(s![row, self.columns.clone()]), features),
        }
        self.scale(&mut features[start..]);
    }

    #[inline(always)]
    fn scale(&self, values: &mut [f64]) {
        let fields = self.centres.iter().zip(&self.spreads).zip(&self.gaps);
        for (value, ((&centre, &spread), &gap)) in values.iter_mut().zip(fields) {
            let scaled = Scaling { centre, spread }.apply(*value);
            *value = if value.is_nan() { gap } else { scaled };
        }
    }
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;

    use super::*;
    use crate::Seed;
    use crate::simd::testing::on_every_instruction_set;
    use crate::steps::{NumericColumn, impute, scale};

    #[test]
    fn columns_side_by_side_give_the_bits_of_each_alone_in_either_layout() {
        let mut rng = Seed(5).rng();
        let mut draw = || if rng.below(5) == 0 { f64::NAN } else { 100.0 * rng.unit() };
        let (x, rows) =
            (Array2::from_shape_simple_fn((37, 37), &mut draw), [1, 2, 5, 8, 13, 21, 34]);
        for x in [x.view(), x.t()] {
            let together = on_every_instruction_set(|| moments(x, &rows));
            let (mut run, mut plain) = (NumberRun::at(0), Vec::new());
            for (values, moments) in x.columns().into_iter().zip(together) {
                let mut alone = Moments::default();
                for value in rows.map(|row| values[row]).into_iter().filter(|v| !v.is_nan()) {
                    alone.add(value);
                }
                assert_eq!(moments, alone);
                let column = NumericColumn { moments, rows: rows.len(), values: &Vec::new };
                let encoding = NumberEncoding::fit(impute::mean, scale::standard, &column);
                run.push(&encoding);
                plain.push(encoding.encode(values[3]));
            }
            let mut features = Vec::new();
            run.encode(&x, 3, &mut features);
            assert_eq!(features, plain);
        }
    }
}
