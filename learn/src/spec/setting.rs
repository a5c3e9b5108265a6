//! Settings, and how a search moves through them.

use serde::{Deserialize, Serialize};

use crate::{Measure, Value};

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
    /// The texts among its values.
    #[doc(hidden)]
    pub fn words(&self) -> impl Iterator<Item = &str> {
        let values = match self {
            Self::Fixed(value) => std::slice::from_ref(value),
            Self::Choice(values) => values,
            Self::Uniform(..) | Self::LogUniform(..) => &[],
        };
        values
            .iter()
            .filter_map(|value| if let Value::Text(text) = value { Some(&**text) } else { None })
    }

    pub(super) fn is_fixed(&self) -> bool {
        matches!(self, Self::Fixed(_))
    }

    /// Values that stand for all: a list's items, or a range's ends and a fraction between them.
    pub(super) fn samples(&self) -> Vec<Value> {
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

impl<T: Into<Value>> From<T> for Setting {
    fn from(value: T) -> Self {
        Self::Fixed(value.into())
    }
}

/// How the settings that are not fixed are chosen: by cross-validation on the training rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct SearchSpec {
    pub method: Method,
    pub candidates: usize,
    pub folds: usize,
    pub objectives: Vec<Measure>,
}

/// The defaults are frozen: a task's identity leaves them out.
impl Default for SearchSpec {
    fn default() -> Self {
        let objectives = vec![Measure::ACCURACY];
        Self { method: Method::Random, candidates: 25, folds: 5, objectives }
    }
}

crate::named! {
    /// How a search picks its candidates.
    pub enum Method { Random = "random", Grid = "grid", Tpe = "tpe" }
}
