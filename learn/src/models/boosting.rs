//! Gradient-boosted trees, and the search that sorts each fold once for all candidates.

use ndarray::{Axis, concatenate};

use crate::trees::{Boosting, Limits, MOST_BINS, MOST_TREES, Problem};
use crate::tuning::{Fold, Outcome};
use crate::{Context, Error, Family, Param, ParamError, Params, Result, Value};

pub(super) const FAMILY: Family = Family {
    name: "gbdt",
    summary: "Gradient-boosted trees on the log-loss",
    params: &[
        Param { name: "n_estimators", default: Value::Int(100), help: "The number of stages" },
        Param {
            name: "learning_rate",
            default: Value::Float(0.1),
            help: "The share of its Newton step that each leaf takes",
        },
        Param {
            name: "subsample",
            default: Value::Float(0.5),
            help: "The share of the rows that each stage draws",
        },
        Limits::max_depth(Value::Int(3)),
        Limits::MIN_SAMPLES_SPLIT,
        Limits::MIN_SAMPLES_LEAF,
        Limits::max_features("all"),
        Param {
            name: "max_bins",
            default: Value::None,
            help: "Cut only between this many bins of each feature, up to 256: faster on many rows",
        },
        Param::CLASS_WEIGHT,
    ],
    steps: &[],
    numerics: 1,
    build: |params| Ok(Box::new(boosting(params)?)),
    shortcut: Some(search),
};

fn boosting(params: &Params) -> Result<Boosting, ParamError> {
    Ok(Boosting {
        stages: params.count("n_estimators", 1, MOST_TREES)?,
        learning_rate: params.positive_up_to("learning_rate", 1000.0)?,
        subsample: params.positive_up_to("subsample", 1.0)?,
        balanced: params.is_balanced()?,
        max_bins: params.count_or(&Value::None, "max_bins", 2, MOST_BINS)?,
        limits: Limits::new(params)?,
    })
}

fn search(folds: &[Fold], candidates: &[&Params], context: &Context) -> Result<Vec<Outcome>> {
    let sort = |fold: usize| {
        let Fold { training, metadata, test, seed, .. } = folds[fold];
        let x = concatenate(Axis(0), &[training.x, test]).map_err(Error::failed)?;
        Ok((Problem::new(x.view(), training, metadata), seed))
    };
    let mut problems = context.map_indices(folds.len(), sort)?;
    Problem::share(&mut problems);
    let outcome = |params| boosting(params)?.predict_held_out(&problems, context);
    context.map_indices(candidates.len(), |at| Ok(outcome(candidates[at])))
}
