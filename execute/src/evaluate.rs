//! One model on one data set: a prediction for each fold, and all that is computed from those.

use std::sync::atomic::{AtomicU32, Ordering};

use bakeoff_learn::{Context, Estimator, MeanCurves, Measure, Model, Result, Seed, Split};
use bakeoff_learn::{permutation_importance, select_rows};
use bakeoff_shared::{Curves, FoldPredictions, FoldResult, Phase, Protocol, TaskResult};
use bakeoff_shared::{TaskSpec, Times};

use crate::bayes::BayesRule;
use crate::prepared::PreparedData;
use crate::runner::Watch;
use crate::stopwatch::Stopwatch;

#[derive(Clone, Copy)]
pub(crate) enum Predictor<'a> {
    Trained(Estimator<'a>),
    /// The rule that knows the distribution, and so needs no training.
    BayesRule,
}

/// One fold, before its predictions are kept or dropped.
struct TestedFold {
    predictions: FoldPredictions,
    result: FoldResult,
    times: Times,
    /// By column; empty unless asked for.
    importance: Vec<f64>,
}

pub(crate) fn evaluate(
    task: &TaskSpec,
    data: &PreparedData,
    predictor: Predictor,
    context: &Context,
    watch: Watch,
) -> Result<TaskResult> {
    let (total, done) = (data.splits.len() as u32, AtomicU32::new(0));
    watch.enter(Phase::Folds { done: 0, total });
    let test_fold = |k: usize| {
        let (seed, context) = (data.seed.derive("model").nth(k), &context.part());
        let fold = match (data.evaluation.protocol, predictor) {
            (Protocol::Prequential, Predictor::Trained(estimator)) => {
                stream(data, estimator, context)?
            }
            _ => hold_out(data, predictor, &data.splits[k], seed, context)?,
        };
        watch.enter(Phase::Folds { done: done.fetch_add(1, Ordering::Relaxed) + 1, total });
        Ok(fold)
    };
    // A thread has one Python child, so folds side by side would only wait for it on the clock.
    let folds = if total == 1 || task.model.pipeline.python().is_some() {
        (0..data.splits.len()).map(test_fold).collect::<Result<_>>()?
    } else {
        context.eager().map(data.splits.len(), || (), |(), k| test_fold(k))?
    };
    // A learner that cannot be interrupted is still held to the time limit.
    context.check()?;
    Ok(combine(data, folds, task.keep.predictions))
}

fn hold_out(
    data: &PreparedData,
    predictor: Predictor,
    split: &Split,
    seed: Seed,
    context: &Context,
) -> Result<TestedFold> {
    let x = select_rows(data.dataset.features.view(), &split.test);
    let truth: Vec<_> = split.test.iter().map(|&row| data.dataset.labels[row]).collect();

    let stopwatch = Stopwatch::start(context);
    let fitted = match predictor {
        Predictor::Trained(estimator) => {
            Some(estimator.fit(&data.examples(), &split.train, seed, context)?)
        }
        Predictor::BayesRule => None,
    };
    let train = stopwatch.wall();
    let bayes_rule = BayesRule(data.population.as_ref());
    let model = fitted.as_ref().map_or(&bayes_rule as &dyn Model, |fitted| fitted);
    let prediction = model.predict(x.view(), context)?;
    let times = Times { train, test: stopwatch.wall() - train, cpu: stopwatch.cpu() };

    let mut importance = Vec::new();
    if data.evaluation.importance {
        let seed = seed.derive("importance");
        importance = permutation_importance(model, x.view(), &truth, seed, context)?;
    }
    let converged = model.converged();
    let (params, pareto) = fitted.map(|fitted| (fitted.params, fitted.pareto)).unwrap_or_default();
    let rows = split.test.iter().map(|&row| row as u32).collect();
    let predictions = FoldPredictions::new(rows, truth, prediction);
    let result = FoldResult { params, pareto, converged, ..score(&predictions, split.train.len()) };
    Ok(TestedFold { predictions, result, times, importance })
}

fn stream(data: &PreparedData, estimator: Estimator, context: &Context) -> Result<TestedFold> {
    let stopwatch = Stopwatch::start(context);
    let streamed = estimator.prequential(&data.examples(), context)?;
    let test = streamed.predicting.as_secs_f64();
    let times = Times { train: stopwatch.wall() - test, test, cpu: stopwatch.cpu() };

    let (truth, rows) = (data.dataset.labels.clone(), data.dataset.labels.len());
    let predictions = FoldPredictions::new((0..rows as u32).collect(), truth, streamed.prediction);
    let result =
        FoldResult { params: streamed.params, converged: true, ..score(&predictions, rows) };
    Ok(TestedFold { predictions, result, times, importance: Vec::new() })
}

/// The counts, and every measure that they do not give.
fn score(predictions: &FoldPredictions, n_train: usize) -> FoldResult {
    let FoldPredictions { prediction, truth, .. } = predictions;
    let measures = Measure::all().filter(|measure| measure.needs_scores());
    FoldResult {
        n_train: n_train as u64,
        confusion: predictions.confusion(),
        measures: measures.map(|measure| (measure, measure.of(prediction, truth))).collect(),
        ..FoldResult::default()
    }
}

/// Every sum is in the order of the folds, whichever threads ran them.
fn combine(data: &PreparedData, folds: Vec<TestedFold>, keeps_predictions: bool) -> TaskResult {
    let &PreparedData { facts, fact_times, bayes_accuracy, .. } = data;
    let curves = curves(data, &folds);
    let mut task =
        TaskResult { facts, fact_times, bayes_accuracy, curves, ..TaskResult::default() };
    if data.evaluation.importance {
        task.importance
            .extend(data.dataset.columns.iter().map(|column| (column.name.clone(), 0.0)));
    }
    for TestedFold { predictions, result, times, importance } in folds {
        task.times.train += times.train;
        task.times.test += times.test;
        task.times.cpu += times.cpu;
        for ((_, mean), loss) in task.importance.iter_mut().zip(importance) {
            *mean += loss / data.splits.len() as f64;
        }
        task.folds
            .push(FoldResult { predictions: keeps_predictions.then_some(predictions), ..result });
    }
    task
}

fn curves(data: &PreparedData, folds: &[TestedFold]) -> Curves {
    let mut curves = Curves::default();
    if data.population.is_none() {
        let mut mean = MeanCurves::new(Curves::MAX_POINTS);
        for TestedFold { predictions, .. } in folds {
            mean.add(&predictions.prediction.scores, &predictions.truth);
        }
        (curves.roc, curves.precision_recall) = (mean.roc(), mean.precision_recall());
    }
    if let (Protocol::Prequential, [only]) = (data.evaluation.protocol, folds) {
        curves.accuracy_over_time = accuracy_over_time(&only.predictions);
    }
    curves
}

fn accuracy_over_time(
    FoldPredictions { prediction, truth, .. }: &FoldPredictions,
) -> Vec<[f32; 2]> {
    let stride = truth.len().div_ceil(Curves::MAX_POINTS).max(1);
    let (mut seen, mut hits) = (0, 0);
    let point = |(predicted, truth): (&[u32], &[u32])| {
        seen += truth.len();
        hits += predicted.iter().zip(truth).filter(|(a, b)| a == b).count();
        [seen as f32, hits as f32 / seen as f32]
    };
    prediction.labels.chunks(stride).zip(truth.chunks(stride)).map(point).collect()
}
