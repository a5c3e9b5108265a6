//! The explicit map of a polynomial kernel: φ(a)·φ(b) = (γ a·b + coef0)^degree.
//!
//! By the multinomial theorem, φ holds every monomial of that degree in √γ x₁, …, √γ xₘ and
//! √coef0, times the root of its multinomial coefficient.

use ndarray::ArrayView2;

use super::kernel::Polynomial;

/// A product of factors taken in ascending order, at each point.
struct Monomial {
    values: Vec<f64>,
    last_factor: usize,
    /// The power of the last factor.
    repeats: usize,
}

impl Polynomial {
    /// The length of φ, if there is a real φ and its length can be counted.
    pub(super) fn rank(self, dimensions: usize) -> Option<usize> {
        let factors = dimensions + usize::from(self.coef0 > 0.0);
        let choose = |count: usize, k: usize| Some(count.checked_mul(factors + k - 1)? / k);
        (1..=self.degree).try_fold(1, choose).filter(|_| self.coef0 >= 0.0)
    }

    /// φ of the rows of `x`, column by column.
    pub(super) fn map(self, x: ArrayView2<f64>) -> Vec<Vec<f64>> {
        let root = self.gamma.sqrt();
        let mut factors: Vec<Vec<f64>> = x
            .columns()
            .into_iter()
            .map(|column| column.iter().map(|x| root * x).collect())
            .collect();
        if self.coef0 > 0.0 {
            factors.push(vec![self.coef0.sqrt(); x.nrows()]);
        }
        let mut monomials =
            vec![Monomial { values: vec![1.0; x.nrows()], last_factor: 0, repeats: 0 }];
        for degree in 1..=self.degree {
            for parent in std::mem::take(&mut monomials) {
                for (last_factor, factor) in factors.iter().enumerate().skip(parent.last_factor) {
                    let repeats =
                        if last_factor == parent.last_factor { parent.repeats + 1 } else { 1 };
                    let growth = (degree as f64 / repeats as f64).sqrt();
                    let values =
                        parent.values.iter().zip(factor).map(|(a, b)| a * b * growth).collect();
                    monomials.push(Monomial { values, last_factor, repeats });
                }
            }
        }
        monomials.into_iter().map(|monomial| monomial.values).collect()
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn products_of_mapped_points_are_the_kernel() {
        let x = array![[0.5, -2.0, 3.0], [1.5, 0.25, 2.0]];
        for (degree, coef0) in [(1, 0.0), (2, 0.0), (3, 1.5), (4, 0.0), (5, 0.3)] {
            let polynomial = Polynomial { gamma: 0.7, coef0, degree };
            let columns = polynomial.map(x.view());
            assert_eq!(polynomial.rank(3), Some(columns.len()));
            let product: f64 = columns.iter().map(|column| column[0] * column[1]).sum();
            assert!((product / (0.7 * 6.25 + coef0).powi(degree as i32) - 1.0).abs() < 1e-12);
        }
    }
}
