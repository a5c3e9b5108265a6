//! Cross-validation inside the training rows: what a candidate is scored by.

use super::folds::{Folds, PreparedFold};
use crate::decision::{Calibration, Decision, OutOfFold};
use crate::estimator::Factory;
use crate::learner::Shortcut;
use crate::prepared::Prepared;
use crate::steps::Steps;
use crate::steps::calibrate::FitCurve;
use crate::{Context, Error, Estimator, Family, Measure, Model, Params, Result, Seed, mean};

/// Past this many cells (128 MiB), the folds' features are made anew for each candidate.
const MAX_KEPT_CELLS: usize = 1 << 24;

pub(crate) struct CrossValidation<'a> {
    estimator: Estimator<'a>,
    folds: &'a Folds<'a>,
    shortcut: Option<Box<dyn Shortcut + 'a>>,
    kept: Vec<PreparedFold>,
    seed: Seed,
}

impl<'a> CrossValidation<'a> {
    /// `whole` is all the training rows, if every candidate makes the same features of them.
    pub(crate) fn new(
        estimator: Estimator<'a>,
        folds: &'a Folds<'a>,
        whole: Option<&'a Prepared>,
        seed: Seed,
        context: &Context,
    ) -> Result<Self> {
        let seed = seed.derive("validation");
        let mut this = Self { estimator, folds, shortcut: None, kept: Vec::new(), seed };
        let Some(whole) = whole else { return Ok(this) };
        let steps = this.steps(&estimator.spec.base_params())?;
        if let Factory::Registry(Family { shortcut: Some(prepare), .. }) = estimator.factory
            && let Some(training) = whole.training()
            && !steps.encodes
            && steps.resample.is_none()
            && folds.extras.weights.is_none()
            && folds.all_train_on_every_class()
        {
            this.shortcut = prepare(training, &folds.splits, context)?;
        }
        let count = folds.splits.len();
        if this.shortcut.is_none() && whole.cells() * count <= MAX_KEPT_CELLS {
            this.kept =
                (0..count).map(|k| folds.prepare(k, steps, context)).collect::<Result<_>>()?;
        }
        Ok(this)
    }

    fn steps(&self, params: &Params) -> Result<Steps> {
        self.estimator.steps(&self.folds.examples, self.folds.extras, params)
    }

    fn predict(&self, params: &Params, context: &Context) -> Result<Vec<OutOfFold<'a>>> {
        let folds = self.folds;
        if let Some(shortcut) = &self.shortcut {
            let restore = |(k, prediction)| {
                let (truth, classes) = (folds.truth(k), folds.classes.clone());
                let prediction = classes.restore(prediction, truth.labels.len())?;
                Ok(OutOfFold { prediction, truth, classes })
            };
            let predictions = shortcut.cross_predict(params, self.seed, context)?;
            return predictions.into_iter().enumerate().map(restore).collect();
        }
        let learner = self.estimator.learner_for(folds.extras, params)?;
        let steps = self.steps(params)?;
        let predict = |k: usize, PreparedFold { train, test }: &PreparedFold| {
            let model = train.fit(&*learner, self.seed.nth(k), context)?;
            let prediction = model.predict(test.view(), context)?;
            Ok(OutOfFold { prediction, truth: folds.truth(k), classes: train.classes.clone() })
        };
        let on_fold = |k| match self.kept.get(k) {
            Some(fold) => predict(k, fold),
            None => predict(k, &folds.prepare(k, steps, context)?),
        };
        (0..folds.splits.len()).map(on_fold).collect()
    }

    /// Each objective's mean over the folds where it is defined.
    pub(crate) fn score(&self, params: &Params, context: &Context) -> Result<Vec<f64>> {
        let spec = self.estimator.spec;
        let mut folds = self.predict(params, context)?;
        if let Some(fit) = self.steps(params)?.calibrate {
            folds = self.calibrated(fit, &folds);
        }
        // In time order nothing calibrates the first fold, and all candidates must meet the same.
        let folds = &folds[usize::from(self.folds.examples.ordered && spec.may_calibrate())..];
        let score = |&measure: &Measure| {
            mean(folds.iter().filter_map(|fold| measure.against(&fold.prediction, fold.truth)))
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
        if calibrate.is_none() && cut_point.is_none() {
            return Ok(Decision::default());
        }
        let folds = self.predict(params, context)?;
        Ok(Decision::fit(calibrate, cut_point, &self.folds.classes, &folds))
    }
}
