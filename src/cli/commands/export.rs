//! `bakeoff export`: the `results` view, streamed in a format that other tools read.

use std::path::PathBuf;

use bakeoff::{Error, Measure, StoreError};
use bakeoff_store::export_columns;

use crate::cli::flags::{self, Filter};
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
    #[arg(long, value_parser = flags::measure())]
    metric: Vec<Measure>,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    // Before the output is made, so that a mistyped filter does not cost the file that was there.
    let mut results = args.filter.open(&args.db)?;
    for measure in Measure::all() {
        if args.metric.contains(&measure) {
            results.compute(measure, &mut progress::for_reading())?;
        } else if let lacking @ 1.. = results.compute_without_refitting(measure)? {
            let name = measure.name();
            tracing::info!(
                "`{name}` is empty for {lacking} older tasks; --metric {name} refits them"
            );
        }
    }
    let columns = export_columns().map(|(name, kind)| (name.to_owned(), kind));
    let mut table = args.output.create(columns.collect(), NumericText::Marked)?;
    let filter = args.filter.condition();
    let written =
        results.read(|reader| Ok(reader.for_each_export_record(filter, |row| table.push(row))))?;
    written.map_err(|error| match error.downcast::<StoreError>() {
        Ok(cause) => Error::Database { path: args.db, cause }.into(),
        Err(other) => other,
    })?;
    table.finish()
}
