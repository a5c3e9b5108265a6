//! `bakeoff export`: the `results` view, streamed in a format that other tools read.

use std::path::PathBuf;

use bakeoff::{Error, Needs, StoreError};
use bakeoff_store::{ColumnType, export_columns};

use crate::cli::flags::{self, Filter, MeasureFlags, StoredCode};
use crate::cli::progress;
use crate::cli::table::{NumericText, TableOutput};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The database
    db: PathBuf,
    #[command(flatten)]
    output: TableOutput,
    #[command(flatten)]
    filter: Filter,
    /// Refit any tasks that lack this metric and have no stored predictions; repeatable
    #[arg(long)]
    metric: Vec<String>,
    #[command(flatten)]
    own: MeasureFlags,
    #[command(flatten)]
    stored_code: StoredCode,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    // Before the output is made, so that a mistyped filter does not cost the file that was there.
    let (mut results, own) = args.own.apply(args.filter.open(&args.db)?, &args.stored_code)?;
    let asked =
        args.metric.iter().chain(&own).map(|name| flags::measure_of(results.campaign(), name));
    let asked: Vec<_> = asked.collect::<Result<_, _>>()?;
    let mut control = progress::for_reading();
    for measure in Vec::from_iter(results.campaign().measures()) {
        if asked.contains(&measure) {
            results.compute(measure, &mut control)?;
        } else if let lacking @ 1.. = results.compute_without_refitting(measure, &mut control)? {
            let name = measure.name();
            let remedy = match measure.needs() {
                Needs::Python => format!("tasks; --metric {name} --allow-python computes it"),
                _ => format!("older tasks; --metric {name} refits them"),
            };
            tracing::info!("`{name}` is empty for {lacking} {remedy}");
        }
    }
    let own =
        results.campaign().own_measures().iter().map(|own| (own.measure.name(), ColumnType::Real));
    let columns = export_columns().chain(own).map(|(name, kind)| (name.to_owned(), kind));
    let mut table =
        args.output.create(results.campaign(), columns.collect(), NumericText::Marked)?;
    let filter = args.filter.condition();
    let written =
        results.read(|reader| Ok(reader.for_each_export_record(filter, |row| table.push(row))))?;
    written.map_err(|error| match error.downcast::<StoreError>() {
        Ok(cause) => Error::Database { path: args.db, cause }.into(),
        Err(other) => other,
    })?;
    table.finish()
}
