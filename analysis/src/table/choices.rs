//! Counts of the parameter values that a model's searches chose.

use std::collections::HashMap;

use bakeoff_shared::NamedModel;
use bakeoff_shared::learn::{Params, PipelineSpec, Setting, Value};
use serde::{Deserialize, Serialize};

const BINS: usize = 20;

/// Distinct `params` texts wait, so that a common one is parsed once, until there are this many.
const MAX_WAITING: usize = 256;

#[derive(Default)]
pub(crate) struct Choices {
    /// `None` while the model's definition is unknown.
    counted: Option<Vec<ChoiceCounts>>,
    /// Each distinct `params` text, and how many rows have it.
    waiting: HashMap<Box<str>, usize>,
}

#[derive(Clone, Serialize)]
pub(crate) struct ChoiceCounts {
    pub(crate) parameter: String,
    pub(crate) space: SearchSpace,
    /// The searches that ended in each of the space's values or bins.
    pub(crate) counts: Vec<usize>,
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum SearchSpace {
    Values(Vec<Value>),
    Bins { edges: Vec<f64>, log: bool },
}

#[derive(Deserialize)]
#[serde(untagged)]
enum StoredParams {
    One(Params),
    PerFold(Vec<Params>),
}

impl Choices {
    pub(super) fn of(definition: &NamedModel) -> Self {
        Self { counted: Some(ChoiceCounts::all(definition)), waiting: HashMap::new() }
    }

    pub(super) fn add(&mut self, params: &str) {
        match self.waiting.get_mut(params) {
            Some(rows) => *rows += 1,
            None => _ = self.waiting.insert(params.into(), 1),
        }
        if let Some(histograms) = self.counted.as_mut().filter(|_| self.waiting.len() > MAX_WAITING)
        {
            count(histograms, &self.waiting);
            self.waiting.clear();
        }
    }

    /// One for each parameter that is searched.
    pub(crate) fn histograms(&self, definition: &NamedModel) -> Vec<ChoiceCounts> {
        let mut histograms = self.counted.clone().unwrap_or_else(|| ChoiceCounts::all(definition));
        count(&mut histograms, &self.waiting);
        histograms
    }
}

fn count(histograms: &mut [ChoiceCounts], texts: &HashMap<Box<str>, usize>) {
    for (json, &rows) in texts {
        let searches = match serde_json::from_str(json) {
            Ok(StoredParams::One(params)) => vec![params],
            Ok(StoredParams::PerFold(folds)) => folds,
            Err(_) => continue,
        };
        for params in &searches {
            for histogram in &mut *histograms {
                histogram.add(params, rows);
            }
        }
    }
}

impl ChoiceCounts {
    fn all(definition: &NamedModel) -> Vec<Self> {
        let PipelineSpec { settings, steps, .. } = &definition.pipeline;
        let settings = settings.iter().map(|(parameter, setting)| (parameter.as_str(), setting));
        let steps = steps.iter().map(|(kind, setting)| (kind.key(), setting));
        settings.chain(steps).filter_map(|(name, setting)| Self::new(name, setting)).collect()
    }

    fn new(parameter: &str, setting: &Setting) -> Option<Self> {
        let edges = |at: &dyn Fn(f64) -> f64| {
            (0..=BINS).map(|edge| at(edge as f64 / BINS as f64)).collect()
        };
        let (space, places) = match *setting {
            Setting::Fixed(_) => return None,
            Setting::Choice(ref values) => (SearchSpace::Values(values.clone()), values.len()),
            Setting::Uniform(low, high) => {
                let edges = edges(&|t| low + t * (high - low));
                (SearchSpace::Bins { edges, log: false }, BINS)
            }
            Setting::LogUniform(low, high) => {
                let edges = edges(&|t| low * (high / low).powf(t));
                (SearchSpace::Bins { edges, log: true }, BINS)
            }
        };
        Some(Self { parameter: parameter.to_owned(), space, counts: vec![0; places] })
    }

    fn add(&mut self, params: &Params, searches: usize) {
        let place = params.0.get(&self.parameter).and_then(|value| match &self.space {
            SearchSpace::Values(values) => values.iter().position(|candidate| candidate == value),
            SearchSpace::Bins { edges, .. } => {
                value.as_f64().map(|value| edges[1..BINS].partition_point(|&edge| edge <= value))
            }
        });
        if let Some(place) = place {
            self.counts[place] += searches;
        }
    }
}
