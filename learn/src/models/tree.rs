//! A single Gini tree, ours or linfa's.

use linfa::prelude::{Fit, Predict};
use linfa_trees::DecisionTree;
use ndarray::{Array1, Array2, ArrayView2};

use crate::trees::{Cuts, Forest, Limits};
use crate::{
    Context, Error, Family, Learner, Model, Param, ParamError, Params, Prediction, Result, Scores,
    Seed, Training, Value,
};

/// linfa recurses once per level and keeps a mask of all rows at each, so its depth needs a bound.
const LINFA_MOST_DEPTH: usize = 500;

pub(super) const FAMILY: Family = Family {
    name: "tree",
    summary: "One Gini decision tree",
    params: &[
        Limits::max_depth(Value::None),
        Limits::MIN_SAMPLES_SPLIT,
        Limits::MIN_SAMPLES_LEAF,
        Limits::max_features("all"),
        Param::CLASS_WEIGHT,
        Param {
            name: "engine",
            default: Value::text("bakeoff"),
            help: "\"linfa\" uses linfa-trees: no probabilities, and ties fall differently each run",
        },
    ],
    steps: &[],
    numerics: 1,
    build,
    shortcut: None,
};

fn build(params: &Params) -> Result<Box<dyn Learner>, ParamError> {
    let (limits, balanced) = (Limits::new(params)?, params.is_balanced()?);
    if !params.choice("engine", &[("bakeoff", false), ("linfa", true)])? {
        let tree = Forest { trees: 1, cuts: Cuts::All, bootstrap: false, balanced, limits };
        return Ok(Box::new(tree));
    }
    if !limits.tries_all_features() {
        return Err(params.reject("max_features", "\"all\" with engine = \"linfa\""));
    }
    if balanced {
        // linfa would count its limits on rows in weights, and refuse leaves of the larger class.
        return Err(params.reject("class_weight", "\"none\" with engine = \"linfa\""));
    }
    Ok(Box::new(Linfa(limits)))
}

struct Linfa(Limits);

impl Learner for Linfa {
    fn fit(&self, training: Training, _: Seed, context: &Context) -> Result<Box<dyn Model>> {
        context.check()?;
        let labels: Array1<usize> = training.y.iter().map(|&label| label as usize).collect();
        let tree = DecisionTree::params()
            .max_depth(Some(self.0.max_depth.unwrap_or(usize::MAX).min(LINFA_MOST_DEPTH)))
            .min_weight_split(self.0.min_samples_split as f32)
            .min_weight_leaf(self.0.min_samples_leaf as f32)
            .fit(&linfa::DatasetBase::new(training.x, labels))
            .map_err(|error| Error::Failed(format!("linfa-trees: {error}")))?;
        Ok(Box::new(LinfaTree { tree, classes: training.classes }))
    }

    fn gives_probabilities(&self) -> bool {
        false
    }

    fn is_reproducible(&self) -> bool {
        false
    }
}

struct LinfaTree {
    tree: DecisionTree<f64, usize>,
    classes: usize,
}

impl Model for LinfaTree {
    fn predict(&self, x: ArrayView2<f64>, _: &Context) -> Result<Prediction> {
        let labels: Array1<usize> = self.tree.predict(&x);
        let decision = |(row, class)| if labels[row] == class { 1.0 } else { -1.0 };
        Ok(Prediction {
            scores: Scores::Decisions(Array2::from_shape_fn((x.nrows(), self.classes), decision)),
            labels: labels.iter().map(|&label| label as u32).collect(),
        })
    }
}
