//! Progress on standard error: a bar on a terminal, and an occasional line elsewhere.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::{Duration, Instant};

use bakeoff::{Control, Event, Resumption, RunStatus, WaitReason};
use indicatif::{HumanBytes, HumanCount, ProgressBar, ProgressStyle};
use serde_json::json;

use crate::cli::package;

/// Lines come at doubling intervals, between these two.
const FIRST_LINE: Duration = Duration::from_secs(2);
const LONGEST_GAP: Duration = Duration::from_secs(60);
/// A task is named once it has run for this many seconds.
const LONG_TASK: f64 = 2.0;

/// Shows the library's events.
pub(crate) struct Display {
    bar: Option<ProgressBar>,
    last_line: Instant,
    gap: Duration,
    /// The models that have been said to be waiting, and still are.
    waiting: BTreeSet<String>,
}

/// For a command that reads a database, and may have to refit some of its tasks.
pub(crate) fn for_reading<'a>() -> Control<'a> {
    let mut display = Display::new();
    Control::new().observe(move |event| {
        if let Event::Recomputing { done: 0, total } = event {
            tracing::info!("recomputing {}, whose predictions are not stored", tasks(total));
        }
        display.show(event, None);
    })
}

impl Display {
    pub(crate) fn new() -> Self {
        Self { bar: None, last_line: Instant::now(), gap: FIRST_LINE, waiting: BTreeSet::new() }
    }

    /// `note` ends the line of a run's progress.
    pub(crate) fn show(&mut self, event: Event, note: Option<String>) {
        match event {
            Event::Progress(status) => {
                let total = status.counts.total + status.spared;
                self.advance(total - status.counts.pending(), total, || describe(status, note));
                self.announce_waiting(status);
            }
            Event::Recomputing { done, total } => {
                let line =
                    || format!("{}/{} tasks recomputed", HumanCount(done), HumanCount(total));
                self.advance(done, total, line);
            }
            Event::Downloading { done, total } => {
                let line = || format!("{} of {} downloaded", HumanBytes(done), HumanBytes(total));
                self.advance(done, total, line);
            }
            Event::Warning(warning) => tracing::warn!("{warning}"),
            _ => {}
        }
    }

    fn advance(&mut self, done: u64, total: u64, line: impl FnOnce() -> String) {
        if done == total {
            self.bar = None;
            return;
        }
        if package::is_calling() {
            return package::tell(&json!({ "progress": line(), "done": done, "total": total }));
        }
        self.bar = self.bar.take().or_else(|| crate::cli::logging::progress_bar(total).map(styled));
        if let Some(bar) = &self.bar {
            bar.set_length(total);
            bar.set_position(done);
            bar.set_message(crate::cli::output::printable(&line()).into_owned());
        } else if self.last_line.elapsed() >= self.gap {
            tracing::info!("{}", line());
            (self.last_line, self.gap) = (Instant::now(), LONGEST_GAP.min(self.gap * 2));
        }
    }

    fn announce_waiting(&mut self, status: &RunStatus) {
        // The last status, which has no workers, is the run's own error to report.
        let waiting = status.waiting.iter().filter(|_| !status.counts.workers.is_empty());
        for new in waiting.clone().filter(|it| !self.waiting.contains(&it.model)) {
            if new.reason == WaitReason::NeedsPython {
                let (tasks, model) = (tasks(new.tasks), &new.model);
                let are = if new.tasks == 1 { "is" } else { "are" };
                tracing::warn!(
                    "{tasks} {are} waiting for a worker started with --allow-python, for `{model}`"
                );
            } else {
                tracing::warn!("{new}");
            }
        }
        self.waiting = waiting.map(|waiting| waiting.model.clone()).collect();
    }
}

/// The first line of a run.
pub(crate) fn announce(campaign: &str, database: &Path, found: Resumption) {
    let (total, state) = (tasks(found.total), resumed(found));
    tracing::info!("{campaign}: {total} in {}{state}", database.display());
    if found.retried > 0 {
        tracing::info!("running again the {} that failed", tasks(found.retried));
    }
}

pub(crate) fn tasks(count: u64) -> String {
    bakeoff_analysis::count(count, "task")
}

/// What a run found in its database, to follow the number of its tasks.
fn resumed(Resumption { total, kept, retried, spared, set_aside, .. }: Resumption) -> String {
    let [done, added] = [kept, total - kept - retried - spared].map(HumanCount);
    let found = match set_aside.map(HumanCount) {
        Some(aside) => {
            format!("; the campaign changed: {done} kept, {added} added, {aside} set aside")
        }
        None if kept + retried == 0 => String::new(),
        None if kept + spared == total => ", all done already".to_owned(),
        None => format!(", {done} done already"),
    };
    if spared > 0 { format!("{found}, {} spared", HumanCount(spared)) } else { found }
}

fn styled(bar: ProgressBar) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:20} {wide_msg}").expect("the template is valid");
    bar.with_style(style).with_finish(indicatif::ProgressFinish::AndClear)
}

fn describe(status: &RunStatus, note: Option<String>) -> String {
    let RunStatus { counts, running, .. } = status;
    let finished = HumanCount(counts.total - counts.pending());
    let mut parts = vec![format!("{finished}/{} tasks", HumanCount(counts.total))];
    if status.is_adaptive {
        parts.push(format!("{} spared", HumanCount(status.spared)));
    }
    if let Some(seconds) = counts.seconds_left() {
        let decimals = if counts.tasks_per_second < 10.0 { 2 } else { 0 };
        parts.push(format!("{:.decimals$}/s", counts.tasks_per_second));
        let at_most = if status.is_adaptive { "at most " } else { "" };
        parts.push(format!("{at_most}{} left", whole_seconds(seconds.ceil())));
    }
    parts.push(format!("{} failed", counts.failed));
    if let workers @ 2.. = counts.workers.len() {
        parts.push(format!("{workers} workers"));
    }
    parts.extend(note);
    let long = running.iter().filter(|task| task.seconds >= LONG_TASK).take(2);
    let long = long.map(|task| format!("; {task} ({})", whole_seconds(task.seconds)));
    parts.join(", ") + &long.collect::<String>()
}

fn whole_seconds(seconds: f64) -> humantime::FormattedDuration {
    humantime::format_duration(Duration::from_secs(seconds as u64))
}
