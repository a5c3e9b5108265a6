//! One model on one data set: everything that a worker needs to produce a row.

use std::sync::Arc;

use bakeoff_data::Recipe;
use bakeoff_learn::ModelSpec;

use crate::{ContentHash, DatasetId, Evaluation, TaskId};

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

impl ModelDef {
    /// The family of the optimal rule for generated data.
    pub const BAYES: &str = "bayes";
    /// The family of a user's own model.
    pub const PYTHON: &str = "python";

    /// False where code that we do not control may give other bits for the same input.
    pub fn is_reproducible(&self) -> bool {
        self.python.is_none() && self.spec.is_reproducible()
    }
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
