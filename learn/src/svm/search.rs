//! The shortcut for tuning a machine with a kernel.
//!
//! The distances or products of points do not depend on C, γ or the degree. So all candidates solve
//! one pair of classes before any goes on to the next, and then all predict together.

use super::cache::{CAPACITY, Cache};
use super::expansion::Expansion;
use super::fitted::predict_together;
use super::gram::{Computed, Gram, Shared, Sums};
use super::pairs::{Pair, class_pairs};
use super::settings::Svm;
use super::{Problem, whole_table};
use crate::simd::{Points, padded};
use crate::tuning::{Fold, Outcome, fold_by_fold};
use crate::{Context, Model, ParamError, Params, Prediction, Result, Training};

/// The most sums that the candidates share: 256 MiB.
const MOST_SUMS: usize = 32 << 20;
/// Over fewer features, a sum takes no longer to compute than to fetch from memory.
const FEWEST_FEATURES: usize = 6;
/// The most pairs of classes, over all candidates, whose decisions are summed at once.
const MOST_DECISIONS: usize = 4096;

pub(crate) fn search(
    build: fn(&Params) -> Result<Svm, ParamError>,
    folds: &[Fold],
    candidates: &[&Params],
    context: &Context,
) -> Result<Vec<Outcome>> {
    let svms: Vec<_> = candidates.iter().map(|params| build(params)).collect::<Result<_, _>>()?;
    if let Some(outcomes) = whole_table::search(folds, &svms, context)? {
        return Ok(outcomes);
    }
    fold_by_fold(folds, svms.len(), |fold| on_fold(fold, &svms, context))
}

/// A candidate for our own solvers.
struct Attempt<'a> {
    candidate: usize,
    problem: Problem<'a>,
    expansion: Expansion,
}

impl Attempt<'_> {
    /// Whether the interior-point method must take it, from the start or as SMO ran out of steps.
    fn is_past_smo(&self) -> bool {
        let Self { problem, expansion, .. } = self;
        !problem.tries_smo() || (!expansion.converged && problem.explicit_map.is_some())
    }
}

fn on_fold(fold: &Fold, svms: &[Svm], context: &Context) -> Result<Vec<Result<Prediction>>> {
    let Training { x, classes, .. } = fold.training;
    let mut attempts = Vec::new();
    for (candidate, svm) in svms.iter().enumerate() {
        context.check()?;
        if let Ok(problem) = Problem::new(svm, fold.training, fold.metadata)
            && !svm.uses_linfa
            && svms.len() > 1
        {
            attempts.push(Attempt {
                candidate,
                expansion: Expansion::new(problem.kernel),
                problem,
            });
        }
    }
    for classes in class_pairs(classes) {
        solve_pair(&mut attempts, classes, context)?;
    }

    let (past_smo, solved): (Vec<_>, Vec<_>) = attempts.into_iter().partition(Attempt::is_past_smo);
    let solved: Vec<_> =
        solved.into_iter().map(|it| (it.candidate, it.expansion.sorted())).collect();
    let mut predictions = vec![None; svms.len()];
    for group in solved.chunks((MOST_DECISIONS / class_pairs(classes).count()).max(1)) {
        let expansions: Vec<_> = group.iter().map(|(_, expansion)| expansion).collect();
        let together = predict_together(&expansions, &Points::new(x), classes, fold.test, context)?;
        for (&(candidate, _), prediction) in group.iter().zip(together) {
            predictions[candidate] = Some(prediction);
        }
    }
    let alone = |candidate: usize| match past_smo.iter().find(|it| it.candidate == candidate) {
        Some(attempt) => attempt.problem.by_interior_point(context)?.predict(fold.test, context),
        None => fold.fit_and_predict(&svms[candidate], context),
    };
    let finish = |at: usize| Ok(predictions[at].clone().unwrap_or_else(|| alone(at)));
    context.map_indices(svms.len(), finish)
}

fn solve_pair(attempts: &mut [Attempt], classes: (usize, usize), context: &Context) -> Result<()> {
    let mut attempts: Vec<_> = attempts.iter_mut().filter(|it| !it.is_past_smo()).collect();
    let Some(Attempt { problem: first, .. }) = attempts.first() else { return Ok(()) };
    let (x, Pair { rows, .. }) = (first.training.x, first.pair(classes));
    let is_shared = x.ncols() >= FEWEST_FEATURES && rows.len() * padded(rows.len()) <= MOST_SUMS;
    let sums = is_shared.then(|| Sums::new(first.kernel, Points::select(x, &rows)));
    let solve = |cache: &mut Cache, at: usize| {
        let problem = &attempts[at].problem;
        let gram = || -> Box<dyn Gram> {
            match &sums {
                Some(sums) => Box::new(Shared::new(problem.kernel, sums)),
                None => Box::new(Computed::new(problem.kernel, Points::select(x, &rows))),
            }
        };
        problem.by_smo(&problem.pair(classes), &gram, cache, context)
    };
    let duals = context.map(attempts.len(), || Cache::new(CAPACITY), solve)?;
    for (attempt, dual) in attempts.iter_mut().zip(duals) {
        attempt.expansion.push(&rows, &dual);
    }
    Ok(())
}
