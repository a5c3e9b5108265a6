//! `bakeoff verify`: recomputes stored tasks on this machine.

use std::io::Write;
use std::path::PathBuf;

use anyhow::ensure;
use bakeoff::{Control, Difference, Results, Verification};

use crate::cli::flags::Jobs;
use crate::cli::progress::Display;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The database
    db: PathBuf,
    /// How many tasks to pick, at random
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..))]
    sample: u32,
    #[command(flatten)]
    jobs: Jobs,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let mut display = Display::new();
    let control = Control::new().threads(args.jobs.threads());
    let Verification { recomputed, differing, other_numerics, not_reproducible, failed, .. } =
        Results::open(&args.db)?
            .verify(args.sample, &mut control.observe(|event| display.show(event, None)))?;
    for Difference { task, model, details, .. } in &differing {
        tracing::error!("task {task} ({model}): {}", details.join("; "));
    }
    let differing = differing.len();
    let printed = writeln!(
        std::io::stdout(),
        "{recomputed} recomputed, {differing} differ; skipped: {other_numerics} with other \
         numerics, {not_reproducible} not reproducible, {failed} failed",
    );
    ensure!(differing == 0, "{differing} stored tasks differ from their recomputation");
    Ok(printed?)
}
