//! What `predict` says once the rows are written.

use std::path::Path;

use bakeoff::{Measure, PredictionSummary};

use crate::cli::flags::Flags;
use crate::cli::output;

/// So many columns are named in one warning.
const MOST_COLUMNS: usize = 12;

/// The measures go to standard output, unless the rows have gone there and not to `written`.
pub(super) fn print(summary: &PredictionSummary, written: Option<&Path>) -> anyhow::Result<()> {
    warn(summary);
    if let Some(path) = written {
        tracing::info!("wrote {} to {}", rows(summary.rows), path.display());
    }
    match written {
        _ if summary.measured_rows == 0 => {}
        Some(_) => output::print_text(&(measures(summary) + "\n"))?,
        None => tracing::info!("{}", measures(summary)),
    }
    Ok(())
}

fn warn(summary: &PredictionSummary) {
    if summary.rows == 0 {
        tracing::warn!("the file has no rows");
    }
    if summary.empty_rows > 0 {
        tracing::warn!("left out {} in which every cell is empty", rows(summary.empty_rows));
    }
    if !summary.unseen.is_empty() {
        let column = |(name, cells): &(String, u64)| format!("{} in {name:?}", rows(*cells));
        let mut columns: Vec<_> = summary.unseen.iter().take(MOST_COLUMNS).map(column).collect();
        if let more @ 1.. = summary.unseen.len() - columns.len() {
            columns.push(format!("and some in {more} more columns"));
        }
        tracing::warn!("unseen categories, which the training file lacks: {}", columns.join(", "));
    }
    let unlabelled = summary.rows - summary.measured_rows - summary.unseen_classes;
    if summary.measured_rows > 0 && unlabelled > 0 {
        tracing::warn!("predicted but did not measure {} with no class", rows(unlabelled));
    }
    if let ([first, others @ ..], 1..) = (&summary.absent_classes[..], summary.measured_rows) {
        let others = match others.len() {
            0 => String::new(),
            more => format!(" or of {}", bakeoff_analysis::count(more, "other")),
        };
        tracing::warn!(
            "no row is of the class {first:?}{others}, so recall, F1 and the like may mislead"
        );
    }
    if let Some(cause) = &summary.unreadable_truth {
        tracing::warn!("no measures: {}", cause.worded(&Flags));
    } else if summary.unseen_classes > 0 {
        let unseen = rows(summary.unseen_classes);
        tracing::warn!("the measures leave out {unseen} of a class that the training file lacks");
    }
}

fn measures(summary: &PredictionSummary) -> String {
    let mut lines =
        vec![format!("Measures on {} with a known class:", rows(summary.measured_rows))];
    // The `label_` ones serve only to reproduce the reference study.
    for measure in Measure::all().filter(|measure| !measure.name().starts_with("label_")) {
        if let Some(value) = summary.measures[measure] {
            let note = if summary.estimated.contains(&measure) { "  (from a sample)" } else { "" };
            lines.push(format!("  {:<18}{value:>8.4}{note}", measure.name()));
        }
    }
    lines.join("\n")
}

fn rows(count: u64) -> String {
    bakeoff_analysis::count(count, "row")
}
