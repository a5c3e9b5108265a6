//! Permutation importance (Breiman, 2001): what a model loses when one column is shuffled.
//!
//! Each feature is made from one column, row by row. So the rows are encoded once, and shuffling a
//! column is shuffling its features.

use ndarray::{Array2, ArrayView2};

use crate::examples::pick;
use crate::measures::Truth;
use crate::steps::encode;
use crate::{Context, Examples, Extras, FittedPipeline, Measure, Model, Prediction, Result, Seed};

const SHUFFLES: usize = 5;

/// For each column of the held-out rows `x`, the mean loss of balanced accuracy.
pub fn permutation_importance(
    model: &dyn Model,
    x: ArrayView2<f64>,
    truth: &[u32],
    seed: Seed,
    context: &Context,
) -> Result<Vec<f64>> {
    let held_out = HeldOut {
        features: x.view(),
        columns: (0..x.ncols()).map(|column| vec![column]).collect(),
        truth: Truth { labels: truth, weights: None },
    };
    held_out.losses(&|features| model.predict(features, context), seed, context)
}

impl FittedPipeline {
    /// As [`permutation_importance`], on the held-out `rows` of a data set and by their weights. The
    /// table's columns come first, then the dates, then the texts.
    pub fn importance(
        &self,
        examples: &Examples,
        extras: Extras,
        rows: &[usize],
        seed: Seed,
        context: &Context,
    ) -> Result<Vec<f64>> {
        extras.check_length(examples.x.nrows())?;
        let (x, encoder) = (examples.x, self.encoder.as_deref());
        let counts = [x.ncols(), extras.dates.len(), extras.texts.len()];
        let as_it_stands = |column| Vec::from_iter((column < x.ncols()).then_some(column));
        let (features, labels) = (encode(encoder, x, extras, rows)?, pick(examples.y, rows));
        let weights = extras.weights.map(|weights| pick(weights, rows));
        let held_out = HeldOut {
            features: features.view(),
            columns: match encoder {
                Some(encoder) => encoder.features_by_column(counts),
                None => (0..counts.iter().sum()).map(as_it_stands).collect(),
            },
            truth: Truth { labels: &labels, weights: weights.as_deref() },
        };
        held_out.losses(&|features| self.predict_features(features, context), seed, context)
    }
}

struct HeldOut<'a> {
    features: ArrayView2<'a, f64>,
    /// The features that are made from each column.
    columns: Vec<Vec<usize>>,
    truth: Truth<'a>,
}

impl HeldOut<'_> {
    fn losses(
        &self,
        predict: &(dyn Fn(ArrayView2<f64>) -> Result<Prediction> + Sync),
        seed: Seed,
        context: &Context,
    ) -> Result<Vec<f64>> {
        let score = |features: ArrayView2<f64>| -> Result<f64> {
            Ok(Measure::BALANCED_ACCURACY.against(&predict(features)?, self.truth).unwrap_or(0.0))
        };
        let baseline = score(self.features)?;
        let unshuffled: Vec<_> = (0..self.features.nrows()).collect();
        let loss = |shuffled: &mut Array2<f64>, column: usize| {
            if !self.columns[column].iter().any(|&feature| self.varies(feature)) {
                return Ok(0.0);
            }
            let (mut rng, mut order, mut loss) = (seed.nth(column).rng(), unshuffled.clone(), 0.0);
            for _ in 0..SHUFFLES {
                rng.shuffle(&mut order);
                self.reorder(column, &order, shuffled);
                loss += baseline - score(shuffled.view())?;
            }
            self.reorder(column, &unshuffled, shuffled);
            Ok(loss / SHUFFLES as f64)
        };
        context.map(self.columns.len(), || self.features.to_owned(), loss)
    }

    fn varies(&self, feature: usize) -> bool {
        let values = self.features.column(feature);
        values.iter().any(|value| value.to_bits() != values[0].to_bits())
    }

    fn reorder(&self, column: usize, order: &[usize], shuffled: &mut Array2<f64>) {
        for (place, &row) in order.iter().enumerate() {
            for &feature in &self.columns[column] {
                shuffled[[place, feature]] = self.features[[row, feature]];
            }
        }
    }
}
