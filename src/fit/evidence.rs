//! The trials that a choice is made from.

use bakeoff_execute::Pooled;

use super::CandidateSearch;
use super::trials::{Trial, Trials};
use crate::{Basis, Control, Error, NamedModel, Result, Results};

/// More test rows than this would not change the choice, and would take time and memory.
const ENOUGH_ROWS: usize = 40_000;

/// Models that were all tested on the same rows.
pub(super) struct Evidence<'a> {
    trials: &'a Trials,
    /// For each model, its trial in each repetition.
    models: Vec<Vec<&'a Trial>>,
}

impl<'a> Evidence<'a> {
    /// The models of the fullest repetition, with the repetitions that all of them have.
    pub(super) fn of(
        trials: &'a Trials,
        of_one_level: impl Iterator<Item = &'a Trial>,
    ) -> Option<Self> {
        let of_one_level: Vec<_> = of_one_level.collect();
        let repetitions = || of_one_level.chunk_by(|a, b| a.dataset == b.dataset);
        let fullest = repetitions().rev().max_by_key(|repetition| repetition.len())?;
        let names = |own: &[&'a Trial]| Vec::from_iter(own.iter().map(|it| &it.model.name));
        let alike = repetitions().filter(|repetition| names(repetition) == names(fullest));
        let alike = alike.take(ENOUGH_ROWS.div_ceil(fullest[0].test_rows.max(1)));
        let of_model = |model: usize| alike.clone().map(|repetition| repetition[model]).collect();
        Some(Self { trials, models: (0..fullest.len()).map(of_model).collect() })
    }

    pub(super) fn len(&self) -> usize {
        self.models.len()
    }

    pub(super) fn model(&self, at: usize) -> &NamedModel {
        &self.models[at][0].model
    }

    pub(super) fn train_rows(&self) -> u64 {
        self.models[0][0].train_rows as u64
    }

    pub(super) fn first_trials(&self) -> impl Iterator<Item = &Trial> {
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

    pub(super) fn search(&self, basis: Basis, prices: &[f64]) -> CandidateSearch {
        let (first, Trials { awaited, candidates, rungs, .. }) = (self.models[0][0], self.trials);
        let too_slow = (0..self.len()).filter(|&at| prices[at] > 1.0);
        let unreached = awaited.iter().filter(|(level, _)| *level == first.level).count();
        CandidateSearch {
            basis,
            candidates: *candidates,
            compared: self.len(),
            unreached: unreached.min(candidates - self.len()),
            too_slow: too_slow.map(|at| self.model(at).name.clone()).collect(),
            train_rows: self.train_rows(),
            folds: first.folds,
            repetitions: self.models[0].len(),
            is_on_rung: first.level < *rungs && !awaited.is_empty(),
        }
    }

    /// Their predictions. `weights` has one for each row of the file.
    pub(super) fn pool(
        &self,
        results: &Results,
        weights: Option<&[f64]>,
        control: &mut Control,
    ) -> Result<Pooled> {
        let mut members = Vec::new();
        for trials in &self.models {
            let positions: Vec<_> = trials.iter().map(|trial| trial.position).collect();
            let mut own = results.members(&positions, control)?.into_iter();
            let unstored = || Error::NoPredictions(trials[0].model.name.clone());
            let mut member = own.next().ok_or_else(unstored)?;
            member.folds.extend(own.flat_map(|later| later.folds));
            let fold_rows = member.folds.first().map_or(1, |fold| fold.rows.len());
            member.folds.truncate(ENOUGH_ROWS.div_ceil(fold_rows));
            members.push(member);
        }
        Pooled::new(&members, weights).map_err(|error| Error::Fit(error.to_string()))
    }
}
