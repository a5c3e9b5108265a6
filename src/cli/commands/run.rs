//! `bakeoff run`: a coordinator and a worker in one process.

use std::path::PathBuf;

use crate::cli::campaign_arg::CampaignArg;
use crate::cli::flags::{Budget, Cluster, Database, Jobs, Python};
use crate::cli::measure_flags::StoredCode;
use crate::cli::slurm::Slurm;
use crate::cli::supervise::Supervised;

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

pub(crate) fn run(mut args: Args) -> anyhow::Result<()> {
    let slurm = args.slurm.request(&mut args.cluster, &args.python)?;
    let threads = (slurm.is_none() || args.jobs.is_given()).then(|| args.jobs.threads());
    let python = Some(args.python.python);
    Supervised {
        threads,
        python,
        allow_python: args.stored_code.allow_python,
        slurm,
        ..Supervised::new(args.database, args.budget, args.cluster)
    }
    .run(CampaignArg::open(&args.campaign)?)
}
