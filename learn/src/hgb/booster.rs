//! One sequence of stages, fitted to some of the training rows.

use std::sync::{Mutex, MutexGuard, PoisonError};

use super::HistogramBoosting;
use super::bins::Column;
use super::grow::Grower;
use super::histogram::Layout;
use super::loss::LogLoss;
use super::tree::Tree;
use crate::{Context, Metadata, Result, Seed, Training};

/// What all the boosters of a fit share.
pub(super) struct Problem<'a> {
    pub(super) settings: &'a HistogramBoosting,
    pub(super) loss: LogLoss<'a>,
    pub(super) columns: Vec<Column>,
    pub(super) layout: Layout,
    /// As many as have ever worked at once.
    idle_growers: Mutex<Vec<Grower>>,
}

impl<'a> Problem<'a> {
    pub(super) fn new(
        settings: &'a HistogramBoosting,
        training: &'a Training,
        metadata: Metadata,
        columns: Vec<Column>,
        context: &Context,
    ) -> Result<Self> {
        let loss = LogLoss::new(training, metadata, settings.balanced);
        let layout = Layout::new(&columns, context)?;
        Ok(Self { settings, loss, columns, layout, idle_growers: Mutex::default() })
    }

    fn idle_growers(&self) -> MutexGuard<'_, Vec<Grower>> {
        self.idle_growers.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) struct Booster<'a> {
    problem: &'a Problem<'a>,
    /// The rows that it learns from. It scores the others too.
    rows: Vec<u32>,
    seed: Seed,
    scores: Vec<f32>,
    probabilities: Vec<f32>,
    /// For each stage, a tree for each score.
    stages: Vec<Vec<Tree>>,
}

impl<'a> Booster<'a> {
    pub(super) fn new(problem: &'a Problem<'a>, rows: Vec<u32>, seed: Seed) -> Self {
        let loss = &problem.loss;
        let scores: Vec<_> = loss.prior().iter().flat_map(|&s| vec![s; loss.rows()]).collect();
        let mut probabilities = vec![0.0; scores.len()];
        loss.probabilities(&scores, &mut probabilities);
        Self { problem, rows, seed, scores, probabilities, stages: Vec::new() }
    }

    pub(super) fn add_stage(&mut self, context: &Context) -> Result<()> {
        let (problem, seed) = (self.problem, self.seed.nth(self.stages.len()));
        let sample = self.sample(seed.derive("rows"));
        let grow = |(): &mut (), score| {
            let mut grower = problem.idle_growers().pop().unwrap_or_default();
            let seed = seed.nth(score);
            let tree = grower.grow(problem, &self.probabilities, score, &sample, seed, context);
            problem.idle_growers().push(grower);
            tree
        };
        let trees = context.map(problem.loss.prior().len(), || (), grow)?;
        for (tree, scores) in trees.iter().zip(self.scores.chunks_mut(problem.loss.rows())) {
            tree.add_to(scores, &problem.columns);
        }
        problem.loss.probabilities(&self.scores, &mut self.probabilities);
        self.stages.push(trees);
        Ok(())
    }

    /// The weighted sum of the losses of `rows`.
    pub(super) fn loss(&self, rows: &[usize]) -> f64 {
        self.problem.loss.total(&self.probabilities, rows)
    }

    /// The trees of the first `stages`.
    pub(super) fn into_trees(mut self, stages: usize) -> Vec<Vec<Tree>> {
        self.stages.truncate(stages);
        self.stages
    }

    /// Draws each row with the probability `subsample`.
    fn sample(&self, seed: Seed) -> Vec<u32> {
        let (mut sample, subsample) = (self.rows.clone(), self.problem.settings.subsample);
        if subsample < 1.0 {
            let (limit, mut drawn) = ((subsample * u64::MAX as f64) as u64, 0);
            for &row in &self.rows {
                sample[drawn] = row;
                drawn += usize::from(seed.nth(row as usize).0 < limit);
            }
            sample.truncate(drawn);
        }
        sample
    }
}
