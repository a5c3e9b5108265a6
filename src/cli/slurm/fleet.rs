//! Submits jobs, replaces those that end, and cancels the rest when the run is over.

use std::io;
use std::time::Duration;

use anyhow::{Context, bail};
use bakeoff_coordinator::Snapshot;
use tokio::sync::watch;
use tokio::time::{Instant, timeout_at};
use tokio_util::sync::CancellationToken;

use super::client::{self, Client};
use super::command::Deadline;
use super::overrun::Overrun;
use super::queue::Queue;
use super::roster::Roster;
use super::{Invitation, Request, script};

/// Slurm's controller serves a whole site. While nothing changes, polls come at doubling
/// intervals between these two.
const FIRST_POLL: Duration = Duration::from_secs(1);
const LONGEST_POLL: Duration = Duration::from_secs(30);

/// This run's Slurm jobs.
pub(crate) struct Fleet {
    client: Client,
    roster: Roster,
    overrun: Overrun,
    /// Whether `sbatch` has ever failed. Slurm may have taken those jobs all the same.
    may_have_strays: bool,
    note: watch::Sender<Option<String>>,
}

impl Fleet {
    /// Submits nothing until [`Fleet::keep`]. `interrupt` cuts short any wait for Slurm.
    pub(crate) fn new(
        request: Request,
        invitation: &Invitation,
        interrupt: CancellationToken,
    ) -> anyhow::Result<Self> {
        let script = script::write(&request, invitation)?;
        let deadline = Deadline { timeout: request.timeout, interrupt };
        Ok(Self {
            client: Client::new(script, request.arguments, deadline),
            roster: Roster::new(request.jobs),
            overrun: Overrun::default(),
            may_have_strays: false,
            note: watch::Sender::default(),
        })
    }

    /// Words for the progress line, while jobs are pending.
    pub(crate) fn notes(&self) -> watch::Receiver<Option<String>> {
        self.note.subscribe()
    }

    /// Keeps jobs in the queue until `stop`, or fails when they cannot finish the campaign. Either
    /// way, it cancels what remains.
    pub(crate) async fn keep(
        mut self,
        snapshots: watch::Receiver<Snapshot>,
        stop: &CancellationToken,
    ) -> anyhow::Result<()> {
        let result = self.maintain(snapshots, stop).await;
        // Workers that are told of the end leave by themselves, and are not recorded as cancelled.
        if result.is_ok() {
            stop.cancelled().await;
        }
        self.cancel().await;
        result
    }

    async fn maintain(
        &mut self,
        mut snapshots: watch::Receiver<Snapshot>,
        stop: &CancellationToken,
    ) -> anyhow::Result<()> {
        match self.fill(stop).await {
            Err(error) if self.roster.is_empty() && !stop.is_cancelled() => return Err(error),
            Err(error) => tracing::warn!("{error:#}"),
            Ok(()) => {}
        }
        let mut gap = FIRST_POLL;
        loop {
            let looking = async {
                gap = self.pause(gap, &mut snapshots).await;
                self.client.queue().await
            };
            // Never a submission, which is better left to say what it has submitted.
            let Some(queue) = stop.run_until_cancelled(looking).await else { return Ok(()) };
            if snapshots.borrow().pending() == 0 {
                return Ok(());
            }
            let queue = match queue {
                Ok(queue) => queue,
                Err(error) => {
                    tracing::warn!("{error:#}; trying again");
                    continue;
                }
            };
            self.adopt(&queue);
            self.observe(&snapshots.borrow());
            if self.review(&queue) {
                gap = FIRST_POLL;
            }
            self.check(&snapshots.borrow())?;
            if let Err(error) = self.fill(stop).await {
                tracing::warn!("{error:#}");
            }
        }
    }

    /// Waits for `gap`, or less if workers come or go. Returns the next gap.
    async fn pause(
        &mut self,
        mut gap: Duration,
        snapshots: &mut watch::Receiver<Snapshot>,
    ) -> Duration {
        let (started, workers) = (Instant::now(), snapshots.borrow().workers.len());
        let mut next = LONGEST_POLL.min(gap * 2);
        while let Ok(Ok(())) = timeout_at(started + gap, snapshots.changed()).await {
            let snapshot = snapshots.borrow_and_update();
            self.observe(&snapshot);
            if snapshot.workers.len() != workers {
                (gap, next) = (FIRST_POLL, FIRST_POLL);
            }
        }
        next
    }

    fn observe(&mut self, snapshot: &Snapshot) {
        let jobs = (snapshot.workers.iter())
            .filter_map(|worker| Some((script::job_of(&worker.name)?, worker.running.first())));
        for (job, _) in jobs.clone() {
            self.roster.mark_connected(job);
        }
        self.overrun.observe(snapshot.pending(), jobs);
    }

    fn adopt(&mut self, queue: &Queue) {
        for array in self.roster.adopt(queue, self.client.comment()) {
            tracing::info!("found Slurm job array {array}, which sbatch did not report");
        }
    }

    /// Returns whether any job has ended.
    fn review(&mut self, queue: &Queue) -> bool {
        let ended = self.roster.update(queue);
        for (job, ending) in &ended {
            let last_words = ending.is_fault().then(|| client::last_words(*job)).flatten();
            match last_words {
                Some(words) => tracing::warn!("Slurm job {job} {ending}; {words}"),
                None => tracing::info!("Slurm job {job} {ending}"),
            }
            if ending.is_time_limit() {
                self.overrun.reach_time_limit(*job);
            }
        }
        self.note.send_replace(self.roster.pending(queue));
        !ended.is_empty()
    }

    fn check(&self, snapshot: &Snapshot) -> anyhow::Result<()> {
        if self.roster.is_spent() && snapshot.workers.is_empty() {
            bail!(
                "no Slurm job is left: they were cancelled, or kept failing before they connected"
            );
        }
        // A worker from outside Slurm has no time limit, and will get there in the end.
        let has_other_help = (snapshot.workers.iter())
            .any(|worker| script::job_of(&worker.name).is_none() && !worker.running.is_empty());
        if let Some(task) = self.overrun.task().filter(|_| !has_other_help) {
            bail!(
                "Slurm's time limit is too short for {task}: one job after another reached it \
                 while no task finished. Raise it with --sbatch-arg=--time=MINUTES, or set a \
                 shorter `task_timeout` in the campaign to give up on such tasks"
            );
        }
        Ok(())
    }

    async fn fill(&mut self, stop: &CancellationToken) -> anyhow::Result<()> {
        while self.roster.vacancies() > 0 && !stop.is_cancelled() {
            let submitted = self.client.submit(self.roster.vacancies()).await;
            // An error of the operating system's means that `sbatch` never ran.
            self.may_have_strays |= submitted.as_ref().is_err_and(|error| !error.is::<io::Error>());
            let array = submitted.context("cannot submit workers to Slurm")?;
            tracing::info!("submitted Slurm job array {}, of size {}", array.id, array.size);
            self.roster.enrol(&array);
        }
        Ok(())
    }

    async fn cancel(&mut self) {
        if self.may_have_strays {
            match self.client.queue().await {
                Ok(queue) => self.adopt(&queue),
                Err(error) => tracing::warn!(
                    "{error:#}; if Slurm took any job that sbatch did not report, its comment is {}",
                    self.client.comment()
                ),
            }
        }
        let arrays = self.roster.arrays();
        if !arrays.is_empty()
            && let Err(error) = self.client.cancel(&arrays).await
        {
            tracing::warn!("{error:#}; to cancel the workers: scancel {}", arrays.join(" "));
        }
    }
}
