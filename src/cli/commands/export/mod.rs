//! `bakeoff export`: the `results` view, streamed in a format that other tools read.

mod parquet;
mod text;

use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::PathBuf;

use bakeoff_coordinator::Reader;
use clap::ValueEnum;

use crate::cli::exit::Usage;
use crate::cli::flags::Filter;
use crate::cli::output;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The database
    db: PathBuf,
    /// The format [default: the output's extension, or else csv]
    #[arg(long)]
    format: Option<Format>,
    /// Write to this file [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    filter: Filter,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Csv,
    Jsonl,
    Parquet,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let (reader, filter) = (Reader::open(&args.db)?, args.filter.condition());
    // A mistyped filter must not cost the file that was there.
    reader.check_filter(filter)?;
    let by_extension = || Format::from_str(args.output.as_ref()?.extension()?.to_str()?, true).ok();
    let format = args.format.or_else(by_extension).unwrap_or(Format::Csv);
    let mut out: BufWriter<Box<dyn Write + Send>> = BufWriter::new(match &args.output {
        Some(path) => Box::new(output::create(path)?),
        None if format == Format::Parquet && io::stdout().is_terminal() => {
            return Err(Usage("Parquet is binary; name a file with -o".into()).into());
        }
        None => Box::new(io::stdout()),
    });
    match format {
        Format::Csv => text::csv(&reader, filter, &mut out)?,
        Format::Jsonl => text::json_lines(&reader, filter, &mut out)?,
        Format::Parquet => parquet::write(&reader, filter, &mut out)?,
    }
    Ok(out.flush()?)
}
