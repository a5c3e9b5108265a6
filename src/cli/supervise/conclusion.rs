//! What is said at the end of a run: the ranking, what it lacks, and what to do next.

use std::path::Path;

use anyhow::bail;
use bakeoff::{Campaign, Control, Error, Measure, Results, Snapshot};
use indicatif::HumanCount;

use super::how_to_resume;
use crate::cli::campaign_arg::skipped_files;
use crate::cli::output::{self, quoted};
use crate::cli::package::{self, SHELL_HINT};

#[derive(Default)]
pub(crate) struct Conclusion {
    /// What to rank by, if not the campaign's own.
    pub(crate) measure: Option<Measure>,
    /// Whether to print the whole report as JSON, in place of the ranking.
    pub(crate) json: bool,
    /// Whether the own measures of a database that is resumed may run.
    pub(crate) allow_python: bool,
}

impl Conclusion {
    pub(super) fn print(
        &self,
        path: &Path,
        last: &Snapshot,
        allow_failures: bool,
        mut control: Control,
    ) -> anyhow::Result<()> {
        let mut results = Results::open(path)?;
        let mut whole = None;
        if last.pending() > 0 {
            whole = results.whole_repetitions()?;
            results = results.only_whole_repetitions()?;
        }
        let measure = self.measure.unwrap_or(results.default_measure());
        // A closed pipe must not hide failed tasks, so its error comes last.
        let printed = if self.json {
            output::print(&results.report(measure, &mut control)?, true)
        } else {
            output::print_wrapped(&results.ranking(measure, &mut control)?)
        };
        log_gaps(&results, last)?;
        if last.pending() > 0 {
            tracing::warn!("{}", out_of_time(last, whole, path));
        }
        if last.disagreements > 0 {
            let cause = Error::Disagreements(last.disagreements);
            bail!("{cause}; `bakeoff verify` recomputes stored rows");
        }
        match failures(results.campaign(), last) {
            Some(failures) if allow_failures => tracing::warn!("{failures}"),
            Some(failures) => bail!(failures),
            None => {}
        }
        suggest_report(path, measure, whole);
        printed
    }
}

/// The tasks that were spared or failed, and the models that have not begun.
fn log_gaps(results: &Results, last: &Snapshot) -> anyhow::Result<()> {
    let plan = results.campaign().plan();
    if plan.rule().is_some() {
        let [spared, total] = [plan.tasks() - last.total, plan.tasks()].map(HumanCount);
        tracing::info!("[stop] spared {spared} of {total} tasks");
    }
    for (cause, count) in results.failures(5)? {
        tracing::warn!("{count} × {cause}");
    }
    if last.pending() > 0
        && let absent @ [_, ..] = &results.models_not_begun()?[..]
    {
        tracing::warn!("not ranked, as no task of theirs has ended: {}", absent.join(", "));
    }
    Ok(())
}

fn failures(campaign: &Campaign, Snapshot { failed, total, .. }: &Snapshot) -> Option<String> {
    let tasks = (*failed > 0)
        .then(|| format!("{failed} of {total} tasks failed; --retry-failed runs them again"));
    let failures: Vec<_> = skipped_files(campaign).into_iter().chain(tasks).collect();
    (!failures.is_empty()).then(|| failures.join("; and "))
}

/// `whole` is the number of repetitions that were ranked, if not all were.
fn out_of_time(last: &Snapshot, whole: Option<u32>, path: &Path) -> String {
    let [pending, total] = [last.pending(), last.total].map(HumanCount);
    let ranked = match whole {
        Some(1) => "the one repetition that is complete".to_owned(),
        Some(whole) => format!("the {} repetitions that are complete", HumanCount(whole.into())),
        None => "what is done".to_owned(),
    };
    let resume = how_to_resume(path);
    format!(
        "the budget is spent with {pending} of {total} tasks left, so the ranking is of {ranked}; {resume}"
    )
}

fn suggest_report(path: &Path, measure: Measure, whole: Option<u32>) {
    let path = path.to_string_lossy();
    let ranked = whole.map(|whole| format!("repetition < {whole}"));
    package::tell(&serde_json::json!({
        "ranked": { "db": path, "metric": measure.name(), "where": ranked }
    }));
    let database = quoted(&path);
    let part = ranked.map(|ranked| format!(" --where '{ranked}'")).unwrap_or_default();
    tracing::info!(target: SHELL_HINT, "for charts and statistics: bakeoff report {database}{part} -o report.html");
}
