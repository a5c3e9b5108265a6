//! Support vector machines with hinge loss and an unpenalised bias, and the choice of solver.
//!
//! SMO suits any kernel, but on unscaled data a linear or polynomial one can cost it 10⁸ steps.
//! Those kernels are products of a few explicit features, on which an interior-point method needs
//! about twenty.

mod cache;
mod cholesky;
mod expansion;
mod fitted;
mod gram;
mod interior;
mod kernel;
mod linfa;
mod monomials;
mod pairs;
mod plane;
mod rowwise;
mod search;
mod settings;
mod smo;
mod state;
#[cfg(test)]
mod tests;
mod whole_table;

use cache::Cache;
use expansion::Expansion;
use fitted::{Planes, SupportVectors};
use gram::{Computed, Gram};
use kernel::{Kernel, Polynomial};
use pairs::{Pair, class_pairs};
use plane::Plane;
pub(crate) use search::search;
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
    fn accepts(&self, input: Input) -> bool {
        input == Input::Weights && !self.uses_linfa
    }

    fn fit_with(
        &self,
        training: Training,
        metadata: Metadata,
        _: Seed,
        context: &Context,
    ) -> Result<Box<dyn Model>> {
        let problem = Problem::new(self, training, metadata)?;
        let Training { x, classes, .. } = training;
        if self.uses_linfa {
            let solve =
                |_: &mut Cache, pair: &Pair| linfa::solve(x, pair, problem.kernel, self.tolerance);
            return Ok(Box::new(SupportVectors::new(x, classes, problem.expand(context, solve)?)));
        }
        if problem.tries_smo() {
            let expansion = problem.expand_by_smo(context)?;
            if expansion.converged || problem.explicit_map.is_none() {
                return Ok(Box::new(SupportVectors::new(x, classes, expansion)));
            }
        }
        Ok(Box::new(problem.by_interior_point(context)?))
    }

    fn gives_probabilities(&self) -> bool {
        false
    }

    fn is_reproducible(&self) -> bool {
        // linfa-svm calls the platform's `exp` and `pow`.
        !self.uses_linfa
    }
}

/// A machine's settings, applied to some training rows.
struct Problem<'a> {
    svm: &'a Svm,
    training: Training<'a>,
    /// What each row costs if it lies inside the margin.
    costs: Vec<f64>,
    kernel: Kernel,
    /// As [`Kernel::bound`].
    bound: f64,
    /// As [`explicit_map`].
    explicit_map: Option<(Polynomial, usize)>,
}

impl<'a> Problem<'a> {
    fn new<'t: 'a>(svm: &'a Svm, training: Training<'t>, metadata: Metadata) -> Result<Self> {
        let training =
            Training { x: training.x.reborrow(), y: training.y, classes: training.classes };
        let kernel = svm.kernel(training.x)?;
        let bound = kernel.bound(training.x);
        if bound > LARGEST_KERNEL {
            let advice = "scale the features, or lower `gamma` or `degree`";
            return Err(Error::Failed(format!("the SVM's kernel overflows; {advice}")));
        }
        let weights = metadata.row_weights(training, svm.balanced);
        let costs = weights.into_iter().map(|weight| svm.c * weight).collect();
        Ok(Self {
            svm,
            training,
            costs,
            kernel,
            bound,
            explicit_map: explicit_map(kernel, training),
        })
    }

    fn pair(&self, classes: (usize, usize)) -> Pair {
        Pair::new(self.training.y, &self.costs, classes)
    }

    /// SMO is far quicker than the interior-point method on many features, when the data is kind.
    fn tries_smo(&self) -> bool {
        self.explicit_map.is_none_or(|(_, rank)| rank > SMALL_RANK)
    }

    /// Where the other method can take over, SMO gets about that method's time.
    fn smo<'c>(&self, pair: &Pair, context: &'c Context) -> Smo<'c> {
        let libsvm_cap = (100 * pair.rows.len()).max(10_000_000);
        let patience = self.explicit_map.map_or(usize::MAX, |(_, rank)| rank * rank);
        let steps_left = self.svm.max_steps.unwrap_or(libsvm_cap).min(patience);
        Smo { tolerance: self.svm.tolerance, steps_left, context }
    }

    /// `gram` gives the kernel matrix of the pair's rows.
    fn by_smo<'g>(
        &self,
        pair: &Pair,
        gram: &dyn Fn() -> Box<dyn Gram + 'g>,
        cache: &mut Cache,
        context: &Context,
    ) -> Result<Dual> {
        let smo = self.smo(pair, context);
        smo.solve_if_vanishing(self.bound, pair)
            .map_or_else(|| smo.solve(&*gram(), pair, cache), Ok)
    }

    fn expand_by_smo(&self, context: &Context) -> Result<Expansion> {
        self.expand(context, |cache, pair| {
            let points = || Points::select(self.training.x, &pair.rows);
            self.by_smo(pair, &|| Box::new(Computed::new(self.kernel, points())), cache, context)
        })
    }

    fn by_interior_point(&self, context: &Context) -> Result<Planes> {
        let (polynomial, _) = self.explicit_map.expect("SMO takes every kernel without a map");
        let features = polynomial.map(self.training.x);
        let max_steps = self.svm.max_steps.unwrap_or(usize::MAX).min(MOST_INTERIOR_STEPS);
        let fit = |_: &mut Cache, pair: Pair| Plane::fit(&features, &pair, max_steps, context);
        let planes = self.for_each_pair(context, fit)?;
        Ok(Planes { classes: self.training.classes, polynomial, planes })
    }

    fn expand(
        &self,
        context: &Context,
        solve: impl Fn(&mut Cache, &Pair) -> Result<Dual> + Sync,
    ) -> Result<Expansion> {
        let solve =
            |cache: &mut Cache, pair: Pair| solve(cache, &pair).map(|dual| (pair.rows, dual));
        let mut expansion = Expansion::new(self.kernel);
        for (rows, dual) in self.for_each_pair(context, solve)? {
            expansion.push(&rows, &dual);
        }
        Ok(expansion.sorted())
    }

    fn for_each_pair<T: Send>(
        &self,
        context: &Context,
        job: impl Fn(&mut Cache, Pair) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let pairs: Vec<_> = class_pairs(self.training.classes).collect();
        let cache = || Cache::new(cache::CAPACITY);
        context.map(pairs.len(), cache, |cache, index| job(cache, self.pair(pairs[index])))
    }
}

/// The kernel as a polynomial, and its number of explicit features, if they are few enough to use.
fn explicit_map(kernel: Kernel, Training { x, .. }: Training) -> Option<(Polynomial, usize)> {
    let Kernel::Polynomial(polynomial) = kernel else { return None };
    let rank = polynomial.rank(x.ncols()).filter(|&rank| rank <= LARGEST_RANK)?;
    (rank * x.nrows() <= x.len() + MOST_MAPPED_VALUES).then_some((polynomial, rank))
}
