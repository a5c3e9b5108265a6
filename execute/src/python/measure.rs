//! A user's own measure, in a child interpreter.

use std::path::Path;

use bakeoff_learn::{Result, Scores};
use bakeoff_shared::{FoldPredictions, OwnMeasure};

use super::host::{Host, Request, bytes_of};
use super::process::Patience;

/// A function that is imported and ready. Its interpreter ends with it.
pub struct MeasureFunction(Host);

/// One fold, as the function sees it.
pub struct ScoredFold<'a> {
    pub predictions: &'a FoldPredictions,
    /// One for each of its rows, as are `row_numbers`.
    pub weights: Option<&'a [f64]>,
    pub row_numbers: &'a [u32],
    pub classes: &'a [String],
}

impl MeasureFunction {
    /// Fails unless the function exists and takes arguments that we can give. `patience` fails when a
    /// wait should be given up.
    pub fn load(
        python: &Path,
        measure: &OwnMeasure,
        is_weighted: bool,
        patience: Patience,
    ) -> Result<Self> {
        let mut host = super::start(python)?;
        let (name, source) = (measure.file_and_function().1, measure.source.as_deref());
        host.call::<()>(
            &Request::LoadMeasure { name, source, weighted: is_weighted },
            &[],
            patience,
        )?;
        Ok(Self(host))
    }

    /// `None` where it is undefined.
    pub fn of(&mut self, fold: &ScoredFold, patience: Patience) -> Result<Option<f64>> {
        let FoldPredictions { truth, prediction, .. } = fold.predictions;
        let mut data = bytes_of(prediction.scores.values().view());
        data.extend(fold.weights.into_iter().flatten().flat_map(|weight| weight.to_ne_bytes()));
        let whole = fold.row_numbers.iter().chain(truth).chain(&prediction.labels);
        data.extend(whole.flat_map(|number| number.to_ne_bytes()));
        let request = Request::Measure {
            rows: truth.len(),
            classes: fold.classes,
            probable: matches!(prediction.scores, Scores::Probabilities(_)),
            weighted: fold.weights.is_some(),
        };
        self.0.call(&request, &data, patience)
    }
}
