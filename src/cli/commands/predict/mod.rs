//! `bakeoff predict`: what a saved model says of each row of a file.

mod file_flags;
mod summary;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Context;
use bakeoff::{
    CancellationToken, Control, Draft, Error, FittedModel, PredictOptions, PredictedRows,
};
use bakeoff_store::ColumnType::{Real, Text};
use bakeoff_store::ColumnValue;

use self::file_flags::FileFlags;
use super::predictions::score_column;
use crate::cli::exit::Usage;
use crate::cli::flags::{Flags, Jobs, Python};
use crate::cli::input::{self, FileKind};
use crate::cli::table::{Columns, NumericText, TableOutput, TableWriter};
use crate::cli::{output, signals};

/// Once interrupted, how long it has to remove its draft. It may be waiting for standard input.
const GRACE: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
#[command(mut_arg("jobs", |arg| arg.help("Threads to predict on [default: the CPUs that this process may use]")))]
pub(crate) struct Args {
    /// A model that `bakeoff fit` has saved
    model: PathBuf,
    /// The rows to predict, in any format that `compare` reads; - is standard input
    file: PathBuf,
    /// Copy these columns, such as an identifier, in front of the predictions
    #[arg(long, value_name = "COLUMNS")]
    keep: Vec<String>,
    #[command(flatten)]
    output: TableOutput,
    /// Load a Python model, which runs whatever code its file holds
    #[arg(long)]
    allow_python: bool,
    #[command(flatten)]
    python: Python,
    #[command(flatten)]
    jobs: Jobs,
    #[command(flatten)]
    reading: FileFlags,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    signals::block_on(async |signals| {
        let stop = signals.stop.clone();
        let mut predicting = tokio::task::spawn_blocking(move || predict(args, stop));
        tokio::select! {
            biased;
            () = signals.stop.cancelled() => {}
            ended = &mut predicting => return ended?,
        }
        match tokio::time::timeout(GRACE, predicting).await {
            Ok(Ok(Ok(()))) => Ok(()),
            _ => Err(signals.interrupted("interrupted before the last row".to_owned()).into()),
        }
    })
}

fn predict(args: Args, stop: CancellationToken) -> anyhow::Result<()> {
    if let Some(path) = args.output.path() {
        output::spare_database(path)?;
        output::spare_input(path, &args.model, "being read")?;
        output::spare_input(path, &args.file, "being read")?;
    }
    let model = args.python.load_model(&args.model, args.allow_python)?;
    input::expect(&args.file, &[FileKind::Data])?;
    let mut options = PredictOptions::default();
    (options.keep, options.file) = (args.keep, args.reading.into());
    let mut control = Control::new().threads(args.jobs.threads()).cancel_on(stop);

    // A bad row far down must not leave a file that looks whole.
    let (mut draft, mut table) = (None, None);
    let unwritable = |path: &Path| format!("cannot write {}", path.display());
    let mut open = |path: &Path| {
        let file = Draft::of(path).and_then(|new| draft.insert(new).file().try_clone());
        file.with_context(|| unwritable(path))
    };
    let predicted = model.predict_file(&args.file, &options, &mut control, |rows| {
        let table = match &mut table {
            Some(table) => table,
            None => {
                let columns = columns(&model, &rows)?;
                table.insert(args.output.create_by(&mut open, columns, NumericText::Plain)?)
            }
        };
        write(&rows, model.classes(), &mut **table)
    });
    let predicted = predicted.map_err(|error| match error.downcast_ref() {
        Some(Error::Read(cause)) => Usage(cause.worded(&Flags)).into(),
        _ => error,
    })?;
    table.map(TableWriter::finish).transpose()?;
    if let (Some(draft), Some(path)) = (draft, args.output.path()) {
        draft.finish().with_context(|| unwritable(path))?;
    }
    summary::print(&predicted, args.output.path())
}

fn columns(model: &FittedModel, rows: &PredictedRows) -> Result<Columns, Usage> {
    let kept = rows.kept.iter().map(|column| (column.name.clone(), Text));
    let score = |class: &String| (score_column(model.gives_probabilities(), class), Real);
    let columns: Columns = kept
        .chain([("predicted".to_owned(), Text)])
        .chain(model.classes().iter().map(score))
        .collect();
    let mut names = HashSet::new();
    match columns.iter().find(|(name, _)| !names.insert(name.clone())) {
        Some((name, _)) => {
            Err(Usage(format!("two columns would be named {name:?}; leave one out of --keep")))
        }
        None => Ok(columns),
    }
}

fn write(
    PredictedRows { kept, prediction, .. }: &PredictedRows,
    classes: &[String],
    table: &mut dyn TableWriter,
) -> anyhow::Result<()> {
    let mut cells = Vec::new();
    for (row, scores) in prediction.scores.values().rows().into_iter().enumerate() {
        cells.clear();
        let texts = kept.iter().map(|column| column.cells[row].as_deref());
        cells.extend(texts.map(|text| text.map_or(ColumnValue::Null, ColumnValue::Text)));
        cells.push(ColumnValue::Text(&classes[prediction.labels[row] as usize]));
        cells.extend(scores.iter().copied().map(ColumnValue::Real));
        table.push(&cells)?;
    }
    Ok(())
}
