//! Released items that today's code has outgrown, as adapters over it. Nothing of ours calls them.

use std::path::PathBuf;
use std::sync::Arc;

use bakeoff_data::Dataset;
pub use bakeoff_execute::partition;
use bakeoff_execute::{NoOutcome, TaskRunner};
use bakeoff_learn::Context;
use bakeoff_shared::{Outcome, Task};

/// Runs tasks on one thread. Between them it keeps the data, and nothing that was fitted.
pub struct Executor(TaskRunner);

impl Executor {
    /// `python` is the interpreter for users' own models, if they are allowed.
    pub fn new(python: Option<PathBuf>) -> Self {
        Self(TaskRunner::new(python, Arc::default()))
    }

    /// `file` holds the rows of a task on a file. Returns `None` only if cancelled.
    pub fn run(
        &mut self,
        task: &Task,
        file: Option<Arc<Dataset>>,
        context: &Context,
    ) -> Option<Outcome> {
        match self.0.run(&task.into(), file, context, &drop) {
            Ok(outcome) => Some(outcome.into()),
            Err(NoOutcome::Unable(cause)) => Some(Outcome::Failed(cause)),
            Err(NoOutcome::Cancelled) => None,
        }
    }
}
