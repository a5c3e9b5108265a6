//! What all fits on the same rows share.

use ndarray::ArrayView2;

use super::loss::log_odds;
use super::plane::Plane;
use crate::trees::columns::{Columns, Sorted};
use crate::trees::relative_weights;
use crate::{Metadata, Seed, Training};

/// Sorted training rows, and after them any held-out rows, which are scored along the way.
pub(crate) struct Problem {
    pub(super) data: Sorted,
    /// The same rows, if they are few, unweighted, and of two features and two classes.
    pub(super) plane: Option<Plane>,
    pub(super) labels: Vec<u32>,
    /// The class weights that would balance the classes.
    balanced_weights: Vec<f64>,
    /// At a mean of 1. `None` if all rows count alike.
    row_weights: Option<Vec<f64>>,
}

impl Problem {
    /// The first rows of `x` are those of `training`.
    pub(crate) fn new(x: ArrayView2<f64>, training: Training, metadata: Metadata) -> Self {
        let data = Sorted::new(Columns::new(x), training.y.len());
        let is_plain = training.classes == 2 && metadata.weights.is_none();
        let balanced_weights = metadata.class_weights(training, true);
        let start = log_odds(1.0 / balanced_weights[0], 1.0 / balanced_weights[1]);
        Self {
            plane: is_plain.then(|| Plane::new(&data, training.y, start)).flatten(),
            data,
            labels: training.y.to_vec(),
            balanced_weights,
            row_weights: metadata.weights.map(|_| relative_weights(training, metadata, false)),
        }
    }

    /// Lets the folds of a search share what they have in common.
    pub(crate) fn share(folds: &mut [(Self, Seed)]) {
        Plane::share_axes(folds.iter_mut().filter_map(|(problem, _)| problem.plane.as_mut()));
    }

    /// The weight of each row, at a mean of 1. `None` if all rows count alike.
    pub(super) fn weights(&self, balanced: bool) -> Option<Vec<f64>> {
        if !balanced {
            return self.row_weights.clone();
        }
        let mut weights = self.row_weights.clone().unwrap_or_else(|| vec![1.0; self.labels.len()]);
        for (weight, &label) in weights.iter_mut().zip(&self.labels) {
            *weight *= self.balanced_weights[label as usize];
        }
        Some(weights)
    }

    /// The weight of each class, up to a common factor.
    pub(super) fn prior(&self, balanced: bool) -> Vec<f64> {
        let weights = &self.balanced_weights;
        weights.iter().map(|weight| if balanced { 1.0 } else { 1.0 / weight }).collect()
    }
}
