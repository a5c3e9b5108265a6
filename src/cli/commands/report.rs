//! `bakeoff report`: from a database to an answer.

use std::path::PathBuf;

use anyhow::Context;
use bakeoff_analysis::{About, Report, Table, Worker};
use bakeoff_coordinator::Reader;
use bakeoff_proto::Machine;
use bakeoff_shared::learn::{Metric, Named};
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::cli::exit::Usage;
use crate::cli::flags::Filter;
use crate::cli::output;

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
    /// The metric to rank by
    #[arg(long, default_value = Metric::BalancedAccuracy.name(), value_parser = metric())]
    metric: Metric,
    #[command(flatten)]
    filter: Filter,
    /// Write the tables to this folder, as Markdown and as LaTeX
    #[arg(long, value_name = "DIR")]
    tables: Option<PathBuf>,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let report = compute(&Reader::open(&args.db)?, args.filter.condition(), args.metric)?;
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

fn compute(reader: &Reader, filter: Option<&str>, metric: Metric) -> anyhow::Result<Report> {
    let campaign = reader.campaign();
    let mut table = Table::new(campaign.evaluation().protocol);
    reader.for_each_row(filter, |row| table.push(row))?;
    if let Some(filter) = filter.filter(|_| table.is_empty()) {
        return Err(
            Usage(format!("no finished task meets `{filter}`; widen or drop --where")).into()
        );
    }
    let progress = reader.status()?;
    let workers = reader.workers()?.into_iter().map(describe).collect();
    let about =
        About { campaign, pending: progress.pending, digest: progress.digest, workers, filter };
    Ok(Report::new(&table, &about, metric))
}

fn describe(Machine { name, host, cpu, threads, version }: Machine) -> Worker {
    Worker { name, description: format!("{host}, {threads} × {cpu}, bakeoff {version}") }
}

fn metric() -> impl TypedValueParser<Value = Metric> {
    let names = PossibleValuesParser::new(Metric::ALL.iter().map(|metric| metric.name()));
    names.try_map(|name| Metric::from_name(&name).ok_or("no such metric"))
}
