//! The shortcut for tuning: all candidates share the moments and covariances of a fold's classes.

use super::Classes;
use crate::tuning::{Fold, Outcome, fold_by_fold, sharing};
use crate::{Context, Model, Params, Result};

/// `fit` makes a candidate's model.
pub(crate) fn search(
    fit: fn(&Params, &Classes, &Context) -> Result<Box<dyn Model>>,
    folds: &[Fold],
    candidates: &[&Params],
    context: &Context,
) -> Result<Vec<Outcome>> {
    let balanced: Vec<_> =
        candidates.iter().map(|params| params.is_balanced()).collect::<Result<_, _>>()?;
    // The priors depend on `class_weight`, which may be searched too.
    let weightings = &[balanced[0], !balanced[0]][..=usize::from(balanced.contains(&!balanced[0]))];
    fold_by_fold(folds, candidates.len(), |fold| {
        let classes = |&is_balanced: &bool| {
            Classes::new(fold.training, fold.metadata, is_balanced)?.with_covariances(context)
        };
        let model = |classes: &Vec<Classes>, at: usize| {
            fit(candidates[at], &classes[usize::from(balanced[at] != balanced[0])], context)
        };
        sharing(fold, candidates.len(), weightings.iter().map(classes).collect(), model, context)
    })
}
