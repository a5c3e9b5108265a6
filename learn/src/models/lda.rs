//! Linear discriminant analysis: normal classes that share one covariance matrix.
//!
//! With Σ the mean of the classes' shrunk covariances, weighted by their priors π, class k scores
//! `xᵀ Σ⁻¹ μₖ − ½ μₖᵀ Σ⁻¹ μₖ + ln πₖ`. This is scikit-learn's `solver = "lsqr"`.

use ndarray::{Array2, ArrayView2};

use crate::discriminant::{Cholesky, Classes, Shrinkage, Triangle, search};
use crate::simd::{DOTS, dot, dots};
use crate::steps::{calendar, evidence};
use crate::stored::{self, Dimensions, Load, Plane, StoredModel, require};
use crate::{
    Context, Error, Family, Input, Learner, Metadata, Model, Param, ParamError, Params, Prediction,
    Result, Seed, Training,
};

pub(super) const FAMILY: Family = Family {
    name: "lda",
    summary: "Linear discriminant analysis",
    params: &[Shrinkage::PARAM, Param::CLASS_WEIGHT],
    steps: &[&calendar::STEP, &evidence::STEP],
    numerics: 1,
    build: |params| Ok(Box::new(Lda::new(params)?)),
    shortcut: Some(|folds, candidates, context| {
        search(
            |params, classes, context| Lda::new(params)?.model(classes, context),
            folds,
            candidates,
            context,
        )
    }),
};

/// Rows that are predicted between two looks for a request to stop.
const BLOCK: usize = 256;

struct Lda {
    shrinkage: Shrinkage,
    balanced: bool,
}

impl Learner for Lda {
    fn fit_with(
        &self,
        training: Training,
        metadata: Metadata,
        _: Seed,
        context: &Context,
    ) -> Result<Box<dyn Model>> {
        self.model(&Classes::new(training, metadata, self.balanced)?, context)
    }

    fn accepts(&self, input: Input) -> bool {
        input == Input::Weights
    }
}

impl Lda {
    fn new(params: &Params) -> Result<Self, ParamError> {
        Ok(Self { shrinkage: Shrinkage::new(params)?, balanced: params.is_balanced()? })
    }

    fn model(&self, classes: &Classes, context: &Context) -> Result<Box<dyn Model>> {
        let Classes { classes, centre, variances } = classes;
        let features = centre.len();
        Triangle::check_room(2, features)?;
        let mut pooled = Triangle::zeros(features);
        for class in classes {
            pooled.add_scaled(class.prior, &self.shrinkage.covariance(class, context)?);
        }
        let factor = Cholesky::new(pooled, variances, context)?;
        let mut planes = Vec::with_capacity(classes.len());
        for class in classes {
            context.check()?;
            let mean: Vec<_> = offsets(&class.mean, centre).collect();
            let normal = factor.solve(mean.clone());
            let intercept = libm::log(class.prior) - dot(&normal, &mean) / 2.0;
            planes.push(Plane { weights: normal, intercept });
        }
        Ok(Box::new(FittedLda { centre: centre.clone(), planes }))
    }
}

struct FittedLda {
    /// Scores are taken about this point, as far from it they would cancel.
    centre: Vec<f64>,
    planes: Vec<Plane>,
}

impl Model for FittedLda {
    fn predict(&self, x: ArrayView2<f64>, context: &Context) -> Result<Prediction> {
        let normals: Vec<_> = self.planes.iter().map(|plane| &plane.weights[..]).collect();
        let (mut logs, mut point) = (Vec::with_capacity(x.nrows() * normals.len()), Vec::new());
        for (at, row) in x.rows().into_iter().enumerate() {
            if at.is_multiple_of(BLOCK) {
                context.check()?;
            }
            point.clear();
            match row.to_slice() {
                Some(row) => point.extend(offsets(row, &self.centre)),
                None => point.extend(offsets(row, &self.centre)),
            }
            for (normals, planes) in normals.chunks(DOTS).zip(self.planes.chunks(DOTS)) {
                let products = planes.iter().zip(dots(normals, &point));
                logs.extend(products.map(|(plane, product)| product + plane.intercept));
            }
        }
        let logs = Array2::from_shape_vec((x.nrows(), normals.len()), logs);
        Ok(Prediction::softmax(logs.map_err(Error::failed)?))
    }

    fn stored(&self) -> Result<StoredModel> {
        let (centre, planes) = (self.centre.clone(), self.planes.clone());
        Ok(stored::Model::LinearDiscriminant(stored::LinearDiscriminant { centre, planes }).into())
    }
}

impl Load for stored::LinearDiscriminant {
    fn load(self, Dimensions { features, classes }: Dimensions) -> Result<Box<dyn Model>> {
        let Self { centre, planes } = self;
        let are_whole = planes.iter().all(|plane| plane.weights.len() == features);
        require(centre.len() == features && planes.len() == classes && are_whole, "the planes")?;
        Ok(Box::new(FittedLda { centre, planes }))
    }
}

fn offsets<'a>(
    point: impl IntoIterator<Item = &'a f64>,
    centre: &[f64],
) -> impl Iterator<Item = f64> {
    point.into_iter().zip(centre).map(|(value, centre)| value - centre)
}
