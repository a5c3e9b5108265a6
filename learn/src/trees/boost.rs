//! Stochastic gradient boosting of the log-loss (Friedman, 2001 and 2002).
//!
//! Scores start from the prior. Each stage draws a bag of rows, fits a regression tree to their
//! residuals `y - p` for each score, and moves every leaf by the rate times one Newton step,
//! `Σ (y - p) / Σ p (1 - p)`.

use ndarray::ArrayView2;

use super::Limits;
use super::columns::{Columns, Sorted};
use super::criterion::{Criterion, Grid, Variance, Weighted, WeightedVariance};
use super::draws::Bag;
use super::grow::Grower;
use super::loss::Scores;
use super::tree::Tree;
use crate::simd::vectorized;
use crate::{Context, Learner, Model, Prediction, Result, Seed, Training};

/// A leaf whose curvature is below this takes no step, as in scikit-learn.
const LEAST_CURVATURE: f64 = 1e-150;

/// Boosting's checked parameters.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Boosting {
    pub(crate) stages: usize,
    pub(crate) learning_rate: f64,
    pub(crate) subsample: f64,
    pub(crate) balanced: bool,
    pub(crate) limits: Limits,
}

/// Sorted training rows, and after them any held-out rows, which are scored along the way.
pub(crate) struct Problem {
    data: Sorted,
    labels: Vec<u32>,
    balanced_weights: Vec<f64>,
}

impl Problem {
    /// The first rows of `x` are those of `training`.
    pub(crate) fn new(x: ArrayView2<f64>, training: Training) -> Self {
        Self {
            data: Sorted::new(Columns::new(x), training.y.len()),
            labels: training.y.to_vec(),
            balanced_weights: training.class_weights(true),
        }
    }
}

impl Learner for Boosting {
    fn fit(&self, training: Training, seed: Seed, context: &Context) -> Result<Box<dyn Model>> {
        let problem = Problem::new(training.x, training);
        let mut trees = Vec::new();
        self.boost(&problem, seed, context, |tree, steps| {
            trees.push((tree.clone(), steps.to_vec()));
        })?;
        Ok(Box::new(Ensemble { prior: self.prior(&problem), trees }))
    }
}

impl Boosting {
    /// What a model fitted with `seed` predicts for the held-out rows. No tree is kept.
    pub(crate) fn predict_held_out(
        &self,
        problem: &Problem,
        seed: Seed,
        context: &Context,
    ) -> Result<Prediction> {
        let scores = self.boost(problem, seed, context, |_, _| ())?;
        Ok(scores.predict(problem.data.rows..problem.data.columns.rows))
    }

    /// The weight of each class, up to a common factor.
    fn prior(&self, problem: &Problem) -> Vec<f64> {
        let weights = &problem.balanced_weights;
        weights.iter().map(|weight| if self.balanced { 1.0 } else { 1.0 / weight }).collect()
    }

    /// Shows `on_tree` each tree with the step of each node, and returns the scores of all rows.
    fn boost(
        &self,
        problem: &Problem,
        seed: Seed,
        context: &Context,
        on_tree: impl FnMut(&Tree, &[f64]),
    ) -> Result<Scores> {
        let rows = problem.data.rows;
        let grid = Grid::new(rows as f64);
        if self.balanced {
            let weight = |row: usize| problem.balanced_weights[problem.labels[row] as usize];
            let aim = |criterion: &mut WeightedVariance, residuals: &[f64]| {
                for (row, (slot, residual)) in criterion.rows.iter_mut().zip(residuals).enumerate()
                {
                    let weight = grid.round(weight(row));
                    *slot = Weighted { weight, target: grid.round(weight * residual) };
                }
            };
            self.run(problem, seed, context, (WeightedVariance::new(rows), aim, weight), on_tree)
        } else {
            let aim = |criterion: &mut Variance, residuals: &[f64]| {
                for (target, &residual) in criterion.targets.iter_mut().zip(residuals) {
                    *target = grid.round(residual);
                }
            };
            self.run(problem, seed, context, (Variance::new(rows), aim, |_| 1.0), on_tree)
        }
    }

    /// `aim` gives the criterion its targets, and `weight` is that of a row.
    fn run<C: Criterion>(
        &self,
        problem: &Problem,
        seed: Seed,
        context: &Context,
        (criterion, aim, weight): (C, impl Fn(&mut C, &[f64]), impl Fn(usize) -> f64),
        mut on_tree: impl FnMut(&Tree, &[f64]),
    ) -> Result<Scores> {
        let Problem { data, labels, .. } = problem;
        let mut scores = Scores::new(&self.prior(problem), data.columns.rows);
        let mut grower = Grower::new(data, self.limits, criterion);
        let mut bag = Bag::new(data.rows, self.subsample);
        let mut residuals = vec![0.0; scores.count() * data.rows];
        let mut derivatives = vec![[0.0; 2]; data.rows];
        let mut leaves = vec![0; data.columns.padded_rows()];
        let (mut tree, mut sums, mut steps) = (Tree::default(), Vec::new(), Vec::new());
        let (row_seed, feature_seed) = (seed.derive("rows"), seed.derive("features"));
        let rate = self.learning_rate * scores.newton_factor();

        for stage in 0..self.stages {
            bag.redraw(row_seed.nth(stage));
            scores.residuals(labels, &mut residuals);
            for (score, residuals) in residuals.chunks_exact(data.rows).enumerate() {
                context.check()?;
                let class = scores.class_of(score);
                vectorized(
                    #[inline(always)]
                    || {
                        aim(&mut grower.criterion, residuals);
                        let rows = derivatives.iter_mut().zip(residuals).zip(labels).enumerate();
                        for (row, ((both, &residual), &label)) in rows {
                            let p = f64::from(label == class) - residual;
                            *both = [weight(row) * residual, weight(row) * (p * (1.0 - p))];
                        }
                    },
                );
                grower.grow(&bag.counts, feature_seed.nth(stage).nth(score), &mut tree, |_, _| ());
                tree.route(&data.columns, &mut leaves);

                sums.clear();
                sums.resize(tree.nodes(), [0.0; 2]);
                for &row in bag.rows() {
                    let (own, sum) =
                        (derivatives[row as usize], &mut sums[leaves[row as usize] as usize]);
                    *sum = [sum[0] + own[0], sum[1] + own[1]];
                }
                steps.clear();
                steps.extend(sums.iter().map(|&[slope, curvature]| {
                    let step = rate * (slope / curvature);
                    if curvature < LEAST_CURVATURE { 0.0 } else { step }
                }));
                scores.add(score, &leaves, &steps);
                on_tree(&tree, &steps);
            }
        }
        Ok(scores)
    }
}

struct Ensemble {
    prior: Vec<f64>,
    /// Stage by stage, a tree for each score, with the step of each node.
    trees: Vec<(Tree, Vec<f64>)>,
}

impl Model for Ensemble {
    fn predict(&self, x: ArrayView2<f64>, context: &Context) -> Result<Prediction> {
        let columns = Columns::new(x);
        let mut scores = Scores::new(&self.prior, columns.rows);
        let mut leaves = vec![0; columns.padded_rows()];
        for ((tree, steps), score) in self.trees.iter().zip((0..scores.count()).cycle()) {
            context.check()?;
            tree.route(&columns, &mut leaves);
            scores.add(score, &leaves, steps);
        }
        Ok(scores.predict(0..columns.rows))
    }
}
