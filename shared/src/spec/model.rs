//! The models of a campaign, by name or by definition.

use bakeoff_learn::{LearnerSpec, Named, ParamError, PipelineSpec, Setting, StepKind, Value};

use super::SpecError;
use crate::NamedModel;

/// A model that a campaign lists.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ModelChoice {
    /// A built-in model's name. Parameters and steps may follow it: `logistic[C=0.1,scale=robust]`.
    Name(String),
    Defined(NamedModel),
}

impl<T: AsRef<str>> From<T> for ModelChoice {
    fn from(name: T) -> Self {
        Self::Name(name.as_ref().to_owned())
    }
}

impl From<NamedModel> for ModelChoice {
    fn from(model: NamedModel) -> Self {
        Self::Defined(model)
    }
}

impl ModelChoice {
    /// The model in its canonical form, if it can run.
    pub fn resolve(&self) -> Result<NamedModel, SpecError> {
        let NamedModel { name, pipeline } = match self {
            Self::Name(text) => parse(text.trim())?,
            Self::Defined(model) => model.clone(),
        };
        if pipeline.learner == LearnerSpec::Bayes
            && pipeline != PipelineSpec::new(LearnerSpec::Bayes)
        {
            return Err(SpecError::BayesHasSettings);
        }
        match pipeline.checked() {
            Ok(pipeline) => Ok(NamedModel { name, pipeline }),
            Err(error) => Err(SpecError::Parameter { model: name, error }),
        }
    }
}

pub(crate) fn builtin(name: &str) -> Option<PipelineSpec> {
    if name == LearnerSpec::Bayes.family() {
        return Some(PipelineSpec::new(LearnerSpec::Bayes));
    }
    PipelineSpec::builtin(name)
}

pub(crate) fn builtin_names<'a>() -> Vec<&'a str> {
    PipelineSpec::builtin_names().into_iter().chain([LearnerSpec::Bayes.family()]).collect()
}

/// One setting in the name of a variant, such as `max_depth=3`.
pub(crate) fn label(key: &str, value: &Value, learner: &LearnerSpec) -> String {
    let shown = match (value, learner) {
        // Python tells 5.0 from 5. For a built-in model they are one value, with one name.
        (Value::Float(float), LearnerSpec::Builtin(_)) if float.fract() == 0.0 => float.to_string(),
        _ => value.to_string().trim_matches('"').to_owned(),
    };
    format!("{}={shown}", key.escape_debug())
}

fn parse(text: &str) -> Result<NamedModel, SpecError> {
    let bracketed = text.strip_suffix(']').and_then(|text| text.split_once('['));
    let (base, settings) = bracketed.map_or((text, ""), |(base, rest)| (base.trim(), rest));
    let mut pipeline =
        builtin(base).ok_or_else(|| SpecError::UnknownModel { name: base.to_owned() })?;
    let mut labels = Vec::new();
    for setting in settings.split(',').map(str::trim).filter(|setting| !setting.is_empty()) {
        let (key, value) = setting.split_once('=').ok_or_else(|| {
            let message = format!("`{setting}` has no value; write it as in `{base}[name=value]`");
            let error = ParamError { param: setting.to_owned(), message };
            SpecError::Parameter { model: text.to_owned(), error }
        })?;
        let (key, value) = (key.trim(), parse_value(value.trim()));
        labels.push(label(key, &value, &pipeline.learner));
        pipeline = match StepKind::from_name(key) {
            Some(kind) => pipeline.step(kind, Setting::Fixed(value)),
            None => pipeline.set(key, Setting::Fixed(value)),
        };
    }
    let name =
        if labels.is_empty() { base.to_owned() } else { format!("{base}[{}]", labels.join(",")) };
    Ok(NamedModel { name, pipeline })
}

fn parse_value(text: &str) -> Value {
    (text.parse().map(Value::Int).ok())
        .or_else(|| text.parse().map(Value::Float).ok())
        .or_else(|| text.parse().map(Value::Bool).ok())
        .unwrap_or_else(|| text.trim_matches(['"', '\'']).into())
}
