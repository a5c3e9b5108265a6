//! The whole of training: preprocess, search, choose a cut-point, fit.

use std::sync::Arc;

use ndarray::ArrayView2;

use crate::examples::Trained;
use crate::steps::{Encoder, Steps};
use crate::tuning::{CrossValidation, search};
use crate::{Context, Error, Examples, Family, Learner, Model, Params, PipelineSpec, Prediction};
use crate::{Result, Seed, Value};

/// Makes a learner that lives outside this crate, from one value for each of the spec's settings.
pub type Build<'a> = &'a (dyn Fn(&Params) -> Result<Box<dyn Learner>> + Sync);

/// A pipeline that is ready to be fitted: its spec, with the means to make its learners.
///
/// ```
/// use bakeoff_learn::{Context, Estimator, Examples, Model, PipelineSpec, Seed};
///
/// let (x, y) = (ndarray::array![[0.0], [1.0], [8.0], [9.0]], [0, 0, 1, 1]);
/// let (groups, preprocessing) = (None, None);
/// let examples = Examples { x: x.view(), y: &y, classes: 2, groups, ordered: false, preprocessing };
/// let (spec, context) = (PipelineSpec::builtin("logistic").unwrap(), Context::default());
/// let fitted = Estimator::new(&spec)?.fit(&examples, &[0, 3], Seed(0), &context)?;
/// assert_eq!(fitted.predict(x.view(), &context)?.labels, y);
/// # Ok::<(), bakeoff_learn::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Estimator<'a> {
    pub(crate) spec: &'a PipelineSpec,
    pub(crate) factory: Factory<'a>,
}

#[derive(Clone, Copy)]
pub(crate) enum Factory<'a> {
    Registry(&'static Family),
    External(Build<'a>),
}

impl<'a> Estimator<'a> {
    /// For a family in the registry.
    pub fn new(spec: &'a PipelineSpec) -> Result<Self> {
        let family = spec.registered_family().ok_or_else(|| {
            Error::Failed(format!(
                "this build has no model `{}`; upgrade it",
                spec.learner.family()
            ))
        })?;
        Ok(Self { spec, factory: Factory::Registry(family) })
    }

    /// For any other learner, which is then preprocessed for, tuned and checked like ours.
    pub fn external(spec: &'a PipelineSpec, build: Build<'a>) -> Self {
        Self { spec, factory: Factory::External(build) }
    }

    pub(crate) fn learner(&self, params: &Params) -> Result<Box<dyn Learner>> {
        match self.factory {
            Factory::Registry(family) => Ok((family.build)(params)?),
            Factory::External(build) => {
                let mut own = params.clone();
                own.0.retain(|name, _| self.spec.steps.keys().all(|kind| kind.key() != name));
                build(&own)
            }
        }
    }

    /// `None` where the columns are the features as they stand.
    pub(crate) fn steps(&self, examples: &Examples, params: &Params) -> Result<Option<Steps>> {
        let mut steps = examples.preprocessing.map(|_| Steps::defaults(examples.is_scaled()));
        for step in self.spec.family_steps() {
            steps.get_or_insert_with(|| Steps::defaults(false)).set(step);
        }
        for (kind, _) in self.spec.changed_steps(examples.is_scaled()) {
            let steps = steps.get_or_insert_with(|| Steps::defaults(false));
            steps.set(crate::Step::find(kind, params.get(kind.key()))?);
        }
        Ok(steps)
    }

    /// Trains on `rows`, which are ascending. No other row of `examples` is read.
    pub fn fit(
        &self,
        examples: &Examples,
        rows: &[usize],
        seed: Seed,
        context: &Context,
    ) -> Result<FittedPipeline> {
        let spec = self.spec;
        if spec.cut_point.is_some() && examples.classes != 2 {
            return Err(Error::Failed(format!(
                "`cut_point` needs two classes, and the data has {}; remove it",
                examples.classes
            )));
        }
        let (mut params, mut pareto, mut threshold) = (spec.base_params(), Vec::new(), None);
        let mut prepared = examples.prepare(rows, self.steps(examples, &params)?)?;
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
        if spec.tunes_steps() {
            prepared = examples.prepare(rows, self.steps(examples, &params)?)?;
        }
        let trained = prepared.fit(&*self.learner(&params)?, seed.derive("fit"), context)?;

        let recorded = |params| spec.recorded(params, examples.is_scaled());
        let pareto =
            pareto.into_iter().map(|(params, scores)| (recorded(params), scores)).collect();
        let mut params = recorded(params);
        params.0.extend(threshold.map(|cut| ("cut_point".to_owned(), Value::Float(cut))));
        Ok(FittedPipeline { encoder: prepared.encoder, trained, threshold, params, pareto })
    }
}

/// A trained pipeline: it predicts from the data set's own columns.
pub struct FittedPipeline {
    encoder: Option<Arc<Encoder>>,
    trained: Trained,
    threshold: Option<f64>,
    /// The parameters and steps as they were used, and `cut_point` if one was chosen.
    pub params: Params,
    /// With several objectives: the candidates that no other beats on all, with their scores.
    pub pareto: Vec<(Params, Vec<f64>)>,
}

impl Model for FittedPipeline {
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
