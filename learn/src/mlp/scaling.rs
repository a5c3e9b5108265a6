//! Robust scaling and smooth clipping of the features.

use ndarray::{ArrayView1, ArrayView2};

use super::Matrix;
use crate::{Context, Result};

/// No input reaches this size.
const CLIP: f64 = 3.0;

pub(super) struct Scaling {
    /// For each feature, its median and the inverse of its spread.
    pub(super) features: Vec<(f64, f64)>,
}

impl Scaling {
    pub(super) fn fit(x: ArrayView2<f64>, context: &Context) -> Result<Self> {
        let fit = |feature| Ok(median_and_factor(x.column(feature)));
        Ok(Self { features: context.map_indices(x.ncols(), fit)? })
    }

    pub(super) fn apply(&self, x: ArrayView2<f64>) -> Matrix {
        Matrix::from_fn(x.nrows(), x.ncols(), |row, column| {
            let (median, factor) = self.features[column];
            // The bound only keeps the square finite.
            let z = ((x[[row, column]] - median) * factor).clamp(-1e100, 1e100);
            (z / (1.0 + z * z * (1.0 / (CLIP * CLIP))).sqrt()) as f32
        })
    }
}

/// The spread is the interquartile range, or where that is 0, half the whole range. A constant
/// feature is 0 in all rows to come.
fn median_and_factor(feature: ArrayView1<f64>) -> (f64, f64) {
    let mut values = feature.to_vec();
    let last = values.len() - 1;
    let [least, lower, median, upper, greatest] = [0, last / 4, last / 2, last - last / 4, last]
        .map(|rank| *values.select_nth_unstable_by(rank, f64::total_cmp).1);
    let spread = if upper > lower { upper - lower } else { (greatest - least) / 2.0 };
    (median, if spread.is_normal() { 1.0 / spread } else { 0.0 })
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn usual_sparse_and_constant_features_each_get_their_scale_and_outliers_are_clipped() {
        let x = array![[1., 0., 7.], [2., 0., 7.], [3., 0., 7.], [4., 0., 7.], [900., 0.01, 7.]];
        let scaling = Scaling::fit(x.view(), &Context::default()).unwrap();
        // Four spreads from the median is 4 / √(1 + 16/9) = 2.4.
        let inputs = scaling.apply(array![[11., -0.02, 9.], [1e300, 0., 7.]].view());
        assert_eq!([inputs.row(0), inputs.row(1)], [[2.4, -2.4, 0.0], [3.0, 0.0, 0.0]]);
    }
}
