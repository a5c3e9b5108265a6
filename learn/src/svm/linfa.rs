//! linfa-svm as the solver of a pair's dual problem.

use linfa::DatasetBase;
use linfa::traits::Fit;
use ndarray::{Array1, ArrayView2, Axis};

use super::kernel::{Kernel, Polynomial};
use super::pairs::Pair;
use super::smo::Dual;
use crate::{Error, Result};

/// linfa-svm holds the whole kernel matrix, which is 800 MB at this size.
const MOST_ROWS: usize = 10_000;

pub(super) fn solve(
    x: ArrayView2<f64>,
    pair: &Pair,
    kernel: Kernel,
    tolerance: f64,
) -> Result<Dual> {
    if pair.rows.len() > MOST_ROWS {
        return Err(Error::Failed(format!(
            "engine = \"linfa\" takes at most {MOST_ROWS} rows of two classes, not {}; leave `engine` out",
            pair.rows.len()
        )));
    }
    let cost_of =
        |sign| pair.signs.iter().position(|&own| own == sign).map_or(0.0, |k| pair.costs[k]);
    let mut points = x.select(Axis(0), &pair.rows);
    // Its shrinking can panic.
    let params = linfa_svm::Svm::<f64, bool>::params()
        .pos_neg_weights(cost_of(1.0), cost_of(-1.0))
        .eps(tolerance)
        .shrinking(false);
    let params = match kernel {
        Kernel::Rbf { gamma } => params.gaussian_kernel(1.0 / gamma),
        Kernel::Polynomial(Polynomial::LINEAR) => params.linear_kernel(),
        Kernel::Polynomial(Polynomial { gamma, coef0, degree }) => {
            // Its polynomial has no γ.
            points *= gamma.sqrt();
            params.polynomial_kernel(coef0, degree as f64)
        }
    };
    let is_positive: Array1<bool> = pair.signs.iter().map(|&sign| sign > 0.0).collect();
    let fitted = params
        .fit(&DatasetBase::new(points, is_positive))
        .map_err(|error| Error::Failed(format!("linfa-svm: {error}")))?;
    // Only its description tells why it stopped.
    let converged = !fitted.to_string().starts_with("Reached maximal iterations");
    Ok(Dual { bias: -fitted.rho, beta: fitted.alpha, converged })
}
