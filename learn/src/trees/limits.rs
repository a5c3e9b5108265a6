//! The parameters that every tree takes.

use crate::{Param, ParamError, Params, Value};

pub(crate) const MOST_TREES: usize = 1_000_000;
const MOST: usize = u32::MAX as usize;

/// Where a tree stops growing, and how many features its nodes try.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    pub(crate) max_depth: Option<usize>,
    pub(crate) min_samples_split: usize,
    pub(crate) min_samples_leaf: usize,
    pub(super) max_features: MaxFeatures,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum MaxFeatures {
    Sqrt,
    Count(usize),
    Share(f64),
}

impl Limits {
    pub(crate) const MIN_SAMPLES_SPLIT: Param = Param {
        name: "min_samples_split",
        default: Value::Int(2),
        help: "A node with fewer rows is not split",
    };

    pub(crate) const MIN_SAMPLES_LEAF: Param = Param {
        name: "min_samples_leaf",
        default: Value::Int(1),
        help: "No split leaves fewer rows on either side",
    };

    pub(crate) const fn max_depth(default: Value) -> Param {
        Param { name: "max_depth", default, help: "The most splits above a leaf, or \"none\"" }
    }

    pub(crate) const fn max_features(default: &'static str) -> Param {
        Param {
            name: "max_features",
            default: Value::text(default),
            help: "Features drawn at each node: \"sqrt\", \"all\", a count or a fraction",
        }
    }

    pub(crate) fn new(params: &Params) -> Result<Self, ParamError> {
        Ok(Self {
            max_depth: params.count_or(&Value::None, "max_depth", 1, MOST)?,
            min_samples_split: params.count("min_samples_split", 2, MOST)?,
            min_samples_leaf: params.count("min_samples_leaf", 1, MOST)?,
            max_features: MaxFeatures::new(params)?,
        })
    }

    pub(crate) fn tries_all_features(&self) -> bool {
        matches!(self.max_features, MaxFeatures::Share(1.0))
    }

    /// How many of `features` a node tries.
    pub(crate) fn features_tried(&self, features: usize) -> usize {
        let tried = match self.max_features {
            MaxFeatures::Sqrt => features.isqrt(),
            MaxFeatures::Count(count) => count,
            MaxFeatures::Share(share) => (share * features as f64) as usize,
        };
        tried.max(1).min(features)
    }

    /// The fewest rows that a node at `depth` needs to be split.
    pub(crate) fn rows_to_split(&self, depth: usize) -> usize {
        if self.max_depth.is_some_and(|most| depth >= most) {
            return usize::MAX;
        }
        self.min_samples_split.max(2 * self.min_samples_leaf)
    }
}

impl MaxFeatures {
    fn new(params: &Params) -> Result<Self, ParamError> {
        match *params.get("max_features") {
            Value::None => Ok(Self::Share(1.0)),
            Value::Text(ref text) if text == "all" => Ok(Self::Share(1.0)),
            Value::Text(ref text) if text == "sqrt" => Ok(Self::Sqrt),
            Value::Int(count) if count >= 1 => Ok(Self::Count(count as usize)),
            Value::Float(share) if share > 0.0 && share <= 1.0 => Ok(Self::Share(share)),
            Value::Float(count) if count > 1.0 && count.fract() == 0.0 => {
                Ok(Self::Count(count as usize))
            }
            _ => Err(params.reject(
                "max_features",
                "\"sqrt\", \"all\", a count from 1 or a fraction up to 1.0",
            )),
        }
    }
}
