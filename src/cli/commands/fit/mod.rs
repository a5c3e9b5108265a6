//! `bakeoff fit`: compares models on a file, chooses, refits on all rows and saves.

mod portfolio;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Context;
use bakeoff::{Control, Draft, Error, FitOptions, Measure, ModelChoice, NamedModel, Results};
use bakeoff_shared::PythonFiles;
use bakeoff_store::is_database;

use super::compare::Comparison;
use crate::cli::campaign_arg::CampaignArg;
use crate::cli::exit::Usage;
use crate::cli::flags::{Python, measure_of};
use crate::cli::output::{self, quoted};
use crate::cli::package::SHELL_HINT;
use crate::cli::progress::Display;
use crate::cli::signals;
use crate::cli::slurm::Slurm;
use crate::cli::supervise::Supervised;

const DEFAULT_BUDGET: Duration = Duration::from_secs(60);

#[derive(clap::Args)]
#[command(
    mut_arg("file", |arg| arg.help("A data file as for `compare`, or the database of a comparison")),
    mut_arg("models", |arg| arg.help("The candidates; one may have settings, as in 'logistic[C=0.1]' [default: a portfolio that suits the file]")),
    mut_arg("metric", |arg| arg.help("What the model should be best by [default: cost with --cost, or balanced_accuracy]")),
    mut_arg("json", |arg| arg.help("Print the choice as JSON")),
    mut_arg("budget", |arg| arg.help("The time for the whole command, such as 10s or 1h; a larger one goes on from there [default: 60s]")),
    mut_arg("db", |arg| arg.help("The database of the search [default: NAME-fit.db, after the file]")),
    mut_arg("repetitions", |arg| arg.help("How often kfold or holdout is repeated [default: up to 5, for few rows]")),
)]
pub(crate) struct Args {
    /// The model file to write
    #[arg(short, long, value_name = "MODEL", required_unless_present = "print_campaign")]
    output: Option<PathBuf>,
    /// Fit this model and choose nothing: a built-in one, with any settings, or one of the database's
    #[arg(long, value_name = "NAME", conflicts_with = "models")]
    model: Option<String>,
    /// Follow this model's recipe on the file, and choose nothing; the same rows give the same bits
    #[arg(long, value_name = "MODEL", conflicts_with_all = ["model", "models", "metric", "source", "json", "print_campaign", "budget"])]
    recipe: Option<PathBuf>,
    /// Let the model of --recipe run its Python code
    #[arg(long, requires = "recipe")]
    allow_python: bool,
    /// The file to fit on, where the database has several
    #[arg(long, value_name = "NAME")]
    source: Option<String>,
    #[command(flatten)]
    python: Python,
    #[command(flatten)]
    comparison: Comparison,
    #[command(flatten)]
    slurm: Slurm,
}

pub(crate) fn run(mut args: Args) -> anyhow::Result<()> {
    if let Some(path) = &args.output {
        check_output(path, &args.comparison.file)?;
    }
    if let Some(recipe) = &args.recipe {
        return follow(recipe, &args);
    }
    let budget = args.comparison.budget.or(DEFAULT_BUDGET);
    let threads = args.comparison.jobs.threads();
    let is_stored = is_database(&args.comparison.file);
    let campaign = if is_stored {
        args.comparison.refuse_settings("the database holds its campaign")?;
        CampaignArg::open(&args.comparison.file, threads)?
    } else {
        let Some(campaign) = args.describe()? else { return Ok(()) };
        campaign
    };
    let (metric, plan) = (&args.comparison.metric, campaign.loaded.campaign.plan());
    let is_by_cost = metric.as_ref().is_some_and(|name| name == Measure::COST.name());
    if is_stored && is_by_cost && campaign.loaded.campaign.cost_table().is_none() {
        let cause = "the database has no costs; give the data file in its place, with --cost";
        return Err(Usage(cause.to_owned()).into());
    }
    let measure =
        metric.as_ref().map(|name| measure_of(&campaign.loaded.campaign, name)).transpose()?;
    let models = campaign.loaded.campaign.named_models().iter();
    let in_python: Vec<_> =
        models.filter(|it| it.pipeline.python().is_some()).map(|it| it.name.clone()).collect();
    // Only a search of `fit`'s own is taken further: any other may have days of work left, or
    // someone's code to run.
    let searches =
        !is_stored || plan.ladder().is_some() && args.model.is_none() && in_python.is_empty();
    let database = if searches { args.search(campaign)? } else { args.comparison.file.clone() };

    let results = Results::open(&database)?;
    let mut options = FitOptions::default();
    options.model = args.model.as_ref().map(|name| find(&results, name)).transpose()?;
    (options.source, options.measure) = (args.source, measure);
    (options.budget, options.python) = (budget.left(), Some(args.python.python));
    for (cause, count) in results.failures(5)? {
        tracing::warn!("{count} × {cause}");
    }
    let (model, choice) = interruptibly(threads, move |control| results.fit(&options, control))?;
    let path = args.output.unwrap_or_default();
    model.save(&path)?;
    output::print(&choice, args.comparison.json)?;
    if choice.search.is_some() && !in_python.is_empty() {
        tracing::warn!("left out, as only --model fits a Python model: {}", in_python.join(", "));
    }
    if choice.search.is_some_and(|search| search.is_cut_short()) {
        tracing::info!("the same command with a larger --budget goes on from here");
    }
    tracing::info!(target: SHELL_HINT, "to use it: bakeoff predict {} FILE", quoted(&path.to_string_lossy()));
    Ok(())
}

impl Args {
    /// `None` if the campaign was only to be printed.
    fn describe(&self) -> anyhow::Result<Option<CampaignArg>> {
        let named = self.model.as_ref().filter(|name| *name != portfolio::ENSEMBLE);
        let mut described = self.comparison.describe(|workload| match named {
            Some(name) => portfolio::alone(name),
            None => portfolio::lineup(&self.comparison, workload),
        })?;
        portfolio::prepare(&mut described, &self.comparison, named.is_none())?;
        self.comparison.build(described)
    }

    /// Runs the campaign for as long as leaves time to fit, and gives the path of its database.
    fn search(&mut self, campaign: CampaignArg) -> anyhow::Result<PathBuf> {
        let Comparison { database, budget, cluster, jobs, .. } = &mut self.comparison;
        let slurm = self.slurm.clone().request(cluster, &self.python)?;
        // The budget must hold even if no job ever starts, so one thread always works here.
        let threads =
            if slurm.is_none() || jobs.is_given() { jobs.threads() } else { NonZeroUsize::MIN };
        Supervised {
            database: database.clone(),
            budget: *budget,
            cluster: cluster.clone(),
            threads: Some(threads),
            python: self.python.python.clone(),
            slurm,
        }
        .search(campaign)
    }
}

fn follow(recipe: &Path, args: &Args) -> anyhow::Result<()> {
    args.comparison.refuse_settings("the recipe settles all that")?;
    let python = args.allow_python.then(|| args.python.python.clone());
    let model = args.python.load_model(recipe, args.allow_python)?;
    let file = args.comparison.file.clone();
    let refit = move |control: &mut Control| model.refit(file, python.as_deref(), control);
    let path = args.output.clone().unwrap_or_default();
    interruptibly(args.comparison.jobs.threads(), refit)?.save(&path)?;
    tracing::info!("saved {}", path.display());
    Ok(())
}

/// Before any time is spent.
fn check_output(path: &Path, input: &Path) -> anyhow::Result<()> {
    output::spare_database(path)?;
    output::spare_input(path, input, "the data")?;
    // A database does not know the path of its data file, but that file's ending gives it away.
    output::require_format(path, &["model"])?;
    // A pipe would take the opening for the model itself.
    if !path.exists() || path.is_file() || path.is_dir() {
        Draft::of(path).with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}

/// The database's model of that name, or else the one that the name describes.
fn find(results: &Results, name: &str) -> Result<NamedModel, Usage> {
    let campaign = results.campaign();
    if let Some(model) = campaign.named_model(name) {
        return Ok(NamedModel::clone(model));
    }
    let choice = ModelChoice::load(name, "--model", &mut PythonFiles::default())
        .map_err(|error| Usage(error.to_string()))?;
    let described = choice.resolve();
    // A definition may differ from the database's model of the same name.
    let built_in = described.as_ref().ok().filter(|_| matches!(choice, ModelChoice::Name(_)));
    match (built_in.and_then(|model| campaign.named_model(&model.name)), described) {
        (Some(model), _) => Ok(NamedModel::clone(model)),
        (None, Ok(model)) => {
            Ok(NamedModel::new(model.name, model.pipeline.under_costs(campaign.cost_table())))
        }
        (None, Err(error)) => {
            let names: Vec<_> = campaign.named_models().iter().map(|it| &*it.name).collect();
            Err(Usage(format!("{error}. The database has {}", names.join(", "))))
        }
    }
}

/// Runs `work` so that a signal stops it, and with it any Python child.
fn interruptibly<T: Send + 'static>(
    threads: NonZeroUsize,
    work: impl FnOnce(&mut Control) -> Result<T, Error> + Send + 'static,
) -> anyhow::Result<T> {
    signals::block_on(async |signals| {
        let stop = signals.stop.clone();
        let working = tokio::task::spawn_blocking(move || {
            let mut display = Display::new();
            let control = Control::new().threads(threads).cancel_on(stop);
            work(&mut control.observe(|event| display.show(event, None)))
        });
        match working.await? {
            Err(Error::Cancelled { .. }) => {
                Err(signals.interrupted("interrupted; no model was saved".to_owned()).into())
            }
            done => Ok(done?),
        }
    })
}
