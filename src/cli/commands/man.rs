//! `bakeoff man`: the man page, for the release archive.

use clap::CommandFactory;

pub(crate) fn run() -> anyhow::Result<()> {
    Ok(clap_mangen::Man::new(crate::cli::Cli::command()).render(&mut std::io::stdout())?)
}
