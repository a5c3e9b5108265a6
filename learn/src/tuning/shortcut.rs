//! What a family is given to share work among the fits of a search.

use ndarray::ArrayView2;

use crate::{Context, Learner, Metadata, Model, Params, Prediction, Result, Seed, Split, Training};

/// A faster way to try many candidates on the same folds, with an [`Outcome`] for each candidate.
/// Every prediction has the bits of [`Fold::fit_and_predict`].
///
/// The folds come together if they are small, and otherwise one at a time.
pub(crate) type Shortcut = fn(&[Fold], &[&Params], &Context) -> Result<Vec<Outcome>>;

/// One candidate's prediction for each fold, or its first failure.
pub(crate) type Outcome = Result<Vec<Prediction>>;

/// One fold, with the features that its own training rows call for.
#[derive(Clone, Copy)]
pub(crate) struct Fold<'a> {
    pub(crate) training: Training<'a>,
    pub(crate) metadata: Metadata<'a>,
    pub(crate) test: ArrayView2<'a, f64>,
    pub(crate) seed: Seed,
    /// If no step changes the rows: the table that all folds are cut from, and this one's cut.
    pub(crate) origin: Option<(ArrayView2<'a, f64>, &'a Split)>,
}

impl Fold<'_> {
    /// The plain way.
    pub(crate) fn fit_and_predict(
        &self,
        learner: &dyn Learner,
        context: &Context,
    ) -> Result<Prediction> {
        context.check()?;
        let model = learner.fit_with(self.training, self.metadata, self.seed, context)?;
        model.predict(self.test, context)
    }
}

/// For a shortcut that shares nothing among folds. `on_fold` answers for each of the candidates.
pub(crate) fn fold_by_fold(
    folds: &[Fold],
    candidates: usize,
    on_fold: impl Fn(&Fold) -> Result<Vec<Result<Prediction>>>,
) -> Result<Vec<Outcome>> {
    let mut columns = vec![Vec::new(); candidates];
    for fold in folds {
        for (column, prediction) in columns.iter_mut().zip(on_fold(fold)?) {
            column.push(prediction);
        }
    }
    Ok(columns.into_iter().map(Outcome::from_iter).collect())
}

/// For a shortcut whose candidates are models that are quickly made from what is `shared` in a
/// fold. If that has failed, they all do.
pub(crate) fn sharing<S: Sync>(
    fold: &Fold,
    candidates: usize,
    shared: Result<S>,
    model: impl Fn(&S, usize) -> Result<Box<dyn Model>> + Sync,
    context: &Context,
) -> Result<Vec<Result<Prediction>>> {
    let predict = |candidate| {
        model(shared.as_ref().map_err(Clone::clone)?, candidate)?.predict(fold.test, context)
    };
    context.map_indices(candidates, |candidate| Ok(predict(candidate)))
}
