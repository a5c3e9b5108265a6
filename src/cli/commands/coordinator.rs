//! `bakeoff coordinator`: a run with no worker of its own.

use std::path::PathBuf;

use crate::cli::campaign_arg::CampaignArg;
use crate::cli::flags::{Budget, Cluster, Database, Python};
use crate::cli::measure_flags::StoredCode;
use crate::cli::supervise::Supervised;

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

pub(crate) fn run(mut args: Args) -> anyhow::Result<()> {
    args.cluster.listen.get_or_insert_with(|| "127.0.0.1:7070".to_owned());
    let (python, allow_python) = (Some(args.python.python), args.stored_code.allow_python);
    Supervised { python, allow_python, ..Supervised::new(args.database, args.budget, args.cluster) }
        .run(CampaignArg::open(&args.campaign)?)
}
