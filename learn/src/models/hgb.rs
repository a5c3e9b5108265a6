//! Histogram gradient boosting.

use crate::hgb::{BinnedTable, HistogramBoosting, MOST_LEAVES};
use crate::steps::{calendar, evidence, native, scale};
use crate::trees::{Limits, MOST_BINS, MOST_TREES};
use crate::tuning::{Fold, Outcome};
use crate::{Context, Family, Model, Param, ParamError, Params, Result, Value};

pub(super) const FAMILY: Family = Family {
    name: "hgb",
    summary: "Leaf-wise boosted trees on binned features, with early stopping",
    params: &[
        Param {
            name: "n_estimators",
            default: Value::Int(1000),
            help: "The number of stages, unless it stops early",
        },
        Param {
            name: "learning_rate",
            default: Value::Float(0.1),
            help: "The share of its Newton step that each leaf takes",
        },
        Param {
            name: "early_stopping",
            default: Value::Bool(true),
            help: "Stop where the log-loss of training rows that are set aside is least",
        },
        Param {
            name: "max_leaf_nodes",
            default: Value::Int(16),
            help: "The most leaves in a tree, or \"none\"",
        },
        Limits::max_depth(Value::None),
        Limits::MIN_SAMPLES_SPLIT,
        Param {
            name: "min_samples_leaf",
            default: Value::Int(5),
            help: "No split leaves fewer rows on either side",
        },
        Param {
            name: "l2_regularization",
            default: Value::Float(0.5),
            help: "What is added to each leaf's hessian, to shrink the steps of small leaves",
        },
        Param {
            name: "subsample",
            default: Value::Float(0.9),
            help: "The share of the rows that each stage draws",
        },
        Param {
            name: "max_features",
            default: Value::Float(0.5),
            help: "Features drawn at each node: \"sqrt\", \"all\", a count or a fraction",
        },
        Param {
            name: "samples_per_cut",
            default: Value::Int(64),
            help: "A node draws one cut of a feature for this many of its rows; \"none\" tries all",
        },
        Param {
            name: "max_bins",
            default: Value::None,
            help: "The most bins of a feature, up to 256; with \"none\", more for more rows",
        },
        Param::CLASS_WEIGHT,
    ],
    steps: &[
        &native::MISSING_VALUES,
        &native::CATEGORIES,
        &scale::NONE,
        &calendar::STEP,
        &evidence::STEP,
    ],
    numerics: 1,
    build: |params| Ok(Box::new(boosting(params)?)),
    shortcut: Some(bin_once),
};

fn boosting(params: &Params) -> Result<HistogramBoosting, ParamError> {
    let max_leaves = params.count_or(&Value::None, "max_leaf_nodes", 2, MOST_LEAVES)?;
    Ok(HistogramBoosting {
        stages: params.count("n_estimators", 1, MOST_TREES)?,
        learning_rate: params.positive_up_to("learning_rate", 1000.0)?,
        subsample: params.positive_up_to("subsample", 1.0)?,
        limits: Limits::new(params)?,
        max_leaves: max_leaves.unwrap_or(MOST_LEAVES),
        l2: params.number("l2_regularization", "a number from 0", |l2| l2 >= 0.0)?,
        max_bins: params.count_or(&Value::None, "max_bins", 2, MOST_BINS)?,
        rows_per_cut: params.count_or(&Value::None, "samples_per_cut", 1, u32::MAX as usize)?,
        early_stopping: params.flag("early_stopping")?,
        balanced: params.is_balanced()?,
    })
}

/// Candidates with the same `max_bins` share each fold's bins.
fn bin_once(folds: &[Fold], candidates: &[&Params], context: &Context) -> Result<Vec<Outcome>> {
    let learners: Vec<_> =
        candidates.iter().map(|params| boosting(params)).collect::<Result<_, _>>()?;
    let mut order: Vec<_> = (0..learners.len()).collect();
    order.sort_by_key(|&at| learners[at].max_bins);
    let mut outcomes = Vec::new();
    for alike in order.chunk_by(|&a, &b| learners[a].max_bins == learners[b].max_bins) {
        let bin = |k: usize| {
            let Fold { training, metadata, seed, .. } = folds[k];
            BinnedTable::new(training, metadata, learners[alike[0]].max_bins, seed, context)
        };
        let tables = context.map_indices(folds.len(), bin)?;
        let try_out = |nth: usize| {
            let predict = |(fold, table): (&Fold, _)| {
                let Fold { training, metadata, seed, test, .. } = *fold;
                let model =
                    learners[alike[nth]].fit_binned(table, training, metadata, seed, context)?;
                model.predict(test, context)
            };
            Ok((alike[nth], folds.iter().zip(&tables).map(predict).collect()))
        };
        outcomes.extend(context.map_indices(alike.len(), try_out)?);
    }
    outcomes.sort_by_key(|&(at, _)| at);
    Ok(outcomes.into_iter().map(|(_, outcome)| outcome).collect())
}
