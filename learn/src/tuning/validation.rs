//! Cross-validation inside the training rows: what a candidate is scored by.

use std::ops::Range;

use ndarray::ArrayView2;

use super::folds::{Folds, PreparedFold};
use super::{Fold, Outcome};
use crate::decision::{Calibration, Decision, OutOfFold};
use crate::estimator::Factory;
use crate::prepared::{Prepared, unanimous};
use crate::steps::Steps;
use crate::steps::calibrate::FitCurve;
use crate::{
    Context, Costs, Error, Estimator, Family, Measure, Params, Result, Seed, Threshold, mean,
};

/// Past this many cells (32 MiB), the features of only one fold exist at a time.
const MOST_KEPT_CELLS: usize = 1 << 22;
/// Candidates are tried together while their predictions hold no more scores than this (64 MiB).
const MOST_HELD_SCORES: usize = 1 << 23;

/// One candidate's predictions for the folds so far, or its first failure.
type Predictions<'a> = Result<Vec<OutOfFold<'a>>>;

pub(crate) struct CrossValidation<'a> {
    estimator: Estimator<'a>,
    folds: &'a Folds<'a>,
    /// Every fold, or none.
    kept: Vec<PreparedFold>,
    /// The table whose rows the folds take as they stand, if they do.
    origin: Option<ArrayView2<'a, f64>>,
    costs: Option<Costs>,
    seed: Seed,
}

impl<'a> CrossValidation<'a> {
    /// Whether the features of all folds of `whole` are few enough to hold at once.
    pub(crate) fn can_keep(whole: &Prepared, folds: usize) -> bool {
        whole.features().is_some_and(|x| x.len().saturating_mul(folds) <= MOST_KEPT_CELLS)
    }

    /// `whole` is all the training rows, if every candidate makes the same features of them and
    /// they [are few](Self::can_keep).
    pub(crate) fn new(
        estimator: Estimator<'a>,
        folds: &'a Folds<'a>,
        whole: Option<&'a Prepared>,
        seed: Seed,
        context: &Context,
    ) -> Result<Self> {
        let seed = seed.derive("validation");
        let costs = estimator.costs(&folds.examples, folds.extras);
        let mut this = Self { estimator, folds, kept: Vec::new(), origin: None, costs, seed };
        if let Some(whole) = whole {
            let steps = this.steps(&estimator.spec.base_params())?;
            let prepare = |k| folds.prepare(k, steps, context);
            this.kept = context.map_indices(folds.splits.len(), prepare)?;
            this.origin = whole.features().filter(|_| !steps.encodes && steps.resample.is_none());
        }
        Ok(this)
    }

    fn steps(&self, params: &Params) -> Result<Steps> {
        self.estimator.steps(&self.folds.examples, self.folds.extras, params)
    }

    /// The candidates, of which there is at least one, must make the same features.
    fn predict(&self, candidates: &[Params], context: &Context) -> Result<Vec<Predictions<'a>>> {
        let mut all: Vec<Predictions> = candidates.iter().map(|_| Ok(Vec::new())).collect();
        let count = self.folds.splits.len();
        if !self.kept.is_empty() {
            self.extend(&mut all, candidates, 0..count, &self.kept, context)?;
            return Ok(all);
        }
        let steps = self.steps(&candidates[0]);
        for k in 0..count {
            match steps.clone().and_then(|steps| self.folds.prepare(k, steps, context)) {
                Ok(fold) => self.extend(&mut all, candidates, k..k + 1, &[fold], context)?,
                Err(error) => {
                    for predictions in all.iter_mut().filter(|so_far| so_far.is_ok()) {
                        *predictions = Err(error.clone());
                    }
                }
            }
            if all.iter().all(Result::is_err) {
                break;
            }
        }
        Ok(all)
    }

    /// Adds the folds with these numbers to the predictions of each candidate that has not failed.
    fn extend(
        &self,
        all: &mut [Predictions<'a>],
        candidates: &[Params],
        numbers: Range<usize>,
        prepared: &[PreparedFold],
        context: &Context,
    ) -> Result<()> {
        let coded: Vec<_> = prepared.iter().map(|fold| fold.train.coded()).collect();
        let numbered = || numbers.clone().zip(prepared);
        let folds = numbered().zip(&coded).filter_map(|((k, fold), coded)| {
            Some(Fold {
                training: fold.train.training()?,
                metadata: fold.train.metadata(coded),
                test: fold.test.view(),
                seed: self.seed.nth(k),
                origin: self.origin.map(|table| (table.reborrow(), &self.folds.splits[k])),
            })
        });
        let (live, all): (Vec<_>, Vec<_>) =
            candidates.iter().zip(all).filter(|(_, so_far)| so_far.is_ok()).unzip();
        let outcomes = self.outcomes(&Vec::from_iter(folds), &live, context)?;
        for (so_far, outcome) in all.into_iter().zip(outcomes) {
            *so_far = outcome.and_then(|predictions| {
                let mut predictions = predictions.into_iter();
                let mut extended = std::mem::replace(so_far, Ok(Vec::new()))?;
                for (k, PreparedFold { train, test }) in numbered() {
                    let learnt = train.training().and_then(|_| predictions.next());
                    let prediction = learnt.unwrap_or_else(|| unanimous(test.nrows()));
                    let (truth, classes) = (self.folds.truth(k), train.classes.clone());
                    let prediction = classes.restore(prediction, test.nrows())?;
                    extended.push(OutOfFold { prediction, truth, classes });
                }
                Ok(extended)
            });
        }
        Ok(())
    }

    fn outcomes(
        &self,
        folds: &[Fold],
        candidates: &[&Params],
        context: &Context,
    ) -> Result<Vec<Outcome>> {
        let Folds { ref examples, extras, .. } = *self.folds;
        let learner = |params| self.estimator.learner_for(examples, extras, params);
        if let Factory::Registry(Family { shortcut: Some(shortcut), .. }) = self.estimator.factory
            && !folds.is_empty()
            && self.estimator.spec.class_weight_tables().is_empty()
            && candidates.iter().all(|params| learner(params).is_ok())
        {
            return shortcut(folds, candidates, context);
        }
        let outcome = |params| {
            let learner = learner(params)?;
            folds.iter().map(|fold| fold.fit_and_predict(&*learner, context)).collect()
        };
        context.map_indices(candidates.len(), |at| Ok(outcome(candidates[at])))
    }

    /// Each candidate's score on each objective, or its failure.
    pub(crate) fn scores(
        &self,
        candidates: &[Params],
        context: &Context,
    ) -> Result<Vec<Result<Vec<f64>>>> {
        let score = |batch: &[Params]| -> Result<Vec<_>> {
            let all = batch.iter().zip(self.predict(batch, context)?);
            Ok(all.map(|(params, folds)| self.score(params, folds?)).collect())
        };
        let batches = if self.estimator.spec.tunes_features() {
            context.map_indices(candidates.len(), |at| score(&candidates[at..=at]))?
        } else {
            let batches = candidates.chunks((MOST_HELD_SCORES / self.folds.scores()).max(1));
            batches.map(score).collect::<Result<_>>()?
        };
        Ok(batches.into_iter().flatten().collect())
    }

    /// Each objective's mean over the folds where it is defined.
    fn score(&self, params: &Params, mut folds: Vec<OutOfFold<'a>>) -> Result<Vec<f64>> {
        let spec = self.estimator.spec;
        if let Some(fit) = self.steps(params)?.calibrate {
            folds = self.calibrated(fit, &folds);
        }
        // In time order nothing calibrates the first fold, and all candidates must meet the same.
        let folds = &folds[usize::from(self.folds.examples.ordered && spec.may_calibrate())..];
        let score = |&measure: &Measure| {
            let against = |fold: &OutOfFold| measure.against(&fold.prediction, fold.truth);
            let is_cost = measure == Measure::COST;
            (if is_cost { self.cost(folds) } else { mean(folds.iter().filter_map(against)) })
                .ok_or_else(|| {
                    Error::Failed(format!(
                        "the objective `{}` is undefined in every fold, for want of probabilities \
                         or of a second class; choose another",
                        measure.name()
                    ))
                })
        };
        spec.search.objectives.iter().map(score).collect()
    }

    /// What a candidate costs under the decision rule that it would be given.
    fn cost(&self, folds: &[OutOfFold]) -> Option<f64> {
        let (costs, cut_point) = (self.costs.as_ref()?, self.estimator.spec.cut_point);
        let decision = Decision::fit(None, cut_point, Some(costs), &self.folds.classes, folds);
        mean(folds.iter().filter_map(|OutOfFold { prediction, truth, .. }| {
            costs.per_row(&decision.apply(prediction.clone()), truth.labels, truth.weights)
        }))
    }

    /// Each fold as the other folds' scores calibrate it, or in time order the earlier folds'.
    fn calibrated(&self, fit: FitCurve, folds: &[OutOfFold<'a>]) -> Vec<OutOfFold<'a>> {
        let calibrate = |(k, fold): (usize, &OutOfFold<'a>)| {
            let later = if self.folds.examples.ordered { &[] } else { &folds[k + 1..] };
            let calibration = Calibration::fit(fit, &fold.classes, folds[..k].iter().chain(later));
            let prediction = calibration.apply(&fold.prediction.scores);
            OutOfFold { prediction, truth: fold.truth, classes: fold.classes.clone() }
        };
        folds.iter().enumerate().map(calibrate).collect()
    }

    /// The calibration and the cut-point that the winner's out-of-fold scores call for.
    pub(crate) fn decision(&self, params: &Params, context: &Context) -> Result<Decision> {
        let (calibrate, cut_point) = (self.steps(params)?.calibrate, self.estimator.spec.cut_point);
        let costs = self.costs.as_ref();
        if calibrate.is_none() && !cut_point.is_some_and(Threshold::is_learnt) {
            return Ok(Decision::stated(cut_point, costs));
        }
        let folds = self.predict(std::slice::from_ref(params), context)?.swap_remove(0)?;
        Ok(Decision::fit(calibrate, cut_point, costs, &self.folds.classes, &folds))
    }
}
