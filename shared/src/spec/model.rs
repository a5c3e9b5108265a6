//! The models of a campaign, by name or by definition.

use bakeoff_learn::{ClassWeights, Threshold};
use bakeoff_learn::{LearnerSpec, Named, ParamError, PipelineSpec, Setting, StepKind, Value};

use super::SpecError;
use crate::NamedModel;

/// A model that a campaign lists.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[expect(clippy::large_enum_variant, reason = "a box would only be in a caller's way")]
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
        let has_own_rule =
            !matches!(pipeline.cut_point, None | Some(Threshold::Own | Threshold::ExpectedCost));
        let has_settings = !pipeline.settings.is_empty() || !pipeline.steps.is_empty();
        if pipeline.members().is_some() && (has_settings || has_own_rule) {
            return Err(SpecError::EnsembleHasSettings);
        }
        match pipeline.checked() {
            Ok(pipeline) => Ok(NamedModel { name, pipeline }),
            Err(error) => Err(SpecError::Parameter { model: name, error }),
        }
    }
}

/// The built-in models that train nothing.
static UNTRAINED: [LearnerSpec; 2] = [LearnerSpec::Bayes, LearnerSpec::Ensemble(Vec::new())];

pub(crate) fn builtin(name: &str) -> Option<PipelineSpec> {
    let untrained = UNTRAINED.iter().find(|learner| learner.family() == name);
    untrained.cloned().map(PipelineSpec::new).or_else(|| PipelineSpec::builtin(name))
}

pub(crate) fn builtin_names<'a>() -> Vec<&'a str> {
    PipelineSpec::builtin_names()
        .into_iter()
        .chain(UNTRAINED.iter().map(LearnerSpec::family))
        .collect()
}

/// One setting in the name of a variant, such as `max_depth=3`.
pub(crate) fn label(key: &str, value: &Value, learner: &LearnerSpec) -> String {
    let is_ours = key == ClassWeights::PARAMETER && matches!(learner, LearnerSpec::Builtin(_));
    if let Some(table) = ClassWeights::in_value(value).filter(|_| is_ours) {
        return format!("{key}={table}");
    }
    let shown = match (value, learner) {
        // Python tells 5.0 from 5. For a built-in model they are one value, with one name.
        (Value::Float(float), LearnerSpec::Builtin(_)) if float.fract() == 0.0 => float.to_string(),
        _ => value.to_string().trim_matches('"').to_owned(),
    };
    format!("{}={shown}", key.escape_debug())
}

fn parse(text: &str) -> Result<NamedModel, SpecError> {
    let (base, settings) = split_settings(text);
    let pipeline =
        builtin(base).ok_or_else(|| SpecError::UnknownModel { name: base.to_owned() })?;
    with_settings(base, pipeline, settings)
}

/// What comes before the brackets, and what is in them.
pub(crate) fn split_settings(text: &str) -> (&str, &str) {
    let bracketed = text.strip_suffix(']').and_then(|text| text.split_once('['));
    bracketed.map_or((text, ""), |(base, rest)| (base.trim(), rest))
}

/// The variant of the model `base` that has these settings, such as `C=0.1,scale=robust`.
pub(crate) fn with_settings(
    base: &str,
    mut pipeline: PipelineSpec,
    settings: &str,
) -> Result<NamedModel, SpecError> {
    let mut labels = Vec::new();
    let refuse = |error| SpecError::Parameter { model: format!("{base}[{settings}]"), error };
    let mut is_in_table = false;
    let parts_settings = move |c| {
        is_in_table = c == '{' || (is_in_table && c != '}');
        c == ',' && !is_in_table
    };
    for setting in settings.split(parts_settings).map(str::trim).filter(|it| !it.is_empty()) {
        let (key, value) = setting.split_once('=').ok_or_else(|| {
            let message = format!("`{setting}` has no value; write it as in `{base}[name=value]`");
            refuse(ParamError { param: setting.to_owned(), message })
        })?;
        let (key, value) = match (key.trim(), value.trim()) {
            (key @ ClassWeights::PARAMETER, table) if table.starts_with('{') => {
                (key, parse_class_weights(table).map_err(refuse)?.into())
            }
            (key, value) => (key, parse_value(value)),
        };
        labels.push(label(key, &value, &pipeline.learner));
        pipeline = match StepKind::from_name(key) {
            Some(kind) => pipeline.step(kind, Setting::Fixed(value)),
            None if key == Threshold::KEY => {
                pipeline.cut_point = Some(value.try_into().map_err(refuse)?);
                pipeline
            }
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

/// `{yes=10,no=1}`, or with colons and quotes as in Python.
fn parse_class_weights(text: &str) -> Result<ClassWeights, ParamError> {
    let entry = |entry: &str| {
        let (class, weight) = entry.rsplit_once(['=', ':'])?;
        Some((class.trim().trim_matches(['"', '\'']).to_owned(), weight.trim().parse().ok()?))
    };
    let entries = text.strip_prefix('{').and_then(|text| text.strip_suffix('}'));
    let table = entries.and_then(|entries| {
        let table: ClassWeights = entries.split(',').map(entry).collect::<Option<_>>()?;
        (table.iter().count() == entries.split(',').count()).then_some(table)
    });
    table.ok_or_else(|| ParamError {
        param: ClassWeights::PARAMETER.to_owned(),
        message: format!(
            "`{text}` must name each class once with its weight, as {{yes=10,no=1}} does"
        ),
    })
}
