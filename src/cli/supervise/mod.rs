//! Runs a campaign to its end. `run`, `coordinator`, `compare` and the search of `fit` are all this,
//! with or without a worker in the process.

mod conclusion;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::anyhow;
use bakeoff::{
    CancellationToken, Control, Error, Event, Loaded, OwnMeasures, Run, Running, Snapshot,
};
use indicatif::HumanCount;
use tokio::sync::watch;

pub(crate) use self::conclusion::Conclusion;
use crate::cli::campaign_arg::CampaignArg;
use crate::cli::exit::{Interrupted, Usage};
use crate::cli::flags::{Budget, Cluster, Database};
use crate::cli::output::quoted;
use crate::cli::progress::{self, Display};
use crate::cli::signals::{self, Signals};
use crate::cli::slurm::{self, Fleet, Invitation};

/// A run as the flags describe it.
pub(crate) struct Supervised {
    pub(crate) database: Database,
    pub(crate) budget: Budget,
    pub(crate) cluster: Cluster,
    /// The threads of the worker in this process, if there is one.
    pub(crate) threads: Option<NonZeroUsize>,
    pub(crate) python: PathBuf,
    pub(crate) slurm: Option<slurm::Request>,
}

impl Supervised {
    /// Ends by printing the ranking.
    pub(crate) fn run(
        mut self,
        campaign: CampaignArg,
        conclusion: Conclusion,
    ) -> anyhow::Result<()> {
        let path = database_path(&campaign, &self.database)?;
        let own =
            OwnMeasures::check(&campaign.loaded.campaign, &self.python, conclusion.allow_python)?;
        signals::block_on(async |signals| {
            let last = self.work(campaign.loaded, &path, |run| run, &signals).await?;
            // Off this thread, so that signals are still heard while millions of rows are ranked.
            let concluding = tokio::task::spawn_blocking(move || {
                let threads = self.threads.unwrap_or_else(bakeoff_worker::allowed_threads);
                let mut control = progress::for_reading().threads(threads);
                own.store(&path, self.database.journal(), &mut control).inspect_err(|_| {
                    tracing::warn!(
                        "the tasks are stored, so mending the cause below refits nothing"
                    );
                })?;
                conclusion.print(&path, &last, self.database.allow_failures, control)
            });
            let was_stopped = signals.stop.is_cancelled();
            tokio::select! {
                concluded = concluding => concluded?,
                () = signals.stop.cancelled(), if !was_stopped => {
                    Err(signals.interrupted("the run has ended; the ranking was skipped".to_owned()).into())
                }
            }
        })
    }

    /// Leaves time to fit, and takes failed tasks for no error. Gives the path of the database.
    pub(crate) fn search(mut self, campaign: CampaignArg) -> anyhow::Result<PathBuf> {
        let path = database_path(&campaign, &self.database)?;
        let last = signals::block_on(async |signals| {
            self.work(campaign.loaded, &path, Run::leaving_time_to_fit, &signals).await
        })?;
        match last.disagreements {
            0 => Ok(path),
            tasks => Err(Error::Disagreements(tasks).into()),
        }
    }

    async fn work(
        &mut self,
        loaded: Loaded,
        path: &Path,
        adjust: fn(Run) -> Run,
        signals: &Signals,
    ) -> anyhow::Result<Snapshot> {
        let campaign = &loaded.campaign;
        let name = campaign.name().to_owned();
        let needs_python =
            campaign.named_models().iter().any(|model| model.pipeline.python().is_some());
        // Before the database is touched, so that a refusal leaves nothing behind.
        let (ports, token) =
            self.cluster.open(self.threads.is_some(), self.slurm.is_some()).await?;
        let listening = ports.listener.as_ref().map(|listener| listener.address());
        let page = ports.page.as_ref().map(|page| page.address());

        let (mut display, slurm_notes) = (Display::new(), OnceLock::<watch::Receiver<_>>::new());
        let (stop, has_threads) = (signals.stop.child_token(), self.threads.is_some());
        let mut control = Control::new().cancel_on(stop.clone()).observe(|event| match event {
            Event::Started(found) => progress::announce(&name, path, found),
            Event::Progress(status) => {
                let of_slurm = slurm_notes.get().and_then(|notes| Option::clone(&notes.borrow()));
                // A run with threads of its own lacks workers only as it starts and stops.
                let is_idle = !has_threads && status.counts.workers.is_empty();
                display.show(
                    event,
                    of_slurm.or_else(|| is_idle.then(|| "waiting for workers".into())),
                );
            }
            _ => display.show(event, None),
        });
        if let Some(threads) = self.threads {
            control = control.threads(threads);
        }
        let mut run = Run::new(loaded, path)
            .journal(self.database.journal())
            .retry_failed(self.database.retry_failed)
            .python(&self.python);
        if let Some(left) = self.budget.left() {
            run = run.budget(left);
        }
        let starting = adjust(run).start(ports, &mut control);
        let running = starting.await.map_err(|error| match error {
            Error::Cancelled { .. } => {
                signals.interrupted("interrupted before any task ran".into()).into()
            }
            other => anyhow::Error::from(other),
        })?;
        if let Some(address) = listening {
            tracing::info!("listening on {address}");
        }
        if let Some(address) = page {
            tracing::info!("status page at http://{address}/");
        }

        let has_work = running.snapshots().borrow().pending() > 0;
        let fleet = match (self.slurm.take().filter(|_| has_work), listening.zip(token)) {
            (Some(request), Some((bound, token))) => {
                let invitation = Invitation { bound, token, needs_python };
                let fleet = Fleet::new(request, &invitation, signals.stop.clone())?;
                slurm_notes.get_or_init(|| fleet.notes());
                Some(fleet)
            }
            _ => None,
        };
        let (ended, kept) = finish(running, fleet, &mut control, &stop).await;
        let ended = kept.and(ended.map_err(|error| explain(error, path, signals)));
        if ended.as_ref().is_err_and(|error| !error.is::<Interrupted>()) {
            let resume = how_to_resume(path);
            tracing::warn!(
                "the run stopped, and what was committed is safe. Mend the cause below, then {resume}"
            );
        }
        ended
    }
}

fn database_path(campaign: &CampaignArg, database: &Database) -> Result<PathBuf, Usage> {
    match (&campaign.database, &database.db) {
        (Some(resumed), Some(other))
            if resumed.canonicalize().ok() != other.canonicalize().ok() =>
        {
            Err(Usage(format!(
                "{} is itself the database to resume; leave out --db",
                resumed.display()
            )))
        }
        (Some(path), _) | (None, Some(path)) => Ok(path.clone()),
        (None, None) => Ok(format!("{}.db", campaign.loaded.campaign.name()).into()),
    }
}

/// Whichever of the run and the fleet ends first stops the other.
async fn finish(
    running: Running,
    fleet: Option<Fleet>,
    control: &mut Control<'_>,
    stop_run: &CancellationToken,
) -> (Result<Snapshot, Error>, anyhow::Result<()>) {
    let (snapshots, stop_fleet) = (running.snapshots(), CancellationToken::new());
    let finishing = async {
        let _stop = stop_fleet.drop_guard_ref();
        running.finish(control).await
    };
    let keeping = async {
        let Some(fleet) = fleet else { return Ok(()) };
        let _stop = stop_run.drop_guard_ref();
        fleet.keep(snapshots, &stop_fleet).await
    };
    tokio::join!(finishing, keeping)
}

fn explain(error: Error, path: &Path, signals: &Signals) -> anyhow::Error {
    match error {
        Error::Cancelled { pending, total } => {
            let left = format!("{} of {} tasks left", HumanCount(pending), HumanCount(total));
            signals.interrupted(format!("interrupted with {left}; {}", how_to_resume(path))).into()
        }
        Error::Database { .. } => anyhow!(error).context("cannot write to the database"),
        other => anyhow!(other),
    }
}

fn how_to_resume(path: &Path) -> String {
    format!("run the same command to resume, or: bakeoff run {}", quoted(&path.to_string_lossy()))
}
