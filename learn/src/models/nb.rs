//! Gaussian naive Bayes: log P(c | x) = log P(c) − ½ Σⱼ (log σ²ⱼ + (xⱼ − μⱼ)²/σ²ⱼ) + constant,
//! with each class's own means μ and variances σ².

use std::collections::BTreeMap;

use linfa::ParamGuard;
use linfa::prelude::{DatasetView, FitWith};
use linfa_bayes::GaussianNb;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2};
use serde::Deserialize;

use super::densities::{Densities, Normal};
use crate::examples::too_large;
use crate::moments::Moments;
use crate::stored::StoredModel;
use crate::tuning::{Fold, Outcome, fold_by_fold, sharing};
use crate::{Context, Error, Family, Learner, Model, Online, Param, ParamError, Params};
use crate::{Input, Metadata, Prediction, Result, Seed, Training, Value};

pub(super) const FAMILY: Family = Family {
    name: "nb",
    summary: "Gaussian naive Bayes",
    params: &[
        Param {
            name: "var_smoothing",
            default: Value::Float(1e-9),
            help: "The share of the largest feature variance that is added to every variance",
        },
        Param::CLASS_WEIGHT,
    ],
    steps: &[],
    numerics: 1,
    build: |params| Ok(Box::new(NaiveBayes::new(params)?)),
    shortcut: Some(search),
};

/// Only the prediction depends on the parameters, so all candidates share a fold's moments.
fn search(folds: &[Fold], candidates: &[&Params], context: &Context) -> Result<Vec<Outcome>> {
    fold_by_fold(folds, candidates.len(), |fold| {
        let model = |moments: &Array2<Moments>, at: usize| -> Result<Box<dyn Model>> {
            let settings = NaiveBayes::new(candidates[at])?;
            Ok(Box::new(Gaussians { settings, moments: moments.clone() }))
        };
        sharing(fold, candidates.len(), moments(fold.training, fold.metadata), model, context)
    })
}

#[derive(Clone, Copy)]
struct NaiveBayes {
    smoothing: f64,
    balanced: bool,
}

impl NaiveBayes {
    fn new(params: &Params) -> Result<Self, ParamError> {
        let smoothing = params.number("var_smoothing", "a number of at least 0", |n| n >= 0.0)?;
        Ok(Self { smoothing, balanced: params.is_balanced()? })
    }
}

/// linfa's fitted model, whose fields only its serialised form gives away. We cannot let it
/// predict: its logarithm is the platform's, and its probabilities overflow on outliers.
#[derive(Deserialize)]
struct Exported {
    class_info: BTreeMap<usize, ExportedClass>,
}

#[derive(Deserialize)]
struct ExportedClass {
    class_count: f64,
    theta: Array1<f64>,
    sigma: Array1<f64>,
}

impl Learner for NaiveBayes {
    fn accepts(&self, input: Input) -> bool {
        input == Input::Weights
    }

    fn fit_with(
        &self,
        training: Training,
        metadata: Metadata,
        _: Seed,
        context: &Context,
    ) -> Result<Box<dyn Model>> {
        context.check()?;
        Ok(Box::new(Gaussians { settings: *self, moments: moments(training, metadata)? }))
    }

    fn online(&self, columns: usize, classes: usize) -> Option<Box<dyn Online>> {
        Some(Box::new(Gaussians { settings: *self, moments: Array2::default((classes, columns)) }))
    }
}

/// A row for each class, and a column for each feature.
fn moments(training: Training, metadata: Metadata) -> Result<Array2<Moments>> {
    if let Some(weights) = metadata.weights {
        return weighted_moments(training, weights);
    }
    let labels: Array1<_> = training.y.iter().map(|&label| label as usize).collect();
    let dataset = DatasetView::new(training.x.view(), labels.view());
    // Smoothing waits for the prediction, as it must for a model that goes on learning.
    let params = GaussianNb::params().var_smoothing(0.0).check().map_err(Error::failed)?;
    let fitted = params.fit_with(None, &dataset).map_err(Error::failed)?;
    let fitted = serde_json::to_value(fitted).and_then(Exported::deserialize);
    let classes = fitted.map_err(|_| too_large())?.class_info;
    let moments = classes.values().flat_map(|class| {
        let count = class.class_count;
        let moments = move |(&mean, variance)| Moments { count, mean, squares: variance * count };
        class.theta.iter().zip(&class.sigma).map(moments)
    });
    Array2::from_shape_vec((training.classes, training.x.ncols()), moments.collect())
        .map_err(Error::failed)
}

/// linfa takes no weights.
fn weighted_moments(training: Training, weights: &[f64]) -> Result<Array2<Moments>> {
    let mut moments = Array2::<Moments>::default((training.classes, training.x.ncols()));
    for ((row, &label), &count) in training.x.rows().into_iter().zip(training.y).zip(weights) {
        for (moments, &mean) in moments.row_mut(label as usize).iter_mut().zip(row) {
            *moments = moments.merge(Moments { count, mean, squares: 0.0 });
        }
    }
    let is_finite = moments.iter().all(|moments| moments.squares.is_finite());
    is_finite.then_some(moments).ok_or_else(too_large)
}

struct Gaussians {
    settings: NaiveBayes,
    /// A row for each class, and a column for each feature.
    moments: Array2<Moments>,
}

impl Online for Gaussians {
    fn learn(&mut self, row: &[f64], label: u32) {
        for (column, &value) in row.iter().enumerate() {
            self.moments[[label as usize, column]].add(value);
        }
    }
}

impl Model for Gaussians {
    fn predict(&self, x: ArrayView2<f64>, context: &Context) -> Result<Prediction> {
        self.densities().predict(x, context)
    }

    fn stored(&self) -> Result<StoredModel> {
        self.densities().stored()
    }
}

impl Gaussians {
    fn densities(&self) -> Densities {
        let pooled = self.moments.columns().into_iter();
        let pooled: Vec<_> = pooled
            .map(|column| column.iter().copied().fold(Moments::default(), Moments::merge))
            .collect();
        let widest = pooled.iter().map(|moments| moments.variance()).fold(0.0, f64::max);
        // A feature that never varied counts the same for every class, and so is left out. Its
        // means may still differ by their rounding.
        let is_constant = |column: usize| {
            let Moments { count, mean, .. } = pooled[column];
            self.moments.column(column).iter().all(|moments| moments.squares == 0.0)
                && pooled[column].variance().sqrt() <= count * f64::EPSILON * mean.abs()
        };
        let varied: Vec<_> = (0..pooled.len()).filter(|&column| !is_constant(column)).collect();
        let is_blank = pooled.iter().all(|moments| moments.count == 0.0);

        let class = |moments: ArrayView1<Moments>| {
            let count = moments.first().map_or(0.0, |moments| moments.count);
            if count == 0.0 {
                return (if is_blank { 0.0 } else { f64::NEG_INFINITY }, Vec::new());
            }
            let normal = |&column: &usize| {
                let variance = moments[column].variance() + self.settings.smoothing * widest;
                Normal::new([moments[column].mean, variance])
            };
            let log_prior = if self.settings.balanced { 0.0 } else { libm::log(count) };
            (log_prior, varied.iter().map(normal).collect())
        };
        Densities { classes: self.moments.rows().into_iter().map(class).collect(), varied }
    }
}
