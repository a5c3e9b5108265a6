//! Fitted SVMs, in the two forms that the solvers give.

use ndarray::{Array2, ArrayView2, Axis, s};

use super::expansion::Expansion;
use super::kernel::Polynomial;
use super::pairs::{class_pairs, vote};
use super::plane::Plane;
use crate::simd::Points;
use crate::stored::{self, Dimensions, Load, StoredModel, require};
use crate::{Context, Model, Prediction, Result, Scores};

/// Rows predicted at once: few enough to stay in the processor's cache.
const BLOCK: usize = 128;

pub(super) struct SupportVectors {
    classes: usize,
    vectors: Points,
    expansion: Expansion,
}

impl SupportVectors {
    /// `x` has the training rows.
    pub(super) fn new(x: ArrayView2<f64>, classes: usize, mut expansion: Expansion) -> Self {
        Self { classes, vectors: Points::select(x, &expansion.renumber()), expansion }
    }
}

impl Model for SupportVectors {
    fn predict(&self, x: ArrayView2<f64>, context: &Context) -> Result<Prediction> {
        predict_together(&[&self.expansion], &self.vectors, self.classes, x, context)?.remove(0)
    }

    fn converged(&self) -> bool {
        self.expansion.converged
    }

    fn stored(&self) -> Result<StoredModel> {
        Ok(stored::Model::KernelExpansion(self.expansion.stored(&self.vectors)).into())
    }
}

impl Load for stored::KernelExpansion {
    fn load(self, dimensions: Dimensions) -> Result<Box<dyn Model>> {
        let (expansion, vectors) = Expansion::load(self, dimensions)?;
        Ok(Box::new(SupportVectors { classes: dimensions.classes, vectors, expansion }))
    }
}

/// The prediction of each expansion over `vectors`, or its failure.
pub(super) fn predict_together(
    expansions: &[&Expansion],
    vectors: &Points,
    classes: usize,
    x: ArrayView2<f64>,
    context: &Context,
) -> Result<Vec<Result<Prediction>>> {
    let blocks = in_blocks(x, context, |block| {
        let decisions = Expansion::decide(expansions, vectors, block);
        Vec::from_iter(decisions.iter().map(|pairs| vote(classes, block.nrows(), pairs)))
    })?;
    let whole = |at: usize| join(x.nrows(), classes, blocks.iter().map(|block| &block[at]));
    Ok((0..expansions.len()).map(whole).collect())
}

pub(super) struct Planes {
    pub(super) classes: usize,
    pub(super) polynomial: Polynomial,
    pub(super) planes: Vec<Plane>,
}

impl Model for Planes {
    fn predict(&self, x: ArrayView2<f64>, context: &Context) -> Result<Prediction> {
        let blocks = in_blocks(x, context, |block| {
            let features = self.polynomial.map(block);
            let decisions = Vec::from_iter(self.planes.iter().map(|plane| plane.decide(&features)));
            vote(self.classes, block.nrows(), &decisions)
        })?;
        join(x.nrows(), self.classes, &blocks)
    }

    fn converged(&self) -> bool {
        self.planes.iter().all(|plane| plane.converged)
    }

    fn stored(&self) -> Result<StoredModel> {
        let plane = |it: &Plane| stored::Plane { weights: it.weights.clone(), intercept: it.bias };
        let (kernel, planes) = (self.polynomial.stored(), self.planes.iter().map(plane).collect());
        Ok(stored::Model::PolynomialPlanes(stored::PolynomialPlanes { kernel, planes }).into())
    }
}

impl Load for stored::PolynomialPlanes {
    fn load(self, Dimensions { features, classes }: Dimensions) -> Result<Box<dyn Model>> {
        let polynomial = Polynomial::load(self.kernel)?;
        let rank = polynomial.rank(features);
        let are_whole = self.planes.iter().all(|plane| Some(plane.weights.len()) == rank);
        require(are_whole && self.planes.len() == class_pairs(classes).count(), "the planes")?;
        let plane = |stored::Plane { weights, intercept }| Plane {
            weights,
            bias: intercept,
            converged: true,
        };
        let planes = self.planes.into_iter().map(plane).collect();
        Ok(Box::new(Planes { classes, polynomial, planes }))
    }
}

fn in_blocks<T: Send>(
    x: ArrayView2<f64>,
    context: &Context,
    job: impl Fn(ArrayView2<f64>) -> T + Sync,
) -> Result<Vec<T>> {
    let blocks: Vec<_> = x.axis_chunks_iter(Axis(0), BLOCK).collect();
    context.map_indices(blocks.len(), |index| Ok(job(blocks[index])))
}

fn join<'a>(
    rows: usize,
    classes: usize,
    blocks: impl IntoIterator<Item = &'a Result<Prediction>>,
) -> Result<Prediction> {
    let mut labels = Vec::with_capacity(rows);
    let mut scores = Array2::zeros((rows, classes));
    for block in blocks {
        let block = block.as_ref().map_err(Clone::clone)?;
        let values = block.scores.values();
        scores.slice_mut(s![labels.len()..labels.len() + values.nrows(), ..]).assign(values);
        labels.extend(&block.labels);
    }
    Ok(Prediction { labels, scores: Scores::Decisions(scores) })
}
