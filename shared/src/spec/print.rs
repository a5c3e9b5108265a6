//! A campaign built in code, as the file that would give the same tasks.

use std::collections::BTreeMap;

use bakeoff_data::{FileOptions, Recipe};
use bakeoff_learn::{ClassWeights, CostTable, Named, PipelineSpec, SearchSpec, Setting, Value};
use serde::Serialize;
use toml::{Table, Value as Toml};

use super::{AxisValues, CampaignSpec, Input, PythonFiles, SpecError, SweepSpec, builtin};
use crate::campaign::FORMS;
use crate::{Evaluation, NamedModel, OwnMeasure, Stop};

/// The fields are in the order of the text.
#[derive(Serialize)]
struct Text<'a> {
    name: &'a str,
    seed: u64,
    repetitions: u32,
    task_timeout: Option<f64>,
    models: Vec<&'a str>,
    evaluation: Table,
    keep: Option<Table>,
    stop: Option<StopText>,
    cost: Option<&'a CostTable>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    sweep: Vec<Table>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    data: Vec<DataText<'a>>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    measure: BTreeMap<&'a str, Table>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    model: BTreeMap<&'a str, Table>,
}

#[derive(Serialize)]
struct StopText {
    until: &'static str,
    #[serde(flatten)]
    stop: Option<Stop>,
}

#[derive(Serialize)]
struct DataText<'a> {
    name: Option<&'a str>,
    path: Option<String>,
    openml: Option<&'a [String]>,
    pmlb: Option<&'a [String]>,
    scale: bool,
    #[serde(flatten)]
    options: FileOptions,
}

impl CampaignSpec {
    /// The campaign as a TOML file. Columns in memory get no `path`, and the source of a Python
    /// model is named as a file after its class.
    pub fn to_toml(&self) -> Result<String, SpecError> {
        self.to_toml_beside(PythonFiles::default())
    }

    /// As [`Self::to_toml`], where the models' sources are known to be in these files.
    #[doc(hidden)]
    pub fn to_toml_beside(&self, mut python: PythonFiles) -> Result<String, SpecError> {
        self.text(&mut python, |own, _| own.python.clone())
    }

    /// Adds the Python files that the text names to `python`.
    #[doc(hidden)]
    pub fn to_toml_with(&self, python: &mut PythonFiles) -> Result<String, SpecError> {
        self.text(python, |own, python| {
            python.reference(own.file_and_function().1, own.source.as_deref())
        })
    }

    fn text(
        &self,
        python: &mut PythonFiles,
        reference: fn(&OwnMeasure, &mut PythonFiles) -> String,
    ) -> Result<String, SpecError> {
        let models = self.check().map_err(|(_, error)| error)?;
        let is_defined = |NamedModel { name, pipeline }: &&NamedModel| match pipeline.members() {
            Some(_) => name != pipeline.learner.family() || pipeline.cut_point.is_some(),
            None => builtin(name).as_ref() != Some(pipeline),
        };
        let defined = models.iter().filter(is_defined);
        let data = self.data.iter().map(|data| DataText {
            name: data.name.as_deref(),
            path: data.path().map(|path| self.folder.join(path).to_string_lossy().into_owned()),
            openml: if let Input::OpenMl(references) = &data.input {
                Some(references)
            } else {
                None
            },
            pmlb: if let Input::Pmlb(names) = &data.input { Some(names) } else { None },
            scale: data.scale,
            options: data.options_from(&self.folder),
        });
        let text = Text {
            name: &self.name,
            seed: self.seed,
            repetitions: self.repetitions,
            task_timeout: self.task_timeout.map(|timeout| timeout.as_secs_f64()),
            models: models.iter().map(|model| model.name.as_str()).collect(),
            evaluation: self.evaluation_table(),
            keep: self.keep_predictions.map(|keep| table("predictions", keep)),
            stop: (self.stop.map(|_| "decided").or(self.stops_hopeless.then_some("hopeless")))
                .map(|until| StopText { until, stop: self.stop }),
            cost: self.costs.as_ref(),
            sweep: self.sweeps.iter().map(sweep_table).collect(),
            data: data.collect(),
            measure: (self.measures.iter())
                .map(|own| (&*own.name, measure_table(reference(own, python), own.better.name())))
                .collect(),
            model: defined
                .map(|model| (&*model.name, model_table(&model.pipeline, python)))
                .collect(),
        };
        Ok(toml::to_string(&text).expect("a checked campaign has only values that TOML can hold"))
    }

    fn evaluation_table(&self) -> Table {
        let as_table = |evaluation: Evaluation| Table::try_from(evaluation).unwrap_or_default();
        let defaults = as_table(Evaluation::default());
        let mut table = as_table(self.evaluation.without_unused_settings());
        table.retain(|key, value| key == "protocol" || defaults.get(key) != Some(value));
        if !self.bayes_error {
            table.insert("bayes_error".into(), false.into());
        }
        table
    }
}

fn sweep_table(sweep: &SweepSpec) -> Table {
    let mut keys = table("name", &*sweep.name);
    let default = Recipe::default();
    for (key, bounds, default) in [
        ("covariance_mean", sweep.covariance_mean, default.covariance_mean),
        ("covariance_variance", sweep.covariance_variance, default.covariance_variance),
    ] {
        if bounds != default {
            keys.insert(key.into(), table("uniform", bounds.to_vec()).into());
        }
    }
    let as_toml = |values: &AxisValues| Toml::try_from(values).ok();
    let axes = sweep.axes.iter();
    keys.extend(axes.filter_map(|(axis, values)| Some((axis.name().into(), as_toml(values)?))));
    keys
}

fn measure_table(python: String, better: &str) -> Table {
    toml::toml! {
        python = python
        better = better
    }
}

fn model_table(pipeline: &PipelineSpec, python: &mut PythonFiles) -> Table {
    let mut keys = match pipeline.python() {
        Some(class) => table("python", python.reference(&class.name, class.source.as_deref())),
        None => table("base", pipeline.learner.family()),
    };
    for (name, setting) in &pipeline.settings {
        let is_json = pipeline.python().is_some_and(|class| class.json_params.contains(name));
        let has_tables =
            name == ClassWeights::PARAMETER && !pipeline.class_weight_tables().is_empty();
        let toml =
            if has_tables { class_weight_toml(setting) } else { setting_toml(setting, is_json) };
        keys.insert(name.clone(), toml);
    }
    let steps =
        pipeline.steps.iter().map(|(kind, step)| (kind.name().into(), setting_toml(step, false)));
    if !pipeline.steps.is_empty() {
        keys.insert("steps".into(), Table::from_iter(steps).into());
    }
    if pipeline.search != SearchSpec::default() {
        let SearchSpec { method, candidates, folds, ref objectives, .. } = pipeline.search;
        let objectives: Vec<_> = objectives.iter().map(|objective| objective.name()).collect();
        let (method, [candidates, folds]) = (method.name(), [candidates, folds].map(|n| n as i64));
        let search = toml::toml! {
            method = method
            candidates = candidates
            folds = folds
            objective = objectives
        };
        keys.insert("search".into(), search.into());
    }
    let cut_point = pipeline.cut_point.and_then(|threshold| Toml::try_from(threshold).ok());
    keys.extend(cut_point.map(|cut_point| ("cut_point".into(), cut_point)));
    keys
}

fn class_weight_toml(setting: &Setting) -> Toml {
    let value = |value: &Value| match ClassWeights::in_value(value) {
        Some(weights) => {
            Table::from_iter(weights.iter().map(|(class, weight)| (class.into(), weight.into())))
                .into()
        }
        None => setting_toml(&Setting::Fixed(value.clone()), false),
    };
    match setting {
        Setting::Fixed(fixed) => match value(fixed) {
            // A class of such a name would be read as a form of the parameter.
            weights if FORMS.iter().any(|form| weights.get(form).is_some()) => {
                table("value", weights).into()
            }
            weights => weights,
        },
        Setting::Choice(values) => Toml::Array(values.iter().map(value).collect()),
        range => setting_toml(range, false),
    }
}

fn setting_toml(setting: &Setting, is_json: bool) -> Toml {
    let value = |value: &Value| match value {
        Value::Text(json) if is_json => {
            serde_json::from_str(json).unwrap_or_else(|_| "none".into())
        }
        Value::None => "none".into(),
        scalar => Toml::try_from(scalar).unwrap_or_else(|_| "none".into()),
    };
    match *setting {
        Setting::Fixed(ref fixed) if is_json => table("value", value(fixed)).into(),
        Setting::Fixed(ref fixed) => value(fixed),
        Setting::Choice(ref values) => Toml::Array(values.iter().map(value).collect()),
        Setting::Uniform(low, high) => table("uniform", vec![low, high]).into(),
        Setting::LogUniform(low, high) => table("log_uniform", vec![low, high]).into(),
    }
}

fn table(key: &str, value: impl Into<Toml>) -> Table {
    Table::from_iter([(key.to_owned(), value.into())])
}
