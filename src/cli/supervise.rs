//! Runs a campaign to its end, and prints the ranking. `run`, `coordinator` and `compare` are all
//! this, with or without a worker in the process.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{anyhow, bail};
use bakeoff::{
    CancellationToken, Control, Error, Event, Measure, OwnMeasures, Ports, Results, Run, Running,
    Snapshot,
};
use bakeoff_coordinator::Options;
use bakeoff_proto::Token;
use indicatif::HumanCount;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use crate::cli::campaign_arg::{CampaignArg, skipped_files};
use crate::cli::exit::{Interrupted, Usage};
use crate::cli::flags::{Budget, Cluster, Database};
use crate::cli::output::{self, quoted};
use crate::cli::package::{self, SHELL_HINT};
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
    pub(crate) python: Option<PathBuf>,
    /// Whether the own measures of a database that is resumed may run.
    pub(crate) allow_python: bool,
    pub(crate) slurm: Option<slurm::Request>,
    /// What to rank by, if not the campaign's own.
    pub(crate) measure: Option<Measure>,
    /// Whether to print the whole report as JSON, in place of the ranking.
    pub(crate) json: bool,
    pub(crate) leaves_time_to_fit: bool,
}

impl Supervised {
    /// A coordinator alone.
    pub(crate) fn new(database: Database, budget: Budget, cluster: Cluster) -> Self {
        let (threads, python, slurm, measure) = (None, None, None, None);
        Self {
            database,
            budget,
            cluster,
            threads,
            python,
            slurm,
            measure,
            allow_python: false,
            json: false,
            leaves_time_to_fit: false,
        }
    }

    pub(crate) fn run(mut self, campaign: CampaignArg) -> anyhow::Result<()> {
        let path = database_path(&campaign, &self.database)?;
        let python = self.python.as_deref().unwrap_or("python3".as_ref());
        let own = OwnMeasures::check(&campaign.loaded.campaign, python, self.allow_python)?;
        signals::block_on(async |signals| {
            let last = self.work(campaign, &path, &signals).await?;
            // Off this thread, so that signals are still heard while millions of rows are ranked.
            let concluding = tokio::task::spawn_blocking(move || {
                own.store(&path, self.database.journal(), &mut progress::for_reading())
                    .inspect_err(|_| {
                        tracing::warn!(
                            "the tasks are stored, so mending the cause below refits nothing"
                        );
                    })?;
                self.conclude(&path, &last)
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

    /// Prints no ranking, and takes failed tasks for no error. Gives the path of the database.
    pub(crate) fn run_silently(mut self, campaign: CampaignArg) -> anyhow::Result<PathBuf> {
        let path = database_path(&campaign, &self.database)?;
        let last = signals::block_on(async |signals| self.work(campaign, &path, &signals).await)?;
        match last.disagreements {
            0 => Ok(path),
            tasks => Err(Error::Disagreements(tasks).into()),
        }
    }

    async fn work(
        &mut self,
        arg: CampaignArg,
        path: &Path,
        signals: &Signals,
    ) -> anyhow::Result<Snapshot> {
        let campaign = &arg.loaded.campaign;
        let name = campaign.name().to_owned();
        let needs_python =
            campaign.named_models().iter().any(|model| model.pipeline.python().is_some());
        // Before the database is touched, so that a refusal leaves nothing behind.
        let (ports, token) = self.open_ports().await?;
        let listening = ports.listener.as_ref().map(|listener| listener.address());
        let page = ports.page.as_ref().map(|page| page.address());

        let (mut display, slurm_notes) =
            (Display::new(), OnceLock::<tokio::sync::watch::Receiver<_>>::new());
        let stop = signals.stop.child_token();
        let mut control = Control::new().cancel_on(stop.clone()).observe(|event| match event {
            Event::Started(found) => {
                let (total, state) = (HumanCount(found.total), progress::resumed(found));
                tracing::info!("{name}: {total} tasks in {}{state}", path.display());
                if found.retried > 0 {
                    tracing::info!("running {} failed tasks again", HumanCount(found.retried));
                }
            }
            _ => display
                .show(event, slurm_notes.get().and_then(|notes| Option::clone(&notes.borrow()))),
        });
        if let Some(threads) = self.threads {
            control = control.threads(threads);
        }
        let mut run = Run::new(arg.loaded, path).journal(self.database.journal());
        if let Some(python) = &self.python {
            run = run.python(python);
        }
        if let Some(left) = self.budget.left() {
            run = run.budget(left);
        }
        if self.leaves_time_to_fit {
            run = run.leaving_time_to_fit();
        }
        let starting = run.retry_failed(self.database.retry_failed).start(ports, &mut control);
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

    /// Also gives the token that workers need, which is drawn here for Slurm's if there is none.
    async fn open_ports(&self) -> anyhow::Result<(Ports, Option<Token>)> {
        allow_many_connections();
        let cluster = &self.cluster;
        let token = cluster.token_file.token()?;
        let page = cluster.page(token.clone()).await?;
        let token =
            if self.slurm.is_some() && token.is_none() { Some(Token::random()?) } else { token };
        let listener = cluster.listener(token.clone()).await?;
        let options = Options { lease_timeout: cluster.lease_timeout, linger: cluster.linger };
        Ok((Ports { listener, page, options, has_own_worker: self.threads.is_some() }, token))
    }

    fn conclude(&self, path: &Path, last: &Snapshot) -> anyhow::Result<()> {
        let (mut results, mut control) = (Results::open(path)?, progress::for_reading());
        let mut whole = None;
        if last.pending() > 0 {
            whole = results.whole_repetitions()?;
            results = results.only_whole_repetitions()?;
        }
        let measure = self.measure.unwrap_or(results.default_measure());
        let printed = if self.json {
            output::print(&results.report(measure, &mut control)?, true)
        } else {
            output::print(&results.ranking(measure, &mut control)?, false)
        };
        if results.campaign().plan().rule().is_some() {
            let total = results.campaign().plan().tasks();
            let [spared, total] = [total - last.total, total].map(HumanCount);
            tracing::info!("[stop] spared {spared} of {total} tasks");
        }
        for (cause, count) in results.failures(5)? {
            tracing::warn!("{count} × {cause}");
        }
        if last.pending() > 0 {
            if let absent @ [_, ..] = &results.models_not_begun()?[..] {
                tracing::warn!("not ranked, as no task of theirs has ended: {}", absent.join(", "));
            }
            tracing::warn!("{}", out_of_time(last, whole, path));
        }
        if last.disagreements > 0 {
            bail!(
                "{}; `bakeoff verify` recomputes stored rows",
                Error::Disagreements(last.disagreements)
            );
        }
        let failed = (last.failed > 0).then(|| {
            format!(
                "{} of {} tasks failed; --retry-failed runs them again",
                last.failed, last.total
            )
        });
        let failures: Vec<_> =
            skipped_files(results.campaign()).into_iter().chain(failed).collect();
        if !failures.is_empty() {
            if !self.database.allow_failures {
                bail!(failures.join("; and "));
            }
            tracing::warn!("{}", failures.join("; and "));
        }
        let database = quoted(&path.to_string_lossy());
        let ranked = whole.map(|whole| format!("repetition < {whole}"));
        package::tell(&serde_json::json!({
            "ranked": { "db": path.to_string_lossy(), "metric": measure.name(), "where": ranked }
        }));
        let part = ranked.map(|ranked| format!(" --where '{ranked}'")).unwrap_or_default();
        tracing::info!(target: SHELL_HINT, "for charts and statistics: bakeoff report {database}{part} -o report.html");
        printed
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

/// `whole` is the number of repetitions that were ranked, if not all were.
fn out_of_time(last: &Snapshot, whole: Option<u32>, path: &Path) -> String {
    let [pending, total] = [last.pending(), last.total].map(HumanCount);
    let ranked = match whole {
        Some(1) => "the one repetition that is complete".to_owned(),
        Some(whole) => format!("the {} repetitions that are complete", HumanCount(whole.into())),
        None => "what is done".to_owned(),
    };
    let resume = how_to_resume(path);
    format!(
        "the budget is spent with {pending} of {total} tasks left, so the ranking is of {ranked}; {resume}"
    )
}

fn how_to_resume(path: &Path) -> String {
    format!("run the same command to resume, or: bakeoff run {}", quoted(&path.to_string_lossy()))
}

/// The usual soft limit of 1,024 descriptors is too few for a large cluster.
fn allow_many_connections() {
    let limit = getrlimit(Resource::Nofile);
    // If this is refused, the soft limit still serves a smaller one.
    let _ = setrlimit(Resource::Nofile, Rlimit { current: limit.maximum, ..limit });
}
