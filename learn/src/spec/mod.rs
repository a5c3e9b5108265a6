//! Everything that defines a model: its family, its settings and how they are tuned.

mod builtin;
mod check;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Family, Learner, Metric, Param, Params, Value, families};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ModelSpec {
    /// A family in the registry, or the name of a learner that lives outside this crate.
    pub family: String,
    /// The settings that differ from the family's defaults.
    pub settings: BTreeMap<String, Setting>,
    pub search: Search,
    pub cut_point: Option<CutPoint>,
}

impl ModelSpec {
    pub fn is_tuned(&self) -> bool {
        self.settings.values().any(|setting| !matches!(setting, Setting::Fixed(_)))
    }

    /// False if any of its settings selects code that may give other bits for the same input.
    pub fn is_reproducible(&self) -> bool {
        self.sample_learners().all(|learner| learner.is_reproducible())
    }

    /// Whether it can learn one row at a time, which leaves no room for a search or a cut-point.
    pub fn learns_online(&self) -> bool {
        !self.is_tuned()
            && self.cut_point.is_none()
            && self.sample_learners().any(|learner| learner.online(1, 2).is_some())
    }

    pub(crate) fn registered_family(&self) -> Option<&'static Family> {
        families().iter().copied().find(|family| family.name == self.family)
    }

    /// A value for every parameter: its default, its setting, or the first of its space.
    pub(crate) fn base_params(&self) -> Params {
        let defaults = self.registered_family().map_or(&[][..], |family| family.params);
        let defaults = defaults.iter().map(|Param { name, default, .. }| (*name, default.clone()));
        let settings = (self.settings.iter())
            .filter_map(|(name, setting)| Some((&**name, setting.samples().into_iter().next()?)));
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

/// A parameter's value, or the space in which to search for it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Setting {
    Fixed(Value),
    Choice(Vec<Value>),
    Uniform(f64, f64),
    LogUniform(f64, f64),
}

impl Setting {
    /// Values that stand for all: a list's items, or a range's ends and a fraction between them.
    fn samples(&self) -> Vec<Value> {
        match *self {
            Self::Fixed(ref value) => vec![value.clone()],
            Self::Choice(ref values) => values.clone(),
            Self::Uniform(low, high) | Self::LogUniform(low, high) => {
                let between = low + (high - low) * std::f64::consts::FRAC_1_PI;
                [low, high, between].map(Value::Float).into()
            }
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Search {
    pub method: Method,
    pub candidates: usize,
    pub folds: usize,
    pub objectives: Vec<Metric>,
}

impl Default for Search {
    fn default() -> Self {
        Self {
            method: Method::Random,
            candidates: 25,
            folds: 5,
            objectives: vec![Metric::Accuracy],
        }
    }
}

crate::named! {
    pub enum Method { Random = "random", Grid = "grid", Tpe = "tpe" }
}

crate::named! {
    /// What the threshold between two classes maximises, on out-of-fold training scores.
    pub enum CutPoint { Youden = "youden", F1 = "f1" }
}
