//! Fitted SVMs, in the two forms that the solvers give.

use ndarray::{Array2, ArrayView2, Axis, s};

use super::expansion::Expansion;
use super::kernel::{Kernel, Polynomial};
use super::pairs::vote;
use super::plane::Plane;
use crate::simd::{Panels, Points};
use crate::{Context, Model, Prediction, Result, Scores};

/// Rows predicted at once: few enough to stay in the processor's cache.
const BLOCK: usize = 256;

pub(super) struct SupportVectors {
    pub(super) classes: usize,
    pub(super) kernel: Kernel,
    pub(super) vectors: Points,
    pub(super) expansion: Expansion,
}

impl Model for SupportVectors {
    fn predict(&self, x: ArrayView2<f64>, context: &Context) -> Result<Prediction> {
        predict_in_blocks(self.classes, x, context, |block| {
            let panels = Panels::new(block);
            self.expansion.decide(block.nrows(), |vector, out| {
                self.kernel.row(self.vectors.get(vector), &panels, out);
            })
        })
    }

    fn converged(&self) -> bool {
        self.expansion.converged
    }
}

pub(super) struct Planes {
    pub(super) classes: usize,
    pub(super) polynomial: Polynomial,
    pub(super) planes: Vec<Plane>,
}

impl Model for Planes {
    fn predict(&self, x: ArrayView2<f64>, context: &Context) -> Result<Prediction> {
        predict_in_blocks(self.classes, x, context, |block| {
            let features = self.polynomial.map(block);
            self.planes.iter().map(|plane| plane.decide(&features)).collect()
        })
    }

    fn converged(&self) -> bool {
        self.planes.iter().all(|plane| plane.converged)
    }
}

/// `decide` gives each pair's decisions on a block of rows.
fn predict_in_blocks(
    classes: usize,
    x: ArrayView2<f64>,
    context: &Context,
    decide: impl Fn(ArrayView2<f64>) -> Vec<Vec<f64>> + Sync,
) -> Result<Prediction> {
    let blocks: Vec<_> = x.axis_chunks_iter(Axis(0), BLOCK).collect();
    let predict = |block: ArrayView2<f64>| vote(classes, block.nrows(), &decide(block));
    let mut labels = Vec::with_capacity(x.nrows());
    let mut scores = Array2::zeros((x.nrows(), classes));
    for part in context.map(blocks.len(), || (), |(), index| predict(blocks[index]))? {
        let values = part.scores.values();
        scores.slice_mut(s![labels.len()..labels.len() + values.nrows(), ..]).assign(values);
        labels.extend(part.labels);
    }
    Ok(Prediction { labels, scores: Scores::Decisions(scores) })
}
