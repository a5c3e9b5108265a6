//! `bakeoff inspect`: what the Python package must know of a model file, as JSON.

use std::io::Write;
use std::path::PathBuf;

use crate::cli::flags::Python;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A model that `bakeoff fit` has saved
    model: PathBuf,
    /// Load a Python model, which runs whatever code its file holds
    #[arg(long)]
    allow_python: bool,
    #[command(flatten)]
    python: Python,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let model = args.python.load_model(&args.model, args.allow_python)?;
    let recipe = model.recipe();
    let facts = serde_json::json!({
        "classes": model.classes(),
        "columns": model.columns(),
        "gives_probabilities": model.gives_probabilities(),
        "names_most_probable": recipe.calibration.is_some() && recipe.rule.is_none(),
    });
    Ok(writeln!(std::io::stdout(), "{facts}")?)
}
