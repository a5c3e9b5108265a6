//! `bakeoff verify`: recomputes stored tasks on this machine.

use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context as _, ensure};
use bakeoff_coordinator::{Reader, Sample};
use bakeoff_shared::Origin;
use bakeoff_shared::learn::Context;
use bakeoff_worker::Executor;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The database
    db: PathBuf,
    /// How many tasks to pick, at random
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..))]
    sample: u32,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let reader = Reader::open(&args.db)?;
    let Sample { positions, other_numerics, not_reproducible, failed } =
        reader.sample(args.sample)?;
    let mut executor = Executor::new(None);
    let mut differing = 0;
    for &position in &positions {
        let stored = reader.stored_task(position)?;
        let file = match stored.task.origin {
            Origin::Generated(_) => None,
            Origin::File { content, .. } => Some(Arc::new(reader.file(content)?)),
        };
        let outcome = executor
            .run(&stored.task, file, &Context::default())
            .context("the task was cancelled")?;
        let differences = stored.differences(outcome);
        if !differences.is_empty() {
            differing += 1;
            tracing::error!(
                "task {} ({}): {}",
                stored.task.id,
                stored.address.model,
                differences.join("; ")
            );
        }
    }
    let printed = writeln!(
        std::io::stdout(),
        "{} recomputed, {differing} differ; skipped: {other_numerics} with other numerics, \
         {not_reproducible} not reproducible, {failed} failed",
        positions.len(),
    );
    ensure!(differing == 0, "{differing} stored tasks differ from their recomputation");
    Ok(printed?)
}
