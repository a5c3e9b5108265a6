//! Stochastic gradient boosting of the log-loss (Friedman, 2001 and 2002).
//!
//! Scores start from the prior. Each stage draws a bag of rows, fits a regression tree to their
//! residuals `y - p` for each score, and moves every leaf by the rate times one Newton step,
//! `Σ (y - p) / Σ p (1 - p)`.

use ndarray::ArrayView2;

use super::columns::{Columns, Sorted};
use super::draws::Bag;
use super::loss::Scores;
use super::regress::Regressor;
use super::tree::Tree;
use super::{Limits, relative_weights};
use crate::simd::vectorized;
use crate::{Context, Input, Learner, Metadata, Model, Prediction, Result, Seed, Training};

/// A leaf whose curvature is below this takes no step, as in scikit-learn.
const LEAST_CURVATURE: f64 = 1e-150;

/// Boosting's checked parameters.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Boosting {
    pub(crate) stages: usize,
    pub(crate) learning_rate: f64,
    pub(crate) subsample: f64,
    pub(crate) balanced: bool,
    pub(crate) max_bins: Option<usize>,
    pub(crate) limits: Limits,
}

/// Sorted training rows, and after them any held-out rows, which are scored along the way.
pub(crate) struct Problem {
    data: Sorted,
    labels: Vec<u32>,
    /// The class weights that would balance the classes.
    balanced_weights: Vec<f64>,
    /// At a mean of 1. `None` if all rows count alike.
    row_weights: Option<Vec<f64>>,
}

impl Problem {
    /// The first rows of `x` are those of `training`.
    pub(crate) fn new(x: ArrayView2<f64>, training: Training, metadata: Metadata) -> Self {
        Self {
            data: Sorted::new(Columns::new(x), training.y.len()),
            labels: training.y.to_vec(),
            balanced_weights: metadata.class_weights(training, true),
            row_weights: metadata.weights.map(|_| relative_weights(training, metadata, false)),
        }
    }

    /// The weight of each row, at a mean of 1.
    fn weights(&self, balanced: bool) -> Vec<f64> {
        let mut weights = self.row_weights.clone().unwrap_or_else(|| vec![1.0; self.labels.len()]);
        if balanced {
            for (weight, &label) in weights.iter_mut().zip(&self.labels) {
                *weight *= self.balanced_weights[label as usize];
            }
        }
        weights
    }
}

impl Learner for Boosting {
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
        let problem = Problem::new(training.x, training, metadata);
        let mut trees = Vec::new();
        self.boost(&problem, seed, context, |tree, steps| {
            trees.push((tree.clone(), steps.to_vec()));
        })?;
        Ok(Box::new(Ensemble { prior: self.prior(&problem), trees }))
    }

    fn accepts(&self, input: Input) -> bool {
        input == Input::Weights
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

    /// Shows `on_tree` each tree with the step of each leaf, and returns the scores of all rows.
    fn boost(
        &self,
        problem: &Problem,
        seed: Seed,
        context: &Context,
        mut on_tree: impl FnMut(&Tree, &[f64]),
    ) -> Result<Scores> {
        let Problem { data, labels, row_weights, .. } = problem;
        let weights = problem.weights(self.balanced);
        let is_weighted = self.balanced || row_weights.is_some();
        let mut scores = Scores::new(&self.prior(problem), data.columns.rows);
        let mut regressor = Regressor::new(data, self.limits, is_weighted, self.max_bins);
        let mut newton = Newton::new(labels, &weights, self.learning_rate * scores.newton_factor());
        let mut bag = Bag::new(data.rows, self.subsample);
        let mut residuals = vec![0.0; scores.count() * data.rows];
        let (mut tree, mut leaves) = (Tree::default(), vec![0; data.columns.padded_rows()]);
        let (row_seed, feature_seed) = (seed.derive("rows"), seed.derive("features"));

        for stage in 0..self.stages {
            bag.redraw(row_seed.nth(stage));
            scores.residuals(labels, &mut residuals);
            for (score, residuals) in residuals.chunks_exact(data.rows).enumerate() {
                context.check()?;
                let seed = feature_seed.nth(stage).nth(score);
                regressor.fit(residuals, &weights, &bag.counts, seed, &mut tree);
                tree.route(&data.columns, &mut leaves);
                newton.differentiate(scores.class_of(score), residuals);
                let steps = newton.steps(bag.rows(), &leaves, tree.leaves());
                scores.add(score, &leaves, steps);
                on_tree(&tree, steps);
            }
        }
        Ok(scores)
    }
}

/// Finds the step of each leaf.
struct Newton<'a> {
    labels: &'a [u32],
    weights: &'a [f64],
    rate: f64,
    /// The loss's downward slope, and its curvature, at each row.
    derivatives: [Vec<f64>; 2],
    sums: Vec<[f64; 2]>,
    steps: Vec<f64>,
}

impl<'a> Newton<'a> {
    fn new(labels: &'a [u32], weights: &'a [f64], rate: f64) -> Self {
        let derivatives = [weights.to_vec(), weights.to_vec()];
        Self { labels, weights, rate, derivatives, sums: Vec::new(), steps: Vec::new() }
    }

    fn differentiate(&mut self, class: u32, residuals: &[f64]) {
        let [slopes, curvatures] = &mut self.derivatives;
        let inputs = residuals.iter().zip(self.labels).zip(self.weights);
        let rows = inputs.zip(slopes.iter_mut().zip(curvatures.iter_mut()));
        vectorized(
            #[inline(always)]
            move || {
                for (((residual, &label), weight), (slope, curvature)) in rows {
                    let p = f64::from(label == class) - residual;
                    (*slope, *curvature) = (weight * residual, weight * (p * (1.0 - p)));
                }
            },
        );
    }

    /// The steps of `count` leaves, given the leaf of each row.
    fn steps(&mut self, bag: &[u32], leaves: &[u32], count: usize) -> &[f64] {
        self.sums.clear();
        self.sums.resize(count, [0.0; 2]);
        let (rows, sums) = (self.labels.len(), &mut self.sums[..]);
        let [slopes, curvatures] = self.derivatives.each_ref().map(|values| &values[..rows]);
        let leaves = &leaves[..rows];
        for row in bag.iter().map(|&row| row as usize) {
            let sum = &mut sums[leaves[row] as usize];
            *sum = [sum[0] + slopes[row], sum[1] + curvatures[row]];
        }
        let rate = self.rate;
        self.steps.clear();
        self.steps.extend(sums.iter().map(|&[slope, curvature]| {
            let step = rate * (slope / curvature);
            if curvature < LEAST_CURVATURE { 0.0 } else { step }
        }));
        &self.steps
    }
}

struct Ensemble {
    prior: Vec<f64>,
    /// Stage by stage, a tree for each score, with the step of each leaf.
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
