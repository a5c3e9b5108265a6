//! `bakeoff skew`: how each metric responds to class skew.

use std::path::PathBuf;

use bakeoff_analysis::Skew;

use crate::cli::output;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Write the charts to this HTML file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Print every number as JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let skew = Skew::compute();
    if let Some(path) = &args.output {
        output::require_format(path, &["html"])?;
        output::write(path, skew.html())?;
    }
    output::print(&skew, args.json)
}
