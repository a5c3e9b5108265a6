//! Progress on standard error: a bar on a terminal, and an occasional line elsewhere.

use std::time::{Duration, Instant};

use bakeoff_coordinator::Snapshot;
use indicatif::{HumanCount, ProgressBar, ProgressStyle};
use tokio::sync::watch;

/// Lines come at doubling intervals, between these two.
const FIRST_LINE: Duration = Duration::from_secs(2);
const LONGEST_GAP: Duration = Duration::from_secs(60);

/// Shows each snapshot until the coordinator has gone, with the latest of `notes`.
pub(crate) async fn show(
    mut snapshots: watch::Receiver<Snapshot>,
    notes: Option<watch::Receiver<Option<String>>>,
) {
    let bar = crate::cli::logging::progress_bar(snapshots.borrow().total).map(styled);
    let (mut last_line, mut gap) = (Instant::now(), FIRST_LINE);
    let mut was_waiting_for_python = false;
    while snapshots.changed().await.is_ok() {
        let snapshot = snapshots.borrow_and_update();
        let line = describe(&snapshot, notes.as_ref().and_then(|notes| notes.borrow().clone()));
        if let Some(bar) = &bar {
            bar.set_position(snapshot.total - snapshot.pending());
            bar.set_message(line);
        } else if last_line.elapsed() >= gap {
            tracing::info!("{line}");
            (last_line, gap) = (Instant::now(), LONGEST_GAP.min(gap * 2));
        }
        let is_waiting_for_python = snapshot.waiting_for_python > 0;
        if is_waiting_for_python && !was_waiting_for_python {
            tracing::warn!(
                "{} tasks are waiting for a worker started with --allow-python",
                snapshot.waiting_for_python
            );
        }
        was_waiting_for_python = is_waiting_for_python;
    }
}

fn styled(bar: ProgressBar) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:20} {wide_msg}").expect("the template is valid");
    bar.with_style(style).with_finish(indicatif::ProgressFinish::AndClear)
}

fn describe(snapshot: &Snapshot, note: Option<String>) -> String {
    let finished = HumanCount(snapshot.total - snapshot.pending());
    let mut parts = vec![format!("{finished}/{} tasks", HumanCount(snapshot.total))];
    if let Some(seconds) = snapshot.seconds_left() {
        let decimals = if snapshot.tasks_per_second < 10.0 { 2 } else { 0 };
        parts.push(format!("{:.decimals$}/s", snapshot.tasks_per_second));
        parts.push(format!(
            "{} left",
            humantime::format_duration(Duration::from_secs(seconds.ceil() as u64))
        ));
    }
    parts.push(format!("{} failed", snapshot.failed));
    match snapshot.workers.len() {
        0 if note.is_none() => parts.push("waiting for workers".to_owned()),
        0 | 1 => {}
        workers => parts.push(format!("{workers} workers")),
    }
    parts.extend(note);
    parts.join(", ")
}
