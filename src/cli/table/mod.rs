//! A table that is streamed in a format that other tools read.

mod parquet;
mod text;

use std::fs::File;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};

use bakeoff::Campaign;
use bakeoff_store::{ColumnType, ColumnValue};
use clap::ValueEnum;

use crate::cli::exit::Usage;
use crate::cli::output;

#[derive(clap::Args)]
pub(crate) struct TableOutput {
    /// The format [default: the output's extension, or else csv]
    #[arg(long)]
    format: Option<Format>,
    /// Write to this file [default: -, which is standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Csv,
    Jsonl,
    Parquet,
}

/// What CSV makes of a text such as `-1`, which is harmless but begins as a formula does.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum NumericText {
    /// It is marked as text, like any other that begins so.
    Marked,
    /// It stays as it is, so that a class can be matched with the user's own file.
    Plain,
}

pub(crate) type Columns = Vec<(String, ColumnType)>;
type Sink = BufWriter<Box<dyn Write + Send>>;

pub(crate) trait TableWriter {
    /// One cell for each column.
    fn push(&mut self, row: &[ColumnValue]) -> anyhow::Result<()>;

    fn finish(self: Box<Self>) -> anyhow::Result<()>;
}

impl TableOutput {
    /// `None` for standard output.
    pub(crate) fn path(&self) -> Option<&Path> {
        self.output.as_deref().filter(|&path| path != Path::new("-"))
    }

    /// Creates or replaces the file, for a table that comes of `campaign`.
    pub(crate) fn create(
        &self,
        campaign: &Campaign,
        columns: Columns,
        numeric_text: NumericText,
    ) -> anyhow::Result<Box<dyn TableWriter>> {
        if let Some(path) = self.path() {
            output::spare_data(path, campaign)?;
        }
        self.create_by(&mut output::create, columns, numeric_text)
    }

    /// As [`Self::create`], with the file that `open` gives for its path.
    pub(crate) fn create_by(
        &self,
        open: &mut dyn FnMut(&Path) -> anyhow::Result<File>,
        columns: Columns,
        numeric_text: NumericText,
    ) -> anyhow::Result<Box<dyn TableWriter>> {
        if let (None, Some(path)) = (self.format, self.path()) {
            output::require_format(path, &["csv", "jsonl", "parquet"])?;
        }
        let by_extension = || Format::from_str(self.path()?.extension()?.to_str()?, true).ok();
        let format = self.format.or_else(by_extension).unwrap_or(Format::Csv);
        let sink: Sink = BufWriter::new(match self.path() {
            Some(path) => Box::new(open(path)?),
            None if format == Format::Parquet && io::stdout().is_terminal() => {
                return Err(Usage("Parquet is binary; name a file with -o".into()).into());
            }
            None => Box::new(io::stdout()),
        });
        Ok(match format {
            Format::Csv => Box::new(text::Csv::new(sink, &columns, numeric_text)?),
            Format::Jsonl => Box::new(text::JsonLines { sink, columns }),
            Format::Parquet => Box::new(parquet::Parquet::new(sink, &columns)?),
        })
    }
}
