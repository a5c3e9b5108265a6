//! One model on one stage: train and test on each split, and write down how it went.

use bakeoff_learn::{Context, MeanCurves, Metric, Model, Pipeline, Prediction, Result};
use bakeoff_learn::{Seed, Split, confusion, permutation_importance, select_rows};
use bakeoff_shared::{Curves, Fold, Protocol, Scored};

use super::bayes::Optimal;
use super::stage::Stage;
use super::stopwatch::Stopwatch;

#[derive(Clone, Copy)]
pub(super) enum Contestant<'a> {
    Trained(Pipeline<'a>),
    /// The rule that knows the distribution, and so needs no training.
    Optimal,
}

pub(super) fn evaluate(stage: &Stage, contestant: Contestant, context: &Context) -> Result<Scored> {
    let mut sheet = Sheet {
        stage,
        context,
        scored: Scored {
            facts: stage.facts,
            bayes_accuracy: stage.bayes_accuracy,
            ..Scored::default()
        },
        curves: stage.population.is_none().then(|| MeanCurves::new(Curves::MAX_POINTS)),
    };
    match (stage.evaluation.protocol, contestant) {
        (Protocol::Prequential, Contestant::Trained(pipeline)) => sheet.stream(pipeline)?,
        _ => {
            for (k, split) in stage.splits.iter().enumerate() {
                sheet.hold_out(contestant, split, stage.seed.derive("model").nth(k))?;
            }
        }
    }
    // A learner that cannot be interrupted is still held to the time limit.
    context.check()?;
    let Sheet { mut scored, curves, .. } = sheet;
    if let Some(curves) = curves {
        scored.curves.roc = curves.roc();
        scored.curves.precision_recall = curves.precision_recall();
    }
    Ok(scored)
}

/// The results so far.
struct Sheet<'a> {
    stage: &'a Stage,
    context: &'a Context,
    scored: Scored,
    curves: Option<MeanCurves>,
}

impl Sheet<'_> {
    fn hold_out(&mut self, contestant: Contestant, split: &Split, seed: Seed) -> Result<()> {
        let Self { stage, context, .. } = *self;
        let dataset = &stage.dataset;
        let x = select_rows(dataset.features.view(), &split.test);
        let truth: Vec<_> = split.test.iter().map(|&row| dataset.labels[row]).collect();

        let stopwatch = Stopwatch::start(context);
        let fitted = match contestant {
            Contestant::Trained(pipeline) => {
                Some(pipeline.fit(&stage.examples(), &split.train, seed, context)?)
            }
            Contestant::Optimal => None,
        };
        let training = stopwatch.wall();
        let optimal = Optimal(stage.population.as_ref());
        let model = fitted.as_ref().map_or(&optimal as &dyn Model, |fitted| fitted);
        let prediction = model.predict(x.view(), context)?;
        self.add_times(&stopwatch, |_| training);

        if stage.evaluation.importance {
            let seed = seed.derive("importance");
            self.add_importance(&permutation_importance(model, x.view(), &truth, seed, context)?);
        }
        let converged = model.converged();
        let (params, pareto) = fitted.map(|f| (f.params, f.pareto)).unwrap_or_default();
        let n_train = split.train.len() as u64;
        self.add_fold(
            &prediction,
            &truth,
            Fold { n_train, params, pareto, converged, ..Fold::default() },
        );
        Ok(())
    }

    fn stream(&mut self, pipeline: Pipeline) -> Result<()> {
        let truth = &self.stage.dataset.labels;
        let stopwatch = Stopwatch::start(self.context);
        let streamed = pipeline.prequential(&self.stage.examples(), self.context)?;
        self.add_times(&stopwatch, |wall| wall - streamed.predicting.as_secs_f64());
        let (n_train, params) = (truth.len() as u64, streamed.params);
        let fold = Fold { n_train, params, converged: true, ..Fold::default() };
        self.add_fold(&streamed.prediction, truth, fold);
        Ok(())
    }

    /// `training` gives the part of the wall time that went to training.
    fn add_times(&mut self, stopwatch: &Stopwatch, training: impl Fn(f64) -> f64) {
        let (wall, times) = (stopwatch.wall(), &mut self.scored.times);
        times.cpu += stopwatch.cpu();
        times.train += training(wall);
        times.test += wall - training(wall);
    }

    fn add_importance(&mut self, losses: &[f64]) {
        let importance = &mut self.scored.importance;
        if importance.is_empty() {
            importance.extend(self.stage.dataset.columns.iter().map(|c| (c.name.clone(), 0.0)));
        }
        for ((_, mean), loss) in importance.iter_mut().zip(losses) {
            *mean += loss / self.stage.splits.len() as f64;
        }
    }

    /// Completes `fold` with the measures of `prediction`.
    fn add_fold(&mut self, prediction: &Prediction, truth: &[u32], fold: Fold) {
        if let Some(curves) = &mut self.curves {
            curves.add(&prediction.scores, truth);
        }
        if self.stage.evaluation.protocol == Protocol::Prequential {
            self.scored.curves.accuracy_over_time = accuracy_over_time(&prediction.labels, truth);
        }
        self.scored.folds.push(Fold {
            confusion: confusion(truth, &prediction.labels, self.stage.dataset.classes.len()),
            roc_auc: Metric::RocAuc.of(prediction, truth),
            pr_auc: Metric::PrAuc.of(prediction, truth),
            log_loss: Metric::LogLoss.of(prediction, truth),
            brier: Metric::Brier.of(prediction, truth),
            ..fold
        });
    }
}

fn accuracy_over_time(predicted: &[u32], truth: &[u32]) -> Vec<[f32; 2]> {
    let stride = truth.len().div_ceil(Curves::MAX_POINTS).max(1);
    let (mut seen, mut hits) = (0, 0);
    let point = |(predicted, truth): (&[u32], &[u32])| {
        seen += truth.len();
        hits += predicted.iter().zip(truth).filter(|(a, b)| a == b).count();
        [seen as f32, hits as f32 / seen as f32]
    };
    predicted.chunks(stride).zip(truth.chunks(stride)).map(point).collect()
}
