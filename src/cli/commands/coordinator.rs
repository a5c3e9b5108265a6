//! `bakeoff coordinator`: a run with no worker of its own.

use std::path::PathBuf;

use crate::cli::flags::{Cluster, Database};
use crate::cli::source::Source;
use crate::cli::supervise::supervise;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A TOML file, a preset's name, or a database to resume
    #[arg(env = "BAKEOFF_CAMPAIGN")]
    campaign: PathBuf,
    #[command(flatten)]
    database: Database,
    #[command(flatten)]
    cluster: Cluster,
}

pub(crate) fn run(mut args: Args) -> anyhow::Result<()> {
    args.cluster.listen.get_or_insert_with(|| "127.0.0.1:7070".to_owned());
    supervise(Source::open(&args.campaign)?, &args.database, &args.cluster, None)
}
