//! The models in order of one metric, and which of their differences are real.

mod figures;
mod pairs;
mod text;

#[cfg(test)]
mod simulation;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use bakeoff_shared::learn::{Metric, Named};
use serde::Serialize;

use crate::measure::Measure;
use crate::paired::{Design, Paired};
use crate::stats::{self, Estimate, Friedman, LEVEL, MIN_PAIRS};
use crate::table::{Table, Tasks};
pub(crate) use pairs::Pair;

/// The metrics that stand beside the ranked one.
pub(crate) const ALSO_SHOWN: [Metric; 4] =
    [Metric::Accuracy, Metric::F1, Metric::Kappa, Metric::RocAuc];

/// Displays as the table that ends a run, and serialises with every number behind that table.
#[derive(Clone, Debug, Serialize)]
pub struct Ranking {
    pub(crate) metric: Measure,
    pub(crate) design: Design,
    /// The data sets on which every ranked model has a result.
    pub(crate) datasets: usize,
    pub(crate) datasets_left_out: usize,
    /// The number of paired values behind each test: units, or the resamples of one file.
    pub(crate) samples: usize,
    /// The best mean first.
    pub(crate) models: Vec<Standing>,
    /// Models with too few results to compare.
    pub(crate) unranked: Vec<Unranked>,
    pub(crate) friedman: Option<Friedman>,
    /// False when there is not enough to tell. No pair has a p-value then.
    pub(crate) tested: bool,
    pub(crate) pairs: Vec<Pair>,
    /// The longest runs of models, by mean rank, in which no two differ.
    pub(crate) groups: Vec<Vec<String>>,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Standing {
    pub(crate) model: String,
    #[serde(flatten)]
    pub(crate) score: Estimate,
    pub(crate) mean_rank: f64,
    /// The means of [`ALSO_SHOWN`].
    pub(crate) also: BTreeMap<&'static str, Option<f64>>,
    /// The mean time of a task.
    pub(crate) seconds: Option<f64>,
    /// The models were tested, and none beats this one.
    pub(crate) best: bool,
    /// No other model is both better on average and faster.
    pub(crate) pareto: bool,
    #[serde(flatten)]
    pub(crate) tasks: Tasks,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Unranked {
    pub(crate) model: String,
    #[serde(flatten)]
    pub(crate) tasks: Tasks,
}

/// Ranks the table's models on the data sets where they all have a result.
pub fn ranking(table: &Table, metric: Metric) -> Ranking {
    Ranking::on(table, metric, &table.all_datasets())
}

impl Ranking {
    pub(crate) fn on(table: &Table, metric: Metric, datasets: &[usize]) -> Self {
        let measure = Measure::from(metric);
        let mut paired = Paired::of_all_models(table, measure, datasets);
        let merit =
            |model| stats::snap(measure.sign() * paired.mean(model, measure).unwrap_or(0.0));
        let mut order: Vec<_> = paired.models.iter().map(|&model| (merit(model), model)).collect();
        order.sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| a.1.name.cmp(&b.1.name)));
        paired.models = order.into_iter().map(|(_, model)| model).collect();

        let samples = paired.samples();
        let (models, count) = (paired.models.len(), samples.columns.first().map_or(0, Vec::len));
        let omnibus = samples.design == Design::Independent && models > 2 && count >= MIN_PAIRS;
        let friedman = omnibus.then(|| stats::friedman(&samples.columns)).flatten();
        let pairs = pairs::compare(&paired, &samples, friedman.is_none_or(|test| test.p < LEVEL));
        let tested = pairs.iter().any(|pair| pair.p.is_some());

        let ranks = stats::mean_ranks(&samples.columns);
        let standings = paired.models.iter().zip(&samples.columns).zip(ranks);
        let standings = standings.filter_map(|((&model, column), rank)| {
            Some(Standing {
                model: model.name.clone(),
                // Under k-fold the score comes from the pooled folds, and its spread from each.
                score: samples
                    .design
                    .estimate(column)?
                    .centred_on(paired.mean(model, measure)?)
                    .within(measure.bounds()),
                mean_rank: if metric.higher_is_better() {
                    (models + 1) as f64 - rank
                } else {
                    rank
                },
                also: ALSO_SHOWN.map(|also| (also.name(), paired.mean(model, also))).into(),
                seconds: paired.mean(model, Measure::TotalTime),
                best: tested && !pairs.iter().any(|pair| pair.loser() == Some(&model.name)),
                pareto: false,
                tasks: model.tasks_on(datasets.iter().copied()),
            })
        });
        let mut standings: Vec<Standing> = standings.collect();
        mark_pareto_front(&mut standings, measure.sign());

        let unranked = table.models.iter().filter(|m| standings.iter().all(|s| s.model != m.name));
        let mut unranked: Vec<_> = unranked
            .map(|m| Unranked {
                model: m.name.clone(),
                tasks: m.tasks_on(datasets.iter().copied()),
            })
            .collect();
        unranked.sort_by(|a, b| a.model.cmp(&b.model));
        Self {
            metric: measure,
            design: samples.design,
            datasets: paired.datasets.len(),
            datasets_left_out: datasets.len() - paired.datasets.len(),
            samples: count,
            groups: if tested {
                pairs::groups(&by_mean_rank(&standings), &pairs)
            } else {
                Vec::new()
            },
            models: standings,
            unranked,
            friedman,
            tested,
            pairs,
        }
    }
}

pub(crate) fn by_mean_rank(standings: &[Standing]) -> Vec<&Standing> {
    let mut order: Vec<&Standing> = standings.iter().collect();
    order.sort_by(|a, b| a.mean_rank.total_cmp(&b.mean_rank));
    order
}

fn mark_pareto_front(standings: &mut [Standing], sign: f64) {
    let place =
        |standing: &Standing| Some((stats::snap(sign * standing.score.mean), standing.seconds?));
    let places: Vec<(f64, f64)> = standings.iter().filter_map(place).collect();
    for standing in standings {
        standing.pareto = place(standing).is_some_and(|own| {
            !places.iter().any(|&other| other != own && other.0 >= own.0 && other.1 <= own.1)
        });
    }
}
