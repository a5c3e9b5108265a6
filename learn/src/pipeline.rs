//! The whole of training: preprocess, search, choose a cut-point, fit.

use std::sync::Arc;

use ndarray::ArrayView2;

use crate::examples::Trained;
use crate::preprocess::Encoder;
use crate::tuning::{CrossValidation, search};
use crate::{Context, Error, Examples, Family, Learner, Model, ModelSpec, Params, Prediction};
use crate::{Result, Seed, Value};

/// Makes a learner that lives outside this crate, from one value for each of the spec's settings.
pub type Build<'a> = &'a (dyn Fn(&Params) -> Result<Box<dyn Learner>> + Sync);

/// A spec, with the means to make its learners.
#[derive(Clone, Copy)]
pub struct Pipeline<'a> {
    pub(crate) spec: &'a ModelSpec,
    pub(crate) source: Source<'a>,
}

#[derive(Clone, Copy)]
pub(crate) enum Source<'a> {
    Registry(&'static Family),
    External(Build<'a>),
}

impl<'a> Pipeline<'a> {
    /// For a family in the registry.
    pub fn new(spec: &'a ModelSpec) -> Result<Self> {
        let family = spec.registered_family().ok_or_else(|| {
            Error::Failed(format!("this build has no model `{}`; upgrade it", spec.family))
        })?;
        Ok(Self { spec, source: Source::Registry(family) })
    }

    /// For any other learner, which is then preprocessed for, tuned and checked like ours.
    pub fn external(spec: &'a ModelSpec, build: Build<'a>) -> Self {
        Self { spec, source: Source::External(build) }
    }

    pub(crate) fn learner(&self, params: &Params) -> Result<Box<dyn Learner>> {
        match self.source {
            Source::Registry(family) => Ok((family.build)(params)?),
            Source::External(build) => build(params),
        }
    }

    /// Trains on `rows`, which are ascending. No other row of `examples` is read.
    pub fn fit(
        &self,
        examples: &Examples,
        rows: &[usize],
        seed: Seed,
        context: &Context,
    ) -> Result<Fitted> {
        let spec = self.spec;
        if spec.cut_point.is_some() && examples.classes != 2 {
            return Err(Error::Failed(format!(
                "`cut_point` needs two classes, and the data has {}; remove it",
                examples.classes
            )));
        }
        let prepared = examples.prepare(rows)?;
        let (mut params, mut pareto, mut threshold) = (spec.base_params(), Vec::new(), None);
        if spec.is_tuned() || spec.cut_point.is_some() {
            let folds = CrossValidation::folds(examples, rows, spec.search.folds, seed)?;
            let validation =
                CrossValidation::new(*self, examples, rows, &prepared, &folds, seed, context)?;
            if spec.is_tuned() {
                let score = |params: &Params| validation.score(params, context);
                (params, pareto) = search(spec, &score, seed.derive("search"), context)?;
            }
            if let Some(rule) = spec.cut_point {
                threshold = validation.cut_point(rule, &params, context)?;
            }
        }
        let trained = prepared.fit(&*self.learner(&params)?, seed.derive("fit"), context)?;
        params.0.extend(threshold.map(|cut| ("cut_point".to_owned(), Value::Float(cut))));
        Ok(Fitted { encoder: prepared.encoder, trained, threshold, params, pareto })
    }
}

/// A trained pipeline: it predicts from the data set's own columns.
pub struct Fitted {
    encoder: Option<Arc<Encoder>>,
    trained: Trained,
    threshold: Option<f64>,
    /// Every parameter as it was used, and `cut_point` if one was chosen.
    pub params: Params,
    /// With several objectives: the candidates that no other beats on all, with their scores.
    pub pareto: Vec<(Params, Vec<f64>)>,
}

impl Model for Fitted {
    fn predict(&self, x: ArrayView2<f64>, context: &Context) -> Result<Prediction> {
        let mut prediction = match &self.encoder {
            Some(encoder) => {
                self.trained.predict(encoder.encode_all(x.rows().into_iter())?.view(), context)?
            }
            None => self.trained.predict(x.as_standard_layout().view(), context)?,
        };
        if let Some(threshold) = self.threshold {
            let positive = prediction.scores.values().column(1);
            prediction.labels =
                positive.iter().map(|&score| u32::from(score > threshold)).collect();
        }
        Ok(prediction)
    }

    fn converged(&self) -> bool {
        self.trained.converged()
    }
}
