//! A learner that accepts everything, and records what the steps give it.

use std::sync::{Arc, Mutex};

use ndarray::{Array2, ArrayView2};

use super::{Predict, spec};
use crate::{Context, Estimator, Examples, Extras, Input, Learner, Metadata, Model, Params};
use crate::{PipelineSpec, Prediction, Result, Seed, StepKind, Training};

/// What one fit was given, and the features of the rows that it last predicted.
#[derive(Clone, Debug, Default)]
pub(super) struct Seen {
    pub(super) train: Array2<f64>,
    pub(super) y: Vec<u32>,
    pub(super) categories: Vec<Option<usize>>,
    pub(super) groups: Option<Vec<u32>>,
    pub(super) weights: Option<Vec<f64>>,
    pub(super) test: Array2<f64>,
}

impl Seen {
    /// The first `trains` rows train, and the rest test.
    pub(super) fn of(
        steps: &[(StepKind, &str)],
        examples: &Examples,
        extras: Extras,
        trains: usize,
    ) -> Self {
        let spec = steps.iter().fold(spec("spy", &[]), |spec, &(kind, name)| spec.step(kind, name));
        Self::every_fit(&spec, examples, extras, trains).pop().unwrap()
    }

    /// The final fit comes last.
    pub(super) fn every_fit(
        spec: &PipelineSpec,
        examples: &Examples,
        extras: Extras,
        trains: usize,
    ) -> Vec<Self> {
        let fits = Arc::new(Mutex::new(Vec::new()));
        let build = |_: &Params| Ok(Box::new(Spy(Arc::clone(&fits))) as Box<dyn Learner>);
        let (rows, context) = (Vec::from_iter(0..examples.y.len()), Context::default());
        let (train, test) = rows.split_at(trains);
        let fitted =
            Estimator::external(spec, &build).fit_with(examples, extras, train, Seed(0), &context);
        fitted.unwrap().predict_rows(examples.x, extras, test, &context).unwrap();
        fits.lock().unwrap().clone()
    }
}

struct Spy(Arc<Mutex<Vec<Seen>>>);

impl Learner for Spy {
    fn fit(&self, _: Training, _: Seed, _: &Context) -> Result<Box<dyn Model>> {
        panic!("a pipeline must call `fit_with`")
    }

    fn fit_with(
        &self,
        training: Training,
        metadata: Metadata,
        _: Seed,
        _: &Context,
    ) -> Result<Box<dyn Model>> {
        let (fits, classes) = (Arc::clone(&self.0), training.classes);
        let at = fits.lock().unwrap().len();
        fits.lock().unwrap().push(Seen {
            train: training.x.to_owned(),
            y: training.y.to_vec(),
            categories: metadata.categories.to_vec(),
            groups: metadata.groups.map(<[_]>::to_vec),
            weights: metadata.weights.map(<[_]>::to_vec),
            test: Array2::default((0, 0)),
        });
        Ok(Box::new(Predict(move |x: ArrayView2<f64>| {
            fits.lock().unwrap()[at].test = x.to_owned();
            Prediction::most_probable(Array2::ones((x.nrows(), classes)) / classes as f64)
        })))
    }

    fn accepts(&self, _: Input) -> bool {
        true
    }
}
