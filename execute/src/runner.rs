//! One thread's way from a task to its outcome.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Arc;

use bakeoff_learn::{Context, Error, Estimator, LearnerSpec, PythonClass, Result};
use bakeoff_shared::{Phase, TaskOutcome, TaskResult, TaskSpec};

use crate::cache::{DataCache, Slot};
use crate::evaluate::{Predictor, evaluate, evaluate_ensemble};
use crate::inputs::{Inputs, TaskFiles};
use crate::python::{Class, Frames, Interpreter};

/// Runs tasks on one thread. Between them it keeps the data, and nothing that was fitted.
pub struct TaskRunner {
    python: Option<Interpreter>,
    cache: Arc<DataCache>,
    latest: Option<Arc<Slot>>,
}

/// Why a task has no outcome.
#[derive(Clone, Debug, PartialEq)]
pub enum NoOutcome {
    Cancelled,
    /// This machine cannot run the task's model, which says nothing of the task. The text says why.
    Unable(String),
}

/// A task's link to whoever runs it, for work that is outside its time limit.
#[derive(Clone, Copy)]
pub(crate) struct Watch<'a> {
    context: &'a Context,
    on_phase: &'a (dyn Fn(Phase) + Sync),
}

impl Watch<'_> {
    pub(crate) fn is_cancelled(self) -> bool {
        self.context.check() == Err(Error::Cancelled)
    }

    pub(crate) fn enter(self, phase: Phase) {
        (self.on_phase)(phase);
    }
}

impl TaskRunner {
    /// `python` is the interpreter for users' own models, if they are allowed.
    pub fn new(python: Option<PathBuf>, cache: Arc<DataCache>) -> Self {
        Self { python: python.map(Interpreter::new), cache, latest: None }
    }

    /// `files` has the rows of a task on a file. `on_phase` hears how far the task has come.
    pub fn run(
        &mut self,
        task: &TaskSpec,
        files: impl Into<TaskFiles>,
        context: &Context,
        on_phase: &(dyn Fn(Phase) + Sync),
    ) -> Result<TaskOutcome, NoOutcome> {
        let pipeline = &task.model.pipeline;
        let class =
            pipeline.python().map(|class| self.import(class, Frames::of(pipeline), context));
        let (class, watch) = (class.transpose()?, Watch { context, on_phase });
        let files = &files.into();
        // The cache stores only what is complete, so a panic leaves nothing half made.
        match catch_unwind(AssertUnwindSafe(|| self.score(task, class.as_ref(), files, watch))) {
            Ok(Ok(result)) => Ok(TaskOutcome::Ok(Box::new(result))),
            Ok(Err(Error::Cancelled)) => Err(NoOutcome::Cancelled),
            Ok(Err(error @ Error::TimedOut)) => Ok(TaskOutcome::Timeout(error.to_string())),
            Ok(Err(error)) => match class.and_then(|class| class.failed_import()) {
                Some(cause) => Err(NoOutcome::Unable(cause)),
                None => Ok(TaskOutcome::Failed(error.to_string())),
            },
            Err(panic) => Ok(TaskOutcome::Failed(format!("panicked: {}", message(&*panic)))),
        }
    }

    fn import(
        &mut self,
        class: &PythonClass,
        frames: Frames,
        context: &Context,
    ) -> Result<Class, NoOutcome> {
        let forbidden = || NoOutcome::Unable("it may not run Python".to_owned());
        let interpreter = self.python.as_mut().ok_or_else(forbidden)?;
        interpreter.load(class, frames, context).map_err(|error| match error {
            Error::Cancelled => NoOutcome::Cancelled,
            other => NoOutcome::Unable(other.to_string()),
        })
    }

    fn score(
        &mut self,
        task: &TaskSpec,
        class: Option<&Class>,
        files: &TaskFiles,
        watch: Watch,
    ) -> Result<TaskResult> {
        if watch.is_cancelled() {
            return Err(Error::Cancelled);
        }
        let pipeline = &task.model.pipeline;
        files.check(task)?;
        let data = self.cache.get(&mut self.latest, task, files, watch)?;
        let inputs = Inputs::new(pipeline, &data, files);
        if pipeline.members().is_some() {
            return evaluate_ensemble(task, &inputs, &files.members, watch.context);
        }
        let build;
        let predictor = match class {
            Some(class) => {
                build = class.builder(&inputs.columns);
                Predictor::Trained(Estimator::external(pipeline, &build))
            }
            None if pipeline.learner == LearnerSpec::Bayes => Predictor::BayesRule,
            None => Predictor::Trained(Estimator::new(pipeline)?),
        };
        // Only the first tasks on a data set wait for it, so that wait is outside the time limit.
        let result = evaluate(task, &inputs, predictor, &watch.context.restarted(), watch)?;
        let libraries = class.map(|class| class.libraries.clone()).unwrap_or_default();
        Ok(TaskResult { libraries, ..result })
    }
}

pub(crate) fn message(panic: &(dyn Any + Send)) -> &str {
    let formatted = panic.downcast_ref::<String>().map(String::as_str);
    formatted.or_else(|| panic.downcast_ref::<&str>().copied()).unwrap_or("no message")
}
