//! Cross-validation inside the training rows: what a candidate is scored by.

use ndarray::{Array2, ArrayView1};

use crate::estimator::Factory;
use crate::examples::Prepared;
use crate::learner::Shortcut;
use crate::measures::Ranking;
use crate::steps::Steps;
use crate::{Context, CutPoint, Error, Estimator, Examples, Family, Measure, Model, Order, Params};
use crate::{Prediction, Result, Seed, Split, Splitter, mean};

/// Past this many cells (128 MiB), the folds' features are made anew for each candidate.
const MAX_KEPT_CELLS: usize = 1 << 24;

pub(crate) struct CrossValidation<'a> {
    estimator: Estimator<'a>,
    examples: Examples<'a>,
    /// The training rows, which `folds` number from 0.
    rows: &'a [usize],
    whole: &'a Prepared,
    folds: &'a [Split],
    truths: Vec<Vec<u32>>,
    shortcut: Option<Box<dyn Shortcut + 'a>>,
    kept: Vec<PreparedFold>,
    seed: Seed,
}

struct PreparedFold {
    train: Prepared,
    test: Array2<f64>,
}

impl<'a> CrossValidation<'a> {
    /// Stratified folds, or successive ones for rows in time order.
    pub(crate) fn folds(
        examples: &Examples,
        rows: &[usize],
        count: usize,
        seed: Seed,
    ) -> Result<Vec<Split>> {
        let groups = examples.groups.map(|groups| pick(groups, rows));
        let order = if examples.ordered { Order::Time } else { Order::Stratified };
        Splitter { labels: &pick(examples.y, rows), groups: groups.as_deref(), order }
            .kfold(count, seed.derive("folds"))
            .map_err(|error| Error::Failed(format!("cannot tune on the training rows: {error}")))
    }

    pub(crate) fn new(
        estimator: Estimator<'a>,
        examples: &'a Examples,
        rows: &'a [usize],
        whole: &'a Prepared,
        folds: &'a [Split],
        seed: Seed,
        context: &Context,
    ) -> Result<Self> {
        let labels = pick(examples.y, rows);
        let mut this = Self {
            estimator,
            examples: Examples { x: examples.x.view(), ..*examples },
            rows,
            whole,
            folds,
            truths: folds.iter().map(|fold| pick(&labels, &fold.test)).collect(),
            shortcut: None,
            kept: Vec::new(),
            seed: seed.derive("validation"),
        };
        // Where the steps are searched too, the candidates have no features in common.
        if estimator.spec.tunes_steps() {
            return Ok(this);
        }
        let trains_on_every_class = |fold: &Split| {
            let has = |&class: &u32| fold.train.iter().any(|&row| labels[row] == class);
            whole.classes.present.iter().all(has)
        };
        if let Factory::Registry(Family { shortcut: Some(prepare), .. }) = estimator.factory
            && let Some(training) = whole.training()
            && whole.encoder.is_none()
            && folds.iter().all(trains_on_every_class)
        {
            this.shortcut = prepare(training, folds, context)?;
        }
        if this.shortcut.is_none() && whole.cells() * folds.len() <= MAX_KEPT_CELLS {
            let steps = estimator.steps(examples, &estimator.spec.base_params())?;
            this.kept =
                folds.iter().map(|fold| this.prepare(fold, steps)).collect::<Result<_>>()?;
        }
        Ok(this)
    }

    fn prepare(&self, fold: &Split, steps: Option<Steps>) -> Result<PreparedFold> {
        let train = self.examples.prepare(&pick(self.rows, &fold.train), steps)?;
        let test =
            self.examples.features(train.encoder.as_deref(), &pick(self.rows, &fold.test))?;
        Ok(PreparedFold { train, test })
    }

    /// Each fold's prediction; with it, whether its model had more than one class to learn from.
    fn predict(&self, params: &Params, context: &Context) -> Result<Vec<(Prediction, bool)>> {
        if let Some(shortcut) = &self.shortcut {
            let predictions = shortcut.cross_predict(params, self.seed, context)?;
            let restore = |(prediction, truth): (_, &Vec<_>)| {
                Ok((self.whole.classes.restore(prediction, truth.len())?, true))
            };
            return predictions.into_iter().zip(&self.truths).map(restore).collect();
        }
        let learner = self.estimator.learner(params)?;
        let steps = self.estimator.steps(&self.examples, params)?;
        let predict = |k: usize, PreparedFold { train, test }: &PreparedFold| {
            let model = train.fit(&*learner, self.seed.nth(k), context)?;
            Ok((model.predict(test.view(), context)?, train.training().is_some()))
        };
        let on_fold = |(k, split)| match self.kept.get(k) {
            Some(fold) => predict(k, fold),
            None => predict(k, &self.prepare(split, steps)?),
        };
        self.folds.iter().enumerate().map(on_fold).collect()
    }

    /// Each objective's mean over the folds where it is defined.
    pub(crate) fn score(&self, params: &Params, context: &Context) -> Result<Vec<f64>> {
        let predictions = self.predict(params, context)?;
        let score = |&measure: &Measure| {
            let folds = predictions.iter().zip(&self.truths);
            mean(folds.filter_map(|((prediction, _), truth)| measure.of(prediction, truth)))
                .ok_or_else(|| {
                    Error::Failed(format!(
                        "the objective `{}` is undefined in every fold, for want of probabilities \
                         or of a second class; choose another",
                        measure.name()
                    ))
                })
        };
        self.estimator.spec.search.objectives.iter().map(score).collect()
    }

    /// The best threshold on the pooled out-of-fold scores; `None` if they hold only one class.
    pub(crate) fn cut_point(
        &self,
        rule: CutPoint,
        params: &Params,
        context: &Context,
    ) -> Result<Option<f64>> {
        let (mut scores, mut truths) = (Vec::<f64>::new(), Vec::new());
        for ((prediction, learnt), truth) in self.predict(params, context)?.iter().zip(&self.truths)
        {
            // A constant answer is not on the learner's scale.
            if *learnt {
                scores.extend(prediction.scores.values().column(1));
                truths.extend(truth);
            }
        }
        let ranking = Ranking::new(ArrayView1::from(&scores), &truths, 1);
        Ok(ranking.map(|ranking| ranking.cut_point(rule)))
    }
}

fn pick<T: Copy>(values: &[T], places: &[usize]) -> Vec<T> {
    places.iter().map(|&place| values[place]).collect()
}
