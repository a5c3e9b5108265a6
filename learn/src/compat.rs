//! Released items that today's code has outgrown, as adapters over it. Nothing of ours calls them.

use std::collections::BTreeMap;

use crate::{Build, Context, Direction, Estimator, Examples, FittedPipeline, LearnerSpec};
use crate::{Measure, Method, Named, ParamError, PipelineSpec, Prediction, Result, SearchSpec};
use crate::{Seed, Setting, Streamed, Threshold};

/// The earlier name of [`FittedPipeline`].
pub type Fitted = FittedPipeline;

crate::named! {
    /// The first sixteen of [`Measure`], in the order of the `results` view.
    pub enum Metric {
        Accuracy = "accuracy",
        BalancedAccuracy = "balanced_accuracy",
        Precision = "precision",
        Recall = "recall",
        F1 = "f1",
        MacroF1 = "macro_f1",
        Kappa = "kappa",
        Mcc = "mcc",
        LabelAuc = "label_auc",
        LabelRmse = "label_rmse",
        LabelMse = "label_mse",
        LabelLogLoss = "label_log_loss",
        RocAuc = "roc_auc",
        PrAuc = "pr_auc",
        LogLoss = "log_loss",
        Brier = "brier",
    }
}

impl From<Metric> for Measure {
    fn from(metric: Metric) -> Self {
        Self::from_name(metric.name()).expect("a released measure stays in the registry")
    }
}

impl Metric {
    pub fn higher_is_better(self) -> bool {
        Measure::from(self).direction() == Direction::Higher
    }

    pub fn of(self, prediction: &Prediction, truth: &[u32]) -> Option<f64> {
        Measure::from(self).of(prediction, truth)
    }

    pub fn of_labels(self, confusion: &[u64]) -> Option<f64> {
        Measure::from(self).of_counts(confusion)
    }
}

crate::named! {
    /// The first two kinds of [`Threshold`].
    pub enum CutPoint { Youden = "youden", F1 = "f1" }
}

impl From<CutPoint> for Threshold {
    fn from(cut_point: CutPoint) -> Self {
        match cut_point {
            CutPoint::Youden => Self::Youden,
            CutPoint::F1 => Self::F1,
        }
    }
}

/// A [`SearchSpec`] whose objectives are among the first sixteen measures.
#[derive(Clone, Debug, PartialEq)]
pub struct Search {
    pub method: Method,
    pub candidates: usize,
    pub folds: usize,
    pub objectives: Vec<Metric>,
}

impl Default for Search {
    fn default() -> Self {
        (&SearchSpec::default()).into()
    }
}

impl From<&SearchSpec> for Search {
    fn from(&SearchSpec { method, candidates, folds, ref objectives }: &SearchSpec) -> Self {
        let objectives = objectives.iter().filter_map(|measure| Metric::from_name(measure.name()));
        Self { method, candidates, folds, objectives: objectives.collect() }
    }
}

/// A [`PipelineSpec`] with the default steps.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ModelSpec {
    pub family: String,
    pub settings: BTreeMap<String, Setting>,
    pub search: Search,
    pub cut_point: Option<CutPoint>,
}

impl From<&ModelSpec> for PipelineSpec {
    fn from(ModelSpec { family, settings, search, cut_point }: &ModelSpec) -> Self {
        let &Search { method, candidates, folds, ref objectives } = search;
        let objectives = objectives.iter().map(|&metric| metric.into()).collect();
        Self {
            settings: settings.clone(),
            search: SearchSpec { method, candidates, folds, objectives },
            cut_point: cut_point.map(Into::into),
            ..Self::new(LearnerSpec::from_family(family.clone(), None))
        }
    }
}

impl From<&PipelineSpec> for ModelSpec {
    fn from(spec: &PipelineSpec) -> Self {
        Self {
            family: spec.learner.family().to_owned(),
            settings: spec.settings.clone(),
            search: (&spec.search).into(),
            cut_point: spec.cut_point.and_then(Threshold::name).and_then(CutPoint::from_name),
        }
    }
}

impl ModelSpec {
    pub fn builtin_names() -> Vec<&'static str> {
        PipelineSpec::builtin_names()
    }

    pub fn builtin(name: &str) -> Option<Self> {
        PipelineSpec::builtin(name).as_ref().map(Into::into)
    }

    pub fn checked(self) -> Result<Self, ParamError> {
        PipelineSpec::from(&self).checked().map(|spec| (&spec).into())
    }

    pub fn is_tuned(&self) -> bool {
        PipelineSpec::from(self).is_tuned()
    }

    pub fn is_reproducible(&self) -> bool {
        PipelineSpec::from(self).is_reproducible()
    }

    pub fn learns_online(&self) -> bool {
        PipelineSpec::from(self).learns_online()
    }
}

/// An [`Estimator`] of a [`ModelSpec`].
#[derive(Clone, Copy)]
pub struct Pipeline<'a> {
    spec: &'a ModelSpec,
    build: Option<Build<'a>>,
}

impl<'a> Pipeline<'a> {
    pub fn new(spec: &'a ModelSpec) -> Result<Self> {
        let pipeline = Self { spec, build: None };
        pipeline.with(|_| Ok(pipeline))
    }

    pub fn external(spec: &'a ModelSpec, build: Build<'a>) -> Self {
        Self { spec, build: Some(build) }
    }

    pub fn fit(
        &self,
        examples: &Examples,
        rows: &[usize],
        seed: Seed,
        context: &Context,
    ) -> Result<Fitted> {
        self.with(|estimator| estimator.fit(examples, rows, seed, context))
    }

    pub fn prequential(&self, examples: &Examples, context: &Context) -> Result<Streamed> {
        self.with(|estimator| estimator.prequential(examples, context))
    }

    fn with<T>(&self, call: impl FnOnce(Estimator) -> Result<T>) -> Result<T> {
        let spec = self.spec.into();
        call(match self.build {
            Some(build) => Estimator::external(&spec, build),
            None => Estimator::new(&spec)?,
        })
    }
}
