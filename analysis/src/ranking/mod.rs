//! The models in order of one measure, and which of their differences are real.

mod against;
mod answer;
mod caveats;
mod costs;
mod equivalence;
mod figures;
mod groups;
mod leaderboard;
mod pairs;
mod ranked;
mod table;
mod terminal;
mod text;
mod thresholds;
mod verdict;

#[cfg(test)]
mod properties;
#[cfg(test)]
mod simulation;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};

use bakeoff_shared::learn::Measure;
use serde::Serialize;

use crate::conditions::Conditions;
use crate::paired::Paired;
use crate::quantity::Quantity;
use crate::samples::{self, Basis, Design, Samples};
use crate::stats::{self, Friedman};
use crate::table::{Census, ModelResults, Table, Tasks};
use against::Against;
pub use against::Question;
pub(crate) use answer::Answer;
use caveats::Caveats;
use costs::CostBasis;
use equivalence::Equivalence;
use groups::Groups;
pub(crate) use leaderboard::BOOTSTRAP_ROUNDS;
use leaderboard::Leaderboard;
pub(crate) use pairs::{Outcome, Pairs};
pub use ranked::RankedModel;
use ranked::mark_pareto_front;
use thresholds::Thresholds;
use verdict::Verdict;

/// The measures that stand beside the ranked one.
pub(crate) const ALSO_SHOWN: [Measure; 4] =
    [Measure::ACCURACY, Measure::F1, Measure::KAPPA, Measure::ROC_AUC];

/// The models in order of one measure, with what the tests say of their differences.
///
/// Displays as the answer and the table that end a run, and serialises with every number behind them.
/// With a width, as in `{ranking:80}`, the text is wrapped to it.
#[derive(Clone, Debug, Serialize)]
pub struct Ranking {
    #[serde(rename = "metric")]
    pub(crate) measure: Measure,
    #[serde(skip_serializing_if = "Option::is_none")]
    costs: Option<CostBasis>,
    pub(crate) design: Design,
    /// The data sets on which every ranked model has a result.
    datasets: usize,
    datasets_left_out: usize,
    /// The number of paired values behind each test: units, or the resamples of one file.
    samples: usize,
    /// What the intervals allow for.
    #[serde(rename = "intervals_over")]
    basis: Basis,
    /// The best mean first.
    pub(crate) models: Vec<RankedModel>,
    /// Models with too few results to compare.
    pub(crate) unranked: Vec<Unranked>,
    friedman: Option<Friedman>,
    /// False when there is not enough to tell. No pair has a p-value then.
    tested: bool,
    pairs: Pairs,
    /// Two models share a group exactly when they cannot be told apart.
    groups: Groups,
    verdict: Option<Verdict>,
    #[serde(skip_serializing_if = "Option::is_none")]
    thresholds: Option<Thresholds>,
    /// Where each model leads. The ranking of one source among several has none.
    pub(crate) conditions: Conditions,
    #[serde(flatten)]
    caveats: Caveats,
    /// Over several files.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) leaderboard: Option<Leaderboard>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) against: Option<Against>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) equivalence: Option<Equivalence>,
    /// The name of the only source, if that is a file.
    #[serde(skip)]
    file: Option<String>,
    #[serde(skip)]
    pub(crate) failure_word: &'static str,
    /// The ranking of one source among several has none.
    #[serde(skip)]
    pub(crate) answer: Option<Box<Answer>>,
    /// Whether the answer goes by the leaderboard, which then covers every source, and not by the means.
    #[serde(skip)]
    goes_by_wins: bool,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Unranked {
    pub(crate) model: String,
    #[serde(flatten)]
    tasks: Tasks,
    #[serde(skip_serializing_if = "Option::is_none")]
    full_name: Option<String>,
}

impl Ranking {
    /// Ranks the table's models by its measure, on the data sets where they all have a result.
    #[doc(hidden)]
    pub fn of(mut table: Table) -> Self {
        let census = table.census.take();
        Self::overall(&table, table.measure, census)
    }

    /// The measure that the models are ranked by.
    pub fn measure(&self) -> Measure {
        self.measure
    }

    /// The models that have enough results to be compared, with the best mean first.
    pub fn models(&self) -> &[RankedModel] {
        &self.models
    }

    /// The model with the best mean, if any has a result.
    pub fn leader(&self) -> Option<&RankedModel> {
        self.models.first()
    }

    /// Whether there was enough to test the models against each other.
    pub fn is_tested(&self) -> bool {
        self.tested
    }

    /// The other models that cannot be told from the leader: all of them, if nothing was tested.
    pub fn level_with_leader(&self) -> impl Iterator<Item = &RankedModel> {
        let level = self.verdict.iter().flat_map(|verdict| &verdict.level_with_leader);
        level.filter_map(|name| self.models.iter().find(|ranked| ranked.model == *name))
    }

    /// Whether the leader is shown to beat guessing. `None` if there is not enough to tell.
    pub fn beats_guessing(&self) -> Option<bool> {
        self.verdict.as_ref()?.guessing.is_beaten
    }

    /// The flaws in how the files were split, which can make these scores mislead.
    pub fn warnings(&self) -> &[String] {
        &self.caveats.warnings
    }

    /// Over the whole table. `census` has every value of `measure`.
    pub(crate) fn overall(table: &Table, measure: Measure, census: Option<Census>) -> Self {
        let datasets = table.all_datasets();
        let paired = Paired::of_all_models(table, measure.into(), &datasets);
        let is_needed = table.thinning.one_in().is_some() && paired.units().len() > 1;
        let (mut ranking, samples) = match census.filter(|_| is_needed && table.races.is_none()) {
            None => {
                let mut samples = Samples::of(&paired);
                (Self::new(&paired, measure, &mut samples, &datasets, |it| it.tasks), samples)
            }
            Some(census) => Self::exact(&paired, measure, census, &datasets),
        };
        let samples = ranking.add_leaderboard(table, samples);
        ranking.conditions = Conditions::of(&paired, ranking.deciding_pairs().names());
        if measure == table.measure {
            (ranking.against, ranking.equivalence) = table.question.answer(&samples, &paired);
        }
        ranking.answer = Some(Box::new(Answer::of(&ranking, &paired)));
        ranking
    }

    fn exact<'t>(
        paired: &Paired<'t>,
        measure: Measure,
        census: Census,
        datasets: &[usize],
    ) -> (Self, Samples<'t>) {
        let models: Vec<usize> = paired.models.iter().map(|it| paired.table.place_of(it)).collect();
        let cases = census.into_complete_cases(&models);
        let mut samples = Samples::of_units(paired, cases.columns);
        let mut ranking = Self::new(paired, measure, &mut samples, datasets, |model| model.tasks);
        (ranking.datasets, ranking.datasets_left_out) = (cases.datasets, cases.left_out);
        ranking.caveats.set_exact();
        (ranking, samples)
    }

    /// Over some of the data sets.
    pub(crate) fn on(table: &Table, measure: Measure, datasets: &[usize]) -> Self {
        let paired = Paired::of_all_models(table, measure.into(), datasets);
        Self::new(&paired, measure, &mut Samples::of(&paired), datasets, |model| {
            model.tasks_on(datasets)
        })
    }

    fn new(
        paired: &Paired,
        measure: Measure,
        samples: &mut Samples,
        datasets: &[usize],
        tasks: impl Fn(&ModelResults) -> Tasks,
    ) -> Self {
        samples.sort();
        let columns: Vec<&[f64]> = samples.models.iter().map(|sample| &sample.values[..]).collect();
        let (friedman, pairs) = Pairs::after_omnibus(samples);
        let tested = pairs.are_tested();

        let (sign, ranks) = (samples.quantity.sign(), stats::mean_ranks(&columns));
        let also = ALSO_SHOWN.map(|also| (also.name(), samples::means(paired, also)));
        let costs = CostBasis::of(paired);
        let ranked = samples.models.iter().enumerate().filter_map(|(place, sample)| {
            let (model, rank) = (paired.table.model(sample.name)?, ranks[place]);
            let own = |(name, means): &(_, HashMap<_, _>)| (*name, means.get(sample.name).copied());
            Some(RankedModel {
                model: model.name.clone(),
                score: samples.estimate(sample),
                total_cost: costs.as_ref().and_then(|costs| costs.total(sample.mean)),
                mean_rank: if sign > 0.0 { (columns.len() + 1) as f64 - rank } else { rank },
                also: also.iter().map(own).collect(),
                seconds: paired.mean(model, Quantity::TotalTime),
                best: tested && pairs.rivals(place, Outcome::Loses).next().is_none(),
                pareto: false,
                tasks: tasks(model),
                rating: None,
                full_name: model.full_name.clone(),
                role: model.role,
            })
        });
        let mut models: Vec<RankedModel> = ranked.collect();
        mark_pareto_front(&mut models, sign);

        let names: HashSet<&str> = models.iter().map(RankedModel::name).collect();
        let unranked = paired.table.models.iter().filter(|model| !names.contains(&*model.name));
        let mut unranked: Vec<_> = unranked
            .map(|model| Unranked {
                model: model.name.clone(),
                tasks: tasks(model),
                full_name: model.full_name.clone(),
            })
            .collect();
        unranked.sort_by(|a, b| a.model.cmp(&b.model));
        Self {
            measure,
            costs,
            design: samples.design,
            datasets: paired.datasets.len(),
            datasets_left_out: datasets.len() - paired.datasets.len(),
            samples: samples.len(),
            basis: samples.basis,
            groups: match tested {
                true => Groups::new(&models, &by_mean_rank(&models), &pairs),
                false => Groups::default(),
            },
            conditions: Conditions::default(),
            verdict: Verdict::new(paired, measure, &models, &pairs),
            thresholds: Thresholds::of(paired, &models, &pairs),
            caveats: Caveats::new(paired, measure, datasets),
            failure_word: paired.table.failure_word(),
            answer: None,
            goes_by_wins: false,
            leaderboard: None,
            against: None,
            equivalence: None,
            file: match paired.table.sources_of(datasets)[..] {
                [only] if paired.table.cell(datasets[0]).is_file() => Some(only.to_owned()),
                _ => None,
            },
            models,
            unranked,
            friedman,
            tested,
            pairs,
        }
    }
}

/// The models' places, in order of mean rank.
fn by_mean_rank(models: &[RankedModel]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..models.len()).collect();
    order.sort_by(|&a, &b| models[a].mean_rank.total_cmp(&models[b].mean_rank));
    order
}
