//! Linear discriminant analysis: normal classes that share one covariance matrix.
//!
//! With Σ the mean of the classes' shrunk covariances, weighted by their priors π, class k scores
//! `xᵀ Σ⁻¹ μₖ − ½ μₖᵀ Σ⁻¹ μₖ + ln πₖ`. This is scikit-learn's `solver = "lsqr"`.

use ndarray::{Array2, ArrayView2};

use crate::discriminant::{Cholesky, Classes, Shrinkage, Triangle};
use crate::simd::dot;
use crate::steps::{calendar, evidence};
use crate::{
    Context, Family, Input, Learner, Metadata, Model, Param, Prediction, Result, Seed, Training,
};

pub(super) const FAMILY: Family = Family {
    name: "lda",
    summary: "Linear discriminant analysis",
    params: &[Shrinkage::PARAM, Param::CLASS_WEIGHT],
    steps: &[&calendar::STEP, &evidence::STEP],
    numerics: 1,
    build: |params| {
        Ok(Box::new(Lda { shrinkage: Shrinkage::new(params)?, balanced: params.is_balanced()? }))
    },
    shortcut: None,
};

struct Lda {
    shrinkage: Shrinkage,
    balanced: bool,
}

impl Learner for Lda {
    fn fit(&self, training: Training, seed: Seed, context: &Context) -> Result<Box<dyn Model>> {
        self.fit_with(training, Metadata::default(), seed, context)
    }

    fn fit_with(
        &self,
        training: Training,
        metadata: Metadata,
        _: Seed,
        context: &Context,
    ) -> Result<Box<dyn Model>> {
        let features = training.x.ncols();
        Triangle::check_room(2, features)?;
        let Classes { classes, centre, variances } =
            Classes::new(training, metadata, self.balanced)?;
        let mut pooled = Triangle::zeros(features);
        for class in &classes {
            pooled.add_scaled(class.prior, &self.shrinkage.covariance(class, context)?);
        }
        let factor = Cholesky::new(pooled, &variances, context)?;
        let mut planes = Vec::with_capacity(classes.len());
        for class in &classes {
            context.check()?;
            let mean = offset(&class.mean, &centre);
            let normal = factor.solve(mean.clone());
            let intercept = libm::log(class.prior) - dot(&normal, &mean) / 2.0;
            planes.push(Plane { normal, intercept });
        }
        Ok(Box::new(FittedLda { centre, planes }))
    }

    fn accepts(&self, input: Input) -> bool {
        input == Input::Weights
    }
}

struct FittedLda {
    /// Scores are taken about this point, as far from it they would cancel.
    centre: Vec<f64>,
    planes: Vec<Plane>,
}

struct Plane {
    normal: Vec<f64>,
    intercept: f64,
}

impl Model for FittedLda {
    fn predict(&self, x: ArrayView2<f64>, context: &Context) -> Result<Prediction> {
        let mut logs = Array2::zeros((x.nrows(), self.planes.len()));
        for (row, logs) in x.rows().into_iter().zip(logs.rows_mut()) {
            context.check()?;
            let row = offset(row, &self.centre);
            for (log, Plane { normal, intercept }) in logs.into_iter().zip(&self.planes) {
                *log = dot(normal, &row) + intercept;
            }
        }
        Ok(Prediction::softmax(logs))
    }
}

fn offset<'a>(point: impl IntoIterator<Item = &'a f64>, centre: &[f64]) -> Vec<f64> {
    point.into_iter().zip(centre).map(|(value, centre)| value - centre).collect()
}
