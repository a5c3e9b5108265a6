//! One model on one data set: everything that a worker needs to produce a row.

use std::sync::Arc;

use bakeoff_data::Recipe;
use bakeoff_learn::PipelineSpec;
use serde::{Deserialize, Serialize};

use crate::{Address, ContentHash, DatasetId, Evaluation, NUMERICS, Rung, TaskId, identity};

/// Where a data set's rows come from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    Generated(Recipe),
    File { content: ContentHash, scale: bool },
}

impl Origin {
    /// Whether its numbers are standardised for a model that names no `scale` step.
    pub(crate) fn is_scaled(&self) -> bool {
        matches!(self, Self::File { scale: true, .. })
    }
}

/// A pipeline under the name that its results carry.
///
/// ```
/// use bakeoff_shared::NamedModel;
/// use bakeoff_shared::learn::PipelineSpec;
///
/// let shallow = NamedModel::new("stump", PipelineSpec::builtin("tree").unwrap().set("max_depth", 1));
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct NamedModel {
    pub name: String,
    pub pipeline: PipelineSpec,
}

impl NamedModel {
    pub fn new(name: impl Into<String>, pipeline: PipelineSpec) -> Self {
        Self { name: name.into(), pipeline }
    }

    /// The version of all the arithmetic behind its results. It rises with that of its own family,
    /// and with [`NUMERICS`].
    pub fn numerics(&self) -> u32 {
        NUMERICS + self.pipeline.family_numerics() - 1
    }
}

/// What a task yields beside its scores. It is no part of the task's identity.
#[derive(Clone, Copy, Debug, PartialEq)]
#[doc(hidden)]
pub struct Keep {
    pub predictions: bool,
    /// The Bayes error and the regret, where the data is generated.
    pub bayes_error: bool,
}

impl Default for Keep {
    fn default() -> Self {
        Self { predictions: false, bayes_error: true }
    }
}

/// One model, to be trained and tested on one data set.
#[derive(Clone, Debug, PartialEq)]
#[doc(hidden)]
pub struct TaskSpec {
    pub id: TaskId,
    pub dataset: DatasetId,
    /// Of splits that come with a file, it says which repeat to use.
    pub repetition: u32,
    pub origin: Origin,
    /// The hash of the part of a file's [`Supplement`](bakeoff_data::Supplement) that the model uses.
    pub supplement: Option<ContentHash>,
    pub evaluation: Evaluation,
    /// With one, only the first fold is run, and on so many of its rows.
    pub rung: Option<Rung>,
    pub model: Arc<NamedModel>,
    pub keep: Keep,
}

impl TaskSpec {
    /// Whether the ids are those of the content. They are not if a setting was lost on the way.
    pub fn matches_its_id(&self, address: &Address) -> bool {
        let Self { origin, evaluation, model, .. } = self;
        let dataset = identity::dataset(&address.source, origin, address.seed, address.repetition);
        let model = identity::evaluated_model(model, evaluation, origin.is_scaled());
        (self.dataset, self.id)
            == (dataset, identity::task(dataset, origin, self.supplement, self.rung, &model))
    }
}

/// How far a running task has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Phase {
    /// Fetching or generating the rows, importing a Python model, or waiting for another thread
    /// that prepares the same data.
    Preparing,
    Overlap,
    BayesError,
    Folds {
        done: u32,
        total: u32,
    },
}
