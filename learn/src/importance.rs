//! Permutation importance (Breiman, 2001): what a model loses when one column is shuffled.

use ndarray::{Array2, ArrayView2};

use crate::examples::pick;
use crate::measures::Truth;
use crate::{Context, Examples, Extras, FittedPipeline, Measure, Model, Prediction, Result};
use crate::{Seed, select_rows};

const SHUFFLES: usize = 5;

/// For each column of the held-out rows `x`, the mean loss of balanced accuracy.
pub fn permutation_importance(
    model: &dyn Model,
    x: ArrayView2<f64>,
    truth: &[u32],
    seed: Seed,
    context: &Context,
) -> Result<Vec<f64>> {
    let held_out = HeldOut { x: x.to_owned(), dates: Vec::new(), texts: Vec::new() };
    let predict = |table: &HeldOut| model.predict(table.x.view(), context);
    held_out.losses(predict, Truth { labels: truth, weights: None }, seed, context)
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
        let held_out = HeldOut {
            x: select_rows(examples.x, rows),
            dates: extras.dates.iter().map(|column| pick(column, rows)).collect(),
            texts: extras.texts.iter().map(|column| pick(column, rows)).collect(),
        };
        let all: Vec<_> = (0..rows.len()).collect();
        let predict = |table: &HeldOut| {
            let dates: Vec<_> = table.dates.iter().map(Vec::as_slice).collect();
            let texts: Vec<_> = table.texts.iter().map(Vec::as_slice).collect();
            let extras = Extras { weights: None, dates: &dates, texts: &texts };
            self.predict_rows(table.x.view(), extras, &all, context)
        };
        let weights = extras.weights.map(|weights| pick(weights, rows));
        let truth = Truth { labels: &pick(examples.y, rows), weights: weights.as_deref() };
        held_out.losses(predict, truth, seed, context)
    }
}

#[derive(Clone)]
struct HeldOut {
    x: Array2<f64>,
    dates: Vec<Vec<f64>>,
    texts: Vec<Vec<String>>,
}

impl HeldOut {
    fn losses(
        &self,
        predict: impl Fn(&Self) -> Result<Prediction> + Sync,
        truth: Truth,
        seed: Seed,
        context: &Context,
    ) -> Result<Vec<f64>> {
        let score = |table: &Self| -> Result<f64> {
            Ok(Measure::BALANCED_ACCURACY.against(&predict(table)?, truth).unwrap_or(0.0))
        };
        let baseline = score(self)?;
        let unshuffled: Vec<_> = (0..self.x.nrows()).collect();
        context.map(
            self.x.ncols() + self.dates.len() + self.texts.len(),
            || self.clone(),
            |shuffled, column| {
                let (mut rng, mut order, mut loss) =
                    (seed.nth(column).rng(), unshuffled.clone(), 0.0);
                for _ in 0..SHUFFLES {
                    rng.shuffle(&mut order);
                    shuffled.copy_column(self, column, &order);
                    loss += baseline - score(shuffled)?;
                }
                shuffled.copy_column(self, column, &unshuffled);
                Ok(loss / SHUFFLES as f64)
            },
        )
    }

    fn copy_column(&mut self, source: &Self, column: usize, order: &[usize]) {
        let Some(extra) = column.checked_sub(self.x.ncols()) else {
            for (value, &row) in self.x.column_mut(column).iter_mut().zip(order) {
                *value = source.x[[row, column]];
            }
            return;
        };
        match extra.checked_sub(self.dates.len()) {
            None => self.dates[extra] = pick(&source.dates[extra], order),
            Some(text) => self.texts[text] = pick(&source.texts[text], order),
        }
    }
}
