//! The random forest: Gini trees on bootstrap samples, their probabilities averaged.

use crate::trees::{Forest, Limits, MOST_TREES};
use crate::{Family, Param, ParamError, Params, Value};

pub(super) const FAMILY: Family = Family {
    name: "rf",
    summary: "Random forest of Gini trees",
    params: &[
        Param { name: "n_estimators", default: Value::Int(150), help: "The number of trees" },
        Limits::max_depth(Value::None),
        Limits::MIN_SAMPLES_SPLIT,
        Limits::MIN_SAMPLES_LEAF,
        Limits::max_features("sqrt"),
        Param {
            name: "bootstrap",
            default: Value::Bool(true),
            help: "Each tree draws its rows with replacement; if false, it takes them all",
        },
        Param::CLASS_WEIGHT,
    ],
    steps: &[],
    numerics: 1,
    build: |params| Ok(Box::new(forest(params)?)),
    shortcut: None,
};

fn forest(params: &Params) -> Result<Forest, ParamError> {
    let Value::Bool(bootstrap) = *params.get("bootstrap") else {
        return Err(params.reject("bootstrap", "true or false"));
    };
    Ok(Forest {
        trees: params.count("n_estimators", 1, MOST_TREES)?,
        bootstrap,
        balanced: params.is_balanced()?,
        limits: Limits::new(params)?,
    })
}
