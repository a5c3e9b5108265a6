//! The value of every measure, for one fold or one task.

use std::ops::{Index, IndexMut};

use super::{Confusion, Measure};
use crate::{Prediction, mean};

/// Indexed by [`Measure`]. A value is `None` where it is undefined, or was not computed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MeasureValues([Option<f64>; Measure::PLACES]);

impl MeasureValues {
    /// The measures that need scores.
    #[doc(hidden)]
    pub fn of_scores(prediction: &Prediction, truth: &[u32]) -> Self {
        Self::of_weighted_scores(prediction, truth, None)
    }

    /// As [`Self::of_scores`], with a weight for each row.
    #[doc(hidden)]
    pub fn of_weighted_scores(
        prediction: &Prediction,
        truth: &[u32],
        weights: Option<&[f64]>,
    ) -> Self {
        let scored = Measure::all().filter(|measure| measure.needs_scores());
        scored.map(|measure| (measure, measure.of_weighted(prediction, truth, weights))).collect()
    }

    /// The measures that need scores, each averaged over the folds where it is defined.
    #[doc(hidden)]
    pub fn averaged<'a>(folds: impl Iterator<Item = &'a Self> + Clone) -> Self {
        let scored = Measure::all().filter(|measure| measure.needs_scores());
        let average = |measure| mean(folds.clone().filter_map(|fold| fold[measure]));
        scored.map(|measure| (measure, average(measure))).collect()
    }

    /// Adds what is missing and can be computed from a [`confusion`](crate::confusion) matrix and
    /// the optimal rule's accuracy.
    #[doc(hidden)]
    #[must_use]
    pub fn with_counts(self, counts: &[u64], bayes_accuracy: Option<f64>) -> Self {
        self.with_confusion(Confusion::of_counts(counts), bayes_accuracy)
    }

    /// Adds what is missing and can be computed from a [`weighted_confusion`](crate::weighted_confusion) matrix.
    #[doc(hidden)]
    #[must_use]
    pub fn with_weighted_counts(self, cells: &[f64]) -> Self {
        self.with_confusion(Confusion::new(cells), None)
    }

    fn with_confusion(mut self, confusion: Option<Confusion>, bayes_accuracy: Option<f64>) -> Self {
        if let Some(confusion) = confusion {
            for measure in Measure::all() {
                let computed = || measure.of_confusion(&confusion, bayes_accuracy);
                self[measure] = self[measure].or_else(computed);
            }
        }
        self
    }
}

impl Default for MeasureValues {
    fn default() -> Self {
        Self([None; Measure::PLACES])
    }
}

impl Index<Measure> for MeasureValues {
    type Output = Option<f64>;

    fn index(&self, measure: Measure) -> &Option<f64> {
        &self.0[measure.index()]
    }
}

impl IndexMut<Measure> for MeasureValues {
    fn index_mut(&mut self, measure: Measure) -> &mut Option<f64> {
        &mut self.0[measure.index()]
    }
}

impl FromIterator<(Measure, Option<f64>)> for MeasureValues {
    fn from_iter<I: IntoIterator<Item = (Measure, Option<f64>)>>(pairs: I) -> Self {
        let mut values = Self::default();
        for (measure, value) in pairs {
            values[measure] = value;
        }
        values
    }
}
