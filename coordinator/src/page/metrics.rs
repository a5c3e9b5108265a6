//! A run's status in Prometheus's text format. No label holds a worker's name: a long run on spot
//! nodes would make series without end.

use crate::{RunStatus, Snapshot};

pub(super) const FORMAT: &str = "text/plain; version=0.0.4; charset=utf-8";

pub(super) fn render(RunStatus { counts: snapshot, spared, .. }: &RunStatus) -> String {
    let Snapshot { workers, .. } = snapshot;
    let threads: f64 = workers.iter().map(|worker| f64::from(worker.threads)).sum();
    let running: usize = workers.iter().map(|worker| worker.running.len()).sum();
    let gauges = [
        ("tasks", "Tasks in the campaign.", (snapshot.total + spared) as f64),
        ("tasks_done", "Tasks that succeeded, earlier runs included.", snapshot.done as f64),
        ("tasks_failed", "Tasks that failed or timed out.", snapshot.failed as f64),
        ("tasks_pending", "Tasks not yet finished.", snapshot.pending() as f64),
        ("tasks_spared", "Tasks that [stop] has made needless.", *spared as f64),
        ("tasks_running", "Tasks under way at the last heartbeats.", running as f64),
        (
            "tasks_waiting_for_python",
            "Tasks that wait for a worker with --allow-python.",
            snapshot.waiting_for_python as f64,
        ),
        ("tasks_per_second", "Throughput over the last half minute.", snapshot.tasks_per_second),
        (
            "time_left_seconds",
            "Time left at that rate; NaN while there is none.",
            snapshot.seconds_left().unwrap_or(f64::NAN),
        ),
        ("disagreements", "Tasks that ran twice, with two results.", snapshot.disagreements as f64),
        ("workers", "Connected workers.", workers.len() as f64),
        ("worker_threads", "Threads of all connected workers.", threads),
    ];
    let lines = gauges.map(|(name, help, value)| {
        let name = format!("bakeoff_{name}");
        format!("# HELP {name} {help}\n# TYPE {name} gauge\n{name} {value}\n")
    });
    lines.concat()
}
