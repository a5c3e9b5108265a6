//! `bakeoff status`: how far a campaign has come.

use std::io::Write;
use std::path::PathBuf;

use bakeoff_coordinator::{Progress, Reader};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The database
    db: PathBuf,
    /// Print the counts and the digest as JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let reader = Reader::open(&args.db)?;
    let progress = reader.status()?;
    let mut out = std::io::stdout();
    if args.json {
        return Ok(writeln!(out, "{}", serde_json::to_string(&progress)?)?);
    }
    let Progress { total, done, failed, pending, digest } = progress;
    writeln!(out, "campaign  {}", reader.campaign().name())?;
    writeln!(
        out,
        "total     {total}\ndone      {done}\nfailed    {failed}\npending   {pending}\ndigest    {digest}"
    )?;
    for (cause, count) in reader.failures(5)? {
        writeln!(out, "{count} × {cause}")?;
    }
    Ok(())
}
