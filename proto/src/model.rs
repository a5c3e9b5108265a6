//! Models on the wire. Parameters are a map, so a new model changes nothing here.

use std::collections::BTreeMap;

use bakeoff_shared::learn::{Estimator, LearnerSpec, Measure, Named, Params, PipelineSpec};
use bakeoff_shared::learn::{PythonClass, Setting, Threshold, Value};

use crate::wire::{setting, value};
use crate::{Malformed, named, wire};

impl From<&PipelineSpec> for wire::Model {
    fn from(pipeline: &PipelineSpec) -> Self {
        if !pipeline.is_in_first_release() {
            // The other fields stay empty, so that no worker can take it for a simpler model.
            return Self { spec: serde_json::to_string(pipeline).ok(), ..Self::default() };
        }
        let PipelineSpec { learner, settings, search, cut_point, .. } = pipeline;
        let settings =
            settings.iter().map(|(name, setting)| (name.clone(), setting.clone().into()));
        Self {
            family: learner.family().to_owned(),
            settings: settings.collect(),
            search_method: search.method.name().to_owned(),
            search_candidates: search.candidates as u64,
            search_folds: search.folds as u64,
            search_objectives: search.objectives.iter().map(|it| it.name().to_owned()).collect(),
            cut_point: cut_point.and_then(Threshold::name).map(str::to_owned),
            python_class: pipeline.python().map(|class| class.name.clone()),
            python_source: pipeline.python().and_then(|class| class.source.clone()),
            spec: None,
        }
    }
}

impl wire::Model {
    /// From the frozen fields.
    pub(crate) fn parse(self) -> Result<PipelineSpec, Malformed> {
        let python = self.python_class.map(|class| PythonClass::new(class, self.python_source));
        let mut pipeline = PipelineSpec::new(LearnerSpec::from_family(self.family, python));
        for (name, setting) in self.settings {
            pipeline.settings.insert(name, setting.try_into()?);
        }
        let objective =
            |name: &String| Measure::from_name(name).ok_or(Malformed("an unknown measure"));
        let search = &mut pipeline.search;
        search.method = named(&self.search_method)?;
        search.candidates = self.search_candidates as usize;
        search.folds = self.search_folds as usize;
        search.objectives =
            self.search_objectives.iter().map(objective).collect::<Result<_, _>>()?;
        let threshold = |name: String| Threshold::try_from(Value::Text(name.into()));
        let cut_point = self.cut_point.map(threshold).transpose();
        pipeline.cut_point = cut_point.map_err(|_| Malformed("an unknown cut-point"))?;
        Ok(pipeline)
    }
}

/// The error says what this build does not know.
pub(crate) fn parse_spec(json: &str) -> Result<PipelineSpec, String> {
    let pipeline: PipelineSpec = serde_json::from_str(json).map_err(|error| error.to_string())?;
    if let LearnerSpec::Builtin(_) = pipeline.learner {
        Estimator::new(&pipeline).map_err(|error| error.to_string())?;
    }
    pipeline.checked().map_err(|error| error.to_string())
}

impl From<Setting> for wire::Setting {
    fn from(setting: Setting) -> Self {
        let kind = match setting {
            Setting::Fixed(value) => setting::Kind::Fixed(value.into()),
            Setting::Choice(values) => setting::Kind::Choice(wire::Values {
                values: values.into_iter().map(Into::into).collect(),
            }),
            Setting::Uniform(low, high) => setting::Kind::Uniform(wire::Range { low, high }),
            Setting::LogUniform(low, high) => setting::Kind::LogUniform(wire::Range { low, high }),
        };
        Self { kind: Some(kind) }
    }
}

impl TryFrom<wire::Setting> for Setting {
    type Error = Malformed;

    fn try_from(setting: wire::Setting) -> Result<Self, Malformed> {
        Ok(match setting.kind.ok_or(Malformed("a setting of no known kind"))? {
            setting::Kind::Fixed(value) => Self::Fixed(value.into()),
            setting::Kind::Choice(choice) => {
                Self::Choice(choice.values.into_iter().map(Into::into).collect())
            }
            setting::Kind::Uniform(range) => Self::Uniform(range.low, range.high),
            setting::Kind::LogUniform(range) => Self::LogUniform(range.low, range.high),
        })
    }
}

impl From<Value> for wire::Value {
    fn from(value: Value) -> Self {
        let kind = match value {
            Value::None => None,
            Value::Bool(flag) => Some(value::Kind::Flag(flag)),
            Value::Int(int) => Some(value::Kind::Whole(int)),
            Value::Float(float) => Some(value::Kind::Real(float)),
            Value::Text(text) => Some(value::Kind::Text(text.into_owned())),
        };
        Self { kind }
    }
}

impl From<wire::Value> for Value {
    fn from(value: wire::Value) -> Self {
        match value.kind {
            None => Self::None,
            Some(value::Kind::Flag(flag)) => Self::Bool(flag),
            Some(value::Kind::Whole(int)) => Self::Int(int),
            Some(value::Kind::Real(float)) => Self::Float(float),
            Some(value::Kind::Text(text)) => Self::Text(text.into()),
        }
    }
}

pub(crate) fn params_to_wire(params: Params) -> BTreeMap<String, wire::Value> {
    params.0.into_iter().map(|(name, value)| (name, value.into())).collect()
}

pub(crate) fn params_from_wire(params: BTreeMap<String, wire::Value>) -> Params {
    Params(params.into_iter().map(|(name, value)| (name, value.into())).collect())
}
