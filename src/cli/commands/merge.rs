//! `bakeoff merge`: one database from runs made apart.

use std::path::PathBuf;

use bakeoff::{Counts, Error, Results};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The databases to join; they are only read
    #[arg(value_name = "DB", required = true, num_args = 2..)]
    inputs: Vec<PathBuf>,
    /// The new database
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    bakeoff_store::merge(&args.inputs, &args.output)
        .map_err(|cause| Error::Database { path: args.output.clone(), cause })?;
    let Counts { total, done, failed, pending, spared, .. } =
        Results::open(&args.output)?.counts()?;
    let spared = if spared > 0 { format!(", {spared} spared") } else { String::new() };
    tracing::info!(
        "{}: {}, {done} done, {failed} failed, {pending} pending{spared}",
        args.output.display(),
        crate::cli::progress::tasks(total)
    );
    Ok(())
}
