//! `bakeoff status`: how far a campaign has come.

use std::io::Write;
use std::path::PathBuf;

use bakeoff::{Counts, Results};
use serde::Serialize;

use crate::cli::output::printable;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The database
    db: PathBuf,
    /// Print the counts and the digest as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Json {
    #[serde(flatten)]
    counts: Counts,
    digest: String,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let results = Results::open(&args.db)?;
    let (counts, digest) = (results.counts()?, results.digest()?);
    let mut out = std::io::stdout();
    if args.json {
        return Ok(writeln!(out, "{}", serde_json::to_string(&Json { counts, digest })?)?);
    }
    let Counts { total, done, failed, pending, spared, .. } = counts;
    writeln!(out, "campaign  {}", printable(results.campaign().name()))?;
    writeln!(out, "total     {total}\ndone      {done}\nfailed    {failed}\npending   {pending}")?;
    if results.campaign().plan().rule().is_some() {
        writeln!(out, "spared    {spared}")?;
    }
    writeln!(out, "digest    {digest}")?;
    for (cause, count) in results.failures(5)? {
        writeln!(out, "{count} × {}", printable(&cause))?;
    }
    Ok(())
}
