//! A model's parameters, by scikit-learn's names, and the checked ways to read them.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

/// The value of a parameter.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Value {
    /// Written `"none"` in a campaign.
    None,
    Bool(bool),
    /// Kept apart from `Float` because scikit-learn reads `1` and `1.0` differently.
    Int(i64),
    Float(f64),
    Text(Cow<'static, str>),
}

impl Value {
    pub const fn text(text: &'static str) -> Self {
        Self::Text(Cow::Borrowed(text))
    }

    pub fn as_f64(&self) -> Option<f64> {
        match *self {
            Self::Int(int) => Some(int as f64),
            Self::Float(float) => Some(float),
            _ => None,
        }
    }
}

impl From<bool> for Value {
    fn from(flag: bool) -> Self {
        Self::Bool(flag)
    }
}

impl From<i64> for Value {
    fn from(int: i64) -> Self {
        Self::Int(int)
    }
}

impl From<f64> for Value {
    fn from(float: f64) -> Self {
        Self::Float(float)
    }
}

/// As in a campaign, `"none"` is [`Value::None`].
impl From<&str> for Value {
    fn from(text: &str) -> Self {
        if text == "none" { Self::None } else { Self::Text(text.to_owned().into()) }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::None => f.write_str("\"none\""),
            Self::Bool(flag) => flag.fmt(f),
            Self::Int(int) => int.fmt(f),
            Self::Float(float) => write!(f, "{float:?}"),
            Self::Text(text) => write!(f, "{text:?}"),
        }
    }
}

/// A parameter that a family takes. Its default is frozen: a task's identity leaves it out.
#[derive(Debug)]
pub struct Param {
    pub name: &'static str,
    pub default: Value,
    pub help: &'static str,
}

impl Param {
    pub(crate) const CLASS_WEIGHT: Self = Self {
        name: "class_weight",
        default: Value::None,
        help: "\"balanced\" weighs each class by the inverse of its size; or a table, as { yes = 10 }",
    };

    pub(crate) const ENGINE: Self = Self {
        name: "engine",
        default: Value::text("bakeoff"),
        help: "\"linfa\" fits with linfa, whose last bits depend on the platform",
    };
}

/// A setting that cannot be used. The message says what would do.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct ParamError {
    pub param: String,
    pub message: String,
}

/// One value for each parameter.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Params(pub BTreeMap<String, Value>);

impl Params {
    pub(crate) fn get(&self, name: &str) -> &Value {
        self.0.get(name).unwrap_or(&Value::None)
    }

    /// The error for a value that is not what `expected` describes.
    pub(crate) fn reject(&self, name: &str, expected: &str) -> ParamError {
        let message = format!("`{name}` must be {expected}, not {}", self.get(name));
        ParamError { param: name.to_owned(), message }
    }

    pub(crate) fn number(
        &self,
        name: &str,
        expected: &str,
        is_valid: impl Fn(f64) -> bool,
    ) -> Result<f64, ParamError> {
        let number =
            self.get(name).as_f64().filter(|&number| number.is_finite() && is_valid(number));
        number.ok_or_else(|| self.reject(name, expected))
    }

    pub(crate) fn positive(&self, name: &str) -> Result<f64, ParamError> {
        self.number(name, "a number above 0", |number| number > 0.0)
    }

    pub(crate) fn positive_up_to(&self, name: &str, most: f64) -> Result<f64, ParamError> {
        let expected = format!("a number above 0 and at most {most}");
        self.number(name, &expected, |number| number > 0.0 && number <= most)
    }

    pub(crate) fn count(&self, name: &str, least: usize, most: usize) -> Result<usize, ParamError> {
        let expected = format!("a whole number from {least} to {most}");
        let in_range = |number: f64| (least as f64..=most as f64).contains(&number);
        Ok(self.number(name, &expected, |number| number.fract() == 0.0 && in_range(number))?
            as usize)
    }

    /// As [`Self::count`], or `None` where the value is `instead`.
    pub(crate) fn count_or(
        &self,
        instead: &Value,
        name: &str,
        least: usize,
        most: usize,
    ) -> Result<Option<usize>, ParamError> {
        if self.get(name) == instead {
            return Ok(None);
        }
        let expected = format!("{instead} or a whole number from {least} to {most}");
        self.count(name, least, most).map(Some).map_err(|_| self.reject(name, &expected))
    }

    pub(crate) fn flag(&self, name: &str) -> Result<bool, ParamError> {
        match *self.get(name) {
            Value::Bool(flag) => Ok(flag),
            _ => Err(self.reject(name, "true or false")),
        }
    }

    pub(crate) fn choice<T: Copy>(
        &self,
        name: &str,
        options: &[(&str, T)],
    ) -> Result<T, ParamError> {
        let chosen = options
            .iter()
            .find(|(option, _)| matches!(self.get(name), Value::Text(text) if text == option));
        chosen.map(|&(_, value)| value).ok_or_else(|| {
            let names: Vec<_> = options.iter().map(|(option, _)| format!("{option:?}")).collect();
            self.reject(name, &names.join(" or "))
        })
    }

    /// Reads [`Param::ENGINE`].
    pub(crate) fn uses_linfa(&self) -> Result<bool, ParamError> {
        self.choice(Param::ENGINE.name, &[("bakeoff", false), ("linfa", true)])
    }

    /// Reads [`Param::CLASS_WEIGHT`]. A table reaches the learner as the rows' weights.
    pub(crate) fn is_balanced(&self) -> Result<bool, ParamError> {
        let name = Param::CLASS_WEIGHT.name;
        match self.get(name) {
            Value::None => Ok(false),
            Value::Text(word) if word == "balanced" => Ok(true),
            table if crate::ClassWeights::in_value(table).is_some() => Ok(false),
            _ => Err(self.reject(name, "\"balanced\" or a table such as { yes = 10 }")),
        }
    }
}
