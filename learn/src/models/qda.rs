//! Quadratic discriminant analysis: normal classes, each with its own covariance matrix.
//!
//! Class k scores `−½ (x − μₖ)ᵀ Σₖ⁻¹ (x − μₖ) − ½ ln |Σₖ| + ln πₖ`.

use ndarray::{Array2, ArrayView2, ArrayViewMut1, Axis};

use crate::discriminant::{Cholesky, Class, Classes, Lanes, Shrinkage, Triangle, search};
use crate::steps::{calendar, evidence};
use crate::stored::{self, Dimensions, Load, StoredModel, misfit};
use crate::{
    Context, Family, Input, Learner, Metadata, Model, Param, ParamError, Params, Prediction,
    Result, Seed, Training, Value,
};

pub(super) const FAMILY: Family = Family {
    name: "qda",
    summary: "Quadratic discriminant analysis",
    params: &[
        Shrinkage::PARAM,
        Param {
            name: "reg_param",
            default: Value::Float(0.0),
            help: "Then moves each covariance this share of the way to the identity matrix",
        },
        Param::CLASS_WEIGHT,
    ],
    steps: &[&calendar::STEP, &evidence::STEP],
    numerics: 1,
    build: |params| Ok(Box::new(Qda::new(params)?)),
    shortcut: Some(|folds, candidates, context| {
        search(
            |params, classes, context| Qda::new(params)?.model(classes, context),
            folds,
            candidates,
            context,
        )
    }),
};

struct Qda {
    shrinkage: Shrinkage,
    identity_share: f64,
    balanced: bool,
}

impl Learner for Qda {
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

impl Qda {
    fn new(params: &Params) -> Result<Self, ParamError> {
        let is_share = |number| (0.0..=1.0).contains(&number);
        Ok(Self {
            shrinkage: Shrinkage::new(params)?,
            identity_share: params.number("reg_param", "a number from 0 to 1", is_share)?,
            balanced: params.is_balanced()?,
        })
    }

    fn model(&self, classes: &Classes, context: &Context) -> Result<Box<dyn Model>> {
        let Classes { classes, variances, .. } = classes;
        Triangle::check_room(classes.len(), variances.len())?;
        let fit = |class: usize| {
            let class = &classes[class];
            let factor = Cholesky::new(self.covariance(class, context)?, variances, context)?;
            let log_height = libm::log(class.prior) - factor.log_determinant() / 2.0;
            Ok(Normal { mean: class.mean.clone(), factor, log_height })
        };
        Ok(Box::new(FittedQda(context.map_indices(classes.len(), fit)?)))
    }

    fn covariance(&self, class: &Class, context: &Context) -> Result<Triangle> {
        let mut covariance = self.shrinkage.covariance(class, context)?;
        // As in scikit-learn, only the unshrunk estimate divides by n − 1. Weights can make n < 2.
        let rows = class.weight.max(2.0);
        let correction = if self.shrinkage == Shrinkage::None { rows / (rows - 1.0) } else { 1.0 };
        covariance.blend(correction * (1.0 - self.identity_share), |_| self.identity_share);
        Ok(covariance)
    }
}

struct Normal {
    mean: Vec<f64>,
    factor: Cholesky,
    /// The log of the prior times the density at the mean, up to a constant.
    log_height: f64,
}

struct FittedQda(Vec<Normal>);

impl Model for FittedQda {
    fn predict(&self, x: ArrayView2<f64>, context: &Context) -> Result<Prediction> {
        let mut logs = Array2::zeros((x.nrows(), self.0.len()));
        let mut features = vec![Lanes::default(); x.ncols()];
        let mut whitened = features.clone();
        let batches = x.axis_chunks_iter(Axis(0), Lanes::ROWS);
        for (rows, mut logs) in batches.zip(logs.axis_chunks_iter_mut(Axis(0), Lanes::ROWS)) {
            for (feature, column) in features.iter_mut().zip(rows.columns()) {
                ArrayViewMut1::from(&mut feature.0[..rows.nrows()]).assign(&column);
            }
            for (Normal { mean, factor, log_height }, logs) in self.0.iter().zip(logs.columns_mut())
            {
                context.check()?;
                let distances = factor.squared_distances(&features, mean, &mut whitened);
                for (log, distance) in logs.into_iter().zip(distances.0) {
                    *log = log_height - distance / 2.0;
                }
            }
        }
        Ok(Prediction::softmax(logs))
    }

    fn stored(&self) -> Result<StoredModel> {
        let normal = |Normal { mean, factor, log_height }: &Normal| stored::Normal {
            mean: mean.clone(),
            factor: factor.entries().to_vec(),
            log_height: *log_height,
        };
        let normals = stored::QuadraticDiscriminant(self.0.iter().map(normal).collect());
        Ok(stored::Model::QuadraticDiscriminant(normals).into())
    }
}

impl Load for stored::QuadraticDiscriminant {
    fn load(self, Dimensions { features, classes }: Dimensions) -> Result<Box<dyn Model>> {
        let normal = |stored::Normal { mean, factor, log_height }| {
            let factor = Cholesky::of_entries(factor, features)?;
            (mean.len() == features).then_some(Normal { mean, factor, log_height })
        };
        let normals: Option<Vec<_>> = self.0.into_iter().map(normal).collect();
        let normals = normals.filter(|normals| normals.len() == classes);
        Ok(Box::new(FittedQda(normals.ok_or_else(|| misfit("a class's distribution"))?)))
    }
}
