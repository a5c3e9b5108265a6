//! What a campaign has shown of each model on one file: how good it is, and how long it would take
//! to fit on every row.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use bakeoff_execute::Pooled;
use bakeoff_shared::learn::Prediction;
use bakeoff_shared::{DatasetId, Ladder, Status, TaskRow};
use bakeoff_store::Reader;

use super::Search;
use crate::model::Refit;
use crate::{Basis, Control, Error, Measure, NamedModel, Result, Results};

/// So many of the best models stand for the members that an ensemble will have.
const LEADERS: usize = 4;
/// The most of a budget that is kept for refitting the best model, and for the other leaders.
const MOST_FOR_BEST: f64 = 0.6;
const MOST_FOR_OTHERS: f64 = 0.1;
/// More test rows than this would not change the choice, and would take time and memory.
const ENOUGH_ROWS: usize = 40_000;
/// Time grows as the rows to a power: the least, the usual one, and the most.
const EXPONENTS: [f64; 3] = [1.05, 1.15, 2.0];
/// The growth of a shorter fit says more about the machine than about the model.
const SHORTEST_TIMED: f64 = 0.01;
/// By how much an estimate may be short.
const MARGIN: f64 = 1.15;
/// What a further thread adds to the speed of a fit.
const THREAD_GAIN: f64 = 0.6;

/// A task that succeeded.
#[derive(Clone)]
struct Trial {
    model: Arc<NamedModel>,
    position: u32,
    dataset: DatasetId,
    /// Its rung, or the number of rungs if it is on none.
    level: usize,
    /// Higher is better.
    score: f64,
    folds: usize,
    train_rows: f64,
    test_rows: usize,
    /// The CPU time of one fit.
    seconds: f64,
}

pub(super) struct Trials {
    /// In the plan's order, and so by level.
    all: Vec<Trial>,
    /// The level and the model of each task that is wanted and has not ended.
    awaited: Vec<(usize, String)>,
    refit_seconds: BTreeMap<String, f64>,
    /// How many models the choice is among.
    entrants: usize,
    rungs: usize,
    classes: usize,
}

/// Models that were all tested on the same rows.
pub(super) struct Evidence<'a> {
    trials: &'a Trials,
    /// For each model, its trial in each repetition.
    models: Vec<Vec<&'a Trial>>,
}

/// How long [`Results::fit`] should be left, of a budget of `whole`. `None` while there is nothing to
/// choose.
pub(crate) fn time_to_fit(
    database: &Path,
    whole: Duration,
    threads: NonZeroUsize,
) -> Option<Duration> {
    let results = Results::open(database).ok()?;
    let source = results.campaign().sources().next()?;
    let (trials, file) =
        (Trials::read(&results, source, threads).ok()?, results.campaign().file(source)?);
    let most = MOST_FOR_BEST * whole.as_secs_f64();
    let evidence = trials.evidence(most)?;
    let learners = || evidence.first_trials().filter(|trial| !trial.is_baseline());
    learners().next()?;
    let mut leaders = trials.leaders(learners(), most).map(|trial| trials.seconds(trial));
    let best = leaders.next().unwrap_or(most);
    let others = leaders.sum::<f64>().min(MOST_FOR_OTHERS * whole.as_secs_f64());
    let reading = 3e-8 * (file.rows * file.columns) as f64;
    Duration::try_from_secs_f64(reading + evidence.seconds_to_select() + best + others).ok()
}

impl Trial {
    /// By no more than the standard error of a proportion.
    fn is_close_behind(&self, leader: &Self) -> bool {
        leader.score - self.score
            <= (self.score * (1.0 - self.score) / self.test_rows as f64).sqrt()
    }

    fn is_baseline(&self) -> bool {
        self.model.pipeline.is_baseline()
    }
}

fn is_eligible(NamedModel { pipeline, .. }: &NamedModel) -> bool {
    pipeline.python().is_none() && pipeline.members().is_none()
}

impl Trials {
    pub(super) fn read(results: &Results, source: &str, threads: NonZeroUsize) -> Result<Self> {
        let (campaign, ladder) = (results.campaign(), results.campaign().plan().ladder());
        let file = campaign.file(source).ok_or_else(|| Error::UnknownSource(source.to_owned()))?;
        let rungs = ladder.map_or(0, |ladder| ladder.rungs().len());
        let metric = ladder.map_or(Measure::ROC_AUC, Ladder::metric);
        let trial = |row: &TaskRow| {
            let times = row.times.filter(|_| row.source == source && row.status == Status::Ok)?;
            let (folds, training) = (row.folds.len(), times.train / (times.train + times.test));
            Some(Trial {
                model: campaign.named_model(row.model)?.clone(),
                position: row.position,
                dataset: row.dataset,
                level: rungs.min(row.repetition as usize),
                score: row.measures[metric].unwrap_or(0.0),
                folds,
                train_rows: row.n_train?.max(1) as f64,
                test_rows: row.n_test? as usize,
                seconds: (times.cpu * training / folds as f64).max(1e-6),
            })
        };
        let mut all = Vec::new();
        results.for_each_task(|row| all.extend(trial(row)))?;
        let awaited = results.read(Reader::awaited)?.into_iter();
        let awaited = awaited.filter_map(|position| campaign.plan().get(position));
        let awaited = awaited.map(|(_, address)| (address.repetition as usize, address.model));

        let speed = 1.0 + THREAD_GAIN * (threads.get() - 1) as f64;
        let estimate = |model: &Arc<NamedModel>| {
            let own = all.iter().filter(|trial| trial.model.name == model.name);
            Some((model.name.clone(), seconds_on(file.rows, own)? / speed))
        };
        Ok(Self {
            awaited: awaited.collect(),
            refit_seconds: campaign.named_models().iter().filter_map(estimate).collect(),
            entrants: campaign.named_models().iter().filter(|it| is_eligible(it)).count(),
            all,
            rungs,
            classes: file.classes.len(),
        })
    }

    fn seconds(&self, trial: &Trial) -> f64 {
        self.refit_seconds.get(&trial.model.name).copied().unwrap_or(0.0)
    }

    /// The best of those that could be refitted in `seconds`.
    fn leaders<'a>(
        &self,
        trials: impl Iterator<Item = &'a Trial>,
        seconds: f64,
    ) -> impl Iterator<Item = &'a Trial> {
        let mut affordable: Vec<_> = trials.filter(|it| self.seconds(it) <= seconds).collect();
        affordable.sort_by(|a, b| b.score.total_cmp(&a.score));
        affordable.into_iter().take(LEADERS)
    }

    /// That of the highest level that is far enough along: it has the model that led on the level
    /// below, or one about as good. Only models that could be refitted in `seconds` count.
    pub(super) fn evidence(&self, seconds: f64) -> Option<Evidence<'_>> {
        let at =
            |level| self.all.iter().filter(move |it| it.level == level && is_eligible(&it.model));
        let is_ready = |&level: &usize| {
            let leaders: Vec<_> = self.leaders(at(level - 1), seconds).collect();
            let has_ended = |it: &Trial| !self.awaited.contains(&(level, it.model.name.clone()));
            at(level).any(|it| !it.is_baseline())
                && (leaders.is_empty()
                    || leaders.iter().any(|it| has_ended(it) && it.is_close_behind(leaders[0])))
        };
        self.evidence_of(at((1..=self.rungs).take_while(is_ready).last().unwrap_or(0)))
    }

    /// That of one model alone, if the campaign has it just as it is.
    pub(super) fn of_model<'a>(&'a self, model: &'a NamedModel) -> Option<Evidence<'a>> {
        let own = self.all.iter().filter(move |trial| *trial.model == *model);
        let level = own.clone().next_back()?.level;
        self.evidence_of(own.filter(move |trial| trial.level == level))
    }

    /// The models of the fullest repetition, with the repetitions that all of them have.
    fn evidence_of<'a>(&'a self, trials: impl Iterator<Item = &'a Trial>) -> Option<Evidence<'a>> {
        let trials: Vec<_> = trials.collect();
        let repetitions = || trials.chunk_by(|a, b| a.dataset == b.dataset);
        let fullest = repetitions().rev().max_by_key(|repetition| repetition.len())?;
        let names = |own: &[&'a Trial]| Vec::from_iter(own.iter().map(|it| &it.model.name));
        let alike = repetitions().filter(|repetition| names(repetition) == names(fullest));
        let alike = alike.take(ENOUGH_ROWS.div_ceil(fullest[0].test_rows.max(1)));
        let of_model = |model: usize| alike.clone().map(|repetition| repetition[model]).collect();
        Some(Evidence { trials: self, models: (0..fullest.len()).map(of_model).collect() })
    }
}

/// Carries on the slowest growth that a model's time has shown, since noise can make any one step
/// look steep.
fn seconds_on<'a>(rows: usize, trials: impl DoubleEndedIterator<Item = &'a Trial>) -> Option<f64> {
    let mut trials = trials.rev();
    let last = trials.next()?;
    let exponents = trials.filter(|it| it.train_rows <= last.train_rows / 2.0).map(|smaller| {
        (last.seconds / smaller.seconds).ln() / (last.train_rows / smaller.train_rows).ln()
    });
    let [least, usual, most] = EXPONENTS;
    let exponent = match last.seconds < SHORTEST_TIMED {
        true => least,
        false => exponents.reduce(f64::min).map_or(usual, |it| it.clamp(least, most)),
    };
    Some(MARGIN * last.seconds * (rows as f64 / last.train_rows).powf(exponent))
}

impl Evidence<'_> {
    pub(super) fn len(&self) -> usize {
        self.models.len()
    }

    pub(super) fn model(&self, at: usize) -> &NamedModel {
        &self.models[at][0].model
    }

    pub(super) fn train_rows(&self) -> u64 {
        self.models[0][0].train_rows as u64
    }

    fn first_trials(&self) -> impl Iterator<Item = &Trial> {
        self.models.iter().map(|trials| trials[0])
    }

    /// Each model's share of `seconds`, were it refitted.
    pub(super) fn prices(&self, seconds: f64) -> Vec<f64> {
        self.first_trials().map(|it| self.trials.seconds(it) / seconds.max(1e-9)).collect()
    }

    /// The best model at no more than `price`, or else the cheapest that learns anything.
    pub(super) fn best_within(&self, prices: &[f64], price: f64) -> usize {
        let learners = || (0..self.len()).filter(|&at| !self.models[at][0].is_baseline());
        let score = |at: usize| self.models[at][0].score;
        let best = learners()
            .filter(|&at| prices[at] <= price)
            .max_by(|&a, &b| score(a).total_cmp(&score(b)));
        best.or_else(|| learners().min_by(|&a, &b| prices[a].total_cmp(&prices[b]))).unwrap_or(0)
    }

    /// Roughly, for selecting a blend and cross-fitting it.
    pub(super) fn seconds_to_select(&self) -> f64 {
        let rows: usize = self.models[0].iter().map(|trial| trial.test_rows).sum();
        let scores = (rows * self.trials.classes) as f64;
        self.len() as f64 * (5e-7 * scores.min(6e4) + 2e-8 * scores)
    }

    pub(super) fn search(&self, basis: Basis, prices: &[f64]) -> Search {
        let (first, Trials { awaited, entrants, rungs, .. }) = (self.models[0][0], self.trials);
        let too_slow = (0..self.len()).filter(|&at| prices[at] > 1.0);
        let unreached = awaited.iter().filter(|(level, _)| *level == first.level).count();
        Search {
            basis,
            candidates: *entrants,
            compared: self.len(),
            unreached: unreached.min(entrants - self.len()),
            too_slow: too_slow.map(|at| self.model(at).name.clone()).collect(),
            train_rows: self.train_rows(),
            folds: first.folds,
            repetitions: self.models[0].len(),
            is_on_rung: first.level < *rungs,
        }
    }

    pub(super) fn pool(
        &self,
        results: &Results,
        refit: &Refit,
        control: &mut Control,
    ) -> Result<Pooled> {
        let mut members = Vec::new();
        for trials in &self.models {
            let mut own =
                results.members(trials.iter().map(|trial| trial.position), control)?.into_iter();
            let unstored = || Error::NoPredictions(trials[0].model.name.clone());
            let mut member = own.next().ok_or_else(unstored)?;
            member.folds.extend(own.flat_map(|later| later.folds));
            let fold_rows = member.folds.first().map_or(1, |fold| fold.rows.len());
            member.folds.truncate(ENOUGH_ROWS.div_ceil(fold_rows));
            members.push(member);
        }
        Pooled::new(&members, refit.weights.as_deref())
            .map_err(|error| Error::Fit(error.to_string()))
    }

    /// The first model's own classes and scores.
    pub(super) fn lone_prediction(
        &self,
        results: &Results,
        refit: &Refit,
        control: &mut Control,
    ) -> Result<(Pooled, Prediction)> {
        let pooled = self.pool(results, refit, control)?;
        let prediction =
            Prediction { labels: pooled.first_answers.clone(), scores: pooled.scores[0].clone() };
        Ok((pooled, prediction))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ModelChoice;

    /// Each is the training rows and the seconds that they took.
    fn estimate(timings: &[(f64, f64)], rows: usize) -> f64 {
        let model = Arc::new(ModelChoice::from("nb").resolve().expect("it is built in"));
        let trial = |&(train_rows, seconds): &(f64, f64)| Trial {
            model: model.clone(),
            position: 0,
            dataset: DatasetId([0; 16]),
            level: 0,
            score: 0.0,
            folds: 1,
            train_rows,
            test_rows: 1,
            seconds,
        };
        seconds_on(rows, Vec::from_iter(timings.iter().map(trial)).iter()).unwrap_or(f64::NAN)
            / MARGIN
    }

    #[test]
    fn a_refits_time_follows_steady_growth_and_not_one_slow_step() {
        let quadratic = [(1e3, 0.1), (4e3, 1.6), (16e3, 25.6)];
        assert!((estimate(&quadratic, 32_000) - 102.4).abs() < 1e-6);
        let linear_but_for_noise = [(1e3, 0.1), (4e3, 0.2), (16e3, 1.6)];
        assert!((3.2..3.4).contains(&estimate(&linear_but_for_noise, 32_000)));
    }
}
