//! Why a run or a reading gave no answer.

use std::path::{Path, PathBuf};

use bakeoff_analysis::count;
use bakeoff_coordinator::WaitingModel;
use bakeoff_shared::data::ReadError;
use bakeoff_shared::{CampaignError, SpecError};
use bakeoff_store::StoreError;
use bakeoff_worker::WorkerError;

/// What can go wrong in running a campaign, reading its results or using a model. A task that fails
/// is no error: it is a row.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// From [`load`](crate::load).
    #[error(transparent)]
    Campaign(#[from] CampaignError),
    /// From [`build`](crate::build).
    #[error(transparent)]
    Spec(#[from] SpecError),
    /// The database could not be opened, read or written. What was committed is safe.
    #[error("{}", describe(path, cause))]
    Database { path: PathBuf, cause: StoreError },
    /// The [`Control`](crate::Control) was cancelled. Running the campaign again resumes it. The
    /// counts are of tasks, and are 0 for work that has none, such as reading or predicting.
    #[error("cancelled{}", tasks_left(*pending, *total))]
    Cancelled { pending: u64, total: u64 },
    /// Every other task is done. These were not attempted, so running the campaign again takes
    /// them up.
    #[error("no worker can run what is left: {}", list(.0))]
    NoWorkerCanRun(Vec<WaitingModel>),
    /// Tasks ran twice and gave two results. The first of each is stored.
    #[error("{} ran twice and disagreed", count(.0, "task"))]
    Disagreements(u64),
    #[error("the campaign has no model `{0}`")]
    UnknownModel(String),
    #[error("the campaign has no sweep or file `{0}`")]
    UnknownSource(String),
    #[error("the margin must be a number above zero, such as 0.01, and not {0}")]
    BadMargin(f64),
    /// Costs or a measure to score stored results by do not suit them.
    #[error(transparent)]
    Scoring(SpecError),
    /// A user's own measure cannot be loaded, or has raised an exception or given no number.
    #[error("the measure `{name}` {cause}")]
    OwnMeasure { name: String, cause: String },
    /// A database's own measure would have to run.
    #[error(
        "`{measure}` is not stored for {}, and computing it would run Python code from the \
         database; if you trust that, pass --allow-python",
        count(tasks, "task")
    )]
    PythonNotAllowed { measure: String, tasks: u64 },
    /// The condition of [`Results::filtered`](crate::Results::filtered) leaves nothing to rank.
    #[error("no finished task meets `{0}`")]
    NothingSelected(String),
    /// A task was run again for its predictions, and did not give the stored row.
    #[error("{task} does not give its stored result again: {difference}")]
    NotReproduced { task: String, difference: String },
    /// No campaign file that this version accepts would give the database's tasks.
    #[error("the campaign cannot be written so that it gives the same tasks: {0}")]
    NotExtractable(String),
    #[error("cannot write {}: {cause}", path.display())]
    Unwritable { path: PathBuf, cause: std::io::Error },
    /// The source is a sweep, or its database is from the first release, which kept no schema.
    #[error("the database does not say how `{0}` was read from a file; fit from the file itself")]
    NoSchema(String),
    /// A recipe cannot be followed. The text says why.
    #[error("cannot fit: {0}")]
    Fit(String),
    /// A data file could not be read.
    #[error(transparent)]
    Read(#[from] ReadError),
    /// A model file could not be read or written, or is damaged.
    #[error("{}: {cause}", path.display())]
    ModelFile { path: PathBuf, cause: String },
    /// Loading the model would run code from its file.
    #[error("{} holds a Python model, and loading that runs its code", .0.display())]
    NeedsPython(PathBuf),
    /// A model has no answer for some rows. The text says why.
    #[error("cannot predict: {0}")]
    Predict(String),
    /// It is not clear which file to fit on. These are the names of the campaign's files.
    #[error("{}", which_file(.0))]
    WhichFile(Vec<String>),
    #[error("no built-in model has a result on `{0}`, so there is nothing to choose from")]
    NothingToChoose(String),
    #[error("the predictions of `{0}` were not stored, and cannot be had again")]
    NoPredictions(String),
    #[error("a model cannot be chosen by `{}` here; name another metric", .0.name())]
    CannotFitFor(crate::Measure),
    /// The worker in this process could not start, or gave up.
    #[error(transparent)]
    Worker(#[from] WorkerError),
    /// The system refused a thread, a pipe or the like.
    #[error("cannot start: {0}")]
    System(std::io::Error),
}

impl Error {
    /// Of work that has no tasks to count.
    pub(crate) const CANCELLED: Self = Self::Cancelled { pending: 0, total: 0 };

    pub(crate) fn in_database(path: &Path) -> impl Fn(StoreError) -> Self {
        move |cause| Self::Database { path: path.to_owned(), cause }
    }
}

fn tasks_left(pending: u64, total: u64) -> String {
    if total == 0 { String::new() } else { format!(" with {pending} of {total} tasks left") }
}

fn describe(path: &Path, cause: &StoreError) -> String {
    if cause.names_its_file() { cause.to_string() } else { format!("{}: {cause}", path.display()) }
}

fn list(waiting: &[WaitingModel]) -> String {
    waiting.iter().map(ToString::to_string).collect::<Vec<_>>().join("; ")
}

fn which_file(files: &[String]) -> String {
    match files {
        [] => "the campaign has no data file to fit on".to_owned(),
        _ => format!("name the file to fit on ({})", files.join(" or ")),
    }
}
