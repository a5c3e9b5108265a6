//! Running a campaign to its end: a coordinator, and usually a worker beside it in the process.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use bakeoff_coordinator::{Coordinator, Listener, Options, ShownRun, Snapshot, StatusPage};
use bakeoff_shared::data::{Dataset, Supplement};
use bakeoff_shared::{ContentHash, Loaded};
use bakeoff_store::{Adopted, Journal, Store, StoreError};
use bakeoff_worker::WorkerError;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use crate::{
    Control, Error, Event, OwnMeasures, Result, Results, Resumption, RunStatus, analyse, ensemble,
    fit,
};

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

/// A run that has opened its database and its ports.
#[doc(hidden)]
pub struct Running {
    coordinator: Coordinator,
    database: PathBuf,
    /// The interpreter of the worker in this process, if there is such a worker.
    python: Option<PathBuf>,
    deadline: Option<Instant>,
    leaves_time_to_fit: bool,
    /// If the campaign has tasks that are left for after the workers, how to open it again.
    ensemble_journal: Option<Journal>,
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
    /// are left, [`Results::balanced`] the part to rank, and running it again goes on.
    #[must_use]
    pub fn budget(self, time: Duration) -> Self {
        Self { budget: Some(time), ..self }
    }

    /// Ends the run so much before the end of its budget that [`Results::fit`] can refit the best
    /// models in the rest, but not before there is one to choose.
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
        let (database, total) = (self.database.clone(), self.loaded.campaign.plan().tasks());
        let deadline = self.budget.and_then(|budget| Instant::now().checked_add(budget));
        let python = ports.has_own_worker.then(|| self.python.clone());
        let (name, cancel) = (self.loaded.campaign.name().to_owned(), control.cancel.clone());
        let leaves_time_to_fit = self.leaves_time_to_fit;
        let has_ensembles = !self.loaded.campaign.plan().ensembles().is_empty();
        let ensemble_journal = has_ensembles.then_some(self.journal);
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
        Ok(Running {
            coordinator,
            database,
            python,
            deadline,
            leaves_time_to_fit,
            ensemble_journal,
        })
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

impl Running {
    pub fn snapshots(&self) -> watch::Receiver<Snapshot> {
        self.coordinator.snapshots()
    }

    /// Gives the last counts, once every task has a row or is spared, or the budget is spent.
    pub async fn finish(self, control: &mut Control<'_>) -> Result<Snapshot> {
        let Self {
            mut coordinator,
            database,
            python,
            deadline,
            leaves_time_to_fit,
            ensemble_journal,
        } = self;
        let mut statuses = coordinator.statuses();
        let own_worker = python.map(|python| {
            let options = bakeoff_worker::Options {
                threads: control.threads,
                name: None,
                token: None,
                python: Some(python),
                give_up_after: Duration::MAX,
                grace: GRACE,
            };
            (coordinator.local_channel(), options)
        });
        let (cancel, stop_coordinator) = (control.cancel.child_token(), CancellationToken::new());
        let alarm = deadline.map(|deadline| {
            let (cancel, database, threads) = (cancel.clone(), database.clone(), control.threads);
            tokio::spawn(async move {
                match leaves_time_to_fit {
                    true => time_to_choose(deadline, database, threads).await,
                    false => tokio::time::sleep_until(deadline.into()).await,
                }
                cancel.cancel();
            })
        });
        let mut worker_failure = None;
        // When cancelled, our worker leaves first, so that what it has finished is committed.
        let working = async {
            match own_worker {
                Some((channel, options)) => {
                    worker_failure =
                        bakeoff_worker::work(channel, options, cancel.clone()).await.err();
                }
                None => cancel.cancelled().await,
            }
            if cancel.is_cancelled() || matches!(worker_failure, Some(WorkerError::Start(_))) {
                stop_coordinator.cancel();
            }
        };
        let observing = async {
            while statuses.changed().await.is_ok() {
                let status = statuses.borrow_and_update().clone();
                control.tell(Event::Progress(&status));
            }
        };
        let coordinating = async {
            let mut running = std::pin::pin!(coordinator.run(stop_coordinator.clone()));
            tokio::select! {
                ended = &mut running => return ended,
                () = working => {}
            }
            // Our worker has left before the end, which other workers may still bring about.
            tokio::select! {
                ended = &mut running => return ended,
                () = cancel.cancelled() => stop_coordinator.cancel(),
            }
            running.await
        };
        let (ended, ()) = tokio::join!(coordinating, observing);
        let is_out_of_time = cancel.is_cancelled() && !control.cancel.is_cancelled();
        if let Some(alarm) = alarm {
            alarm.abort();
        }

        let mut last = statuses.borrow().clone();
        if let Some(journal) = ensemble_journal.filter(|_| ended.is_ok()) {
            let (path, cancel) = (database.clone(), control.cancel.clone());
            match off_thread(move || ensemble::complete(&path, journal, cancel)).await {
                Ok((done, failed)) => {
                    last.counts.done += done;
                    last.counts.failed += failed;
                }
                Err(Error::Cancelled { .. }) => {}
                Err(other) => return Err(other),
            }
        }
        let (pending, total) = (last.counts.pending(), last.counts.total);
        match (ended, worker_failure) {
            (Err(cause), _) => Err(failure(&database, cause, control, (pending, total))),
            (Ok(_), _) if pending == 0 || is_out_of_time => Ok(last.counts),
            _ if !last.waiting.is_empty() => Err(Error::NoWorkerCanRun(last.waiting)),
            (_, Some(cause)) => Err(cause.into()),
            (_, None) => Err(Error::Cancelled { pending, total }),
        }
    }
}

/// The runtime's thread must stay free to hear of a cancellation.
async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    let done = tokio::task::spawn_blocking(work).await;
    done.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
}

/// Returns when what is left until `deadline` is only enough to choose and refit.
async fn time_to_choose(deadline: Instant, database: PathBuf, threads: NonZeroUsize) {
    const PAUSES: [Duration; 2] = [Duration::from_millis(100), Duration::from_secs(2)];
    let whole = deadline.saturating_duration_since(Instant::now());
    loop {
        let database = database.clone();
        let needed = off_thread(move || fit::time_to_fit(&database, whole, threads)).await;
        let left = deadline.saturating_duration_since(Instant::now());
        let spare = left.saturating_sub(needed.unwrap_or_default() + GRACE / 2);
        if needed.is_some() && spare.is_zero() {
            return;
        }
        // What is needed grows as dearer models finish, so it is asked for again well in time.
        tokio::time::sleep((spare / 10).clamp(PAUSES[0], PAUSES[1])).await;
    }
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
