//! One sequence of stages, fitted to some of the training rows.

use std::sync::{Arc, PoisonError, RwLock};

use super::bins::Column;
use super::chunk::{Chunk, Summary};
use super::criterion::Criterion;
use super::grow::grow;
use super::layout::Layout;
use super::loss::LogLoss;
use super::nodes::{Grower, Workspace};
use super::pool::Pool;
use super::rows::RowSet;
use super::sums::unit;
use super::tree::Tree;
use super::{BinnedTable, HistogramBoosting};
use crate::crew::Crew;
use crate::{Context, Metadata, Result, Seed, Split, Training};

/// A tree is worth another thread for every so many cells of the table.
const CELLS_PER_THREAD: usize = if cfg!(test) { 1 << 12 } else { 1 << 17 };
/// With this many trees a stage for each thread, whole trees share out evenly enough.
const TREES_PER_THREAD: usize = 4;

/// What all the boosters of a fit share.
pub(super) struct Problem<'a> {
    pub(super) settings: &'a HistogramBoosting,
    pub(super) context: &'a Context,
    pub(super) loss: LogLoss<'a>,
    pub(super) columns: &'a [Column],
    pub(super) layout: &'a Layout,
    workspaces: Pool<Workspace>,
}

impl<'a> Problem<'a> {
    pub(super) fn new(
        settings: &'a HistogramBoosting,
        training: &'a Training,
        metadata: Metadata,
        BinnedTable { columns, layout, .. }: &'a BinnedTable,
        context: &'a Context,
    ) -> Self {
        let loss = LogLoss::new(training, metadata, settings.balanced);
        Self { settings, context, loss, columns, layout, workspaces: Pool::default() }
    }
}

pub(super) struct Booster<'a> {
    problem: &'a Problem<'a>,
    seed: Seed,
    chunks: Arc<[RwLock<Chunk>]>,
    /// For each chunk, as the last stage left it.
    summaries: Vec<Summary>,
    /// For each stage, a tree for each score.
    stages: Vec<Arc<[Tree]>>,
}

impl<'a> Booster<'a> {
    /// It learns from the fold's `train`, and its `test` validates.
    pub(super) fn new(problem: &'a Problem<'a>, fold: &Split, seed: Seed) -> Self {
        let chunks = Chunk::all(problem, fold).map(RwLock::new).collect();
        Self { problem, seed, chunks, summaries: Vec::new(), stages: Vec::new() }
    }

    /// Returns the weighted sum of the validating rows' losses after each.
    pub(super) fn add_stages(&mut self, count: usize) -> Result<Vec<f64>> {
        Crew::with(self.problem.context, |crew| (0..count).map(|_| self.add_stage(crew)).collect())
    }

    /// The trees of the first `stages`.
    pub(super) fn into_trees(mut self, stages: usize) -> Vec<Arc<[Tree]>> {
        self.stages.truncate(stages);
        self.stages
    }

    fn add_stage(&mut self, crew: &mut Crew<'_, 'a>) -> Result<f64> {
        let problem = self.problem;
        let (rows, scores) = (problem.loss.rows(), problem.loss.prior().len());
        let threads_per_tree = rows * problem.columns.len() / CELLS_PER_THREAD;
        crew.recruit(threads_per_tree.max(scores));
        if self.summaries.is_empty() {
            self.advance_chunks(Arc::default(), crew);
        }

        let samples: Vec<_> = self.summaries.iter().map(|chunk| &chunk.sample[..]).collect();
        let stage = Stage {
            problem,
            chunks: self.chunks.clone(),
            sample: samples.concat().into(),
            seed: self.seed.nth(self.stages.len()),
        };
        let unit_of = |score| unit(self.summaries.iter().map(|of| of.magnitudes[score]), rows);
        let units = (0..scores).map(|score| (score, unit_of(score)));
        let shares_each_tree = (2..=threads_per_tree).contains(&crew.size())
            && scores < TREES_PER_THREAD * crew.size();
        let trees: Result<Arc<[Tree]>> = if shares_each_tree {
            units.map(|(score, unit)| stage.tree(score, unit, Some(crew))).collect()
        } else {
            let tree = move |(score, unit)| stage.tree(score, unit, None);
            crew.map(units.collect(), tree).into_iter().collect()
        };
        let trees = trees?;
        self.stages.push(trees.clone());
        self.advance_chunks(trees, crew);
        Ok(self.summaries.iter().map(|chunk| chunk.loss).sum())
    }

    fn advance_chunks(&mut self, trees: Arc<[Tree]>, crew: &Crew<'_, 'a>) {
        let (problem, chunks) = (self.problem, self.chunks.clone());
        let seed = self.seed.nth(self.stages.len()).derive("rows");
        self.summaries = crew.map((0..chunks.len()).collect(), move |at| {
            let mut chunk = chunks[at].write().unwrap_or_else(PoisonError::into_inner);
            chunk.advance(problem, &trees, seed)
        });
    }
}

/// What the trees of one stage share.
struct Stage<'a> {
    problem: &'a Problem<'a>,
    chunks: Arc<[RwLock<Chunk>]>,
    sample: RowSet,
    seed: Seed,
}

impl<'a> Stage<'a> {
    /// The tree that moves score number `score`.
    fn tree(&self, score: usize, unit: f64, crew: Option<&Crew<'_, 'a>>) -> Result<Tree> {
        let (problem, chunks) = (self.problem, self.chunks.clone());
        problem.context.check()?;
        let mut workspace = problem.workspaces.take();
        workspace.derivatives.resize_with(problem.loss.rows(), Default::default);
        let workspace = Arc::new(workspace);
        let criterion = Criterion::new(problem.settings, problem.loss.heaviest, unit);
        let grower = Grower { problem, criterion, workspace: workspace.clone() };

        let quantise = move |at: usize| {
            let chunk = chunks[at].read().unwrap_or_else(PoisonError::into_inner);
            chunk.quantise(problem, score, unit, &workspace.derivatives);
        };
        match crew {
            Some(crew) => _ = crew.map((0..self.chunks.len()).collect(), quantise),
            None => (0..self.chunks.len()).for_each(quantise),
        }
        grow(&grower, self.sample.clone(), self.seed.nth(score), crew)
    }
}
