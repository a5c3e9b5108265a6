//! What a running coordinator shows of itself.

use std::collections::VecDeque;
use std::fmt;

use bakeoff_shared::{Address, Machine, Phase};
use serde::Serialize;

/// The state of a run at one moment.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct RunStatus {
    #[serde(flatten)]
    pub counts: Snapshot,
    /// Tasks that `[stop]` has made needless. The total in `counts` leaves them out.
    pub spared: u64,
    /// Whether pending tasks may yet be spared, so that the time left is only an upper bound.
    pub is_adaptive: bool,
    /// The tasks under way at the workers' last heartbeats, the oldest first. Only a few are listed.
    pub running: Vec<RunningTask>,
    /// The models that none of the workers present can run.
    pub waiting: Vec<WaitingModel>,
}

/// A task that a worker is at. It shows as in "rf on churn, repetition 0: 3 of 5 folds done".
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct RunningTask {
    pub task: String,
    pub worker: String,
    pub seconds: f64,
    pub phase: Phase,
}

impl fmt::Display for RunningTask {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.task)?;
        match self.phase {
            Phase::Overlap => f.write_str(": measuring overlap"),
            Phase::BayesError => f.write_str(": finding the Bayes error"),
            Phase::Folds { total: ..=1, .. } => Ok(()),
            Phase::Folds { done, total } => write!(f, ": {done} of {total} folds done"),
            _ => f.write_str(": preparing its data"),
        }
    }
}

/// A model whose tasks wait for another worker.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct WaitingModel {
    pub model: String,
    pub tasks: u64,
    /// One of the workers present, which `reason` is about.
    pub worker: String,
    pub reason: WaitReason,
}

/// Why a worker cannot run a model.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum WaitReason {
    /// It has no leave to run Python.
    NeedsPython,
    /// It is of another version, and lacks what the text names.
    Lacks(String),
    /// It tried, and gave this cause, such as a package that it cannot import.
    Unable(String),
    /// It failed tasks that other workers finished.
    SetAside,
}

impl fmt::Display for WaitingModel {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { model, tasks, worker, reason } = self;
        let (noun, verb) = if *tasks == 1 { ("task", "needs") } else { ("tasks", "need") };
        write!(f, "{tasks} {noun} of `{model}` {verb} another worker, as {worker:?} ")?;
        match reason {
            WaitReason::NeedsPython => f.write_str("may not run Python"),
            WaitReason::Lacks(feature) => write!(f, "would need {feature}"),
            WaitReason::Unable(cause) => write!(f, "cannot run it: {cause}"),
            WaitReason::SetAside => f.write_str("failed tasks that others finished"),
        }
    }
}

/// A run's counts, workers and latest failures.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Snapshot {
    /// The campaign's tasks, less those that have been spared.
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

/// A worker that is connected.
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

/// A task that failed or timed out.
#[derive(Clone, Debug, Serialize)]
pub struct Failure {
    pub task: String,
    pub cause: String,
}

pub(crate) fn describe(Address { model, source, repetition, .. }: &Address) -> String {
    format!("{model} on {source}, repetition {repetition}")
}
