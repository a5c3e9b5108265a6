//! What a step makes of one column.

use ndarray::Array2;

use super::{FitImputation, FitScaling, NumericColumn};
use crate::moments::Moments;
use crate::stored;
pub(super) use crate::stored::Scaling;

/// From a column's values, of type `V`, to their features.
pub(super) trait Encoding<V: ?Sized>: Send + Sync {
    /// The number of features.
    fn width(&self) -> usize;

    /// Appends the value's features.
    fn encode(&self, value: &V, features: &mut Vec<f64>);

    /// The table's number for each code, if its one feature is still a category.
    fn coded(&self) -> Option<&[usize]> {
        None
    }

    /// What a model file holds of it.
    fn stored(&self) -> stored::Encoding;
}

/// A category by the table's number for it, or `None` for a gap.
pub(super) type Category = Option<usize>;

pub(super) fn category(value: f64) -> Category {
    (!value.is_nan()).then_some(value as usize)
}

pub(super) struct FittedEncoding<V: ?Sized> {
    pub(super) encoding: Box<dyn Encoding<V>>,
    /// If it has read the labels: features for each training row that are made without its own label.
    pub(super) out_of_fold: Option<Array2<f64>>,
}

impl<V: ?Sized> FittedEncoding<V> {
    pub(super) fn new(encoding: impl Encoding<V> + 'static) -> Self {
        Self { encoding: Box::new(encoding), out_of_fold: None }
    }
}

impl Scaling {
    pub(super) fn new(centre: f64, spread: f64) -> Self {
        let spread = match spread {
            // It would turn every value into 0, where NaN gets the error that the column deserves.
            f64::INFINITY => f64::NAN,
            _ if spread > 0.0 => spread,
            _ => 1.0,
        };
        Self { centre, spread }
    }

    /// Infinite where the arithmetic fails, so that among features NaN always means a gap.
    #[inline(always)]
    pub(super) fn apply(self, value: f64) -> f64 {
        let scaled = (value - self.centre) / self.spread;
        if scaled.is_nan() { f64::INFINITY } else { scaled }
    }
}

pub(super) struct NumberEncoding {
    pub(super) fill: Option<f64>,
    pub(super) scaling: Scaling,
    /// Nothing was learnt from a column that had no value, so later values count as gaps.
    pub(super) was_empty: bool,
}

impl NumberEncoding {
    pub(super) fn fit(impute: FitImputation, scale: FitScaling, column: &NumericColumn) -> Self {
        let fill = impute(column);
        Self { fill, scaling: scale(column, fill), was_empty: column.moments.count == 0.0 }
    }

    /// Whether it leaves as they are the `rows` values that have these moments, all finite or gaps.
    pub(super) fn changes_nothing(&self, moments: Moments, rows: usize) -> bool {
        let Scaling { centre, spread } = self.scaling;
        let fills = self.fill.is_some() && moments.count < rows as f64;
        centre.to_bits() == 0 && spread == 1.0 && !fills && moments.squares.is_finite()
    }

    pub(super) fn encode(&self, value: f64) -> f64 {
        let value = if value.is_nan() || self.was_empty { self.fill } else { Some(value) };
        value.map_or(f64::NAN, |value| self.scaling.apply(value))
    }
}
