//! The baseline: always the largest class of the training rows, with their shares as probabilities.

use ndarray::{Array2, ArrayView2};

use crate::{Context, Family, Learner, Model, Prediction, Result, Seed, Training};

pub(super) const FAMILY: Family = Family {
    name: "majority",
    summary: "Always the largest class",
    params: &[],
    steps: &[],
    numerics: 1,
    build: |_| Ok(Box::new(Majority)),
    shortcut: None,
};

struct Majority;

impl Learner for Majority {
    fn fit(&self, training: Training, _: Seed, _: &Context) -> Result<Box<dyn Model>> {
        let mut counts = vec![0.0; training.classes];
        for &label in training.y {
            counts[label as usize] += 1.0;
        }
        Ok(Box::new(Priors(counts.iter().map(|count| count / training.y.len() as f64).collect())))
    }
}

struct Priors(Vec<f64>);

impl Model for Priors {
    fn predict(&self, x: ArrayView2<f64>, _: &Context) -> Result<Prediction> {
        let shape = (x.nrows(), self.0.len());
        Ok(Prediction::most_probable(Array2::from_shape_fn(shape, |(_, class)| self.0[class])))
    }
}
