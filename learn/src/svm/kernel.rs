//! The kernels. Each is a function of one sum over the features, whatever its parameters: the
//! squared distance of two points, or their product.

use ndarray::ArrayView2;

use super::settings::HIGHEST_DEGREE;
use crate::Result;
use crate::simd::{AlignedVec, PANEL, Panels, Product, Span, SquaredGap, Term};
use crate::simd::{gaussian, spans, vectorized};
use crate::stored::{self, require};

/// Sums that are made and used at once, while they are in the processor's nearest cache.
pub(super) const STRETCH: usize = 256;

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

    #[inline(always)]
    fn of_products<const N: usize>(self, products: &[f64; N]) -> [f64; N] {
        let mut bases = *products;
        for base in &mut bases {
            *base = self.gamma * *base + self.coef0;
        }
        let mut powers = bases;
        for _ in 1..self.degree {
            for (power, base) in powers.iter_mut().zip(&bases) {
                *power *= base;
            }
        }
        powers
    }

    pub(super) fn stored(self) -> stored::Polynomial {
        stored::Polynomial { gamma: self.gamma, coef0: self.coef0, degree: self.degree }
    }

    pub(super) fn load(
        stored::Polynomial { gamma, coef0, degree }: stored::Polynomial,
    ) -> Result<Self> {
        require((1..=HIGHEST_DEGREE).contains(&degree), "the kernel")?;
        Ok(Self { gamma, coef0, degree })
    }
}

/// The sums of one point with many, kept for several kernels.
pub(super) struct SumRow {
    pub(super) sums: AlignedVec,
    spans: Vec<Span>,
}

impl SumRow {
    /// As [`Kernel::sums`], with `len` of the `others`.
    pub(super) fn new(
        kind: Kernel,
        point: &[f64],
        others: &Panels,
        first: usize,
        len: usize,
    ) -> Self {
        let mut this = Self { sums: AlignedVec::zeros(len), spans: Vec::new() };
        kind.sums(point, others, first, &mut this.sums);
        if let Kernel::Rbf { .. } = kind {
            this.spans = spans(&this.sums);
        }
        this
    }
}

impl Kernel {
    /// The sums of `point` with as many of `others` as `out` holds, from the one at `first` on.
    pub(super) fn sums(self, point: &[f64], others: &Panels, first: usize, out: &mut [f64]) {
        match self {
            Self::Rbf { .. } => others.fill_from(first, SquaredGap, point, out),
            Self::Polynomial(_) => others.fill_from(first, Product, point, out),
        };
    }

    /// The kernel's values for some [sums](Self::sums), in whole panels.
    pub(super) fn of_sums(self, sums: &[f64], out: &mut [f64]) {
        match self {
            Self::Rbf { gamma } => gaussian(gamma, sums, &[], out),
            Self::Polynomial(polynomial) => vectorized(
                #[inline(always)]
                move || {
                    let outs = out.as_chunks_mut::<PANEL>().0;
                    for (out, products) in outs.iter_mut().zip(sums.as_chunks().0) {
                        *out = polynomial.of_products(products);
                    }
                },
            ),
        }
    }

    pub(super) fn of_row(self, row: &SumRow, out: &mut [f64]) {
        match self {
            Self::Rbf { gamma } => gaussian(gamma, &row.sums, &row.spans, out),
            Self::Polynomial(_) => self.of_sums(&row.sums, out),
        }
    }

    /// The kernel between `point` and itself.
    pub(super) fn diagonal(self, point: &[f64]) -> f64 {
        match self {
            Self::Rbf { .. } => 1.0,
            Self::Polynomial(polynomial) => polynomial.of_products(&[Product.sum(point, point)])[0],
        }
    }

    /// No entry of the kernel matrix of `x` is larger than this in size.
    pub(super) fn bound(self, x: ArrayView2<f64>) -> f64 {
        let Self::Polynomial(polynomial) = self else { return 1.0 };
        let longest = x.rows().into_iter().map(|row| Product.sum(row, row)).fold(0.0, f64::max);
        Polynomial { coef0: polynomial.coef0.abs(), ..polynomial }.of_products(&[longest])[0]
    }

    pub(super) fn stored(self) -> stored::Kernel {
        match self {
            Self::Rbf { gamma } => stored::Kernel::Gaussian { gamma },
            Self::Polynomial(polynomial) => stored::Kernel::Polynomial(polynomial.stored()),
        }
    }

    pub(super) fn load(stored: stored::Kernel) -> Result<Self> {
        match stored {
            stored::Kernel::Gaussian { gamma } => {
                require(gamma > 0.0 && gamma.is_finite(), "the kernel")?;
                Ok(Self::Rbf { gamma })
            }
            stored::Kernel::Polynomial(stored) => Polynomial::load(stored).map(Self::Polynomial),
        }
    }
}
