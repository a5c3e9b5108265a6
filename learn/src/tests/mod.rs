//! Tests that cut across the crate, and what they share.

mod calibration;
mod conformance;
mod costs;
mod features;
mod fixture;
mod leakage;
mod parity;
mod picked;
mod resampling;
mod saving;
mod shortcuts;
mod splits;
mod spy;
mod steps;
mod tuning;
mod weights;

use ndarray::{Array2, ArrayView2, s};

use crate::{
    Context, Estimator, Examples, FittedPipeline, Learner, Model, PipelineSpec, Prediction, Result,
};
use crate::{LearnerSpec, Seed, Setting, Training};
use spy::Seen;

/// Rows of which the first `trains` train and the rest test.
#[derive(Clone)]
struct Table {
    x: Array2<f64>,
    y: Vec<u32>,
    classes: usize,
    trains: usize,
}

impl Table {
    /// Overlapping boxes in three dimensions, of which only the first tells the classes apart.
    fn boxes(rows: usize, classes: usize) -> Self {
        let mut rng = Seed(1).rng();
        let y: Vec<_> = (0..rows).map(|row| (row % classes) as u32).collect();
        let centre = |row: usize, column| if column == 0 { f64::from(y[row]) } else { 0.0 };
        let x = Array2::from_shape_fn((rows, 3), |(r, c)| {
            3.0 * (centre(r, c) - 0.5) + 4.0 * (rng.unit() - 0.5)
        });
        Self { x, y, classes, trains: rows * 3 / 4 }
    }

    fn examples(&self) -> Examples<'_> {
        let (x, classes) = (self.x.view(), self.classes);
        Examples { x, y: &self.y, classes, groups: None, ordered: false, preprocessing: None }
    }

    fn training_rows(&self) -> Vec<usize> {
        (0..self.trains).collect()
    }

    fn test_rows(&self) -> ArrayView2<'_, f64> {
        self.x.slice(s![self.trains.., ..])
    }

    fn truth(&self) -> &[u32] {
        &self.y[self.trains..]
    }

    fn fit(&self, estimator: Estimator, context: &Context) -> Result<FittedPipeline> {
        estimator.fit(&self.examples(), &self.training_rows(), Seed(2), context)
    }

    fn predict(&self, spec: &PipelineSpec) -> Result<Prediction> {
        let context = Context::default();
        self.fit(Estimator::new(spec)?, &context)?.predict(self.test_rows(), &context)
    }
}

fn spec(name: &str, settings: &[(&str, Setting)]) -> PipelineSpec {
    let mut spec =
        PipelineSpec::builtin(name).unwrap_or(PipelineSpec::new(LearnerSpec::Builtin(name.into())));
    spec.settings.extend(settings.iter().map(|(name, setting)| ((*name).into(), setting.clone())));
    spec
}

/// A learner that is just its `fit`.
struct Fit<F>(F);

impl<F: Fn(Training) -> Result<Box<dyn Model>> + Send + Sync> Learner for Fit<F> {
    fn fit(&self, training: Training, _: Seed, _: &Context) -> Result<Box<dyn Model>> {
        self.0(training)
    }
}

/// A model that is just its `predict`.
struct Predict<F>(F);

impl<F: Fn(ArrayView2<f64>) -> Prediction + Send + Sync> Model for Predict<F> {
    fn predict(&self, x: ArrayView2<f64>, _: &Context) -> Result<Prediction> {
        Ok(self.0(x))
    }
}
