//! Forests of Gini trees (Breiman, 2001).
//!
//! There are two ways to grow the same tree. [`descent`] reads only the features that a node draws,
//! and counts in integers. [`Grower`] keeps the rows sorted by every feature. That is quicker where
//! nodes read most features, and it adds weighted rows in the order that defines their rounding.

mod descent;
mod exact;
mod extra;
mod gini;
mod histogram;
mod lanes;
mod large;
mod movers;
mod network;
pub(super) mod peel;
mod ranks;
mod sampling;
mod small;
mod table;
mod tally;
#[cfg(test)]
mod tests;
mod votes;

use descent::{Descent, Sample, Splitter};
use exact::ExactSplitter;
use extra::RandomSplitter;
use gini::{BinaryGini, Gini, Impurity};
use lanes::Isa;
use peel::Peeler;
use ranks::Ranked;
use sampling::{ByClass, Draws};
use table::Table;
use tally::Rules;
use votes::{Ballots, FittedForest, VotingTree};

use super::Limits;
use super::columns::{Columns, Sorted, narrow};
use super::criterion::Keys;
use super::grow::Grower;
use super::tree::Tree;
use crate::{Context, Error, Input, Learner, Metadata, Model, Result, Seed, Training};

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
    fn fit_with(
        &self,
        training: Training,
        metadata: Metadata,
        seed: Seed,
        context: &Context,
    ) -> Result<Box<dyn Model>> {
        if training.classes > Sample::MOST_CLASSES {
            let most = Sample::MOST_CLASSES;
            return Err(Error::Failed(format!("a tree takes at most {most} classes")));
        }
        let draws = Draws::new(self, training, metadata, seed);
        let trees = if self.presorts(training, &draws) {
            self.grow_presorted(training, &draws, context)
        } else {
            self.grow_depth_first(training, &draws, context)
        }?;
        Ok(Box::new(FittedForest { trees, classes: training.classes }))
    }

    fn accepts(&self, input: Input) -> bool {
        input == Input::Weights
    }
}

impl Forest {
    fn presorts(&self, training: Training, draws: &Draws) -> bool {
        let (rows, features) = training.x.dim();
        let is_quicker = features <= 2 || self.limits.features_tried(features) == features;
        let is_needed = draws.weights().is_some() || rows > ranks::MOST_ROWS;
        matches!(self.cuts, Cuts::All) && (is_quicker || is_needed)
    }

    fn rules(&self, rows: usize, classes: usize) -> Rules {
        let least = self.limits.min_samples_leaf;
        Rules { keys: Keys::new(rows), is_binary: classes == 2, least }
    }

    fn grow_presorted(
        &self,
        training: Training,
        draws: &Draws,
        context: &Context,
    ) -> Result<Vec<VotingTree>> {
        match training.classes {
            2 => self.grow_by::<BinaryGini>(training, draws, context),
            _ => self.grow_by::<Gini>(training, draws, context),
        }
    }

    fn grow_by<'a, C: Impurity<'a>>(
        &self,
        Training { x, y, classes }: Training<'a>,
        draws: &Draws,
        context: &Context,
    ) -> Result<Vec<VotingTree>> {
        let data = Sorted::new(Columns::new(x), y.len());
        let (weights, rules) = (draws.weights(), self.rules(y.len(), classes));
        let has_exact_sums = classes == 2 || weights.is_none();
        let peels = has_exact_sums && y.len() >= peel::FEWEST_ROWS && classes <= peel::MOST_CLASSES;
        let scratch = || {
            let mut grower = Grower::new(&data, self.limits, C::new(y, classes));
            grower.peeler =
                peels.then(|| Peeler::new(&data.columns, classes, weights, self.limits, rules));
            (grower, vec![1.0; y.len().next_power_of_two()], Tree::default(), Ballots::default())
        };
        context.map(self.trees, scratch, |(grower, counts, tree, ballots), index| {
            draws.count(index, &mut counts[..y.len()]);
            grower.criterion.weigh(draws.weigh(counts));
            if let Some(peeler) = &mut grower.peeler {
                peeler.weigh(y, counts);
            }
            ballots.reset(y.len());
            grower.grow(
                counts,
                draws.features.nth(index),
                tree,
                #[inline(always)]
                |criterion, leaf| criterion.vote(leaf, ballots),
            );
            Ok(VotingTree::new(tree, ballots))
        })
    }

    fn grow_depth_first(
        &self,
        training: Training,
        draws: &Draws,
        context: &Context,
    ) -> Result<Vec<VotingTree>> {
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = super::kernels::avx2() {
            return self.grow_with(avx2, training, draws, context);
        }
        self.grow_with(pulp::Scalar::new(), training, draws, context)
    }

    fn grow_with(
        &self,
        isa: impl Isa,
        Training { x, y, classes }: Training,
        draws: &Draws,
        context: &Context,
    ) -> Result<Vec<VotingTree>> {
        let ((rows, features), limits) = (x.dim(), self.limits);
        let by_class = ByClass::new(y, draws);
        match self.cuts {
            Cuts::All => {
                let data = Ranked::new(Columns::new(x), &by_class.order, context)?;
                let (rules, tried) = (self.rules(rows, classes), limits.features_tried(features));
                let splitter = || ExactSplitter::new(isa, &data, rules, tried);
                self.descend(isa, splitter, features, &by_class, context)
            }
            Cuts::OneAtRandom => {
                let cell = |row: usize, feature| narrow(x[[by_class.order[row] as usize, feature]]);
                let table = Table::new(rows, features, cell);
                let splitter = || RandomSplitter::new(isa, &table, by_class.weights(), *self);
                self.descend(isa, splitter, features, &by_class, context)
            }
        }
    }

    fn descend<P: Splitter>(
        &self,
        isa: impl Isa,
        splitter: impl Fn() -> P + Sync,
        features: usize,
        rows: &ByClass,
        context: &Context,
    ) -> Result<Vec<VotingTree>> {
        let scratch = || {
            let descent = Descent::new(splitter(), self.limits, features, rows.weights());
            (descent, vec![1; rows.order.len()], vec![Sample::default(); rows.order.len()])
        };
        context.map(self.trees, scratch, |(descent, counts, samples), index| {
            let samples = rows.sample(index, counts, samples);
            descent.grow(isa, samples, rows.draws.features.nth(index), context)
        })
    }
}
