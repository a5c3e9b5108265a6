//! One model on one data set: everything that a worker needs to produce a row.

use std::sync::Arc;

use bakeoff_data::Recipe;
use bakeoff_learn::{ModelSpec, Seed, named};

use crate::Evaluation;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TaskId(pub [u8; 16]);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DatasetId(pub [u8; 16]);

impl DatasetId {
    /// The root of every seed that a task uses. It does not depend on the model.
    pub fn seed(self) -> Seed {
        Seed(u128::from_le_bytes(self.0) as u64)
    }
}

/// The SHA-256 of a parsed file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ContentHash(pub [u8; 32]);

named! {
    /// A generator parameter that a sweep can vary. Each is a column of the `results` view.
    pub enum Axis {
        Alpha = "alpha",
        Unbal = "unbal",
        Noise = "noise",
        Points = "points",
        Dimensions = "dimensions",
        Classes = "classes",
        CovarianceColumns = "covariance_columns",
        Clusters = "clusters",
        LabelNoise = "label_noise",
        Irrelevant = "irrelevant",
        TailDf = "tail_df",
    }
}

/// Where a data set's rows come from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    Generated(Recipe),
    File { content: ContentHash, scale: bool },
}

#[derive(Clone, Debug, PartialEq)]
pub struct ModelDef {
    pub name: String,
    /// Its family is `"bayes"` for the optimal rule, and `"python"` for a user's own model.
    pub spec: ModelSpec,
    pub python: Option<Python>,
}

/// An estimator with scikit-learn's interface.
#[derive(Clone, Debug, PartialEq)]
pub struct Python {
    /// `package.Class`, or just `Class` when `source` defines it.
    pub class: String,
    /// The text of the user's own file.
    pub source: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Task {
    pub id: TaskId,
    pub dataset: DatasetId,
    pub origin: Origin,
    pub evaluation: Evaluation,
    pub model: Arc<ModelDef>,
}
