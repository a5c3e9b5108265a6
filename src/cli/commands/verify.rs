//! `bakeoff verify`: recomputes stored tasks on this machine.

use std::path::PathBuf;

use anyhow::ensure;
use bakeoff::{Control, Difference, Measure, PythonVerification, Results, Verification};

use crate::cli::flags::{Jobs, Python};
use crate::cli::output;
use crate::cli::progress::Display;

/// Of a Python model, the differences in these are shown, and that in whichever moved most.
const USUAL_MEASURES: [Measure; 4] =
    [Measure::ACCURACY, Measure::BALANCED_ACCURACY, Measure::ROC_AUC, Measure::LOG_LOSS];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The database
    db: PathBuf,
    /// How many tasks to pick, at random
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..))]
    sample: u32,
    /// Recompute as many rows of Python models too, which runs whatever code the database holds
    #[arg(long)]
    allow_python: bool,
    #[command(flatten)]
    python: Python,
    #[command(flatten)]
    jobs: Jobs,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let (results, mut display) = (Results::open(&args.db)?, Display::new());
    let control = Control::new().threads(args.jobs.threads());
    let control = &mut control.observe(|event| display.show(event, None));
    let Verification {
        mut recomputed,
        differing,
        other_numerics,
        mut not_reproducible,
        failed,
        ..
    } = results.verify(args.sample, control)?;
    for Difference { task, model, details, .. } in &differing {
        tracing::error!("task {task} ({model}): {}", details.join("; "));
    }

    let (mut differing, python_rows) = (differing.len(), results.python_rows()?);
    let (all_python_rows, mut lines) =
        (python_rows.iter().map(|(_, n)| n).sum::<u64>(), String::new());
    if args.allow_python {
        for found in results.verify_python(args.sample, &args.python.python, control)? {
            (recomputed, differing) = (recomputed + found.recomputed, differing + found.differing);
            lines += &describe(&found);
            if let Some(example) = &found.example {
                tracing::error!("`{}` differs, as in {example}", found.model);
            }
        }
        not_reproducible = not_reproducible.saturating_sub(all_python_rows);
    }
    let printed = output::print_text(&format_args!(
        "{recomputed} recomputed, {differing} differ; skipped: {other_numerics} with other \
         numerics, {not_reproducible} not reproducible, {failed} failed\n{lines}",
    ));
    if !args.allow_python && all_python_rows > 0 {
        let models: Vec<_> = python_rows.iter().map(|(model, _)| &**model).collect();
        tracing::warn!(
            "NOT VERIFIED: all {all_python_rows} rows of the Python models ({}) were skipped. If \
             you trust the code in this database, --allow-python runs it and checks them",
            models.join(", ")
        );
    }
    ensure!(differing == 0, "{differing} stored tasks differ from their recomputation");
    printed
}

/// A line for a Python model.
fn describe(found: &PythonVerification) -> String {
    let PythonVerification { model, recomputed, differing, largest, other_libraries, .. } = found;
    let mut clauses =
        vec![format!("{model} (Python): {recomputed} recomputed, {differing} differ")];
    let is_usual = |measure: &Measure| USUAL_MEASURES.contains(measure);
    let farthest = largest.iter().max_by(|a, b| a.1.total_cmp(&b.1));
    let shown = largest.iter().filter(|&gap| is_usual(&gap.0) || Some(gap) == farthest);
    let gaps: Vec<_> =
        shown.map(|(measure, gap)| format!("{} {}", measure.name(), small(*gap))).collect();
    if !gaps.is_empty() {
        clauses.push(format!("largest differences: {}", gaps.join(", ")));
    }
    clauses.extend(other_libraries.iter().map(|library| format!("here with {library}")));
    clauses.join("; ") + "\n"
}

fn small(gap: f64) -> String {
    if gap < 1e-3 { format!("{gap:.1e}") } else { format!("{gap:.4}") }
}
