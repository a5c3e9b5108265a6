//! Stochastic gradient boosting of the log-loss (Friedman, 2001 and 2002).
//!
//! Scores start from the prior. Each stage draws a bag of rows, fits a regression tree to their
//! residuals `y - p` for each score, and moves every leaf by the rate times one Newton step.

mod bag;
mod binned;
mod loss;
mod newton;
mod plane;
mod problem;
mod regress;
#[cfg(test)]
mod tests;

use ndarray::ArrayView2;

use super::Limits;
use super::columns::Columns;
use super::tree::Tree;
use crate::stored::{self, Dimensions, Load, StoredModel, require};
use crate::{Context, Input, Learner, Metadata, Model, Prediction, Result, Seed, Training};
use bag::Bag;
pub(crate) use binned::MOST_BINS;
use loss::Scores;
use newton::Newton;
use plane::Plane;
pub(crate) use problem::Problem;
use regress::{Method, Regressor};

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

/// Stage by stage, a tree for each score, with the step of each leaf.
type Trees = Vec<(Tree, Vec<f64>)>;

impl Learner for Boosting {
    fn fit_with(
        &self,
        training: Training,
        metadata: Metadata,
        seed: Seed,
        context: &Context,
    ) -> Result<Box<dyn Model>> {
        let problem = Problem::new(training.x, training, metadata);
        let (prior, mut trees) = (problem.prior(self.balanced), Trees::new());
        if let Some(plane) = self.plane(&problem) {
            plane::boost(self, &[(plane, seed)], Some(&mut trees), context)?;
        } else {
            let method = Method::quickest(self, &problem.data);
            self.boost(&problem, method, seed, Some(&mut trees), context)?;
        }
        Ok(Box::new(Ensemble { prior, trees }))
    }

    fn accepts(&self, input: Input) -> bool {
        input == Input::Weights
    }
}

impl Boosting {
    /// What a model fitted on each problem with its seed predicts for its held-out rows. No tree is
    /// kept.
    pub(crate) fn predict_held_out(
        &self,
        problems: &[(Problem, Seed)],
        context: &Context,
    ) -> Result<Vec<Prediction>> {
        let planes = problems.iter().map(|(problem, seed)| Some((self.plane(problem)?, *seed)));
        if let Some(planes) = planes.collect::<Option<Vec<_>>>() {
            return plane::boost(self, &planes, None, context);
        }
        let predict = |at: usize| {
            let (problem, seed) = &problems[at];
            self.boost(problem, Method::quickest(self, &problem.data), *seed, None, context)
        };
        context.map_indices(problems.len(), predict)
    }

    /// The problem's plane, if it has one and these parameters can use it.
    fn plane<'a>(&self, problem: &'a Problem) -> Option<&'a Plane> {
        let suits = !self.balanced && self.max_bins.is_none() && self.limits.min_samples_leaf == 1;
        problem.plane.as_ref().filter(|_| suits)
    }

    /// Predicts the held-out rows. `kept` receives the trees.
    fn boost(
        &self,
        problem: &Problem,
        method: Method,
        seed: Seed,
        mut kept: Option<&mut Trees>,
        context: &Context,
    ) -> Result<Prediction> {
        let Problem { data, labels, .. } = problem;
        let weights = problem.weights(self.balanced);
        let mut scores = Scores::new(&problem.prior(self.balanced), data.columns.rows);
        let mut regressor = Regressor::new(data, self.limits, method, weights.is_some());
        let mut newton = Newton::new(self.learning_rate * scores.newton_factor());
        let (mut bag, seeds) = (Bag::new(data.rows, self.subsample), Seeds::new(seed));
        let mut residuals = vec![0.0; scores.count() * bag.rows().len()];
        let (mut tree, mut leaves) = (Tree::default(), vec![0; data.columns.padded_rows()]);

        for stage in 0..self.stages {
            bag.redraw(seeds.rows(stage), labels, weights.as_deref());
            scores.residuals(bag.rows(), &bag.labels, &mut residuals);
            for (score, residuals) in residuals.chunks_exact(bag.rows().len()).enumerate() {
                context.check()?;
                regressor.fit(&bag, residuals, seeds.features(stage, score), &mut tree);
                tree.route(&data.columns, &mut leaves);
                let of_class = (scores.class_of(score), residuals);
                let steps = newton.steps(&bag, of_class, &leaves, tree.leaves());
                scores.add(score, &leaves, steps);
                if let Some(kept) = &mut kept {
                    kept.push((tree.clone(), steps.to_vec()));
                }
            }
        }
        Ok(scores.predict(data.rows..data.columns.rows))
    }
}

/// The seeds of a fit's random choices.
struct Seeds {
    rows: Seed,
    features: Seed,
}

impl Seeds {
    fn new(seed: Seed) -> Self {
        Self { rows: seed.derive("rows"), features: seed.derive("features") }
    }

    fn rows(&self, stage: usize) -> Seed {
        self.rows.nth(stage)
    }

    fn features(&self, stage: usize, score: usize) -> Seed {
        self.features.nth(stage).nth(score)
    }
}

struct Ensemble {
    prior: Vec<f64>,
    trees: Trees,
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

    fn stored(&self) -> Result<StoredModel> {
        let trees = self.trees.iter().map(|(tree, steps)| tree.stored(steps.clone())).collect();
        let boosted = stored::BoostedTrees { prior: self.prior.clone(), trees };
        Ok(stored::Model::BoostedTrees(boosted).into())
    }
}

impl Load for stored::BoostedTrees {
    fn load(self, Dimensions { features, classes }: Dimensions) -> Result<Box<dyn Model>> {
        require(self.prior.len() == classes, "the priors")?;
        let trees = self.trees.into_iter().map(|tree| Tree::load(tree, features));
        Ok(Box::new(Ensemble { prior: self.prior, trees: trees.collect::<Result<_>>()? }))
    }
}
