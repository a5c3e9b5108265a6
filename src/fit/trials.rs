//! What a campaign has shown of each model on one file: how good it is, and how long it would take
//! to fit on every row.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::sync::Arc;

use bakeoff_shared::{DatasetId, Ladder, Status, TaskRow};
use bakeoff_store::Reader;

use super::evidence::Evidence;
use super::timing::refit_seconds;
use crate::{Error, Measure, NamedModel, Result, Results};

/// So many of the best models stand for the members that an ensemble will have.
const LEADERS: usize = 4;

/// A task that succeeded.
pub(super) struct Trial {
    pub(super) model: Arc<NamedModel>,
    pub(super) position: u32,
    pub(super) dataset: DatasetId,
    /// Its rung, or the number of rungs if it is on none.
    pub(super) level: usize,
    /// Higher is better.
    pub(super) score: f64,
    pub(super) folds: usize,
    pub(super) train_rows: f64,
    pub(super) test_rows: usize,
    /// The CPU time of one fit.
    pub(super) seconds: f64,
}

pub(super) struct Trials {
    /// In the plan's order, and so by level.
    all: Vec<Trial>,
    /// The level and the model of each task that is wanted and has not ended.
    pub(super) awaited: Vec<(usize, String)>,
    refit_seconds: BTreeMap<String, f64>,
    /// How many models the choice is among.
    pub(super) candidates: usize,
    pub(super) rungs: usize,
    pub(super) classes: usize,
}

impl Trial {
    /// By no more than the standard error of a proportion. Unlike the rule that stops a model on a
    /// rung, it makes no allowance for unequal classes, and so asks for a closer score.
    fn is_close_behind(&self, leader: &Self) -> bool {
        leader.score - self.score
            <= (self.score * (1.0 - self.score) / self.test_rows as f64).sqrt()
    }

    pub(super) fn is_baseline(&self) -> bool {
        self.model.pipeline.is_baseline()
    }
}

/// Whether the model may be chosen.
pub(super) fn is_eligible(NamedModel { pipeline, .. }: &NamedModel) -> bool {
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

        let estimate = |model: &Arc<NamedModel>| {
            let own = all.iter().filter(|trial| trial.model.name == model.name);
            Some((model.name.clone(), refit_seconds(file.rows, threads, own)?))
        };
        Ok(Self {
            awaited: awaited.collect(),
            refit_seconds: campaign.named_models().iter().filter_map(estimate).collect(),
            candidates: campaign.named_models().iter().filter(|it| is_eligible(it)).count(),
            all,
            rungs,
            classes: file.classes.len(),
        })
    }

    /// How long the trial's model would take to fit on every row.
    pub(super) fn seconds(&self, trial: &Trial) -> f64 {
        self.refit_seconds.get(&trial.model.name).copied().unwrap_or(0.0)
    }

    /// The best of those that could be refitted in `seconds`.
    pub(super) fn leaders<'a>(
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
        Evidence::of(self, at((1..=self.rungs).take_while(is_ready).last().unwrap_or(0)))
    }

    /// That of one model alone, if the campaign has it just as it is.
    pub(super) fn of_model<'a>(&'a self, model: &'a NamedModel) -> Option<Evidence<'a>> {
        let own = self.all.iter().filter(move |trial| *trial.model == *model);
        let level = own.clone().next_back()?.level;
        Evidence::of(self, own.filter(move |trial| trial.level == level))
    }
}
