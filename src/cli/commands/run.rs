//! `bakeoff run`: a coordinator and a worker in one process.

use std::path::PathBuf;

use crate::cli::campaign_arg::CampaignArg;
use crate::cli::flags::{Budget, Cluster, Database, Jobs, Python, StoredCode};
use crate::cli::slurm::Slurm;
use crate::cli::supervise::{Conclusion, Supervised};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A TOML file, a preset's name, or a database to resume
    campaign: PathBuf,
    #[command(flatten)]
    database: Database,
    #[command(flatten)]
    budget: Budget,
    #[command(flatten)]
    jobs: Jobs,
    #[command(flatten)]
    python: Python,
    #[command(flatten)]
    stored_code: StoredCode,
    #[command(flatten)]
    cluster: Cluster,
    #[command(flatten)]
    slurm: Slurm,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let Args { campaign, database, budget, jobs, python, stored_code, mut cluster, slurm } = args;
    let slurm = slurm.request(&mut cluster, &python)?;
    let threads = (slurm.is_none() || jobs.is_given()).then(|| jobs.threads());
    let conclusion = Conclusion { allow_python: stored_code.allow_python, ..Conclusion::default() };
    Supervised { database, budget, cluster, threads, python: python.python, slurm }
        .run(CampaignArg::open(&campaign, jobs.threads())?, conclusion)
}
