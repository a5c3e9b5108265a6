//! Permutation importance (Breiman, 2001): what a model loses when one column is shuffled.

use ndarray::{ArrayView1, ArrayView2};

use crate::{Context, Measure, Model, Result, Seed, confusion};

const SHUFFLES: usize = 5;

/// For each column of the held-out rows `x`, the mean loss of balanced accuracy.
pub fn permutation_importance(
    model: &dyn Model,
    x: ArrayView2<f64>,
    truth: &[u32],
    seed: Seed,
    context: &Context,
) -> Result<Vec<f64>> {
    let score = |x: ArrayView2<f64>| -> Result<f64> {
        let prediction = model.predict(x, context)?;
        let counts = confusion(truth, &prediction.labels, prediction.scores.values().ncols());
        Ok(Measure::BALANCED_ACCURACY.of_counts(&counts).unwrap_or(0.0))
    };
    let baseline = score(x)?;
    context.map(
        x.ncols(),
        || x.to_owned(),
        |shuffled, column| {
            let mut rng = seed.nth(column).rng();
            let mut values = x.column(column).to_vec();
            let mut loss = 0.0;
            for _ in 0..SHUFFLES {
                rng.shuffle(&mut values);
                shuffled.column_mut(column).assign(&ArrayView1::from(&values));
                loss += baseline - score(shuffled.view())?;
            }
            shuffled.column_mut(column).assign(&x.column(column));
            Ok(loss / SHUFFLES as f64)
        },
    )
}
