//! Extremely randomised trees: a forest whose nodes try one random cut of each feature they draw.

use super::forest::{self, bootstrap, n_estimators};
use crate::steps::{calendar, evidence, impute};
use crate::trees::{Cuts, Limits};
use crate::{Family, Param, Value};

pub(super) const FAMILY: Family = Family {
    name: "extra_trees",
    summary: "Extremely randomised Gini trees",
    params: &[
        n_estimators(100),
        Limits::max_depth(Value::None),
        Limits::MIN_SAMPLES_SPLIT,
        Limits::MIN_SAMPLES_LEAF,
        Limits::max_features("sqrt"),
        bootstrap(false),
        Param::CLASS_WEIGHT,
    ],
    steps: &[&impute::INDICATOR, &calendar::STEP, &evidence::STEP],
    numerics: 1,
    build: |params| forest::build(params, Cuts::OneAtRandom),
    shortcut: None,
};
