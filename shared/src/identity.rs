//! The identity of data sets and tasks: SHA-256 of a canonical encoding of what affects their rows.
//!
//! The encoding is a list of named fields. A setting at its default is left out, so that a new
//! setting changes no old id. Any other change here orphans every stored result.

use bakeoff_data::Recipe;
use bakeoff_learn::{Named, PipelineSpec, SearchSpec, Setting, Threshold, Value};
use sha2::{Digest, Sha256};

use crate::{Axis, ContentHash, DatasetId, Evaluation, NamedModel, Origin, Rung, TaskId};

pub(crate) fn dataset(source: &str, origin: &Origin, seed: u64, repetition: u32) -> DatasetId {
    let mut encoder = Encoder::new("dataset");
    encoder.text("source", source);
    encoder.count("seed", seed);
    encoder.count("repetition", repetition.into());
    match origin {
        Origin::Generated(recipe) => {
            encoder.recipe(recipe);
            DatasetId(encoder.finish())
        }
        Origin::File { content, .. } => {
            encoder.bytes("content", &content.0);
            DatasetId(encoder.finish()).with_seed(file_seed(seed, repetition))
        }
    }
}

/// The seed of a file's splits and models: a hash of the campaign's seed and the repetition alone.
/// So the same rows give the same results under another name or header, and runs with and without
/// a column are paired.
fn file_seed(seed: u64, repetition: u32) -> [u8; 8] {
    let mut encoder = Encoder::new("file seed");
    encoder.count("seed", seed);
    encoder.count("repetition", repetition.into());
    encoder.finish()
}

/// The part of a task's identity that is the same on every data set with the same default steps.
pub(crate) fn evaluated_model(
    NamedModel { name, pipeline }: &NamedModel,
    evaluation: &Evaluation,
    is_scaled: bool,
) -> [u8; 32] {
    let mut encoder = Encoder::new("model");
    encoder.text("name", name);
    encoder.pipeline(pipeline);
    for (kind, setting) in pipeline.changed_steps(is_scaled) {
        encoder.text("step", kind.name());
        encoder.setting(setting);
    }
    if let Some(class) = pipeline.python() {
        encoder.text("class", &class.name);
        if let Some(source) = &class.source {
            encoder.text("source", source);
        }
        for parameter in &class.json_params {
            encoder.text("json", parameter);
        }
    }
    for member in pipeline.members().unwrap_or_default() {
        let member = NamedModel::new("member", member.clone());
        encoder.bytes("member", &evaluated_model(&member, evaluation, is_scaled));
    }
    encoder.evaluation(evaluation);
    encoder.finish()
}

pub(crate) fn task(
    dataset: DatasetId,
    origin: &Origin,
    supplement: Option<ContentHash>,
    rung: Option<Rung>,
    evaluated_model: &[u8; 32],
) -> TaskId {
    let mut encoder = Encoder::new("task");
    encoder.bytes("dataset", &dataset.0);
    encoder.bytes("model", evaluated_model);
    // Not part of the data set's id, so that scaled and unscaled runs have the same splits.
    if let Origin::File { scale: false, .. } = origin {
        encoder.count("scale", 0);
    }
    if let Some(supplement) = supplement {
        encoder.bytes("supplement", &supplement.0);
    }
    if let Some(Rung(rows)) = rung {
        encoder.count("rung", rows.into());
    }
    TaskId(encoder.finish())
}

/// Hashes fields: each a name and a value, both after their length as 4 little-endian bytes.
pub(crate) struct Encoder(Sha256);

impl Encoder {
    pub(crate) fn new(subject: &str) -> Self {
        let mut encoder = Self(Sha256::new());
        encoder.text("bakeoff", subject);
        encoder
    }

    pub(crate) fn bytes(&mut self, name: &str, value: &[u8]) {
        for part in [name.as_bytes(), value] {
            self.0.update((part.len() as u32).to_le_bytes());
            self.0.update(part);
        }
    }

    fn text(&mut self, name: &str, value: &str) {
        self.bytes(name, value.as_bytes());
    }

    pub(crate) fn count(&mut self, name: &str, value: u64) {
        self.bytes(name, &value.to_le_bytes());
    }

    pub(crate) fn number(&mut self, name: &str, value: f64) {
        self.bytes(name, &value.to_le_bytes());
    }

    /// Each as a field of that name.
    pub(crate) fn numbers(&mut self, name: &str, values: &[f64]) {
        for &value in values {
            self.number(name, value);
        }
    }

    /// The first `N` bytes of the hash.
    pub(crate) fn finish<const N: usize>(self) -> [u8; N] {
        let hash = self.0.finalize();
        std::array::from_fn(|index| hash[index])
    }

    fn recipe(&mut self, recipe: &Recipe) {
        let default = Recipe::default();
        for axis in Axis::ALL {
            if let Some(value) = axis.get(recipe).filter(|&v| Some(v) != axis.get(&default)) {
                self.number(axis.name(), value);
            }
        }
        for (name, bounds, default) in [
            ("covariance_mean", recipe.covariance_mean, default.covariance_mean),
            ("covariance_variance", recipe.covariance_variance, default.covariance_variance),
        ] {
            if bounds != default {
                self.numbers(name, &bounds);
            }
        }
    }

    fn evaluation(&mut self, evaluation: &Evaluation) {
        let default = Evaluation::default();
        let Evaluation {
            protocol,
            test_fraction,
            folds,
            stratify,
            overlap,
            test_points,
            importance,
        } = *evaluation;
        if protocol != default.protocol {
            self.text("protocol", protocol.name());
        }
        if test_fraction != default.test_fraction {
            self.number("test_fraction", test_fraction);
        }
        self.count_unless("folds", folds, default.folds);
        self.count_unless("stratify", stratify.into(), default.stratify.into());
        self.count_unless("overlap", overlap.into(), default.overlap.into());
        self.count_unless("test_points", test_points.unwrap_or(0), 0);
        self.count_unless("importance", importance.into(), default.importance.into());
    }

    fn count_unless(&mut self, name: &str, value: usize, default: usize) {
        if value != default {
            self.count(name, value as u64);
        }
    }

    fn pipeline(&mut self, pipeline: &PipelineSpec) {
        let PipelineSpec { learner, settings, search, cut_point, costs, .. } = pipeline;
        self.text("family", learner.family());
        for (name, setting) in settings {
            self.text("parameter", name);
            self.setting(setting);
        }
        let SearchSpec { method, candidates, folds, objectives, .. } = search;
        let default = SearchSpec::default();
        if *method != default.method {
            self.text("search.method", method.name());
        }
        self.count_unless("search.candidates", *candidates, default.candidates);
        self.count_unless("search.folds", *folds, default.folds);
        if *objectives != default.objectives {
            for objective in objectives {
                self.text("search.objective", objective.name());
            }
        }
        match *cut_point {
            Some(Threshold::At(score)) => self.number("cut_point.at", score),
            Some(named) => self.text("cut_point", named.name().unwrap_or_default()),
            None => {}
        }
        for (class, predicted, cost) in costs.iter().flat_map(|costs| costs.entries()) {
            self.text("cost.class", class);
            if let Some(predicted) = predicted {
                self.text("cost.predicted", predicted);
            }
            self.number("cost", cost);
        }
    }

    fn setting(&mut self, setting: &Setting) {
        match setting {
            Setting::Uniform(low, high) => self.numbers("uniform", &[*low, *high]),
            Setting::LogUniform(low, high) => self.numbers("log_uniform", &[*low, *high]),
            Setting::Fixed(value) => self.value(value),
            Setting::Choice(values) => {
                self.count("choice", values.len() as u64);
                for value in values {
                    self.value(value);
                }
            }
        }
    }

    fn value(&mut self, value: &Value) {
        match value {
            Value::None => self.bytes("none", &[]),
            Value::Bool(flag) => self.count("bool", (*flag).into()),
            Value::Int(int) => self.bytes("int", &int.to_le_bytes()),
            Value::Float(float) => self.number("float", *float),
            Value::Text(text) => self.text("text", text),
        }
    }
}
