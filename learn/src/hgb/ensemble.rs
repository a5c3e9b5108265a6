//! The fitted model.

use std::sync::Arc;

use ndarray::{Array2, ArrayView2, s};

use super::features::Features;
use super::tree::Tree;
use crate::stored::{self, Dimensions, Load, StoredModel, require};
use crate::{Context, Model, Prediction, Result};

/// How many rows are binned and scored together.
const BATCH: usize = 2048;

/// Scores each row by the prior, plus the mean of what the members add.
pub(super) struct Ensemble {
    pub(super) features: Arc<Features>,
    pub(super) prior: Vec<f32>,
    /// For each booster and each of its stages, a tree for each score.
    pub(super) members: Vec<Vec<Arc<[Tree]>>>,
}

impl Ensemble {
    /// Row by row, the logarithm of each class's probability, off by a constant.
    fn logs(&self, x: ArrayView2<f64>, classes: usize, context: &Context) -> Result<Vec<f64>> {
        let columns = self.features.columns(x);
        let mut sums = vec![vec![0.0; x.nrows()]; self.prior.len()];
        for stage in self.members.iter().flatten() {
            context.check()?;
            for (tree, sums) in stage.iter().zip(&mut sums) {
                tree.add_to(sums, &columns, 0);
            }
        }
        let mut logs = vec![0.0; x.nrows() * classes];
        for (row, logs) in logs.chunks_mut(classes).enumerate() {
            // Of two classes, the first has no score.
            let scored = &mut logs[classes - self.prior.len()..];
            for ((log, &prior), sums) in scored.iter_mut().zip(&self.prior).zip(&sums) {
                *log = f64::from(prior) + f64::from(sums[row]) / self.members.len() as f64;
            }
        }
        Ok(logs)
    }
}

impl Model for Ensemble {
    fn predict(&self, x: ArrayView2<f64>, context: &Context) -> Result<Prediction> {
        let (rows, classes) = (x.nrows(), self.prior.len().max(2));
        let of_batch = |batch: usize| {
            let batch = x.slice(s![batch * BATCH..rows.min((batch + 1) * BATCH), ..]);
            self.logs(batch, classes, context)
        };
        let logs = context.map_indices(rows.div_ceil(BATCH), of_batch)?.concat();
        let log = |(row, class)| logs[row * classes + class];
        Ok(Prediction::softmax(Array2::from_shape_fn((rows, classes), log)))
    }

    fn stored(&self) -> Result<StoredModel> {
        let booster = |stages: &Vec<Arc<[Tree]>>| {
            stages.iter().flat_map(|stage| stage.iter()).map(Tree::stored).collect()
        };
        let (features, prior) = (self.features.stored(), self.prior.clone());
        let boosters = self.members.iter().map(booster).collect();
        Ok(stored::Model::BinnedTrees(stored::BinnedTrees { features, prior, boosters }).into())
    }
}

impl Load for stored::BinnedTrees {
    fn load(self, dimensions: Dimensions) -> Result<Box<dyn Model>> {
        let Self { features, prior, boosters } = self;
        let (scores, width) = (dimensions.scores(), features.len());
        let are_whole = boosters.iter().all(|trees| trees.len().is_multiple_of(scores));
        require(prior.len() == scores && !boosters.is_empty() && are_whole, "the number of trees")?;
        let member = |trees: Vec<_>| {
            let stages = trees.len() / scores;
            let mut trees = trees.into_iter().map(|tree| Tree::load(tree, width));
            (0..stages).map(|_| trees.by_ref().take(scores).collect()).collect()
        };
        let members = boosters.into_iter().map(member).collect::<Result<_>>()?;
        let features = Arc::new(Features::load(features, dimensions)?);
        Ok(Box::new(Ensemble { features, prior, members }))
    }
}
