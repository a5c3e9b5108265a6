//! Decision functions as sums over support vectors, which the pairs of classes share.

use super::smo::Dual;
use crate::simd::{add_scaled, padded};

pub(super) struct Expansion {
    /// The training rows that are support vectors, ascending.
    pub(super) support: Vec<usize>,
    /// Sorted by row.
    terms: Vec<Term>,
    biases: Vec<f64>,
    pub(super) converged: bool,
}

struct Term {
    row: usize,
    pair: usize,
    beta: f64,
}

impl Expansion {
    /// Takes each pair's rows and solution.
    pub(super) fn new(solutions: &[(Vec<usize>, Dual)]) -> Self {
        let mut terms = Vec::new();
        for (pair, (rows, dual)) in solutions.iter().enumerate() {
            let all = rows.iter().zip(&dual.beta).map(|(&row, &beta)| Term { row, pair, beta });
            terms.extend(all.filter(|term| term.beta != 0.0));
        }
        terms.sort_by_key(|term| term.row);
        let mut support: Vec<_> = terms.iter().map(|term| term.row).collect();
        support.dedup();
        Self {
            support,
            terms,
            biases: solutions.iter().map(|(_, dual)| dual.bias).collect(),
            converged: solutions.iter().all(|(_, dual)| dual.converged),
        }
    }

    /// Each pair's decisions on `queries` points. `kernel_row` writes the kernel between those
    /// points and the support vector with a given position in `support`.
    pub(super) fn decide(
        &self,
        queries: usize,
        kernel_row: impl Fn(usize, &mut [f64]),
    ) -> Vec<Vec<f64>> {
        let mut decisions = vec![vec![0.0; queries]; self.biases.len()];
        let mut row = vec![0.0; padded(queries)];
        for (vector, terms) in self.terms.chunk_by(|a, b| a.row == b.row).enumerate() {
            kernel_row(vector, &mut row);
            for term in terms {
                add_scaled(&mut decisions[term.pair], term.beta, &row);
            }
        }
        for (decisions, bias) in decisions.iter_mut().zip(&self.biases) {
            decisions.iter_mut().for_each(|decision| *decision += bias);
        }
        decisions
    }
}
