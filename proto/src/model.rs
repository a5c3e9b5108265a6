//! Models on the wire. Parameters are a map, so a new model changes nothing here.

use std::collections::BTreeMap;

use bakeoff_shared::learn::{ModelSpec, Named, Params, Search, Setting, Value};
use bakeoff_shared::{ModelDef, Python};

use crate::wire::{setting, value};
use crate::{Malformed, named, wire};

impl From<&ModelDef> for wire::Model {
    fn from(ModelDef { spec, python, .. }: &ModelDef) -> Self {
        Self {
            family: spec.family.clone(),
            settings: spec
                .settings
                .iter()
                .map(|(name, setting)| (name.clone(), setting.clone().into()))
                .collect(),
            search_method: spec.search.method.name().to_owned(),
            search_candidates: spec.search.candidates as u64,
            search_folds: spec.search.folds as u64,
            search_objectives: spec
                .search
                .objectives
                .iter()
                .map(|metric| metric.name().to_owned())
                .collect(),
            cut_point: spec.cut_point.map(|cut_point| cut_point.name().to_owned()),
            python_class: python.as_ref().map(|python| python.class.clone()),
            python_source: python.as_ref().and_then(|python| python.source.clone()),
        }
    }
}

impl wire::Model {
    pub(crate) fn parse(self, name: String) -> Result<ModelDef, Malformed> {
        let settings =
            self.settings.into_iter().map(|(name, setting)| Ok((name, setting.try_into()?)));
        let spec = ModelSpec {
            family: self.family,
            settings: settings.collect::<Result<_, _>>()?,
            search: Search {
                method: named(&self.search_method)?,
                candidates: self.search_candidates as usize,
                folds: self.search_folds as usize,
                objectives: self
                    .search_objectives
                    .iter()
                    .map(|name| named(name))
                    .collect::<Result<_, _>>()?,
            },
            cut_point: self.cut_point.as_deref().map(named).transpose()?,
        };
        let python = self.python_class.map(|class| Python { class, source: self.python_source });
        Ok(ModelDef { name, spec, python })
    }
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
