//! Keeps a run's counts, and publishes its status.

use std::collections::VecDeque;
use std::time::Duration;

use bakeoff_shared::{Plan, TaskOutcome};
use bakeoff_store::{Backlog, CompletedTask, Tally};
use tokio::sync::watch;

use crate::status::describe;
use crate::{Failure, RunStatus, RunningTask, Snapshot, WaitReason, WaitingModel, WorkerView};

const RATE_WINDOW: Duration = Duration::from_secs(30);
const FAILURES_SHOWN: usize = 20;

pub(crate) struct Tracker {
    counts: Snapshot,
    spared: u64,
    is_adaptive: bool,
    /// The tasks that this run has committed.
    committed: u64,
    statuses: watch::Sender<RunStatus>,
    snapshots: watch::Sender<Snapshot>,
    /// When, and how many tasks it had committed then.
    history: VecDeque<(Duration, u64)>,
}

impl Tracker {
    pub(crate) fn new(plan: &Plan, &Backlog { finished, failed, spared, .. }: &Backlog) -> Self {
        let (total, done) = (plan.tasks() - spared, finished - failed);
        let is_adaptive = plan.rule().is_some();
        let counts = Snapshot { total, done, failed, ..Snapshot::default() };
        Self {
            statuses: watch::Sender::new(RunStatus {
                counts: counts.clone(),
                spared,
                is_adaptive,
                ..RunStatus::default()
            }),
            snapshots: watch::Sender::new(counts.clone()),
            counts,
            spared,
            is_adaptive,
            committed: 0,
            history: VecDeque::new(),
        }
    }

    pub(crate) fn statuses(&self) -> watch::Receiver<RunStatus> {
        self.statuses.subscribe()
    }

    pub(crate) fn snapshots(&self) -> watch::Receiver<Snapshot> {
        self.snapshots.subscribe()
    }

    pub(crate) fn count(&mut self, tally: &Tally) {
        self.counts.done += tally.ok;
        self.counts.failed = self.counts.failed + tally.failed - tally.overturned;
        self.counts.disagreements += tally.disagreements;
        self.committed += tally.ok + tally.failed - tally.overturned;
        for decision in &tally.decisions {
            self.spared += decision.spared;
            self.counts.total -= decision.spared;
            self.counts.done -= decision.done_set_aside;
            self.counts.failed -= decision.failed_set_aside;
        }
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
        self.history.retain(|&(then, _)| now - then <= RATE_WINDOW);
        if let Some(&(then, before)) = self.history.front().filter(|&&(then, _)| then < now) {
            self.counts.tasks_per_second =
                (self.committed - before) as f64 / (now - then).as_secs_f64();
        }
        self.history.push_back((now, self.committed));
        let for_python = waiting.iter().filter(|model| model.reason == WaitReason::NeedsPython);
        let waiting_for_python = for_python.map(|model| model.tasks).sum();
        let counts = Snapshot { workers, waiting_for_python, ..self.counts.clone() };
        self.snapshots.send_replace(counts.clone());
        let Self { spared, is_adaptive, .. } = *self;
        self.statuses.send_replace(RunStatus { counts, spared, is_adaptive, running, waiting });
    }

    pub(crate) fn latest(&self) -> Snapshot {
        self.snapshots.borrow().clone()
    }
}
