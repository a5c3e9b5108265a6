//! Models and tasks with the default steps.

use std::sync::{Arc, OnceLock};

use bakeoff_learn::{LearnerSpec, ModelSpec, PipelineSpec, PythonClass};
use roaring::RoaringBitmap;

use crate::{Address, Campaign, DatasetId, Evaluation, Keep, NamedModel, Origin, Plan};
use crate::{TaskId, TaskSpec};

/// The earlier form of [`NamedModel`].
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
        NamedModel::from(self).pipeline.is_reproducible()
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

impl From<&NamedModel> for ModelDef {
    fn from(NamedModel { name, pipeline }: &NamedModel) -> Self {
        let python = pipeline.python().cloned();
        let python = python.map(|class| Python { class: class.name, source: class.source });
        Self { name: name.clone(), spec: pipeline.into(), python }
    }
}

impl From<&ModelDef> for NamedModel {
    fn from(ModelDef { name, spec, python }: &ModelDef) -> Self {
        let class = python.clone().map(|python| PythonClass::new(python.class, python.source));
        let mut pipeline = PipelineSpec::from(spec);
        pipeline.learner = LearnerSpec::from_family(spec.family.clone(), class);
        Self::new(name, pipeline)
    }
}

impl From<TaskSpec> for Task {
    fn from(TaskSpec { id, dataset, origin, evaluation, model, .. }: TaskSpec) -> Self {
        Self { id, dataset, origin, evaluation, model: Arc::new((&*model).into()) }
    }
}

impl From<&Task> for TaskSpec {
    fn from(&Task { id, dataset, origin, evaluation, ref model }: &Task) -> Self {
        let (model, keep) = (Arc::new((&**model).into()), Keep::default());
        Self {
            id,
            dataset,
            repetition: 0,
            origin,
            supplement: None,
            evaluation,
            rung: None,
            model,
            keep,
        }
    }
}

/// Filled when [`Campaign::models`] is first called, since that lends them out.
pub(crate) type Models = OnceLock<Vec<Arc<ModelDef>>>;

impl Campaign {
    /// The earlier form of [`Self::named_models`].
    pub fn models(&self) -> &[Arc<ModelDef>] {
        let convert = |model: &Arc<NamedModel>| Arc::new((&**model).into());
        self.compat.get_or_init(|| self.named_models().iter().map(convert).collect())
    }

    /// The earlier form of [`Self::named_model`].
    pub fn model(&self, name: &str) -> Option<&Arc<ModelDef>> {
        self.models().iter().find(|model| model.name == name)
    }
}

impl Plan {
    /// `None` unless `position` is one of [`Self::positions`].
    pub fn task(&self, position: u32) -> Option<(Task, Address)> {
        self.get(position).map(|(task, address)| (task.into(), address))
    }

    /// The tasks that run a user's own code.
    pub fn python_positions(&self) -> RoaringBitmap {
        self.positions_of(|model| model.pipeline.python().is_some())
    }
}
