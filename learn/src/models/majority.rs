//! The baseline: always the largest class of the training rows, with their shares as probabilities.

use ndarray::{Array2, ArrayView2};

use crate::stored::{self, Dimensions, Load, StoredModel, require};
use crate::{Context, Family, Input, Learner, Metadata, Model, Prediction, Result, Seed, Training};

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
    fn accepts(&self, input: Input) -> bool {
        input == Input::Weights
    }

    fn fit_with(
        &self,
        training: Training,
        metadata: Metadata,
        _: Seed,
        _: &Context,
    ) -> Result<Box<dyn Model>> {
        let totals = metadata.class_totals(training);
        let total: f64 = totals.iter().sum();
        Ok(Box::new(Priors(totals.iter().map(|class| class / total).collect())))
    }
}

struct Priors(Vec<f64>);

impl Model for Priors {
    fn predict(&self, x: ArrayView2<f64>, _: &Context) -> Result<Prediction> {
        let shape = (x.nrows(), self.0.len());
        Ok(Prediction::most_probable(Array2::from_shape_fn(shape, |(_, class)| self.0[class])))
    }

    fn stored(&self) -> Result<StoredModel> {
        Ok(stored::Model::Priors(stored::Priors(self.0.clone())).into())
    }
}

impl Load for stored::Priors {
    fn load(self, Dimensions { classes, .. }: Dimensions) -> Result<Box<dyn Model>> {
        require(self.0.len() == classes, "the priors")?;
        Ok(Box::new(Priors(self.0)))
    }
}
