//! Rosenblatt's perceptron, one class against the rest: each row on the wrong side of a plane is
//! added to it, or taken from it.

use ndarray::ArrayView2;

use crate::examples::rows;
use crate::linear::{Planes, height, tilt};
use crate::stored::{self, Dimensions, Load, StoredModel};
use crate::{Context, Family, Learner, Model, Online, Param, ParamError, Params, Prediction};
use crate::{Input, Metadata, Result, Scores, Seed, Training, Value};

/// Passes in a row without progress, after which training stops.
const PATIENCE: usize = 5;

pub(super) const FAMILY: Family = Family {
    name: "perceptron",
    summary: "The perceptron",
    params: &[
        Param {
            name: "max_iter",
            default: Value::Int(1000),
            help: "The cap on passes over the rows",
        },
        Param {
            name: "tol",
            default: Value::Float(1e-3),
            help: "Training stops after five passes that lower the mean loss by less than this",
        },
        Param::CLASS_WEIGHT,
    ],
    steps: &[],
    numerics: 1,
    build,
    shortcut: None,
};

fn build(params: &Params) -> Result<Box<dyn Learner>, ParamError> {
    Ok(Box::new(Perceptron {
        max_passes: params.count("max_iter", 1, 1_000_000)?,
        tolerance: params.positive("tol")?,
        balanced: params.is_balanced()?,
    }))
}

struct Perceptron {
    max_passes: usize,
    tolerance: f64,
    balanced: bool,
}

impl Learner for Perceptron {
    fn accepts(&self, input: Input) -> bool {
        input == Input::Weights
    }

    fn fit_with(
        &self,
        training: Training,
        metadata: Metadata,
        seed: Seed,
        context: &Context,
    ) -> Result<Box<dyn Model>> {
        let weights = metadata.class_weights(training, self.balanced);
        let row_weights = (0..training.y.len()).map(|row| metadata.weight(row));
        let mut rows: Vec<_> = rows(&training.x)?.zip(training.y).zip(row_weights).collect();
        let mut planes = Planes::zeros(training.x.ncols(), training.classes);
        let mut converged = true;
        for (class, plane) in planes.iter_mut() {
            let weight_of_rest = if training.classes == 2 { weights[0] } else { 1.0 };
            let mut rng = seed.nth(class).rng();
            let (mut best, mut stale, mut passes) = (f64::INFINITY, 0, 0);
            while stale < PATIENCE && passes < self.max_passes {
                context.check()?;
                rng.shuffle(&mut rows);
                let losses = rows.iter().map(|&((row, &label), weight)| {
                    let step =
                        if label as usize == class { weights[class] } else { -weight_of_rest };
                    correct(plane, row, weight * step)
                });
                let loss = losses.sum::<f64>() / rows.len() as f64;
                stale = if loss < best - self.tolerance { 0 } else { stale + 1 };
                best = best.min(loss);
                passes += 1;
            }
            converged &= stale == PATIENCE;
        }
        Ok(Box::new(FittedPerceptron { planes, converged }))
    }

    fn gives_probabilities(&self) -> bool {
        false
    }

    /// Balancing would need the sizes of the classes beforehand.
    fn online(&self, columns: usize, classes: usize) -> Option<Box<dyn Online>> {
        let planes = Planes::zeros(columns, classes);
        (!self.balanced).then(|| Box::new(FittedPerceptron { planes, converged: true }) as _)
    }
}

/// Moves the plane by `step` unless the row is on that side of it. Returns by how much it was not.
fn correct(plane: &mut [f64], row: &[f64], step: f64) -> f64 {
    let margin = step.signum() * height(plane, row);
    if margin > 0.0 {
        return 0.0;
    }
    tilt(plane, step, row);
    -margin
}

struct FittedPerceptron {
    planes: Planes,
    converged: bool,
}

impl Online for FittedPerceptron {
    fn learn(&mut self, row: &[f64], label: u32) {
        for (class, plane) in self.planes.iter_mut() {
            correct(plane, row, if label as usize == class { 1.0 } else { -1.0 });
        }
    }
}

impl Model for FittedPerceptron {
    fn predict(&self, x: ArrayView2<f64>, _: &Context) -> Result<Prediction> {
        let mut heights = self.planes.heights(x)?;
        if self.planes.classes == 2 {
            heights.rows_mut().into_iter().for_each(|mut row| row[0] = -row[1]);
        }
        Ok(Prediction::highest(Scores::Decisions(heights)))
    }

    fn converged(&self) -> bool {
        self.converged
    }

    fn stored(&self) -> Result<StoredModel> {
        Ok(stored::Model::Perceptron(stored::Perceptron(self.planes.weights.clone())).into())
    }
}

impl Load for stored::Perceptron {
    fn load(self, dimensions: Dimensions) -> Result<Box<dyn Model>> {
        Ok(Box::new(FittedPerceptron {
            planes: Planes::load(self.0, dimensions)?,
            converged: true,
        }))
    }
}
