//! `bakeoff run`: a coordinator and a worker in one process.

use std::path::PathBuf;

use crate::flags::{Cluster, Database, Jobs, Python};
use crate::source::Source;
use crate::supervise::{LocalWorker, supervise};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A TOML file, a preset's name, or a database to resume
    campaign: PathBuf,
    #[command(flatten)]
    database: Database,
    #[command(flatten)]
    jobs: Jobs,
    #[command(flatten)]
    python: Python,
    #[command(flatten)]
    cluster: Cluster,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let local = LocalWorker { threads: args.jobs.threads(), python: args.python.python };
    supervise(Source::open(&args.campaign)?, &args.database, &args.cluster, Some(local))
}
