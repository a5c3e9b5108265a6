//! `bakeoff status`: how far a campaign has come.

use std::io::Write;
use std::path::PathBuf;

use bakeoff::Results;
use bakeoff_store::{Progress, Reader};

use crate::cli::output::printable;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The database
    db: PathBuf,
    /// Print the counts and the digest as JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let results = Results::open(&args.db)?;
    let progress = results.read(Reader::status)?;
    let mut out = std::io::stdout();
    if args.json {
        return Ok(writeln!(out, "{}", serde_json::to_string(&progress)?)?);
    }
    let Progress { total, done, failed, pending, digest } = progress;
    writeln!(out, "campaign  {}", printable(results.campaign().name()))?;
    writeln!(
        out,
        "total     {total}\ndone      {done}\nfailed    {failed}\npending   {pending}\ndigest    {digest}"
    )?;
    for (cause, count) in results.failures(5)? {
        writeln!(out, "{count} × {}", printable(&cause))?;
    }
    Ok(())
}
