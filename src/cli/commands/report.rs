//! `bakeoff report`: from a database to an answer.

use std::path::PathBuf;

use anyhow::Context;

use crate::cli::flags::{Filter, RankBy};
use crate::cli::{output, progress};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The database
    db: PathBuf,
    /// Write the full report to this HTML file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Print every number as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    rank_by: RankBy,
    #[command(flatten)]
    filter: Filter,
    /// Write the tables to this folder, as Markdown and as LaTeX
    #[arg(long, value_name = "DIR")]
    tables: Option<PathBuf>,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let mut results = args.filter.open(&args.db)?;
    let measure = args.rank_by.metric.unwrap_or(results.default_measure());
    if let Some(path) = &args.output {
        output::require_format(path, &["html"])?;
    }
    let control = &mut progress::for_reading();
    if args.output.is_none() && args.tables.is_none() && !args.json {
        return output::print_text(&results.findings(measure, control)?);
    }
    let report = results.report(measure, control)?;
    if let Some(path) = &args.output {
        output::write(path, &report.html())?;
    }
    if let Some(folder) = &args.tables {
        std::fs::create_dir_all(folder)
            .with_context(|| format!("cannot make the folder {}", folder.display()))?;
        for (name, text) in report.tables() {
            output::write(&folder.join(name), &text)?;
        }
    }
    output::print(&report, args.json)
}
