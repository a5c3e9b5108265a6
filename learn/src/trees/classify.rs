//! Forests of Gini trees (Breiman, 2001).

use super::columns::{Columns, Sorted};
use super::criterion::Grid;
use super::draws::bootstrap;
use super::extra::ExtraGrower;
use super::gini::{BinaryGini, Gini, Impurity};
use super::grow::Grower;
use super::tree::Tree;
use super::votes::{FittedForest, VotingTree};
use super::{Limits, relative_weights};
use crate::{Context, Input, Learner, Metadata, Model, Result, Seed, Training};

/// A forest's checked parameters. A single tree is a forest of one, without the bootstrap.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Forest {
    pub(crate) trees: usize,
    pub(crate) cuts: Cuts,
    pub(crate) bootstrap: bool,
    pub(crate) balanced: bool,
    pub(crate) limits: Limits,
}

/// Which cuts of a feature a node tries.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Cuts {
    All,
    OneAtRandom,
}

impl Learner for Forest {
    fn fit(&self, training: Training, seed: Seed, context: &Context) -> Result<Box<dyn Model>> {
        self.fit_with(training, Metadata::default(), seed, context)
    }

    fn fit_with(
        &self,
        training: Training,
        metadata: Metadata,
        seed: Seed,
        context: &Context,
    ) -> Result<Box<dyn Model>> {
        let draws = Draws {
            weights: on_a_grid(relative_weights(training, metadata, self.balanced)),
            rows: self.bootstrap.then(|| seed.derive("rows")),
            features: seed.derive("features"),
        };
        let trees = match (self.cuts, training.classes) {
            (Cuts::All, 2) => self.grow::<BinaryGini>(training, &draws, context)?,
            (Cuts::All, _) => self.grow::<Gini>(training, &draws, context)?,
            (Cuts::OneAtRandom, _) => self.grow_at_random(training, &draws, context)?,
        };
        Ok(Box::new(FittedForest { trees, classes: training.classes }))
    }

    fn accepts(&self, input: Input) -> bool {
        input == Input::Weights
    }
}

impl Forest {
    fn grow<'a, C: Impurity<'a>>(
        &self,
        training: Training<'a>,
        draws: &Draws,
        context: &Context,
    ) -> Result<Vec<VotingTree>> {
        let Training { x, y, classes } = training;
        let data = Sorted::new(Columns::new(x), y.len());
        let scratch = || {
            let grower = Grower::new(&data, self.limits, C::new(y, classes));
            let counts = vec![1.0; y.len().next_power_of_two()];
            (grower, counts, Tree::default(), vec![[0; 2]; y.len()], Vec::new())
        };
        context.map(self.trees, scratch, |(grower, counts, tree, spans, votes), index| {
            grower.criterion.weigh(draws.sample(index, &mut counts[..y.len()]));
            votes.clear();
            grower.grow(
                counts,
                draws.features.nth(index),
                tree,
                #[inline(always)]
                |criterion, leaf| {
                    let first = votes.len() as u32;
                    criterion.vote(leaf.rows, leaf.sum, votes);
                    spans[leaf.id as usize] = [first, votes.len() as u32];
                },
            );
            Ok(VotingTree {
                tree: tree.clone(),
                spans: spans[..tree.leaves()].to_vec(),
                votes: votes.clone(),
            })
        })
    }

    fn grow_at_random(
        &self,
        Training { x, y, .. }: Training,
        draws: &Draws,
        context: &Context,
    ) -> Result<Vec<VotingTree>> {
        let columns = Columns::new(x);
        let mut by_class: Vec<_> = (0..y.len() as u32).collect();
        by_class.sort_by_key(|&row| y[row as usize]);
        let scratch =
            || (ExtraGrower::new(&columns, y, &by_class, self.limits), vec![1.0; y.len()]);
        context.map(self.trees, scratch, |(grower, counts), index| {
            Ok(grower.grow(draws.sample(index, counts).collect(), draws.features.nth(index)))
        })
    }
}

/// What sets one tree apart from the next.
struct Draws {
    weights: Vec<f64>,
    /// `None` if every tree takes every row.
    rows: Option<Seed>,
    features: Seed,
}

impl Draws {
    /// Updates how often each row is in the tree, from all ones at first, and gives each row's
    /// weight there. A row that is drawn several times is not copied, but weighs more.
    fn sample(&self, tree: usize, counts: &mut [f32]) -> impl Iterator<Item = f64> {
        if let Some(seed) = self.rows {
            bootstrap(seed.nth(tree), counts);
        }
        counts.iter().zip(&self.weights).map(|(&count, weight)| f64::from(count) * weight)
    }
}

/// The grid has room for a bootstrap that draws the heaviest row every time.
fn on_a_grid(weights: Vec<f64>) -> Vec<f64> {
    let grid = Grid::new(weights.len() as f64 * weights.iter().copied().fold(1.0, f64::max));
    weights.into_iter().map(|weight| grid.round_weight(weight)).collect()
}
