//! `bakeoff merge`: one database from runs made apart.

use std::path::PathBuf;

use bakeoff_coordinator::{Progress, Reader};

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
    bakeoff_coordinator::merge(&args.inputs, &args.output)?;
    let Progress { total, done, failed, pending, .. } = Reader::open(&args.output)?.status()?;
    tracing::info!(
        "{}: {total} tasks, {done} done, {failed} failed, {pending} pending",
        args.output.display()
    );
    Ok(())
}
