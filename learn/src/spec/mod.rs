//! Everything that defines a model: its steps, its learner and how they are tuned.

mod builtin;
mod check;
mod first_release;
mod setting;
mod threshold;

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::{CostTable, Family, Learner, Named, Param, Params, Step, StepKind, Value, families};
pub use setting::{Method, SearchSpec, Setting};
pub use threshold::Threshold;

/// A model: the steps that turn columns into features, a learner, and a search over both.
///
/// ```
/// use bakeoff_learn::{PipelineSpec, Setting, StepKind};
///
/// let tuned = PipelineSpec::builtin("logistic")
///     .unwrap()
///     .step(StepKind::Scale, "robust")
///     .set("C", Setting::LogUniform(0.01, 100.0));
/// assert!(tuned.checked()?.is_tuned());
/// # Ok::<(), bakeoff_learn::ParamError>(())
/// ```
// Databases and workers get this as JSON. A new field needs a default at which it is not written.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct PipelineSpec {
    /// The steps that replace the default ones.
    pub steps: BTreeMap<StepKind, Setting>,
    pub learner: LearnerSpec,
    /// The learner's settings that differ from its defaults.
    pub settings: BTreeMap<String, Setting>,
    pub search: SearchSpec,
    /// By default the model's own rule, or where the campaign has costs, [`Threshold::Cost`].
    pub cut_point: Option<Threshold>,
    /// Those of its campaign, by the exact names of the classes.
    #[doc(hidden)]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub costs: Option<CostTable>,
}

/// What learns from the features.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum LearnerSpec {
    /// A [`Family`], by its name.
    Builtin(String),
    Python(PythonClass),
    /// The optimal rule for generated data. It knows the true distribution, and learns nothing.
    Bayes,
    /// A blend of the campaign's other models, which the campaign fills in.
    Ensemble(Vec<PipelineSpec>),
}

/// A user's own estimator, with scikit-learn's interface.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct PythonClass {
    /// `package.Class`, or just `Class` when `source` defines it.
    pub name: String,
    /// The text of the user's own file.
    pub source: Option<String>,
    /// The parameters that take lists or tables. Each of their values is JSON in a [`Value::Text`].
    pub json_params: BTreeSet<String>,
}

impl PythonClass {
    pub fn new(name: impl Into<String>, source: Option<String>) -> Self {
        Self { name: name.into(), source, json_params: BTreeSet::new() }
    }
}

impl LearnerSpec {
    /// Its name in a task's identity and in messages.
    pub fn family(&self) -> &str {
        match self {
            Self::Builtin(family) => family,
            Self::Python(_) => "python",
            Self::Bayes => "bayes",
            Self::Ensemble(_) => "ensemble",
        }
    }

    /// The learner that [`Self::family`] calls `family`, given the class if it is a Python one.
    #[doc(hidden)]
    pub fn from_family(family: String, python: Option<PythonClass>) -> Self {
        match python {
            Some(class) => Self::Python(class),
            None if family == Self::Bayes.family() => Self::Bayes,
            None => Self::Builtin(family),
        }
    }
}

impl PipelineSpec {
    /// The learner at its defaults, after the default steps.
    pub fn new(learner: LearnerSpec) -> Self {
        let (steps, settings, search, cut_point, costs) = Default::default();
        Self { steps, learner, settings, search, cut_point, costs }
    }

    /// Gives one of the learner's parameters a value, or a space to search.
    #[must_use]
    pub fn set(mut self, parameter: &str, setting: impl Into<Setting>) -> Self {
        self.settings.insert(parameter.to_owned(), setting.into());
        self
    }

    /// Chooses a [`Step`] by its name, or gives a list of names to search.
    #[must_use]
    pub fn step(mut self, kind: StepKind, setting: impl Into<Setting>) -> Self {
        self.steps.insert(kind, setting.into());
        self
    }

    pub fn python(&self) -> Option<&PythonClass> {
        if let LearnerSpec::Python(class) = &self.learner { Some(class) } else { None }
    }

    /// `None` unless it is an ensemble.
    #[doc(hidden)]
    pub fn members(&self) -> Option<&[Self]> {
        if let LearnerSpec::Ensemble(members) = &self.learner { Some(members) } else { None }
    }

    /// Whether it is `majority`, which guesses without looking at the features.
    #[doc(hidden)]
    pub fn is_baseline(&self) -> bool {
        self.learner.family() == "majority"
    }

    pub fn is_tuned(&self) -> bool {
        self.all_settings().any(|(_, setting)| !setting.is_fixed())
    }

    /// False where code that we do not control may give other bits for the same input.
    pub fn is_reproducible(&self) -> bool {
        self.python().is_none()
            && self.sample_learners().all(|learner| learner.is_reproducible())
            && self.members().unwrap_or_default().iter().all(Self::is_reproducible)
    }

    /// Whether it can learn one row at a time.
    pub fn learns_online(&self) -> bool {
        self.allows_online() && self.sample_learners().any(|learner| learner.online(1, 2).is_some())
    }

    /// Whether it may read [`Extras::dates`](crate::Extras::dates).
    #[doc(hidden)]
    pub fn uses_dates(&self) -> bool {
        self.uses(StepKind::Dates)
    }

    /// Whether it may read [`Extras::texts`](crate::Extras::texts).
    #[doc(hidden)]
    pub fn uses_text(&self) -> bool {
        self.uses(StepKind::Text)
    }

    /// The version of its family's arithmetic, from 1.
    #[doc(hidden)]
    pub fn family_numerics(&self) -> u32 {
        let raised = self.members().unwrap_or_default().iter().map(|it| it.family_numerics() - 1);
        self.registered_family().map_or(1, |family| family.numerics) + raised.sum::<u32>()
    }

    /// The steps that differ from the defaults of data that is, or is not, standardised by default.
    #[doc(hidden)]
    pub fn changed_steps(&self, is_scaled: bool) -> impl Iterator<Item = (StepKind, &Setting)> {
        let is_default = move |kind: StepKind, setting: &Setting| {
            *setting == Setting::Fixed(Value::text(self.default_step(kind, is_scaled).name))
        };
        let steps = self.steps.iter().map(|(&kind, setting)| (kind, setting));
        steps.filter(move |&(kind, setting)| !is_default(kind, setting))
    }

    /// The family's own default, or else the data's.
    pub(crate) fn default_step(&self, kind: StepKind, is_scaled: bool) -> &'static Step {
        let own = self.family_steps().iter().find(|step| step.kind() == kind);
        own.copied().unwrap_or_else(|| kind.default_step(is_scaled))
    }

    pub(crate) fn family_steps(&self) -> &'static [&'static Step] {
        self.registered_family().map_or(&[], |family| family.steps)
    }

    /// Every step of that kind that a fit may use.
    pub(crate) fn possible_steps(&self, kind: StepKind) -> Vec<&'static Step> {
        let Some(setting) = self.steps.get(&kind) else {
            return vec![self.default_step(kind, false)];
        };
        setting.samples().iter().filter_map(|name| Step::find(kind, name).ok()).collect()
    }

    /// A stream leaves no room for a search, a cut-point, or a step that needs all the rows.
    pub(crate) fn allows_online(&self) -> bool {
        let mut steps = StepKind::ALL.iter().flat_map(|&kind| self.possible_steps(kind));
        !self.is_tuned()
            && self.cut_point.is_none_or(|threshold| threshold == Threshold::Own)
            && self.class_weight_tables().is_empty()
            && steps.all(|step| step.is_online)
    }

    /// Whether the candidates of its search give the learner different rows or features.
    pub(crate) fn tunes_features(&self) -> bool {
        self.steps.iter().any(|(&kind, setting)| kind != StepKind::Calibrate && !setting.is_fixed())
    }

    pub(crate) fn may_calibrate(&self) -> bool {
        self.uses(StepKind::Calibrate)
    }

    pub(crate) fn needs_out_of_fold_scores(&self) -> bool {
        self.cut_point.is_some_and(Threshold::is_learnt) || self.may_calibrate()
    }

    /// What a learner outside the registry gives is known only once it has run.
    pub(crate) fn gives_probabilities(&self) -> Option<bool> {
        let gives = |learner: Box<dyn Learner>| learner.gives_probabilities();
        self.registered_family().map(|_| self.may_calibrate() || self.sample_learners().any(gives))
    }

    fn uses(&self, kind: StepKind) -> bool {
        self.possible_steps(kind).iter().any(|step| !step.is_idle())
            || self.members().unwrap_or_default().iter().any(|member| member.uses(kind))
    }

    /// The learner's settings and then the steps, by their names in [`Params`].
    pub(crate) fn all_settings(&self) -> impl Iterator<Item = (&str, &Setting)> {
        let steps = self.steps.iter().map(|(kind, setting)| (kind.key(), setting));
        self.settings.iter().map(|(name, setting)| (name.as_str(), setting)).chain(steps)
    }

    pub(crate) fn registered_family(&self) -> Option<&'static Family> {
        let LearnerSpec::Builtin(name) = &self.learner else { return None };
        families().iter().copied().find(|family| family.name == name)
    }

    /// A value for every parameter: its default, its setting, or the first of its space.
    pub(crate) fn base_params(&self) -> Params {
        let defaults = self.registered_family().map_or(&[][..], |family| family.params);
        let defaults = defaults.iter().map(|Param { name, default, .. }| (*name, default.clone()));
        let settings = (self.all_settings())
            .filter_map(|(name, setting)| Some((name, setting.samples().into_iter().next()?)));
        Params(defaults.chain(settings).map(|(name, value)| (name.to_owned(), value)).collect())
    }

    /// The base parameters, then those with one setting at a time moved through its space.
    fn sample_params(&self) -> impl Iterator<Item = Params> {
        let base = self.base_params();
        let moves = self.settings.iter().flat_map(|(name, setting)| {
            setting.samples().into_iter().skip(1).map(move |value| (name, value))
        });
        std::iter::once(base.clone()).chain(moves.map(move |(name, value)| {
            let mut params = base.clone();
            params.0.insert(name.clone(), value);
            params
        }))
    }

    fn sample_learners(&self) -> impl Iterator<Item = Box<dyn Learner>> {
        let family = self.registered_family();
        self.sample_params().filter_map(move |params| (family?.build)(&params).ok())
    }
}
