//! One model on one data set: a prediction for each fold, and all that is computed from those.

use std::sync::atomic::{AtomicU32, Ordering};

use bakeoff_learn::{Context, Estimator, MeanCurves, Measure, Model, Result, Seed, Split};
use bakeoff_learn::{
    Costs, DecisionRule, Examples, Goal, Threshold, permutation_importance, select_rows,
    weighted_confusion,
};
use bakeoff_shared::{Curves, FoldPredictions, FoldResult, Phase, Protocol, TaskResult};
use bakeoff_shared::{Rung, TaskSpec, Times};

use crate::bayes::BayesRule;
use crate::ensemble::{MemberPredictions, blend};
use crate::inputs::Inputs;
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
    inputs: &Inputs,
    predictor: Predictor,
    context: &Context,
    watch: Watch,
) -> Result<TaskResult> {
    let data = inputs.data;
    let thin = |rung: Rung| {
        [data.splits[0].thinned(&data.dataset.labels, rung.train_rows(), rung.test_rows())]
    };
    let thinned = task.rung.map(thin);
    let splits = thinned.as_ref().map_or(&data.splits[..], |only| only);
    let (total, done) = (splits.len() as u32, AtomicU32::new(0));
    watch.enter(Phase::Folds { done: 0, total });
    let test_fold = |k: usize| {
        let (seed, context) = (data.seed.derive("model").nth(k), &context.part());
        let fold = match (data.evaluation.protocol, predictor) {
            (Protocol::Prequential, Predictor::Trained(estimator)) => {
                stream(inputs, estimator, context)?
            }
            _ => hold_out(inputs, predictor, &splits[k], seed, context)?,
        };
        watch.enter(Phase::Folds { done: done.fetch_add(1, Ordering::Relaxed) + 1, total });
        Ok(fold)
    };
    // A thread has one Python child, so folds side by side would only wait for it on the clock.
    let folds = if total == 1 || task.model.pipeline.python().is_some() {
        (0..splits.len()).map(test_fold).collect::<Result<_>>()?
    } else {
        context.eager().map(splits.len(), || (), |(), k| test_fold(k))?
    };
    // A learner that cannot be interrupted is still held to the time limit.
    context.check()?;
    Ok(combine(inputs, folds, task.keep.predictions))
}

/// Its times include all its members', since it cannot be had without them.
pub(crate) fn evaluate_ensemble(
    task: &TaskSpec,
    inputs: &Inputs,
    members: &[MemberPredictions],
    context: &Context,
) -> Result<TaskResult> {
    let (data, stopwatch) = (inputs.data, Stopwatch::start(context));
    let (groups, is_ordered) =
        (data.dataset.groups.as_deref(), task.evaluation.protocol.is_ordered());
    let has_rule = task.model.pipeline.cut_point == Some(Threshold::ExpectedCost);
    let costs = inputs.costs.as_ref().filter(|_| has_rule);
    let goal = costs.map_or(Goal::Measure(Measure::ACCURACY), Goal::Costs);
    let blended =
        blend(members, inputs.weights, groups, is_ordered, goal, data.seed.derive("blend"))?;
    let test_fold = |((prediction, params), split): (_, &Split)| {
        let truth = split.test.iter().map(|&row| data.dataset.labels[row]).collect();
        let rows = split.test.iter().map(|&row| row as u32).collect();
        let predictions = FoldPredictions::new(rows, truth, prediction);
        let weights = inputs.weights_of(&predictions.rows);
        let scores =
            score(&predictions, weights.as_deref(), inputs.costs.as_ref(), split.train.len());
        let result = FoldResult { params, converged: true, ..scores };
        TestedFold { predictions, result, times: Times::default(), importance: Vec::new() }
    };
    let folds = blended.into_iter().zip(&data.splits).map(test_fold).collect();
    let mut times = Times { train: stopwatch.wall(), test: 0.0, cpu: stopwatch.cpu() };
    for member in members {
        times += member.times;
    }
    Ok(TaskResult {
        times,
        importance: Vec::new(),
        ..combine(inputs, folds, task.keep.predictions)
    })
}

fn hold_out(
    inputs: &Inputs,
    predictor: Predictor,
    split: &Split,
    seed: Seed,
    context: &Context,
) -> Result<TestedFold> {
    let (data, examples, extras) = (inputs.data, inputs.examples(), inputs.extras());
    let truth: Vec<_> = split.test.iter().map(|&row| data.dataset.labels[row]).collect();

    let stopwatch = Stopwatch::start(context);
    let fitted = match predictor {
        Predictor::Trained(estimator) => {
            Some(estimator.fit_with(&examples, extras, &split.train, seed, context)?)
        }
        Predictor::BayesRule => None,
    };
    let train = stopwatch.wall();
    let (bayes_rule, x) =
        (BayesRule(data.population.as_ref()), || select_rows(examples.x, &split.test));
    let prediction = match &fitted {
        Some(fitted) => fitted.predict_rows(examples.x, extras, &split.test, context)?,
        None => {
            let posterior = bayes_rule.predict(x().view(), context)?;
            match &inputs.costs {
                Some(costs) => DecisionRule::by_expected_cost(costs).apply(posterior),
                None => posterior,
            }
        }
    };
    let times = Times { train, test: stopwatch.wall() - train, cpu: stopwatch.cpu() };

    let mut importance = Vec::new();
    if data.evaluation.importance {
        let (seed, without_noise) =
            (seed.derive("importance"), Examples { y: &data.dataset.labels, ..examples });
        importance = match &fitted {
            Some(fitted) => {
                fitted.importance(&without_noise, extras, &split.test, seed, context)?
            }
            None => permutation_importance(&bayes_rule, x().view(), &truth, seed, context)?,
        };
    }
    let converged = fitted.as_ref().is_none_or(Model::converged);
    let (params, pareto) = fitted.map(|fitted| (fitted.params, fitted.pareto)).unwrap_or_default();
    let rows = split.test.iter().map(|&row| row as u32).collect();
    let predictions = FoldPredictions::new(rows, truth, prediction);
    let weights = inputs.weights_of(&predictions.rows);
    let scores = score(&predictions, weights.as_deref(), inputs.costs.as_ref(), split.train.len());
    let result = FoldResult { params, pareto, converged, ..scores };
    Ok(TestedFold { predictions, result, times, importance })
}

fn stream(inputs: &Inputs, estimator: Estimator, context: &Context) -> Result<TestedFold> {
    let (data, stopwatch) = (inputs.data, Stopwatch::start(context));
    let streamed = estimator.prequential(&data.examples(), context)?;
    let test = streamed.predicting.as_secs_f64();
    let times = Times { train: stopwatch.wall() - test, test, cpu: stopwatch.cpu() };

    let (truth, rows) = (data.dataset.labels.clone(), data.dataset.labels.len());
    let predictions = FoldPredictions::new((0..rows as u32).collect(), truth, streamed.prediction);
    let scores = score(&predictions, None, inputs.costs.as_ref(), rows);
    let result = FoldResult { params: streamed.params, converged: true, ..scores };
    Ok(TestedFold { predictions, result, times, importance: Vec::new() })
}

/// The counts, and every measure that they do not give.
fn score(
    predictions: &FoldPredictions,
    weights: Option<&[f64]>,
    costs: Option<&Costs>,
    n_train: usize,
) -> FoldResult {
    let FoldPredictions { prediction, truth, .. } = predictions;
    let of_scores = Measure::all().filter(|measure| measure.needs_scores());
    let measures = of_scores.chain(costs.map(|_| Measure::COST));
    let weigh = |weights| {
        weighted_confusion(truth, &prediction.labels, predictions.classes(), Some(weights))
    };
    FoldResult {
        n_train: n_train as u64,
        confusion: predictions.confusion(),
        weighted_confusion: weights.map(weigh).unwrap_or_default(),
        measures: measures
            .map(|it| (it, it.of_costed(prediction, truth, weights, costs)))
            .collect(),
        ..FoldResult::default()
    }
}

/// Every sum is in the order of the folds, whichever threads ran them.
fn combine(inputs: &Inputs, folds: Vec<TestedFold>, keeps_predictions: bool) -> TaskResult {
    let data = inputs.data;
    let &PreparedData { facts, fact_times, bayes_accuracy, .. } = data;
    let curves = curves(inputs, &folds);
    let mut task =
        TaskResult { facts, fact_times, bayes_accuracy, curves, ..TaskResult::default() };
    if data.evaluation.importance {
        task.importance.extend(inputs.names.iter().map(|&name| (name.to_owned(), 0.0)));
    }
    let count = folds.len() as f64;
    task.folds.reserve_exact(folds.len());
    for TestedFold { predictions, result, times, importance } in folds {
        task.times += times;
        for ((_, mean), loss) in task.importance.iter_mut().zip(importance) {
            *mean += loss / count;
        }
        task.folds
            .push(FoldResult { predictions: keeps_predictions.then_some(predictions), ..result });
    }
    task
}

fn curves(inputs: &Inputs, folds: &[TestedFold]) -> Curves {
    let (data, mut curves) = (inputs.data, Curves::default());
    if data.population.is_none() {
        let mut mean = MeanCurves::new(Curves::MAX_POINTS);
        for TestedFold { predictions, .. } in folds {
            let weights = inputs.weights_of(&predictions.rows);
            mean.add_weighted(
                &predictions.prediction.scores,
                &predictions.truth,
                weights.as_deref(),
            );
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
