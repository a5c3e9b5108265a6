//! The whole of training: preprocess, search, calibrate, choose a cut-point, fit.

use std::sync::Arc;

use ndarray::ArrayView2;

use crate::decision::Decision;
use crate::prepared::{Prepared, Trained};
use crate::steps::{Encoder, Steps, encode};
use crate::tuning::{CrossValidation, Folds, search};
use crate::{ClassWeights, Costs, DecisionRule, Input, Prediction, Result, Scores, Seed, Step};
use crate::{Context, Error, Examples, Extras, Family, Learner, Model, Params, PipelineSpec};
use crate::{Threshold, Value};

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
                if self.spec.class_weights_in(params).is_some() {
                    own.0.remove(ClassWeights::PARAMETER);
                }
                build(&own)
            }
        }
    }

    /// Refuses a learner that cannot take what the steps or the data would give it.
    pub(crate) fn learner_for(
        &self,
        examples: &Examples,
        extras: Extras,
        params: &Params,
    ) -> Result<Box<dyn Learner>> {
        let mut learner = self.learner(params)?;
        if let Some(weights) = self.spec.class_weights_in(params) {
            learner = weights.around(learner, &extras.class_names(examples.classes))?;
        }
        self.spec.check_inputs(&*learner)?;
        if extras.weights.is_some() {
            self.spec.check_weights_suit(&*learner)?;
        }
        Ok(learner)
    }

    pub(crate) fn costs(&self, examples: &Examples, extras: Extras) -> Option<Costs> {
        Some(self.spec.costs.as_ref()?.for_classes(&extras.class_names(examples.classes)))
    }

    pub(crate) fn steps(
        &self,
        examples: &Examples,
        extras: Extras,
        params: &Params,
    ) -> Result<Steps> {
        let mut steps = Steps::defaults(examples.is_scaled());
        steps.encodes = examples.preprocessing.is_some() || extras.has_columns();
        for step in self.spec.family_steps() {
            steps.set(step);
        }
        for (kind, _) in self.spec.changed_steps(examples.is_scaled()) {
            steps.set(Step::find(kind, params.get(kind.key()))?);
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
        self.fit_with(examples, Extras::default(), rows, seed, context)
    }

    /// As [`Self::fit`], on a data set that has weights, dates or text.
    pub fn fit_with(
        &self,
        examples: &Examples,
        extras: Extras,
        rows: &[usize],
        seed: Seed,
        context: &Context,
    ) -> Result<FittedPipeline> {
        let spec = self.spec;
        if spec.cut_point.is_some_and(Threshold::needs_two_classes) && examples.classes != 2 {
            return Err(Error::Failed(format!(
                "`cut_point` needs two classes, and the data has {}; remove it",
                examples.classes
            )));
        }
        if let Some(key) = spec.wants_costs().filter(|_| spec.costs.is_none()) {
            return Err(Error::Failed(format!("its `{key}` needs costs, and there are none")));
        }
        extras.check_length(examples.x.nrows())?;
        let rows = &*extras.weighty_rows(rows)?;
        let prepare = |params: &Params, can_pick: bool| {
            let steps = self.steps(examples, extras, params)?;
            Prepared::new(examples, extras, rows, steps, can_pick, seed.derive("steps"), context)
        };
        let costs = self.costs(examples, extras);
        let (mut params, mut pareto, mut decision) =
            (spec.base_params(), Vec::new(), Decision::stated(spec.cut_point, costs.as_ref()));
        let mut shared = None;
        if spec.is_tuned() || spec.needs_out_of_fold_scores() {
            shared = (!spec.tunes_features()).then(|| prepare(&params, false)).transpose()?;
            // A large table is made again after the search, so that it and a fold never coexist.
            shared = shared.filter(|whole| CrossValidation::can_keep(whole, spec.search.folds));
            let split = |count| Folds::new(examples, extras, rows, count, seed);
            // Costs impose these folds on every model, so few rows or groups make fewer of them.
            let fewest =
                if spec.cut_point == Some(Threshold::Cost) { 2 } else { spec.search.folds };
            let folds = split(spec.search.folds).or_else(|error| {
                (fewest..spec.search.folds).rev().find_map(|count| split(count).ok()).ok_or(error)
            })?;
            let validation = CrossValidation::new(*self, &folds, shared.as_ref(), seed, context)?;
            if spec.is_tuned() {
                let score = |candidates: &[Params]| validation.scores(candidates, context);
                (params, pareto) = search(spec, &score, seed.derive("search"), context)?;
            }
            decision = validation.decision(&params, context)?;
        }
        let learner = self.learner_for(examples, extras, &params)?;
        let can_pick = learner.accepts(Input::PickedRows);
        let prepared = shared.map_or_else(|| prepare(&params, can_pick), Ok)?;
        let trained = prepared.fit(examples.x, rows, &*learner, seed.derive("fit"), context)?;

        let recorded = |params| spec.recorded(params, examples.is_scaled());
        let pareto =
            pareto.into_iter().map(|(params, scores)| (recorded(params), scores)).collect();
        let mut params = recorded(params);
        let threshold = decision.rule.as_ref().and_then(DecisionRule::threshold);
        params.0.extend(threshold.map(|cut| (Threshold::KEY.to_owned(), Value::Float(cut))));
        Ok(FittedPipeline { encoder: prepared.encoder, trained, decision, params, pareto })
    }
}

/// A trained pipeline: it predicts from the data set's own columns.
pub struct FittedPipeline {
    pub(crate) encoder: Option<Arc<Encoder>>,
    pub(crate) trained: Trained,
    pub(crate) decision: Decision,
    /// The parameters and steps as they were used, and `cut_point` if one was chosen.
    pub params: Params,
    /// With several objectives: the candidates that no other beats on all, with their scores.
    pub pareto: Vec<(Params, Vec<f64>)>,
}

impl FittedPipeline {
    /// Predicts `rows` of a table that has the dates and text that the pipeline was fitted on.
    pub fn predict_rows(
        &self,
        x: ArrayView2<f64>,
        extras: Extras,
        rows: &[usize],
        context: &Context,
    ) -> Result<Prediction> {
        extras.check_length(x.nrows())?;
        self.predict_features(encode(self.encoder.as_deref(), x, extras, rows)?.view(), context)
    }

    pub(crate) fn predict_features(
        &self,
        features: ArrayView2<f64>,
        context: &Context,
    ) -> Result<Prediction> {
        let prediction = self.decision.apply(self.trained.predict(features, context)?);
        if matches!(prediction.scores, Scores::Decisions(_))
            && self.decision.rule.as_ref().is_some_and(DecisionRule::needs_probabilities)
        {
            return Err(Error::failed(
                "cut_point = \"expected_cost\" needs probabilities, and the model gives none; use \"cost\"",
            ));
        }
        Ok(prediction)
    }
}

impl Model for FittedPipeline {
    fn predict(&self, x: ArrayView2<f64>, context: &Context) -> Result<Prediction> {
        if self.encoder.is_none() {
            return self.predict_features(x.as_standard_layout().view(), context);
        }
        self.predict_rows(x, Extras::default(), &Vec::from_iter(0..x.nrows()), context)
    }

    fn converged(&self) -> bool {
        self.trained.converged()
    }
}
