//! Running a campaign to its end: a coordinator, and usually a worker beside it in the process.

mod deadline;
mod running;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use bakeoff_coordinator::{Coordinator, Listener, Options, ShownRun, StatusPage};
use bakeoff_shared::data::{Dataset, Supplement};
use bakeoff_shared::{ContentHash, Loaded};
use bakeoff_store::{Adopted, Journal, Store, StoreError};
use tokio_util::sync::CancellationToken;

use self::deadline::Deadline;
pub use self::running::Running;
use crate::{Control, Error, Event, OwnMeasures, Result, Results, Resumption, RunStatus};
use crate::{analyse, fit};

/// Once cancelled, how long our own tasks have to finish.
const GRACE: Duration = Duration::from_millis(500);

/// A campaign, and the database to run it into. Tasks that the database has are not run again.
pub struct Run {
    pub(crate) loaded: Loaded,
    pub(crate) database: PathBuf,
    journal: Journal,
    retries_failed: bool,
    pub(crate) python: PathBuf,
    budget: Option<Duration>,
    allows_stored_measures: bool,
    leaves_time_to_fit: bool,
}

/// How a run meets other processes.
#[doc(hidden)]
pub struct Ports {
    pub listener: Option<Listener>,
    pub page: Option<StatusPage>,
    pub options: Options,
    pub has_own_worker: bool,
}

impl Run {
    pub fn new(campaign: Loaded, database: impl Into<PathBuf>) -> Self {
        let (database, journal, python) = (database.into(), Journal::default(), "python3".into());
        Self {
            loaded: campaign,
            database,
            journal,
            retries_failed: false,
            python,
            budget: None,
            allows_stored_measures: false,
            leaves_time_to_fit: false,
        }
    }

    /// Goes on with the campaign that a database holds. It needs no other file.
    pub fn resume(database: impl AsRef<Path>) -> Result<Self> {
        let campaign = Results::open(&database)?.reader.into_campaign();
        Ok(Self::new(Loaded { campaign, files: Vec::new() }, database.as_ref()))
    }

    /// A network file system needs [`Journal::Delete`].
    #[must_use]
    pub fn journal(self, journal: Journal) -> Self {
        Self { journal, ..self }
    }

    /// Whether tasks that failed or timed out before are run again.
    #[must_use]
    pub fn retry_failed(self, retries_failed: bool) -> Self {
        Self { retries_failed, ..self }
    }

    /// The interpreter for Python models; by default, `python3`.
    #[must_use]
    pub fn python(self, interpreter: impl Into<PathBuf>) -> Self {
        Self { python: interpreter.into(), ..self }
    }

    /// Whether the own measures of a [resumed](Self::resume) campaign may run. They are code by
    /// whoever made the database.
    #[must_use]
    pub fn allow_python(self, allows_stored_measures: bool) -> Self {
        Self { allows_stored_measures, ..self }
    }

    /// Ends the run after this long, which is no error. [`Results::counts`] then has the tasks that
    /// are left, [`Results::only_whole_repetitions`] the part to rank, and running it again
    /// goes on.
    #[must_use]
    pub fn budget(self, time: Duration) -> Self {
        Self { budget: Some(time), ..self }
    }

    /// Ends the run so much before the end of its budget that [`Results::fit`] can refit the best
    /// models of its first file in the rest, but not before there is one to choose.
    #[must_use]
    pub fn leaving_time_to_fit(self) -> Self {
        Self { leaves_time_to_fit: true, ..self }
    }

    /// Runs every task on this machine, and blocks until each has a row or is spared, or the budget is
    /// spent. From async code, call it on a thread that may block.
    pub fn wait(self, control: &mut Control) -> Result<Results> {
        let (database, journal) = (self.database.clone(), self.journal);
        let own =
            OwnMeasures::check(&self.loaded.campaign, &self.python, self.allows_stored_measures)?;
        let options = Options { lease_timeout: Duration::from_secs(10), linger: Duration::ZERO };
        let ports = Ports { listener: None, page: None, options, has_own_worker: true };
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let run = async { self.start(ports, control).await?.finish(control).await };
        match runtime.map_err(Error::System)?.block_on(run)?.disagreements {
            0 => own.store(&database, journal, control).and_then(|()| Results::open(database)),
            tasks => Err(Error::Disagreements(tasks)),
        }
    }

    #[doc(hidden)]
    pub async fn start(self, ports: Ports, control: &mut Control<'_>) -> Result<Running> {
        let campaign = &self.loaded.campaign;
        let (name, total) = (campaign.name().to_owned(), campaign.plan().tasks());
        let at = self.budget.and_then(|budget| Instant::now().checked_add(budget));
        // With no candidate, the wait for something to choose would outlast any budget.
        let leaves_time_to_fit = self.leaves_time_to_fit && fit::has_candidates(campaign);
        let deadline = at.map(|at| Deadline { at, leaves_time_to_fit });
        let ensemble_journal = (!campaign.plan().ensembles().is_empty()).then_some(self.journal);
        let python = ports.has_own_worker.then(|| self.python.clone());
        let (database, cancel) = (self.database.clone(), control.cancel.clone());
        let opened = off_thread(move || self.open(ports.options, cancel)).await;
        let (mut coordinator, resumption, warnings) =
            opened.map_err(|cause| failure(&database, cause, control, (total, total)))?;
        control.tell(Event::Started(resumption));
        for warning in &warnings {
            control.tell(Event::Warning(warning));
        }
        if let Some(listener) = ports.listener {
            coordinator.listen(listener);
        }
        if let Some(page) = ports.page {
            let (statuses, path) = (coordinator.statuses(), database.clone());
            let rank = Box::new(move |reader| analyse::ranking_so_far(reader, &path));
            tokio::spawn(page.show(ShownRun { name, statuses, database: database.clone(), rank }));
        }
        Ok(Running { coordinator, database, python, deadline, ensemble_journal })
    }

    /// From the files that were just read, or else from the database that holds the campaign.
    #[doc(hidden)]
    pub fn dataset(&self, content: ContentHash) -> Result<Dataset> {
        let stored = || Results::open(&self.database)?.read(|reader| reader.file(content));
        self.loaded.dataset(content).map_or_else(stored, Ok)
    }

    #[doc(hidden)]
    pub fn supplement(&self, hash: ContentHash) -> Result<Supplement> {
        let stored = || Results::open(&self.database)?.read(|reader| reader.supplement(hash));
        self.loaded.supplement(hash).map_or_else(stored, Ok)
    }

    fn open(
        self,
        options: Options,
        cancel: CancellationToken,
    ) -> Result<(Coordinator, Resumption, Vec<String>), StoreError> {
        let mut loaded = self.loaded;
        let should_stop = Arc::new(move || cancel.is_cancelled());
        let mut store = Store::open_unless(&self.database, self.journal, should_stop)?;
        let restored = store.restore_files(&mut loaded.campaign)?;
        let Adopted { is_edit, set_aside, .. } = store.adopt(&loaded.campaign, &loaded.files)?;
        let retried = if self.retries_failed { store.forget_failures()? as u64 } else { 0 };

        let restored = restored.iter().map(|name| {
            format!("`{name}` cannot be read now, so the run goes on with the database's copy")
        });
        let mut warnings: Vec<_> = restored.collect();
        if store.has_other_numerics()? {
            warnings.push(
                "some rows come from a version with other numerics; start a new database for one \
                 consistent set"
                    .to_owned(),
            );
        }
        let campaign = Arc::new(loaded.campaign.without_spool());
        let total = campaign.plan().tasks();
        let coordinator = Coordinator::new(store, campaign, options)?;
        let RunStatus { counts, spared, .. } = coordinator.statuses().borrow().clone();
        if counts.pending() > 0 {
            warnings.extend(analyse::design_warnings(&loaded));
        }
        let (kept, set_aside) = (counts.done + counts.failed, is_edit.then_some(set_aside));
        Ok((coordinator, Resumption { total, kept, retried, spared, set_aside }, warnings))
    }
}

/// The runtime's thread must stay free to hear of a cancellation.
async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    let done = tokio::task::spawn_blocking(work).await;
    done.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
}

/// A wait for a busy database that was given up on request is no fault of the database.
fn failure(
    path: &Path,
    cause: StoreError,
    control: &Control,
    (pending, total): (u64, u64),
) -> Error {
    if cause.is_busy() && control.cancel.is_cancelled() {
        return Error::Cancelled { pending, total };
    }
    Error::in_database(path)(cause)
}
