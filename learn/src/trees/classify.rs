//! Gini trees whose leaves vote with the shares of their classes (Breiman, 2001).

use ndarray::{Array2, ArrayView2};

use super::Limits;
use super::columns::{Columns, Sorted};
use super::criterion::Grid;
use super::draws::bootstrap;
use super::gini::{BinaryGini, Gini, Impurity, Vote};
use super::grow::Grower;
use super::tree::Tree;
use crate::{Context, Learner, Model, Prediction, Result, Seed, Training};

/// A forest's checked parameters. A single tree is a forest of one, without the bootstrap.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Forest {
    pub(crate) trees: usize,
    pub(crate) bootstrap: bool,
    pub(crate) balanced: bool,
    pub(crate) limits: Limits,
}

impl Learner for Forest {
    fn fit(&self, training: Training, seed: Seed, context: &Context) -> Result<Box<dyn Model>> {
        let voters = match training.classes {
            2 => self.grow::<BinaryGini>(training, seed, context)?,
            _ => self.grow::<Gini>(training, seed, context)?,
        };
        Ok(Box::new(Voters { voters, classes: training.classes }))
    }
}

impl Forest {
    /// A row that is drawn several times is not copied, but weighs more.
    fn grow<'a, C: Impurity<'a>>(
        &self,
        training: Training<'a>,
        seed: Seed,
        context: &Context,
    ) -> Result<Vec<Voter>> {
        let Training { x, y, classes } = training;
        let data = Sorted::new(Columns::new(x), y.len());
        let class_weights = training.class_weights(self.balanced);
        let grid = Grid::new(y.len() as f64 * class_weights.iter().copied().fold(1.0, f64::max));
        let weights: Vec<_> =
            y.iter().map(|&class| grid.round(class_weights[class as usize])).collect();
        let (row_seed, feature_seed) = (seed.derive("rows"), seed.derive("features"));

        let scratch = || {
            let grower = Grower::new(&data, self.limits, C::new(y, classes));
            let counts = vec![1.0; y.len().next_power_of_two()];
            (grower, counts, Tree::default(), vec![[0; 2]; y.len()], Vec::new())
        };
        context.map(self.trees, scratch, |(grower, counts, tree, spans, votes), index| {
            if self.bootstrap {
                bootstrap(row_seed.nth(index), &mut counts[..y.len()]);
            }
            grower.criterion.weigh(
                counts.iter().zip(&weights).map(|(&count, weight)| f64::from(count) * weight),
            );
            votes.clear();
            grower.grow(
                counts,
                feature_seed.nth(index),
                tree,
                #[inline(always)]
                |criterion, leaf| {
                    let first = votes.len() as u32;
                    criterion.vote(leaf.rows, leaf.sum, votes);
                    spans[leaf.id as usize] = [first, votes.len() as u32];
                },
            );
            Ok(Voter {
                tree: tree.clone(),
                spans: spans[..tree.leaves()].to_vec(),
                votes: votes.clone(),
            })
        })
    }
}

struct Voter {
    tree: Tree,
    /// For each leaf, where its votes start and end.
    spans: Vec<[u32; 2]>,
    votes: Vec<Vote>,
}

struct Voters {
    voters: Vec<Voter>,
    classes: usize,
}

impl Model for Voters {
    fn predict(&self, x: ArrayView2<f64>, context: &Context) -> Result<Prediction> {
        let columns = Columns::new(x);
        let mut leaves = vec![0; columns.padded_rows()];
        let mut shares = Array2::zeros((columns.rows, self.classes));
        for voter in &self.voters {
            context.check()?;
            voter.tree.route(&columns, &mut leaves);
            for (row, &leaf) in leaves[..columns.rows].iter().enumerate() {
                let [first, end] = voter.spans[leaf as usize];
                for &(class, share) in &voter.votes[first as usize..end as usize] {
                    shares[[row, class as usize]] += share;
                }
            }
        }
        Ok(Prediction::most_probable(shares / self.voters.len() as f64))
    }
}
