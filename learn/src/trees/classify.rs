//! Gini trees whose leaves vote with the shares of their classes (Breiman, 2001).

use ndarray::{Array2, ArrayView2};

use super::Limits;
use super::columns::{Columns, Sorted};
use super::criterion::{Criterion, Grid, Weighted, WeightedVariance};
use super::draws::bootstrap;
use super::gini::Gini;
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
        let Training { y, classes, .. } = training;
        let voters = if classes == 2 {
            let weigh = |criterion: &mut WeightedVariance, row: usize, weight| {
                criterion.rows[row] = Weighted { weight, target: weight * f64::from(y[row]) };
            };
            self.grow(training, seed, context, || WeightedVariance::new(y.len()), weigh)
        } else {
            let weigh = |criterion: &mut Gini, row: usize, weight| criterion.weights[row] = weight;
            self.grow(training, seed, context, || Gini::new(y, classes), weigh)
        }?;
        Ok(Box::new(Voters { voters, classes }))
    }
}

impl Forest {
    /// A row drawn several times is not copied: `weigh` tells the criterion its weight.
    fn grow<C: Criterion>(
        &self,
        training: Training,
        seed: Seed,
        context: &Context,
        criterion: impl Fn() -> C + Sync,
        weigh: impl Fn(&mut C, usize, f64) + Sync,
    ) -> Result<Vec<Voter>> {
        let y = training.y;
        let data = Sorted::new(Columns::new(training.x), y.len());
        let mut class_weights = training.class_weights(self.balanced);
        let grid = Grid::new(y.len() as f64 * class_weights.iter().copied().fold(1.0, f64::max));
        class_weights.iter_mut().for_each(|weight| *weight = grid.round(*weight));

        let scratch = || {
            let grower = Grower::new(&data, self.limits, criterion());
            (grower, vec![1.0; y.len()], Tree::default(), Tally::new(training.classes))
        };
        context.map(self.trees, scratch, |(grower, counts, tree, tally), index| {
            let seed = seed.nth(index);
            if self.bootstrap {
                bootstrap(seed.derive("rows"), counts);
            }
            let weight = |row: usize| f64::from(counts[row]) * class_weights[y[row] as usize];
            (0..y.len()).for_each(|row| weigh(&mut grower.criterion, row, weight(row)));
            grower.grow(counts, seed.derive("features"), tree, |leaf, rows| {
                tally.add(leaf, rows.iter().map(|&row| (y[row as usize], weight(row as usize))));
            });
            Ok(tally.finish(tree))
        })
    }
}

/// Collects the votes of one tree's leaves. Most leaves hold one class, so only the classes
/// present are kept.
struct Tally {
    weights: Vec<f64>,
    leaves: Vec<(u32, [u32; 2])>,
    votes: Vec<(u32, f64)>,
}

impl Tally {
    fn new(classes: usize) -> Self {
        Self { weights: vec![0.0; classes], leaves: Vec::new(), votes: Vec::new() }
    }

    /// Counts a leaf's rows, each a class and a weight.
    fn add(&mut self, leaf: u32, rows: impl Iterator<Item = (u32, f64)>) {
        let mut total = 0.0;
        for (class, weight) in rows {
            self.weights[class as usize] += weight;
            total += weight;
        }
        let first = self.votes.len() as u32;
        for (weight, class) in self.weights.iter_mut().zip(0..).filter(|(weight, _)| **weight > 0.0)
        {
            self.votes.push((class, std::mem::take(weight) / total));
        }
        self.leaves.push((leaf, [first, self.votes.len() as u32]));
    }

    fn finish(&mut self, tree: &Tree) -> Voter {
        let mut spans = vec![[0; 2]; tree.nodes()];
        for (leaf, span) in self.leaves.drain(..) {
            spans[leaf as usize] = span;
        }
        Voter { tree: tree.clone(), spans, votes: self.votes.drain(..).collect() }
    }
}

struct Voter {
    tree: Tree,
    /// For each node, where its votes start and end.
    spans: Vec<[u32; 2]>,
    /// A class and its share of a leaf.
    votes: Vec<(u32, f64)>,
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
