//! Decision functions as sums over support vectors, which the pairs of classes share.

use ndarray::ArrayView2;

use super::kernel::Kernel;
use super::pairs::class_pairs;
use super::smo::Dual;
use crate::Result;
use crate::simd::{AlignedVec, Panels, Points, add_scaled, padded};
use crate::stored::{Dimensions, KernelExpansion, require, table};

/// Support vectors whose sums with the queries are held at once.
const TILE: usize = 64;

pub(super) struct Expansion {
    pub(super) kernel: Kernel,
    /// Sorted by vector, once [`Self::sorted`].
    terms: Vec<Term>,
    biases: Vec<f64>,
    pub(super) converged: bool,
}

struct Term {
    /// The training row or, once [`Expansion::renumber`] has run, the place among the vectors.
    vector: u32,
    pair: u32,
    beta: f64,
}

impl Expansion {
    pub(super) fn new(kernel: Kernel) -> Self {
        Self { kernel, terms: Vec::new(), biases: Vec::new(), converged: true }
    }

    /// Adds the next pair of classes, by its rows and their solution.
    pub(super) fn push(&mut self, rows: &[usize], dual: &Dual) {
        let pair = self.biases.len() as u32;
        let support = rows.iter().zip(&dual.beta).filter(|(_, beta)| **beta != 0.0);
        self.terms.extend(support.map(|(&row, &beta)| Term { vector: row as u32, pair, beta }));
        self.biases.push(dual.bias);
        self.converged &= dual.converged;
    }

    /// Ends the pairs.
    pub(super) fn sorted(mut self) -> Self {
        self.terms.sort_by_key(|term| term.vector);
        self
    }

    /// Numbers the support vectors from 0, and returns their training rows.
    pub(super) fn renumber(&mut self) -> Vec<usize> {
        let mut support = Vec::new();
        for terms in self.terms.chunk_by_mut(|a, b| a.vector == b.vector) {
            let place = support.len() as u32;
            support.push(terms[0].vector as usize);
            for term in terms {
                term.vector = place;
            }
        }
        support
    }

    /// For each expansion, each pair's decisions on the `queries`. The kernels must be of one kind,
    /// as they share the sums of the queries with the `vectors`.
    pub(super) fn decide(
        expansions: &[&Self],
        vectors: &Points,
        queries: ArrayView2<f64>,
    ) -> Vec<Vec<AlignedVec>> {
        let (panels, width) = (Panels::new(queries), padded(queries.nrows()));
        let (mut sums, mut values) = (AlignedVec::zeros(TILE * width), AlignedVec::zeros(width));
        let start = |expansion: &&Self| {
            let zeros = expansion.biases.iter().map(|_| AlignedVec::zeros(width));
            (0, Vec::from_iter(zeros))
        };
        let mut progress: Vec<_> = expansions.iter().map(start).collect();
        let count = vectors.view().nrows();
        for first in (0..count).step_by(TILE) {
            for (vector, sums) in (first..count).zip(sums.chunks_exact_mut(width)) {
                expansions[0].kernel.sums(vectors.get(vector), &panels, 0, sums);
            }
            for (expansion, (done, decisions)) in expansions.iter().zip(&mut progress) {
                for terms in expansion.terms[*done..].chunk_by(|a, b| a.vector == b.vector) {
                    let place = terms[0].vector as usize - first;
                    if place >= TILE {
                        break;
                    }
                    expansion.kernel.of_sums(&sums[place * width..][..width], &mut values);
                    for term in terms {
                        add_scaled(&mut decisions[term.pair as usize], term.beta, &values);
                    }
                    *done += terms.len();
                }
            }
        }
        let finish = |(expansion, (_, mut decisions)): (&&Self, (_, Vec<AlignedVec>))| {
            for (decisions, bias) in decisions.iter_mut().zip(&expansion.biases) {
                decisions.iter_mut().for_each(|decision| *decision += bias);
            }
            decisions
        };
        expansions.iter().zip(progress).map(finish).collect()
    }

    pub(super) fn stored(&self, vectors: &Points) -> KernelExpansion {
        KernelExpansion {
            kernel: self.kernel.stored(),
            vectors: vectors.view().iter().copied().collect(),
            terms: self.terms.iter().map(|term| (term.vector, term.pair, term.beta)).collect(),
            biases: self.biases.clone(),
        }
    }

    /// Also gives the vectors.
    pub(super) fn load(
        KernelExpansion { kernel, vectors, terms, biases }: KernelExpansion,
        Dimensions { features, classes }: Dimensions,
    ) -> Result<(Self, Points)> {
        let (count, pairs) = (vectors.len() / features, class_pairs(classes).count());
        let term = |(vector, pair, beta)| Term { vector, pair, beta };
        let terms: Vec<_> = terms.into_iter().map(term).collect();
        let fits = |term: &Term| (term.vector as usize) < count && (term.pair as usize) < pairs;
        let terms_fit = terms.iter().all(fits) && terms.is_sorted_by_key(|term| term.vector);
        let are_finite = vectors.iter().all(|value| value.is_finite());
        require(terms_fit && are_finite && biases.len() == pairs, "the support vectors")?;
        let vectors = table(vectors, (count, features), "the support vectors")?;
        let kernel = Kernel::load(kernel)?;
        Ok((Self { kernel, terms, biases, converged: true }, Points::new(vectors.view())))
    }
}
