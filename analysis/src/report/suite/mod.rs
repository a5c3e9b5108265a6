//! Every model's score on every file: the table that a benchmark paper has, and its heat map.

mod shapes;
mod show;

use std::collections::BTreeMap;

use serde::Serialize;

use crate::paired::Paired;
use crate::quantity::Quantity;
use crate::ranking::{Outcome, Pairs, Ranking};
use crate::samples::Samples;
use crate::stats::{snap, variance};
use crate::table::{ModelResults, Table};
pub(super) use shapes::Shapes;

/// Empty unless there are several files.
#[derive(Serialize)]
#[serde(transparent)]
pub(super) struct Scores(Vec<OnFile>);

#[derive(Serialize)]
struct OnFile {
    source: String,
    /// Every file has the same models: in the order of the leaderboard, and then the rest.
    models: Vec<Score>,
}

#[derive(Serialize)]
struct Score {
    model: String,
    /// `None` if a task failed, or there is no value.
    mean: Option<f64>,
    /// The standard deviation over the folds or hold-outs.
    deviation: Option<f64>,
    failed: bool,
    /// No mean on this file is better.
    best: bool,
    /// Whether the best model is shown to beat it here. `None` if there is not enough to tell.
    beaten: Option<bool>,
}

impl Scores {
    pub(super) fn of(table: &Table, ranking: &Ranking) -> Self {
        let mut files = table.datasets_by_source();
        files.retain(|_, datasets| table.cell(datasets[0]).is_file());
        if files.len() < 2 {
            return Self(Vec::new());
        }
        let standings = ranking.leaderboard.iter().flat_map(|board| &board.models);
        let order = standings.map(|it| &it.model).chain(ranking.models.iter().map(|it| &it.model));
        let mut places = BTreeMap::new();
        for (place, model) in order.enumerate() {
            places.entry(model).or_insert(place);
        }
        let mut models: Vec<&ModelResults> = table.models.iter().collect();
        models.sort_by_key(|model| (places.get(&model.name).unwrap_or(&usize::MAX), &model.name));
        let on_file = |(source, datasets): (&str, Vec<usize>)| OnFile {
            source: source.to_owned(),
            models: scores(table, ranking.measure.into(), &models, &datasets),
        };
        Self(files.into_iter().map(on_file).collect())
    }

    /// For scores that came with their deviations, and not with their folds.
    pub(super) fn with_deviations(mut self, given: impl Fn(&str, &str) -> Option<f64>) -> Self {
        for OnFile { source, models } in &mut self.0 {
            for score in models.iter_mut().filter(|score| score.mean.is_some()) {
                score.deviation = score.deviation.or_else(|| given(source, &score.model));
            }
        }
        self
    }
}

fn scores(
    table: &Table,
    quantity: Quantity,
    models: &[&ModelResults],
    datasets: &[usize],
) -> Vec<Score> {
    let mut finished = Paired::of_all_models(table, quantity, datasets).models;
    finished.retain(|model| !model.has_failed_on(datasets));
    let mut samples = Samples::of(&Paired::new(table, quantity, finished, datasets));
    samples.sort();
    let pairs = Pairs::compare(&samples, true);
    let score = |model: &&ModelResults| {
        let place = samples.models.iter().position(|sample| sample.name == model.name);
        let sample = place.map(|place| &samples.models[place]);
        Score {
            model: model.name.clone(),
            mean: sample.map(|sample| sample.mean),
            deviation: sample.and_then(|sample| variance(&sample.values)).map(f64::sqrt),
            failed: model.has_failed_on(datasets),
            best: sample.is_some_and(|sample| snap(sample.mean) == snap(samples.models[0].mean)),
            beaten: (place.filter(|_| pairs.are_tested()))
                .map(|place| pairs.outcome(0, place) == Outcome::Beats),
        }
    };
    models.iter().map(score).collect()
}
