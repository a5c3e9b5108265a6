//! `bakeoff init`: a campaign file to start from.

use std::io::Write;

use anyhow::Context;
use clap::builder::PossibleValuesParser;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The built-in campaign to print
    #[arg(default_value = "quick", value_parser = PossibleValuesParser::new(crate::cli::campaign_arg::preset_names()))]
    preset: String,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let text = bakeoff_shared::preset(&args.preset).context("no such preset")?;
    // With the preset's name, the user's campaign would write into the preset's database.
    let (before, named) = text.split_once("\nname = ").context("the preset has no name")?;
    let after = named.split_once('\n').map_or("", |(_, after)| after);
    let name = "# name = \"mine\"    # results go to NAME.db; by default, NAME is this file's";
    Ok(write!(std::io::stdout(), "{before}\n{name}\n{after}")?)
}
