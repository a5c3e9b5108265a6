//! `bakeoff fit`: fits a model on all of a file's rows, and saves it.

use std::path::PathBuf;

use bakeoff::{Control, Member, ModelChoice, ModelRecipe, NamedModel, Results};

use crate::cli::exit::Usage;
use crate::cli::flags::{Jobs, Python};
use crate::cli::output;
use crate::cli::progress::Display;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The database of a comparison
    db: PathBuf,
    /// One of the database's models, or a built-in one, which may have settings
    #[arg(long, value_name = "NAME")]
    model: String,
    /// The file to fit on, where the database has several
    #[arg(long, value_name = "NAME")]
    source: Option<String>,
    /// The model file to write
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
    #[command(flatten)]
    jobs: Jobs,
    #[command(flatten)]
    python: Python,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    output::spare_database(&args.output)?;
    let results = Results::open(&args.db)?;
    let campaign = results.campaign();
    let files: Vec<_> = campaign.sources().filter(|it| campaign.file(it).is_some()).collect();
    let source = match (args.source.as_deref(), &files[..]) {
        (Some(source), _) | (None, &[source]) => source,
        (None, []) => return Err(Usage("the database has no data file to fit on".into()).into()),
        (None, _) => {
            return Err(Usage(format!("pass --source with one of {}", files.join(", "))).into());
        }
    };
    let model = match campaign.named_model(&args.model) {
        Some(model) => NamedModel::clone(model),
        None => {
            ModelChoice::from(&args.model).resolve().map_err(|error| Usage(error.to_string()))?
        }
    };
    let seed = campaign.seed_of(source).unwrap_or_default();
    let recipe = ModelRecipe::new(source, seed, vec![Member::new(model, 1.0)]);

    let mut display = Display::new();
    let mut control =
        Control::new().threads(args.jobs.threads()).observe(|event| display.show(event, None));
    results.refit(&recipe, Some(&args.python.python), &mut control)?.save(&args.output)?;
    tracing::info!("saved `{}` in {}", args.model, args.output.display());
    Ok(())
}
