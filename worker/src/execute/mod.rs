//! Runs one task: make or take the data, split it, train, predict and score.

mod bayes;
mod evaluate;
mod stage;
mod stopwatch;
#[cfg(test)]
mod tests;

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Arc;

use bakeoff_data::Dataset;
use bakeoff_learn::{Context, Error, Params, Pipeline, Result};
use bakeoff_shared::{Outcome, Scored, Task};

use crate::python::Interpreter;
use evaluate::{Contestant, evaluate};
use stage::Stages;
pub use stage::partition;

/// Runs tasks on one thread. Between them it keeps the data, and nothing that was fitted.
pub struct Executor {
    python: Option<Interpreter>,
    stages: Stages,
}

impl Executor {
    /// `python` is the interpreter for users' own models, if they are allowed.
    pub fn new(python: Option<PathBuf>) -> Self {
        Self { python: python.map(Interpreter::new), stages: Stages::default() }
    }

    /// `file` holds the rows of a task on a file. Returns `None` only if cancelled.
    pub fn run(
        &mut self,
        task: &Task,
        file: Option<Arc<Dataset>>,
        context: &Context,
    ) -> Option<Outcome> {
        // `Stages` stores only what is complete, so a panic leaves nothing half made.
        match catch_unwind(AssertUnwindSafe(|| self.score(task, file, context))) {
            Ok(Ok(scored)) => Some(Outcome::Ok(Box::new(scored))),
            Ok(Err(Error::Cancelled)) => None,
            Ok(Err(error @ Error::TimedOut)) => Some(Outcome::Timeout(error.to_string())),
            Ok(Err(error)) => Some(Outcome::Failed(error.to_string())),
            Err(panic) => Some(Outcome::Failed(format!("panicked: {}", message(&*panic)))),
        }
    }

    fn score(
        &mut self,
        task: &Task,
        file: Option<Arc<Dataset>>,
        context: &Context,
    ) -> Result<Scored> {
        context.check()?;
        let spec = &task.model.spec;
        let class = task.model.python.as_ref().map(|python| match &mut self.python {
            Some(interpreter) => interpreter.load(python, context),
            None => Err(Error::failed("this worker may not run Python; pass --allow-python")),
        });
        let class = class.transpose()?;
        let build;
        let contestant = match (&class, &*spec.family) {
            (Some(class), _) => {
                build = |params: &Params| Ok(class.learner(params));
                Contestant::Trained(Pipeline::external(spec, &build))
            }
            (None, "bayes") if !spec.settings.is_empty() || spec.cut_point.is_some() => {
                return Err(Error::failed("`bayes` takes no settings; remove them"));
            }
            (None, "bayes") => Contestant::Optimal,
            (None, _) => Contestant::Trained(Pipeline::new(spec)?),
        };
        let stage = self.stages.set(task, file)?;
        // Only the first task on a data set waits for it, so that wait is outside its time limit.
        let scored = evaluate(stage, contestant, &context.restarted())?;
        Ok(Scored { libraries: class.map(|class| class.libraries).unwrap_or_default(), ..scored })
    }
}

fn message(panic: &(dyn Any + Send)) -> &str {
    let formatted = panic.downcast_ref::<String>().map(String::as_str);
    formatted.or_else(|| panic.downcast_ref::<&str>().copied()).unwrap_or("no message")
}
