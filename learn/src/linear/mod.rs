//! What the linear models share: weights, their scores, a loss and a minimiser.

mod lbfgs;
mod log_loss;

use ndarray::{Array2, ArrayView2};

pub(crate) use lbfgs::minimise;
pub(crate) use log_loss::LogLoss;

use crate::Result;
use crate::examples::rows;
use crate::stored::{Dimensions, require};

/// One plane for each class; of two classes, one for the second alone.
#[derive(Clone, Debug)]
pub(crate) struct Planes {
    /// Plane by plane: a weight for each feature, then the intercept.
    pub(crate) weights: Vec<f64>,
    pub(crate) columns: usize,
    pub(crate) classes: usize,
}

impl Planes {
    pub(crate) fn zeros(columns: usize, classes: usize) -> Self {
        let planes = classes - usize::from(classes == 2);
        Self { weights: vec![0.0; planes * (columns + 1)], columns, classes }
    }

    /// The class of the first plane.
    pub(crate) fn first_class(&self) -> usize {
        usize::from(self.classes == 2)
    }

    /// Each plane with its class.
    pub(crate) fn iter_mut(&mut self) -> impl Iterator<Item = (usize, &mut [f64])> {
        (self.first_class()..).zip(self.weights.chunks_exact_mut(self.columns + 1))
    }

    /// A column for each class. That of a class with no plane is 0.
    pub(crate) fn heights(&self, x: ArrayView2<f64>) -> Result<Array2<f64>> {
        let mut heights = Array2::zeros((x.nrows(), self.classes));
        for (at, row) in rows(&x)?.enumerate() {
            let planes = self.weights.chunks_exact(self.columns + 1);
            for (class, plane) in (self.first_class()..).zip(planes) {
                heights[[at, class]] = height(plane, row);
            }
        }
        Ok(heights)
    }

    pub(crate) fn load(weights: Vec<f64>, dimensions: Dimensions) -> Result<Self> {
        let Dimensions { features: columns, classes } = dimensions;
        require(weights.len() == dimensions.scores() * (columns + 1), "the planes")?;
        Ok(Self { weights, columns, classes })
    }
}

pub(crate) fn height(plane: &[f64], row: &[f64]) -> f64 {
    dot(plane, row) + plane[row.len()]
}

/// Adds `step` times the row, extended by a 1 for the intercept.
pub(crate) fn tilt(plane: &mut [f64], step: f64, row: &[f64]) {
    add_scaled(plane, step, row);
    plane[row.len()] += step;
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn add_scaled(sum: &mut [f64], factor: f64, values: &[f64]) {
    sum.iter_mut().zip(values).for_each(|(sum, value)| *sum += factor * value);
}
