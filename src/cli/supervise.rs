//! Runs a campaign to its end. `run`, `coordinator` and `compare` are all this, with or without a
//! worker in the process.

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail};
use bakeoff_analysis::Table;
use bakeoff_coordinator::{
    Adopted, Coordinator, Options, Reader, Snapshot, Store, StoreError, Watched,
};
use bakeoff_proto::Token;
use bakeoff_shared::learn::Metric;
use indicatif::HumanCount;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio_util::sync::CancellationToken;

use crate::cli::exit::Usage;
use crate::cli::flags::{Cluster, Database};
use crate::cli::signals::{self, Signals};
use crate::cli::slurm::{self, Fleet, Invitation};
use crate::cli::source::Source;

/// After Ctrl-C, how long our own tasks have to finish.
const GRACE: Duration = Duration::from_millis(500);

/// The worker inside this process.
pub(crate) struct LocalWorker {
    pub(crate) threads: NonZeroUsize,
    pub(crate) python: PathBuf,
}

pub(crate) fn supervise(
    source: Source,
    database: &Database,
    cluster: &Cluster,
    local: Option<LocalWorker>,
) -> anyhow::Result<()> {
    supervise_with_slurm(source, database, cluster, local, None)
}

pub(crate) fn supervise_with_slurm(
    source: Source,
    database: &Database,
    cluster: &Cluster,
    local: Option<LocalWorker>,
    slurm: Option<slurm::Request>,
) -> anyhow::Result<()> {
    let path = database_path(&source, database)?;
    signals::block_on(async |signals| {
        // Before the database is touched, so that a refusal leaves nothing behind.
        let token = cluster.token_file.token()?;
        let page = cluster.page(token.clone()).await?;
        let token = if slurm.is_some() && token.is_none() { Some(Token::random()?) } else { token };
        let listener = cluster.listener(token.clone()).await?;
        let store = prepare(&source, database, &path)?;
        let Source { campaign, files, .. } = source;
        drop(files);
        let name = campaign.name().to_owned();
        let invitation = listener.as_ref().zip(token).map(|(listener, token)| Invitation {
            bound: listener.address(),
            token,
            needs_python: !campaign.plan().python_positions().is_empty(),
        });
        let options = Options { lease_timeout: cluster.lease_timeout, linger: cluster.linger };
        let mut coordinator = Coordinator::new(store, Arc::new(campaign), options)?;
        if let Some(listener) = listener {
            allow_many_connections();
            tracing::info!("listening on {}", listener.address());
            coordinator.listen(listener);
        }
        if let Some(page) = page {
            tracing::info!("status page at http://{}/", page.address());
            let (snapshots, database) = (coordinator.snapshots(), path.clone());
            tokio::spawn(page.serve(Watched { name, snapshots, database, rank }));
        }
        let has_work = coordinator.snapshots().borrow().pending() > 0;
        let fleet = match slurm.zip(invitation).filter(|_| has_work) {
            Some((request, invitation)) => Some(Fleet::submit(request, &invitation).await?),
            None => None,
        };
        let last = work(coordinator, local, fleet, &signals).await.with_context(|| {
            format!(
                "the run stopped. What was committed is safe; once the cause is mended, {}",
                how_to_resume(&path)
            )
        })?;
        if last.pending() > 0 {
            let left =
                format!("{} of {} tasks left", HumanCount(last.pending()), HumanCount(last.total));
            return Err(signals
                .interrupted(format!("interrupted with {left}; {}", how_to_resume(&path)))
                .into());
        }
        // Off this thread, so that signals are still heard while millions of rows are ranked.
        let concluding = tokio::task::spawn_blocking(move || conclude(&path, &last));
        let was_stopped = signals.stop.is_cancelled();
        tokio::select! {
            concluded = concluding => concluded?,
            () = signals.stop.cancelled(), if !was_stopped => {
                Err(signals.interrupted("every task is done; the ranking was skipped".to_owned()).into())
            }
        }
    })
}

fn database_path(source: &Source, database: &Database) -> Result<PathBuf, Usage> {
    match (&source.database, &database.db) {
        (Some(resumed), Some(other))
            if resumed.canonicalize().ok() != other.canonicalize().ok() =>
        {
            Err(Usage(format!(
                "{} is itself the database to resume; leave out --db",
                resumed.display()
            )))
        }
        (Some(path), _) | (None, Some(path)) => Ok(path.clone()),
        (None, None) => Ok(format!("{}.db", source.campaign.name()).into()),
    }
}

fn prepare(source: &Source, database: &Database, path: &Path) -> anyhow::Result<Store> {
    let mut store = Store::open(path, database.journal())?;
    let Adopted { is_edit, kept, set_aside } = store.adopt(&source.campaign, &source.files)?;
    let retried = if database.retry_failed { store.forget_failures()? as u64 } else { 0 };
    let total = source.campaign.plan().tasks();
    let [all, done, new, aside] = [total, kept - retried, total - kept, set_aside].map(HumanCount);
    let state = match (is_edit, kept) {
        (true, _) => format!("; the campaign changed: {done} kept, {new} added, {aside} set aside"),
        (false, 0) => String::new(),
        (false, _) if kept - retried == total => ", all done already".to_owned(),
        (false, _) => format!(", {done} done already"),
    };
    tracing::info!("{}: {all} tasks in {}{state}", source.campaign.name(), path.display());
    if retried > 0 {
        tracing::info!("running {} failed tasks again", HumanCount(retried));
    }
    if store.has_other_numerics()? {
        tracing::warn!(
            "some rows come from a version with other numerics; start a new database for one consistent set"
        );
    }
    Ok(store)
}

async fn work(
    mut coordinator: Coordinator,
    local: Option<LocalWorker>,
    fleet: Option<Fleet>,
    signals: &Signals,
) -> anyhow::Result<Snapshot> {
    let snapshots = coordinator.snapshots();
    let progress = tokio::spawn(crate::cli::progress::show(
        snapshots.clone(),
        fleet.as_ref().map(Fleet::notes),
    ));
    let channel = local.map(|local| (coordinator.local_channel(), local));
    let stop_coordinator = CancellationToken::new();
    // On a signal our worker leaves first, so that what it has finished is committed.
    let worker = async {
        if let Some((channel, LocalWorker { threads, python })) = channel {
            let (python, give_up_after) = (Some(python), Duration::MAX);
            let options = bakeoff_worker::Options {
                threads,
                name: None,
                token: None,
                python,
                give_up_after,
                grace: GRACE,
            };
            bakeoff_worker::work(channel, options, signals.stop.clone()).await?;
        }
        signals.stop.cancelled().await;
        stop_coordinator.cancel();
        std::future::pending::<anyhow::Result<Snapshot>>().await
    };
    // Whichever of the coordinator and the fleet ends first stops the other.
    let coordinating = async {
        let _stop = stop_coordinator.drop_guard_ref();
        tokio::select! {
            last = coordinator.run(stop_coordinator.clone()) => last.context("cannot write to the database"),
            failure = worker => failure,
        }
    };
    let keeping = async {
        let Some(fleet) = fleet else { return Ok(()) };
        let _stop = stop_coordinator.drop_guard_ref();
        fleet.keep(snapshots, &stop_coordinator).await
    };
    let (last, kept) = tokio::join!(coordinating, keeping);
    progress.await?;
    kept.and(last)
}

fn rank(reader: &Reader) -> Result<String, StoreError> {
    let metric = Metric::BalancedAccuracy;
    let mut table = Table::for_ranking(reader.campaign().evaluation().protocol, metric);
    reader.for_each_row_in_slices(|row| table.push(row))?;
    Ok(bakeoff_analysis::ranking(&table, metric).to_string())
}

fn conclude(path: &Path, last: &Snapshot) -> anyhow::Result<()> {
    let reader = Reader::open(path)?;
    let printed = write!(std::io::stdout(), "{}", rank(&reader)?);
    for (cause, count) in reader.failures(5)? {
        tracing::warn!("{count} × {cause}");
    }
    if last.disagreements > 0 {
        bail!(
            "{} tasks ran twice and disagreed; `bakeoff verify` recomputes stored rows",
            last.disagreements
        );
    } else if last.failed > 0 {
        bail!("{} of {} tasks failed; --retry-failed runs them again", last.failed, last.total);
    }
    tracing::info!("for charts and statistics: bakeoff report {} -o report.html", quoted(path));
    Ok(printed?)
}

fn how_to_resume(path: &Path) -> String {
    format!("run the same command to resume, or: bakeoff run {}", quoted(path))
}

fn quoted(path: &Path) -> String {
    let text = path.to_string_lossy();
    shlex::try_quote(&text).map_or_else(|_| text.to_string(), Into::into)
}

/// The usual soft limit of 1,024 descriptors is too few for a large cluster.
fn allow_many_connections() {
    let limit = getrlimit(Resource::Nofile);
    // If this is refused, the soft limit still serves a smaller one.
    let _ = setrlimit(Resource::Nofile, Rlimit { current: limit.maximum, ..limit });
}
