//! An SVM's checked parameters.

use ndarray::ArrayView2;

use super::kernel::{Kernel, Polynomial};
use crate::{Error, ParamError, Params, Result, Value};

const LARGEST_C: f64 = 1e100;
pub(super) const HIGHEST_DEGREE: usize = 20;

pub(crate) struct Svm {
    shape: Shape,
    pub(super) c: f64,
    pub(super) tolerance: f64,
    pub(super) max_steps: Option<usize>,
    pub(super) balanced: bool,
    pub(super) uses_linfa: bool,
}

/// A kernel whose γ may still depend on the data.
enum Shape {
    Linear,
    Rbf(Gamma),
    Polynomial { gamma: Gamma, coef0: f64, degree: usize },
}

#[derive(Clone, Copy)]
enum Gamma {
    Scale,
    Auto,
    Fixed(f64),
}

impl Svm {
    pub(crate) fn linear(params: &Params) -> Result<Self, ParamError> {
        Self::new(Shape::Linear, params)
    }

    pub(crate) fn rbf(params: &Params) -> Result<Self, ParamError> {
        Self::new(Shape::Rbf(Gamma::new(params)?), params)
    }

    pub(crate) fn polynomial(params: &Params) -> Result<Self, ParamError> {
        let shape = Shape::Polynomial {
            gamma: Gamma::new(params)?,
            coef0: params.number("coef0", "a number", |_| true)?,
            degree: params.count("degree", 1, HIGHEST_DEGREE)?,
        };
        Self::new(shape, params)
    }

    fn new(shape: Shape, params: &Params) -> Result<Self, ParamError> {
        let uses_linfa = params.uses_linfa()?;
        let max_iter = params.number("max_iter", "a whole number above 0, or -1", |steps| {
            steps == -1.0 || (steps >= 1.0 && steps.fract() == 0.0)
        })?;
        let max_steps = (max_iter > 0.0).then_some(max_iter as usize);
        if uses_linfa && max_steps.is_some() {
            return Err(params.reject("max_iter", "-1 with engine = \"linfa\""));
        }
        Ok(Self {
            shape,
            c: params.number("C", "a number from 1e-100 to 1e100", |c| {
                (1.0 / LARGEST_C..=LARGEST_C).contains(&c)
            })?,
            tolerance: params.number("tol", "a number of at least 1e-15", |tol| tol >= 1e-15)?,
            max_steps,
            balanced: params.is_balanced()?,
            uses_linfa,
        })
    }

    /// The kernel, if it is Gaussian, the same for any rows, and for our own solver.
    pub(super) fn fixed_gaussian(&self) -> Option<Kernel> {
        let Shape::Rbf(Gamma::Fixed(gamma)) = self.shape else { return None };
        (!self.uses_linfa).then_some(Kernel::Rbf { gamma })
    }

    /// The kernel for these training rows.
    pub(super) fn kernel(&self, x: ArrayView2<f64>) -> Result<Kernel> {
        Ok(match self.shape {
            Shape::Linear => Kernel::Polynomial(Polynomial::LINEAR),
            Shape::Rbf(gamma) => Kernel::Rbf { gamma: gamma.value(x)? },
            Shape::Polynomial { gamma, coef0, degree } => {
                Kernel::Polynomial(Polynomial { gamma: gamma.value(x)?, coef0, degree })
            }
        })
    }
}

impl Gamma {
    fn new(params: &Params) -> Result<Self, ParamError> {
        match params.get("gamma") {
            Value::Text(text) if text == "scale" => Ok(Self::Scale),
            Value::Text(text) if text == "auto" => Ok(Self::Auto),
            _ => params
                .number("gamma", "\"scale\", \"auto\" or a number above 0", |gamma| gamma > 0.0)
                .map(Self::Fixed),
        }
    }

    fn value(self, x: ArrayView2<f64>) -> Result<f64> {
        let gamma = match self {
            Self::Fixed(gamma) => return Ok(gamma),
            Self::Auto => 1.0 / x.ncols() as f64,
            Self::Scale => {
                let mean = x.iter().sum::<f64>() / x.len() as f64;
                let squares: f64 = x.iter().map(|value| (value - mean) * (value - mean)).sum();
                if squares == 0.0 { 1.0 } else { x.nrows() as f64 / squares }
            }
        };
        gamma.is_normal().then_some(gamma).ok_or_else(|| {
            Error::Failed(
                "the features' variance is too extreme to set `gamma` from; scale them".into(),
            )
        })
    }
}
