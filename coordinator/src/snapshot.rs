//! What a running coordinator shows of itself.

use std::collections::VecDeque;
use std::time::Duration;

use bakeoff_proto::Machine;
use bakeoff_shared::{Address, Outcome};
use serde::Serialize;
use tokio::sync::watch;

use crate::store::{Entry, Tally};

const RATE_WINDOW: Duration = Duration::from_secs(30);
const FAILURES_SHOWN: usize = 20;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Snapshot {
    pub total: u64,
    /// Committed tasks whose status is `ok`, earlier runs included.
    pub done: u64,
    pub failed: u64,
    /// Over about the last half minute.
    pub tasks_per_second: f64,
    pub waiting_for_python: u64,
    /// Tasks that ran twice and gave two results.
    pub disagreements: u64,
    pub workers: Vec<WorkerView>,
    /// The latest of this run, newest first.
    pub failures: VecDeque<Failure>,
}

impl Snapshot {
    pub fn pending(&self) -> u64 {
        self.total.saturating_sub(self.done + self.failed)
    }

    pub fn seconds_left(&self) -> Option<f64> {
        (self.tasks_per_second > 0.0).then(|| self.pending() as f64 / self.tasks_per_second)
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct WorkerView {
    pub name: String,
    pub host: String,
    pub threads: u32,
    /// Over this connection.
    pub finished: u64,
    /// As of its last heartbeat.
    pub running: Vec<String>,
}

impl WorkerView {
    pub(crate) fn new(machine: &Machine) -> Self {
        let Machine { name, host, threads, .. } = machine.clone();
        Self { name, host, threads, finished: 0, running: Vec::new() }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Failure {
    pub task: String,
    pub cause: String,
}

pub(crate) fn describe(Address { model, source, repetition, .. }: &Address) -> String {
    format!("{model} on {source}, repetition {repetition}")
}

/// Keeps the counts, and publishes them.
pub(crate) struct Board {
    current: Snapshot,
    published: watch::Sender<Snapshot>,
    /// When, and how many tasks were pending then.
    history: VecDeque<(Duration, u64)>,
}

impl Board {
    pub(crate) fn new(total: u64, pending: u64, failed: u64) -> Self {
        let current = Snapshot {
            total,
            done: (total - pending).saturating_sub(failed),
            failed,
            ..Snapshot::default()
        };
        Self { published: watch::Sender::new(current.clone()), current, history: VecDeque::new() }
    }

    pub(crate) fn subscribe(&self) -> watch::Receiver<Snapshot> {
        self.published.subscribe()
    }

    pub(crate) fn count(&mut self, tally: Tally) {
        self.current.done += tally.ok;
        self.current.failed = self.current.failed + tally.failed - tally.overturned;
        self.current.disagreements += tally.disagreements;
    }

    pub(crate) fn note(&mut self, entry: &Entry) {
        if let Outcome::Failed(cause) | Outcome::Timeout(cause) = &entry.outcome {
            self.current
                .failures
                .push_front(Failure { task: describe(&entry.address), cause: cause.clone() });
            self.current.failures.truncate(FAILURES_SHOWN);
        }
    }

    pub(crate) fn publish(
        &mut self,
        now: Duration,
        workers: Vec<WorkerView>,
        waiting_for_python: u64,
    ) {
        let pending = self.current.pending();
        self.history.retain(|&(then, _)| now - then <= RATE_WINDOW);
        if let Some(&(then, pending_then)) = self.history.front().filter(|&&(then, _)| then < now) {
            self.current.tasks_per_second =
                pending_then.saturating_sub(pending) as f64 / (now - then).as_secs_f64();
        }
        self.history.push_back((now, pending));
        self.published.send_replace(Snapshot {
            workers,
            waiting_for_python,
            ..self.current.clone()
        });
    }

    pub(crate) fn latest(&self) -> Snapshot {
        self.published.borrow().clone()
    }
}
