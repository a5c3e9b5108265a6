//! The random forest: Gini trees on bootstrap samples, their probabilities averaged.

use crate::trees::{Cuts, Forest, Limits, MOST_TREES};
use crate::{Family, Learner, Param, ParamError, Params, Value};

pub(super) const FAMILY: Family = Family {
    name: "rf",
    summary: "Random forest of Gini trees",
    params: &[
        n_estimators(150),
        Limits::max_depth(Value::None),
        Limits::MIN_SAMPLES_SPLIT,
        Limits::MIN_SAMPLES_LEAF,
        Limits::max_features("sqrt"),
        bootstrap(true),
        Param::CLASS_WEIGHT,
    ],
    steps: &[],
    numerics: 1,
    build: |params| build(params, Cuts::All),
    shortcut: None,
};

pub(super) const fn n_estimators(default: i64) -> Param {
    Param { name: "n_estimators", default: Value::Int(default), help: "The number of trees" }
}

pub(super) const fn bootstrap(default: bool) -> Param {
    Param {
        name: "bootstrap",
        default: Value::Bool(default),
        help: "Each tree draws its rows with replacement; if false, it takes them all",
    }
}

pub(super) fn build(params: &Params, cuts: Cuts) -> Result<Box<dyn Learner>, ParamError> {
    Ok(Box::new(Forest {
        trees: params.count("n_estimators", 1, MOST_TREES)?,
        cuts,
        bootstrap: params.flag("bootstrap")?,
        balanced: params.is_balanced()?,
        limits: Limits::new(params)?,
    }))
}
