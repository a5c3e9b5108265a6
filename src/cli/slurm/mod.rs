//! `run --slurm N`: keeps N workers in Slurm's queue for as long as the campaign lasts.

mod client;
mod roster;
mod script;

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, bail};
use bakeoff_coordinator::Snapshot;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use self::client::JobId;
use self::roster::Roster;
pub(crate) use self::script::Invitation;
use crate::cli::exit::Usage;
use crate::cli::flags::{Cluster, Python};

/// Slurm's controller serves a whole site. While nothing changes, polls come at doubling
/// intervals between these two.
const FIRST_POLL: Duration = Duration::from_secs(1);
const LONGEST_POLL: Duration = Duration::from_secs(30);

#[derive(clap::Args)]
#[command(next_help_heading = "Slurm")]
pub(crate) struct Slurm {
    /// Keep N workers in Slurm's queue; no task runs here unless --jobs is given too
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=4000))]
    slurm: Option<u32>,
    /// An argument for sbatch, as in --sbatch-arg=--time=30; repeatable
    #[arg(long, value_name = "ARG", requires = "slurm", allow_hyphen_values = true)]
    sbatch_arg: Vec<OsString>,
    /// With --tls-cert, the PEM certificate that those workers trust
    #[arg(long, value_name = "FILE", requires = "slurm", requires = "tls_cert")]
    tls_ca: Option<PathBuf>,
}

impl Slurm {
    /// Also opens `cluster` to the nodes, unless it says where to listen.
    pub(crate) fn request(
        self,
        cluster: &mut Cluster,
        python: &Python,
    ) -> Result<Option<Request>, Usage> {
        let Self { slurm: Some(jobs), sbatch_arg: arguments, tls_ca } = self else {
            return Ok(None);
        };
        if cluster.tls_cert.is_some() && tls_ca.is_none() {
            let advice =
                "--slurm with --tls-cert needs --tls-ca, the certificate for workers to trust";
            return Err(Usage(advice.to_owned()));
        }
        let listen = cluster.listen.get_or_insert_with(|| "0.0.0.0:0".to_owned()).clone();
        Ok(Some(Request { jobs, arguments, listen, tls_ca, python: python.python.clone() }))
    }
}

pub(crate) struct Request {
    jobs: u32,
    arguments: Vec<OsString>,
    listen: String,
    tls_ca: Option<PathBuf>,
    python: PathBuf,
}

pub(crate) struct Fleet {
    arguments: Vec<OsString>,
    script: Vec<u8>,
    roster: Roster,
    /// The jobs whose workers have connected.
    joined: HashSet<JobId>,
    note: watch::Sender<Option<String>>,
}

impl Fleet {
    /// Submits the first array. [`Fleet::keep`] must follow, as that is what cancels it.
    pub(crate) async fn submit(request: Request, invitation: &Invitation) -> anyhow::Result<Self> {
        let mut fleet = Self {
            script: script::write(&request, invitation)?,
            arguments: request.arguments,
            roster: Roster::new(request.jobs),
            joined: HashSet::new(),
            note: watch::Sender::default(),
        };
        fleet.fill().await?;
        Ok(fleet)
    }

    /// Words for the progress line, while jobs are pending.
    pub(crate) fn notes(&self) -> watch::Receiver<Option<String>> {
        self.note.subscribe()
    }

    /// Replaces jobs until `stop`, or fails when nobody is left to work. Either way, it cancels
    /// what remains.
    pub(crate) async fn keep(
        mut self,
        mut snapshots: watch::Receiver<Snapshot>,
        stop: &CancellationToken,
    ) -> anyhow::Result<()> {
        let mut gap = FIRST_POLL;
        let mut result = Ok(());
        while result.is_ok() {
            let looking = async {
                gap = self.pause(gap, &mut snapshots).await;
                client::queue().await
            };
            // Never a submission: one that is cut short leaves jobs whose ids nobody knows.
            let Some(queue) = stop.run_until_cancelled(looking).await else { break };
            if snapshots.borrow().pending() == 0 {
                break;
            }
            match queue {
                Ok(queue) => {
                    if self.review(&queue).await {
                        gap = FIRST_POLL;
                    }
                }
                Err(error) => tracing::warn!("{error:#}; trying again"),
            }
            result = self.check(&snapshots.borrow());
        }
        // Workers that are told of the end leave by themselves, and are not recorded as cancelled.
        if result.is_ok() {
            stop.cancelled().await;
        }
        self.cancel().await;
        result
    }

    /// Waits for `gap`, or less if workers come or go. Returns the next gap.
    async fn pause(
        &mut self,
        mut gap: Duration,
        snapshots: &mut watch::Receiver<Snapshot>,
    ) -> Duration {
        let (started, workers) = (tokio::time::Instant::now(), snapshots.borrow().workers.len());
        let mut next = LONGEST_POLL.min(gap * 2);
        while let Ok(Ok(())) = tokio::time::timeout_at(started + gap, snapshots.changed()).await {
            let snapshot = snapshots.borrow_and_update();
            self.joined.extend(snapshot.workers.iter().filter_map(|w| script::job_of(&w.name)));
            if snapshot.workers.len() != workers {
                (gap, next) = (FIRST_POLL, FIRST_POLL);
            }
        }
        next
    }

    /// Returns whether any job has ended.
    async fn review(&mut self, queue: &client::Queue) -> bool {
        let ended = self.roster.update(queue, &self.joined);
        for (job, ending) in &ended {
            let last_words = ending.is_fault().then(|| client::last_words(*job)).flatten();
            match last_words {
                Some(words) => tracing::warn!("Slurm job {job} {ending}; {words}"),
                None => tracing::info!("Slurm job {job} {ending}"),
            }
        }
        self.note.send_replace(self.roster.pending(queue));
        if let Err(error) = self.fill().await {
            tracing::warn!("{error:#}");
        }
        !ended.is_empty()
    }

    async fn fill(&mut self) -> anyhow::Result<()> {
        let count = self.roster.vacancies();
        if count > 0 {
            let array = client::submit(&self.script, &self.arguments, count)
                .await
                .context("cannot submit workers to Slurm")?;
            tracing::info!("submitted Slurm job array {array}, of size {count}");
            self.roster.enrol(array, count);
        }
        Ok(())
    }

    fn check(&self, snapshot: &Snapshot) -> anyhow::Result<()> {
        if self.roster.is_spent() && snapshot.workers.is_empty() && snapshot.pending() > 0 {
            bail!(
                "no Slurm job is left: they were cancelled, or kept failing before they connected"
            );
        }
        Ok(())
    }

    async fn cancel(&self) {
        let arrays = self.roster.arrays();
        if !arrays.is_empty()
            && let Err(error) = client::cancel(&arrays).await
        {
            tracing::warn!("{error:#}; to cancel the workers: scancel {}", arrays.join(" "));
        }
    }
}
