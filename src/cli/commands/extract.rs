//! `bakeoff extract`: a folder from which anyone can run a database's campaign again.

use std::path::PathBuf;

use bakeoff::{Extraction, Results};

use crate::cli::exit::Usage;
use crate::cli::{output, progress};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The database
    db: PathBuf,
    /// The folder to write, which must be new or empty
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let folder = output::quoted(&args.output.to_string_lossy());
    if args.output.read_dir().is_ok_and(|mut entries| entries.next().is_some()) {
        return Err(Usage(format!("{folder} is not empty; name a new folder")).into());
    }
    let Extraction { campaigns, commands, digest, .. } =
        Results::open(&args.db)?.extract(&args.output, &mut progress::for_reading())?;
    if campaigns.len() > 1 {
        tracing::warn!(
            "there is no campaign.toml, as no one file describes this merged database: its \
             campaigns differ in their seeds, or leave gaps in the grid of sources, repetitions \
             and models. Each has its own file"
        );
    }
    let commands = commands.join("\n  ");
    output::print_text(&format_args!(
        "To run it again:\n  cd {folder}\n  {commands}\nThe original's digest is {digest}\n"
    ))
}
