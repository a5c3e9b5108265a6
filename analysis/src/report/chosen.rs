//! Histograms of the parameters that tuning chose.

use bakeoff_shared::Campaign;
use bakeoff_shared::learn::{Params, Setting, Value};
use serde::{Deserialize, Serialize};

use crate::chart::{Ink, Palette, Plot, Rows, Scale};
use crate::page::Figure;
use crate::table::Table;
use crate::words::{count, percent, short};

const BINS: usize = 20;

#[derive(Serialize)]
pub(super) struct Chosen {
    model: String,
    parameter: String,
    space: Space,
    /// The searches that ended in each of the space's values or bins.
    counts: Vec<usize>,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Space {
    Values(Vec<Value>),
    Bins { edges: Vec<f64>, log: bool },
}

/// The `params` column.
#[derive(Deserialize)]
#[serde(untagged)]
enum Column {
    One(Params),
    PerFold(Vec<Params>),
}

pub(super) fn tally(table: &Table, campaign: &Campaign) -> Vec<Chosen> {
    let mut all = Vec::new();
    for definition in campaign.models().iter().filter(|model| model.spec.is_tuned()) {
        let Some(model) = table.model(&definition.name) else { continue };
        let searched = definition
            .spec
            .settings
            .iter()
            .filter_map(|(name, setting)| Chosen::new(&model.name, name, setting));
        let mut searched: Vec<Chosen> = searched.collect();
        for (json, &rows) in &model.params {
            let searches = match serde_json::from_str(json) {
                Ok(Column::One(params)) => vec![params],
                Ok(Column::PerFold(folds)) => folds,
                Err(_) => continue,
            };
            for params in &searches {
                searched.iter_mut().for_each(|chosen| chosen.add(params, rows as usize));
            }
        }
        all.extend(searched);
    }
    all
}

pub(super) fn figures(all: &[Chosen], palette: &Palette) -> Vec<Figure> {
    palette
        .shown(all, |chosen| &chosen.model)
        .into_iter()
        .filter_map(|(chosen, ink)| chosen.figure(ink))
        .collect()
}

impl Chosen {
    fn new(model: &str, parameter: &str, setting: &Setting) -> Option<Self> {
        let edges = |at: &dyn Fn(f64) -> f64| {
            (0..=BINS).map(|edge| at(edge as f64 / BINS as f64)).collect()
        };
        let (space, places) = match *setting {
            Setting::Fixed(_) => return None,
            Setting::Choice(ref values) => (Space::Values(values.clone()), values.len()),
            Setting::Uniform(low, high) => {
                (Space::Bins { edges: edges(&|t| low + t * (high - low)), log: false }, BINS)
            }
            Setting::LogUniform(low, high) => {
                (Space::Bins { edges: edges(&|t| low * (high / low).powf(t)), log: true }, BINS)
            }
        };
        Some(Self {
            model: model.to_owned(),
            parameter: parameter.to_owned(),
            space,
            counts: vec![0; places],
        })
    }

    fn add(&mut self, params: &Params, searches: usize) {
        let place = params.0.get(&self.parameter).and_then(|value| match &self.space {
            Space::Values(values) => values.iter().position(|candidate| candidate == value),
            Space::Bins { edges, .. } => {
                value.as_f64().map(|value| edges[1..BINS].partition_point(|&edge| edge <= value))
            }
        });
        if let Some(place) = place {
            self.counts[place] += searches;
        }
    }

    fn figure(&self, ink: Ink) -> Option<Figure> {
        let Self { model, parameter, space, counts } = self;
        let (favourite, &most) = counts
            .iter()
            .enumerate()
            .max_by_key(|&(_, count)| count)
            .filter(|&(_, &most)| most > 0)?;
        let (title, searches) =
            (format!("{parameter} chosen by {model}"), Scale::counts("Searches", most));
        let (svg, favourite) = match space {
            Space::Values(values) => {
                let names: Vec<String> = values.iter().map(Value::to_string).collect();
                let mut rows = Rows::new(&title, searches, &names);
                counts
                    .iter()
                    .enumerate()
                    .for_each(|(row, &count)| rows.bar(row, ink, count as f64));
                (rows.finish(), names[favourite].clone())
            }
            Space::Bins { edges, log } => {
                let range = [edges[0], edges[BINS]];
                let x = if *log {
                    Scale::log(parameter, range)
                } else {
                    Scale::linear(parameter, range)
                };
                let mut plot = Plot::new(&title, x, searches);
                counts.iter().enumerate().for_each(|(bin, &count)| {
                    plot.bar(ink, [edges[bin], edges[bin + 1]], count as f64)
                });
                (
                    plot.finish(),
                    format!("{} to {}", short(edges[favourite]), short(edges[favourite + 1])),
                )
            }
        };
        let total: usize = counts.iter().sum();
        let share = percent(most as f64 / total as f64);
        Some(Figure {
            svg,
            reading: format!(
                "The most frequent choice is {favourite}: {share} of {}.",
                count(total, "tuned fit")
            ),
        })
    }
}
