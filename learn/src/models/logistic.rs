//! Logistic regression, multinomial beyond two classes: minimise C Σᵢ sᵢ · log-lossᵢ + ½‖w‖², with
//! row and class weights s and no penalty on the intercept.

use linfa::prelude::{DatasetView, Fit};
use linfa_logistic::{LogisticRegression, MultiLogisticRegression};
use ndarray::{ArrayView1, ArrayView2};

use crate::examples::rows;
use crate::linear::{LogLoss, Planes, minimise};
use crate::moments::Moments;
use crate::stored::{self, Dimensions, Load, StoredModel};
use crate::{Context, Error, Family, Learner, Model, Param, ParamError, Params, Prediction};
use crate::{Input, Metadata, Result, Seed, Training, Value};

pub(super) const FAMILY: Family = Family {
    name: "logistic",
    summary: "Logistic regression with an L2 penalty",
    params: &[
        Param { name: "C", default: Value::Float(1.0), help: "The inverse of the penalty" },
        Param {
            name: "tol",
            default: Value::Float(1e-6),
            help: "The gradient of the mean loss at which the solver stops",
        },
        Param { name: "max_iter", default: Value::Int(1000), help: "The solver's cap on steps" },
        Param::CLASS_WEIGHT,
        Param::ENGINE,
    ],
    steps: &[],
    numerics: 1,
    build,
    shortcut: None,
};

fn build(params: &Params) -> Result<Box<dyn Learner>, ParamError> {
    let balanced = params.is_balanced()?;
    let uses_linfa = params.uses_linfa()?;
    if uses_linfa && balanced {
        return Err(params.reject("class_weight", "\"none\" with engine = \"linfa\""));
    }
    Ok(Box::new(Logistic {
        c: params.positive("C")?,
        tolerance: params.positive("tol")?,
        max_steps: params.count("max_iter", 1, 1_000_000)?,
        balanced,
        uses_linfa,
    }))
}

struct Logistic {
    c: f64,
    tolerance: f64,
    max_steps: usize,
    balanced: bool,
    uses_linfa: bool,
}

impl Learner for Logistic {
    fn fit_with(
        &self,
        training: Training,
        metadata: Metadata,
        _: Seed,
        context: &Context,
    ) -> Result<Box<dyn Model>> {
        let objective = Objective::new(self, training, metadata)?;
        let mut planes = Planes::zeros(training.x.ncols(), training.classes);
        let converged = if self.uses_linfa {
            context.check()?;
            self.fit_with_linfa(training, &mut planes).map_err(Error::failed)?;
            objective.is_near_minimum(&planes, context)?
        } else {
            let converged = minimise(
                &mut planes.weights,
                self.tolerance,
                self.max_steps,
                |weights, gradient| objective.evaluate(weights, gradient, context),
            )?;
            objective.restore_units(&mut planes);
            converged
        };
        Ok(Box::new(FittedLogistic { planes, converged }))
    }

    fn accepts(&self, input: Input) -> bool {
        input == Input::Weights && !self.uses_linfa
    }

    /// linfa's exponential is the platform's, and its products depend on the CPU.
    fn is_reproducible(&self) -> bool {
        !self.uses_linfa
    }
}

impl Logistic {
    fn fit_with_linfa(
        &self,
        training: Training,
        planes: &mut Planes,
    ) -> Result<(), linfa_logistic::error::Error> {
        let dataset = DatasetView::new(training.x.view(), ArrayView1::from(training.y));
        // linfa's loss is a sum, where ours is a mean.
        let tolerance = self.tolerance * training.y.len() as f64;
        let (alpha, steps) = (1.0 / self.c, self.max_steps as u64);
        planes.weights = if training.classes == 2 {
            let params = LogisticRegression::new().alpha(alpha).max_iterations(steps);
            let model = params.gradient_tolerance(tolerance).fit(&dataset)?;
            // Its positive class is the larger one.
            let sign = if model.labels().pos.class == 1 { 1.0 } else { -1.0 };
            model.params().iter().chain([&model.intercept()]).map(|weight| sign * weight).collect()
        } else {
            let params = MultiLogisticRegression::new().alpha(alpha).max_iterations(steps);
            let model = params.gradient_tolerance(tolerance).fit(&dataset)?;
            let planes = model.params().columns().into_iter().zip(model.intercept());
            planes.flat_map(|(weights, bias)| weights.into_iter().chain([bias])).copied().collect()
        };
        Ok(())
    }
}

/// The mean loss, over centred and rescaled features. The change of units moves no optimum, as the
/// penalty is rescaled to match, but it spares the solver thousands of steps on unscaled data.
struct Objective {
    log_loss: LogLoss,
    /// Each feature's centre and unit.
    units: Vec<(f64, f64)>,
    penalty: f64,
}

impl Objective {
    fn new(settings: &Logistic, training: Training, metadata: Metadata) -> Result<Self> {
        let count: f64 = metadata.class_totals(training).iter().sum();
        let penalty = 1.0 / (settings.c * count);
        let mut moments = vec![Moments::default(); training.x.ncols()];
        for row in rows(&training.x)? {
            moments.iter_mut().zip(row).for_each(|(moments, &value)| moments.add(value));
        }
        // At the start, the loss's curvature along a feature is about a quarter of its variance.
        let unit = |moments: &Moments| (moments.mean, (moments.variance() / 4.0 + penalty).sqrt());
        let units: Vec<_> = moments.iter().map(unit).collect();
        if units.iter().any(|(_, unit)| !unit.is_normal()) {
            return Err(Error::failed("a feature or `C` is too large or too small; rescale it"));
        }
        let weights = metadata.row_weights(training, settings.balanced);
        let shares: Vec<_> = weights.iter().map(|weight| weight / count).collect();
        let rescale = |column: usize, value| (value - units[column].0) / units[column].1;
        let log_loss = LogLoss::new(training.x, rescale, training.y, &shares, training.classes);
        Ok(Self { log_loss, units, penalty })
    }

    fn evaluate(&self, weights: &[f64], gradient: &mut [f64], context: &Context) -> Result<f64> {
        let width = self.units.len() + 1;
        let mut loss = self.log_loss.evaluate(weights, gradient, context)?;
        for (slopes, plane) in gradient.chunks_exact_mut(width).zip(weights.chunks_exact(width)) {
            for ((slope, weight), (_, unit)) in slopes.iter_mut().zip(plane).zip(&self.units) {
                let pull = self.penalty * weight / (unit * unit);
                loss += 0.5 * pull * weight;
                *slope += pull;
            }
        }
        Ok(loss)
    }

    fn restore_units(&self, planes: &mut Planes) {
        for (_, plane) in planes.iter_mut() {
            for (column, (centre, unit)) in self.units.iter().enumerate() {
                plane[column] /= unit;
                plane[self.units.len()] -= plane[column] * centre;
            }
        }
    }

    /// Judges planes in the original units by scikit-learn's tolerance, as linfa does not say
    /// why it stopped.
    fn is_near_minimum(&self, planes: &Planes, context: &Context) -> Result<bool> {
        let mut planes = planes.clone();
        for (_, plane) in planes.iter_mut() {
            for (column, (centre, unit)) in self.units.iter().enumerate() {
                plane[self.units.len()] += plane[column] * centre;
                plane[column] *= unit;
            }
        }
        let mut gradient = vec![0.0; planes.weights.len()];
        self.evaluate(&planes.weights, &mut gradient, context)?;
        Ok(gradient.iter().all(|slope| slope.abs() <= 1e-4))
    }
}

struct FittedLogistic {
    planes: Planes,
    converged: bool,
}

impl Model for FittedLogistic {
    fn predict(&self, x: ArrayView2<f64>, _: &Context) -> Result<Prediction> {
        Ok(Prediction::softmax(self.planes.heights(x)?))
    }

    fn converged(&self) -> bool {
        self.converged
    }

    fn stored(&self) -> Result<StoredModel> {
        Ok(stored::Model::Logistic(stored::Logistic(self.planes.weights.clone())).into())
    }
}

impl Load for stored::Logistic {
    fn load(self, dimensions: Dimensions) -> Result<Box<dyn Model>> {
        Ok(Box::new(FittedLogistic { planes: Planes::load(self.0, dimensions)?, converged: true }))
    }
}
