//! `bakeoff report`: from a database to an answer.

use std::path::{Path, PathBuf};

use anyhow::Context;
use bakeoff::{Error, Measure, SpecError};

use crate::cli::cost_flags::CostFlags;
use crate::cli::exit::Usage;
use crate::cli::flags::{Filter, Flags, RankBy};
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
    costs: CostFlags,
    #[command(flatten)]
    filter: Filter,
    /// Test this model against each of the others, and show where it wins and loses
    #[arg(long, value_name = "MODEL")]
    against: Option<String>,
    /// Call two models practically the same if their means are shown to differ by less than X
    #[arg(long, value_name = "X", allow_negative_numbers = true)]
    margin: Option<f64>,
    /// Write the tables and a methods paragraph to this folder, as Markdown and as LaTeX
    #[arg(long, value_name = "DIR")]
    tables: Option<PathBuf>,
    /// Write the charts to this folder, as SVG and as PDF
    #[arg(long, value_name = "DIR")]
    figures: Option<PathBuf>,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let mut results = args.filter.open(&args.db)?;
    let mut measure = args.rank_by.metric.unwrap_or(results.default_measure());
    if let Some(costs) = args.costs.table()? {
        measure = args.rank_by.metric.unwrap_or(Measure::COST);
        results =
            results.with_costs(&costs, &mut progress::for_reading()).map_err(
                |error| match error {
                    Error::Costs(cause) => Usage(cause.worded(&Flags)).into(),
                    other => anyhow::Error::from(other),
                },
            )?;
    } else if measure == Measure::COST && results.campaign().cost_table().is_none() {
        return Err(
            Usage(SpecError::NoCosts { wanted_by: "--metric cost".into() }.worded(&Flags)).into()
        );
    }
    if let Some(model) = &args.against {
        results = results.against(model)?;
    }
    if let Some(margin) = args.margin {
        results = results.with_margin(margin)?;
    }
    if let Some(path) = &args.output {
        output::require_format(path, &["html"])?;
    }
    let control = &mut progress::for_reading();
    if args.output.is_none() && args.tables.is_none() && args.figures.is_none() && !args.json {
        return output::print_text(&results.findings(measure, control)?);
    }
    let report = results.report(measure, control)?;
    if let Some(path) = &args.output {
        output::write(path, report.html())?;
    }
    if let Some(folder) = &args.tables {
        write_all(folder, report.tables())?;
    }
    if let Some(folder) = &args.figures {
        write_all(folder, report.figures())?;
    }
    output::print(&report, args.json)
}

fn write_all(folder: &Path, files: Vec<(String, impl AsRef<[u8]>)>) -> anyhow::Result<()> {
    std::fs::create_dir_all(folder)
        .with_context(|| format!("cannot make the folder {}", folder.display()))?;
    for (name, content) in files {
        output::write(&folder.join(name), content)?;
    }
    Ok(())
}
