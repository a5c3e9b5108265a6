//! The kernels, and kernel matrices that are computed a row at a time.

use ndarray::ArrayView2;

use crate::simd::{Panels, Points, Product, SquaredGap, Term, exp_of_scaled};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kernel {
    /// exp(-γ ‖a - b‖²)
    Rbf {
        gamma: f64,
    },
    Polynomial(Polynomial),
}

/// (γ a·b + coef0)^degree
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Polynomial {
    pub(super) gamma: f64,
    pub(super) coef0: f64,
    pub(super) degree: usize,
}

impl Polynomial {
    pub(super) const LINEAR: Self = Self { gamma: 1.0, coef0: 0.0, degree: 1 };

    fn of_product(self, product: f64) -> f64 {
        let base = self.gamma * product + self.coef0;
        (1..self.degree).fold(base, |power, _| power * base)
    }
}

impl Kernel {
    /// The kernel between `point` and each of `others`.
    pub(super) fn row(self, point: &[f64], others: &Panels, out: &mut [f64]) {
        match self {
            Self::Rbf { gamma } => {
                others.fill(SquaredGap, point, out);
                exp_of_scaled(-gamma, out);
            }
            Self::Polynomial(polynomial) => {
                others.fill(Product, point, out);
                out.iter_mut().for_each(|value| *value = polynomial.of_product(*value));
            }
        }
    }

    /// No entry of the kernel matrix of `x` is larger than this in size.
    pub(super) fn bound(self, x: ArrayView2<f64>) -> f64 {
        let Self::Polynomial(polynomial) = self else { return 1.0 };
        let longest = x.rows().into_iter().map(|row| Product.sum(row, row)).fold(0.0, f64::max);
        Polynomial { coef0: polynomial.coef0.abs(), ..polynomial }.of_product(longest)
    }
}

/// The kernel matrix of some points.
pub(super) trait Gram: Sync {
    /// The matrix of the points at `positions`.
    fn subset(&self, positions: &[usize]) -> Self;

    fn diagonal(&self, position: usize) -> f64;

    /// `out` is padded, and its padding is left finite.
    fn row(&self, position: usize, out: &mut [f64]);
}

/// A kernel matrix computed from the points on demand.
pub(super) struct Computed {
    kernel: Kernel,
    points: Points,
    panels: Panels,
}

impl Computed {
    pub(super) fn new(kernel: Kernel, points: Points) -> Self {
        Self { kernel, panels: Panels::new(points.view()), points }
    }
}

impl Gram for Computed {
    fn subset(&self, positions: &[usize]) -> Self {
        Self::new(self.kernel, Points::select(self.points.view(), positions))
    }

    fn diagonal(&self, position: usize) -> f64 {
        let point = self.points.get(position);
        match self.kernel {
            Kernel::Rbf { .. } => 1.0,
            Kernel::Polynomial(polynomial) => polynomial.of_product(Product.sum(point, point)),
        }
    }

    fn row(&self, position: usize, out: &mut [f64]) {
        self.kernel.row(self.points.get(position), &self.panels, out);
    }
}
