//! `bakeoff coordinator`: a run with no worker of its own.

use std::path::PathBuf;

use crate::cli::campaign_arg::CampaignArg;
use crate::cli::flags::{Budget, Cluster, Database, Python, StoredCode};
use crate::cli::supervise::{Conclusion, Supervised};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A TOML file, a preset's name, or a database to resume
    #[arg(env = "BAKEOFF_CAMPAIGN")]
    campaign: PathBuf,
    #[command(flatten)]
    database: Database,
    #[command(flatten)]
    budget: Budget,
    #[command(flatten)]
    python: Python,
    #[command(flatten)]
    stored_code: StoredCode,
    #[command(flatten)]
    cluster: Cluster,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let Args { campaign, database, budget, python, stored_code, mut cluster } = args;
    cluster.listen.get_or_insert_with(|| "127.0.0.1:7070".to_owned());
    let conclusion = Conclusion { allow_python: stored_code.allow_python, ..Conclusion::default() };
    Supervised { database, budget, cluster, threads: None, python: python.python, slurm: None }
        .run(CampaignArg::open(&campaign, bakeoff_worker::allowed_threads())?, conclusion)
}
