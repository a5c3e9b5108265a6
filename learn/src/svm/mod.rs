//! Support vector machines with hinge loss and an unpenalised bias, and the choice of solver.
//!
//! SMO suits any kernel, but on unscaled data a linear or polynomial one can cost it 10⁸ steps.
//! Those kernels are products of a few explicit features, on which an interior-point method needs
//! about twenty.

mod cache;
mod cholesky;
mod expansion;
mod fitted;
mod interior;
mod kernel;
mod linfa;
mod monomials;
mod pairs;
mod plane;
mod search;
mod settings;
mod smo;
#[cfg(test)]
mod tests;

use cache::Cache;
use expansion::Expansion;
use fitted::{Planes, SupportVectors};
use kernel::{Computed, Gram, Kernel, Polynomial};
use pairs::{Pair, class_pairs};
use plane::Plane;
pub(crate) use search::search_rbf;
use settings::Engine;
pub(crate) use settings::Svm;
use smo::{Dual, Smo};

use crate::simd::Points;
use crate::{Context, Error, Input, Learner, Metadata, Model, Result, Seed, Training};

/// Up to this many explicit features, the interior-point method is never slow.
const SMALL_RANK: usize = 32;
/// Beyond this many it is not tried, nor where they would add more than 256 MiB to the data.
const LARGEST_RANK: usize = 2048;
const MOST_MAPPED_VALUES: usize = 32 << 20;
const MOST_INTERIOR_STEPS: usize = 200;
/// With C bounded likewise, no sum in a solver overflows.
const LARGEST_KERNEL: f64 = 1e150;

impl Learner for Svm {
    fn fit(&self, training: Training, seed: Seed, context: &Context) -> Result<Box<dyn Model>> {
        self.fit_with(training, Metadata::default(), seed, context)
    }

    fn accepts(&self, input: Input) -> bool {
        input == Input::Weights && self.engine != Engine::Linfa
    }

    fn fit_with(
        &self,
        training: Training,
        metadata: Metadata,
        _: Seed,
        context: &Context,
    ) -> Result<Box<dyn Model>> {
        let problem = self.problem(training, metadata);
        let Training { x, classes, .. } = training;
        let kernel = self.kernel(x)?;
        if kernel.bound(x) > LARGEST_KERNEL {
            let advice = "scale the features, or lower `gamma` or `degree`";
            return Err(Error::Failed(format!("the SVM's kernel overflows; {advice}")));
        }
        let with_vectors = |expansion: Expansion| -> Box<dyn Model> {
            let vectors = Points::select(x, &expansion.support);
            Box::new(SupportVectors { classes, kernel, vectors, expansion })
        };
        let gram = |rows: &[usize]| Computed::new(kernel, Points::select(x, rows));

        if self.engine == Engine::Linfa {
            let solve = |_: &mut Cache, pair: &Pair| linfa::solve(x, pair, kernel, self.tolerance);
            return self.expand(&problem, context, solve).map(with_vectors);
        }
        let Some((polynomial, rank)) = explicit_map(kernel, training) else {
            return self.by_smo(&problem, gram, usize::MAX, context).map(with_vectors);
        };
        if rank > SMALL_RANK {
            // SMO is far quicker when the data is kind. It gets about the other method's time.
            let expansion = self.by_smo(&problem, gram, rank * rank, context)?;
            if expansion.converged {
                return Ok(with_vectors(expansion));
            }
        }
        Ok(Box::new(self.by_interior_point(&problem, polynomial, context)?))
    }

    fn gives_probabilities(&self) -> bool {
        false
    }

    fn is_reproducible(&self) -> bool {
        // linfa-svm calls the platform's `exp` and `pow`.
        self.engine != Engine::Linfa
    }
}

/// Training rows, each with its cost of lying inside the margin.
struct Problem<'a> {
    training: Training<'a>,
    costs: Vec<f64>,
}

impl Svm {
    fn problem<'a>(&self, training: Training<'a>, metadata: Metadata) -> Problem<'a> {
        let weights = metadata.row_weights(training, self.balanced);
        Problem { training, costs: weights.iter().map(|weight| self.c * weight).collect() }
    }

    /// `gram` gives the kernel matrix of some training rows.
    fn by_smo<G: Gram>(
        &self,
        problem: &Problem,
        gram: impl Fn(&[usize]) -> G + Sync,
        most_steps: usize,
        context: &Context,
    ) -> Result<Expansion> {
        self.expand(problem, context, |cache, pair| {
            let libsvm_cap = (100 * pair.rows.len()).max(10_000_000);
            let steps_left = self.max_steps.unwrap_or(libsvm_cap).min(most_steps);
            Smo { tolerance: self.tolerance, steps_left, cache, context }
                .solve(&gram(&pair.rows), pair)
        })
    }

    fn by_interior_point(
        &self,
        problem: &Problem,
        polynomial: Polynomial,
        context: &Context,
    ) -> Result<Planes> {
        let features = polynomial.map(problem.training.x);
        let max_steps = self.max_steps.unwrap_or(usize::MAX).min(MOST_INTERIOR_STEPS);
        let fit = |_: &mut Cache, pair: Pair| Plane::fit(&features, &pair, max_steps, context);
        let planes = self.for_each_pair(problem, context, fit)?;
        Ok(Planes { classes: problem.training.classes, polynomial, planes })
    }

    fn expand(
        &self,
        problem: &Problem,
        context: &Context,
        solve: impl Fn(&mut Cache, &Pair) -> Result<Dual> + Sync,
    ) -> Result<Expansion> {
        let solutions = self.for_each_pair(problem, context, |cache, pair| {
            solve(cache, &pair).map(|dual| (pair.rows, dual))
        })?;
        Ok(Expansion::new(&solutions))
    }

    fn for_each_pair<T: Send>(
        &self,
        problem: &Problem,
        context: &Context,
        job: impl Fn(&mut Cache, Pair) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let Problem { training, costs } = problem;
        let pairs: Vec<_> = class_pairs(training.classes).collect();
        context.map(
            pairs.len(),
            || Cache::new(cache::CAPACITY),
            |cache, index| job(cache, Pair::new(training.y, costs, pairs[index])),
        )
    }
}

/// The kernel as a polynomial, and its number of explicit features, if they are few enough to use.
fn explicit_map(kernel: Kernel, Training { x, .. }: Training) -> Option<(Polynomial, usize)> {
    let Kernel::Polynomial(polynomial) = kernel else { return None };
    let rank = polynomial.rank(x.ncols()).filter(|&rank| rank <= LARGEST_RANK)?;
    (rank * x.nrows() <= x.len() + MOST_MAPPED_VALUES).then_some((polynomial, rank))
}
