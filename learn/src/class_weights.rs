//! `class_weight` as a table. It multiplies the rows' weights, so it suits any learner that takes those.

use std::collections::BTreeMap;
use std::fmt;

use crate::{Context, Input, Learner, Metadata, Model, Param, ParamError, Params, PipelineSpec};
use crate::{Result, Seed, Training, Value};

/// The lightest and the heaviest that a class can be.
const LIMITS: [f64; 2] = [1e-12, 1e12];

/// A value for `class_weight`: a weight for each class by its name. Other classes weigh 1.
///
/// ```
/// use bakeoff_learn::{ClassWeights, PipelineSpec};
///
/// let weights = ClassWeights::from_iter([("yes", 10.0)]);
/// PipelineSpec::builtin("logistic").unwrap().set("class_weight", weights).checked()?;
/// # Ok::<(), bakeoff_learn::ParamError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct ClassWeights(BTreeMap<String, f64>);

impl<S: Into<String>> FromIterator<(S, f64)> for ClassWeights {
    fn from_iter<I: IntoIterator<Item = (S, f64)>>(weights: I) -> Self {
        Self(weights.into_iter().map(|(class, weight)| (class.into(), weight)).collect())
    }
}

/// A [`Value`] has no tables, so this one travels as the text of its JSON.
impl From<ClassWeights> for Value {
    fn from(weights: ClassWeights) -> Self {
        Self::Text(serde_json::json!(weights.0).to_string().into())
    }
}

/// As in a model's name: `{no=1,yes=10}`.
impl fmt::Display for ClassWeights {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let entries: Vec<_> = self
            .iter()
            .map(|(class, weight)| format!("{}={weight}", class.escape_debug()))
            .collect();
        write!(f, "{{{}}}", entries.join(","))
    }
}

impl ClassWeights {
    #[doc(hidden)]
    pub const PARAMETER: &str = Param::CLASS_WEIGHT.name;

    /// The table that a value holds, if it holds one.
    #[doc(hidden)]
    pub fn in_value(value: &Value) -> Option<Self> {
        let Value::Text(text) = value else { return None };
        serde_json::from_str(text).ok().map(Self)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, f64)> {
        self.0.iter().map(|(class, &weight)| (class.as_str(), weight))
    }

    pub(crate) fn check(&self) -> Result<(), ParamError> {
        let [least, most] = LIMITS;
        let message = match self.iter().find(|(_, weight)| !(least..=most).contains(weight)) {
            Some((class, weight)) => format!(
                "`class_weight` gives {class:?} the weight {weight}; use one from {least:e} to {most:e}"
            ),
            None if self.0.is_empty() => "`class_weight` names no class; name one".to_owned(),
            None => return Ok(()),
        };
        Err(ParamError { param: Self::PARAMETER.to_owned(), message })
    }

    /// `learner`, for a data set with these classes.
    pub(crate) fn around(
        &self,
        learner: Box<dyn Learner>,
        classes: &[String],
    ) -> Result<Box<dyn Learner>, ParamError> {
        if !classes.iter().any(|class| self.0.contains_key(class)) {
            let message = format!("`class_weight` names none of the classes {classes:?}");
            return Err(ParamError { param: Self::PARAMETER.to_owned(), message });
        }
        let by_class = classes.iter().map(|class| self.0.get(class).copied().unwrap_or(1.0));
        Ok(Box::new(Reweighted { learner, by_class: by_class.collect() }))
    }
}

impl PipelineSpec {
    /// Every table among the values of its `class_weight`.
    #[doc(hidden)]
    pub fn class_weight_tables(&self) -> Vec<ClassWeights> {
        let setting =
            self.settings.get(ClassWeights::PARAMETER).filter(|_| self.owns_class_weight());
        let words = setting.into_iter().flat_map(|setting| setting.words());
        words.filter_map(|word| serde_json::from_str(word).ok().map(ClassWeights)).collect()
    }

    /// The table of one candidate.
    pub(crate) fn class_weights_in(&self, params: &Params) -> Option<ClassWeights> {
        ClassWeights::in_value(params.get(ClassWeights::PARAMETER))
            .filter(|_| self.owns_class_weight())
    }

    /// False where it is a Python model's own `dict`, which that model gets as it is.
    fn owns_class_weight(&self) -> bool {
        self.python().is_none_or(|class| !class.json_params.contains(ClassWeights::PARAMETER))
    }
}

struct Reweighted {
    learner: Box<dyn Learner>,
    /// By the data set's classes.
    by_class: Vec<f64>,
}

impl Learner for Reweighted {
    fn fit_with(
        &self,
        training: Training,
        metadata: Metadata,
        seed: Seed,
        context: &Context,
    ) -> Result<Box<dyn Model>> {
        let weigh = |(row, &label): (usize, &u32)| {
            let class = metadata.classes.get(label as usize).copied().unwrap_or(label);
            metadata.weight(row) * self.by_class[class as usize]
        };
        let weights: Vec<_> = training.y.iter().enumerate().map(weigh).collect();
        let metadata = Metadata { weights: Some(&weights), ..metadata };
        self.learner.fit_with(training, metadata, seed, context)
    }

    fn accepts(&self, input: Input) -> bool {
        self.learner.accepts(input)
    }

    fn is_reproducible(&self) -> bool {
        self.learner.is_reproducible()
    }

    fn gives_probabilities(&self) -> bool {
        self.learner.gives_probabilities()
    }
}
