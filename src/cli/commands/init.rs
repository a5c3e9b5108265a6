//! `bakeoff init`: a campaign file to start from.

use std::io::Write;

use anyhow::Context;
use clap::builder::PossibleValuesParser;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The built-in campaign to print
    #[arg(default_value = "quick", value_parser = PossibleValuesParser::new(crate::cli::source::preset_names()))]
    preset: String,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let text = bakeoff_shared::preset(&args.preset).context("no such preset")?;
    Ok(std::io::stdout().write_all(text.as_bytes())?)
}
