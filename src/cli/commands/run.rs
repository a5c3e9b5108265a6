//! `bakeoff run`: a coordinator and a worker in one process.

use std::path::PathBuf;

use crate::cli::flags::{Cluster, Database, Jobs, Python};
use crate::cli::slurm::Slurm;
use crate::cli::source::Source;
use crate::cli::supervise::{LocalWorker, supervise_with_slurm};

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
    #[command(flatten)]
    slurm: Slurm,
}

pub(crate) fn run(mut args: Args) -> anyhow::Result<()> {
    let slurm = args.slurm.request(&mut args.cluster, &args.python)?;
    let local = LocalWorker { threads: args.jobs.threads(), python: args.python.python };
    let local = (slurm.is_none() || args.jobs.is_given()).then_some(local);
    supervise_with_slurm(Source::open(&args.campaign)?, &args.database, &args.cluster, local, slurm)
}
