//! Keeps a run's counts, and publishes its status.

use std::collections::VecDeque;
use std::time::Duration;

use bakeoff_shared::TaskOutcome;
use bakeoff_store::{CompletedTask, Tally};
use tokio::sync::watch;

use crate::status::describe;
use crate::{Failure, RunStatus, RunningTask, Snapshot, WaitReason, WaitingModel, WorkerView};

const RATE_WINDOW: Duration = Duration::from_secs(30);
const FAILURES_SHOWN: usize = 20;

pub(crate) struct Tracker {
    counts: Snapshot,
    statuses: watch::Sender<RunStatus>,
    snapshots: watch::Sender<Snapshot>,
    /// When, and how many tasks were pending then.
    history: VecDeque<(Duration, u64)>,
}

impl Tracker {
    pub(crate) fn new(total: u64, pending: u64, failed: u64) -> Self {
        let done = (total - pending).saturating_sub(failed);
        let counts = Snapshot { total, done, failed, ..Snapshot::default() };
        Self {
            statuses: watch::Sender::new(RunStatus {
                counts: counts.clone(),
                ..RunStatus::default()
            }),
            snapshots: watch::Sender::new(counts.clone()),
            counts,
            history: VecDeque::new(),
        }
    }

    pub(crate) fn statuses(&self) -> watch::Receiver<RunStatus> {
        self.statuses.subscribe()
    }

    pub(crate) fn snapshots(&self) -> watch::Receiver<Snapshot> {
        self.snapshots.subscribe()
    }

    pub(crate) fn count(&mut self, tally: Tally) {
        self.counts.done += tally.ok;
        self.counts.failed = self.counts.failed + tally.failed - tally.overturned;
        self.counts.disagreements += tally.disagreements;
    }

    pub(crate) fn note(&mut self, completed: &CompletedTask) {
        if let TaskOutcome::Failed(cause) | TaskOutcome::Timeout(cause) = &completed.outcome {
            let failure = Failure { task: describe(&completed.address), cause: cause.clone() };
            self.counts.failures.push_front(failure);
            self.counts.failures.truncate(FAILURES_SHOWN);
        }
    }

    pub(crate) fn publish(
        &mut self,
        now: Duration,
        workers: Vec<WorkerView>,
        running: Vec<RunningTask>,
        waiting: Vec<WaitingModel>,
    ) {
        let pending = self.counts.pending();
        self.history.retain(|&(then, _)| now - then <= RATE_WINDOW);
        if let Some(&(then, pending_then)) = self.history.front().filter(|&&(then, _)| then < now) {
            self.counts.tasks_per_second =
                pending_then.saturating_sub(pending) as f64 / (now - then).as_secs_f64();
        }
        self.history.push_back((now, pending));
        let for_python = waiting.iter().filter(|model| model.reason == WaitReason::NeedsPython);
        let waiting_for_python = for_python.map(|model| model.tasks).sum();
        let counts = Snapshot { workers, waiting_for_python, ..self.counts.clone() };
        self.snapshots.send_replace(counts.clone());
        self.statuses.send_replace(RunStatus { counts, running, waiting });
    }

    pub(crate) fn latest(&self) -> Snapshot {
        self.snapshots.borrow().clone()
    }
}
