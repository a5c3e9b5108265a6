//! `bakeoff compare`: writes a campaign on one file from the flags, and runs it.

mod file_flags;
mod lineup;

use std::path::{Path, PathBuf};

use bakeoff_shared::Protocol;
use bakeoff_shared::data::{self, FileOptions};
use bakeoff_shared::learn::Named;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::value_parser;
use serde::Serialize;

use self::file_flags::FileFlags;
use self::lineup::{Lineup, Workload};
use crate::cli::exit::Usage;
use crate::cli::flags::{Cluster, Database, Jobs};
use crate::cli::source::Source;
use crate::cli::supervise::{LocalWorker, supervise};

const FOLDS: u16 = 5;
const REPETITIONS: u32 = 5;
/// The overlap measure compares all pairs of rows, which past this many delays the ranking.
const MAX_OVERLAP_ROWS: usize = 10_000;
const MAX_NAME_CHARS: usize = 60;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// CSV or TSV (gzipped too), ARFF, KEEL, LIBSVM, xlsx or Parquet
    file: PathBuf,
    /// The models to run beside the majority baseline, or `all` [default: the untuned ones]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    models: Vec<String>,
    #[command(flatten)]
    database: Database,
    #[command(flatten)]
    jobs: Jobs,
    #[command(flatten)]
    reading: FileFlags,
    #[command(flatten)]
    testing: Testing,
    #[command(flatten)]
    cluster: Cluster,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Testing")]
struct Testing {
    /// How rows are split [default: kfold; with --order-by, time_ordered]
    #[arg(long, value_parser = protocols())]
    protocol: Option<Protocol>,
    /// The folds of kfold [default: 5]
    #[arg(long, value_name = "K", value_parser = value_parser!(u16).range(2..=1000))]
    folds: Option<u16>,
    /// How often kfold or holdout is repeated, with new splits
    #[arg(long, value_name = "N", default_value_t = REPETITIONS, value_parser = value_parser!(u32).range(1..))]
    repetitions: u32,
    /// The share of the rows that holdout or time_ordered tests on [default: 0.25]
    #[arg(long, value_name = "SHARE")]
    test_fraction: Option<f64>,
    /// The seed of the splits and the models [default: 42]
    #[arg(long, value_name = "N", value_parser = value_parser!(i64).range(0..))]
    seed: Option<i64>,
    /// Do not standardise the features
    #[arg(long)]
    no_scale: bool,
    /// Also measure each feature's permutation importance, for the report
    #[arg(long)]
    importance: bool,
}

fn protocols() -> impl TypedValueParser<Value = Protocol> {
    PossibleValuesParser::new(Protocol::ALL.iter().map(|protocol| protocol.name()))
        .try_map(|name| Protocol::from_name(&name).ok_or("no such protocol"))
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let (file, testing) = (&args.file, &args.testing);
    let options = FileOptions::from(args.reading);
    let by_default =
        if options.order_by.is_some() { Protocol::TimeOrdered } else { Protocol::Kfold };
    let protocol = testing.protocol.unwrap_or(by_default);
    let workload = measure(file, &options, testing, protocol)?;
    let Lineup { models, warnings } = Lineup::new(&args.models, protocol, &workload);

    let name = name_of(file);
    let path = file
        .to_str()
        .ok_or_else(|| Usage(format!("{}: rename it to valid Unicode", file.display())))?;
    let campaign = toml::to_string(&Campaign {
        name: &name,
        seed: testing.seed,
        repetitions: (!protocol.is_ordered()).then_some(testing.repetitions),
        models,
        evaluation: Evaluation {
            protocol: protocol.name(),
            folds: testing.folds,
            test_fraction: testing.test_fraction,
            stratify: !protocol.is_ordered(),
            overlap: workload.rows <= MAX_OVERLAP_ROWS,
            importance: testing.importance,
        },
        data: [Data { name: &name, path, scale: !testing.no_scale, options: &options }],
    })?;
    let source = Source::parse(&campaign, "compare", Path::new(""))?;
    warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
    let local = LocalWorker { threads: args.jobs.threads(), python: "python3".into() };
    supervise(source, &args.database, &args.cluster, Some(local))
}

/// Reads the file ahead of the campaign, since its size decides which models that will name.
fn measure(
    file: &Path,
    options: &FileOptions,
    testing: &Testing,
    protocol: Protocol,
) -> Result<Workload, Usage> {
    let refuse = |cause: &str| Usage(format!("{}: {cause}", file.display()));
    if file.exists() && !file.is_file() {
        return Err(refuse("it is a folder or a pipe; give a file"));
    }
    let (dataset, summary) =
        data::read_file(file, options).map_err(|error| Usage(error.to_string()))?;
    let folds = usize::from(testing.folds.unwrap_or(FOLDS));
    let (units, noun) = match dataset.groups.iter().flatten().max() {
        Some(&last) => (last as usize + 1, "groups"),
        None => (summary.rows, "rows"),
    };
    if protocol == Protocol::Kfold && units < folds {
        return Err(refuse(&format!("{units} {noun} cannot make {folds} folds; lower --folds")));
    }
    let repetitions = f64::from(testing.repetitions);
    let fits = match protocol {
        Protocol::Kfold => repetitions * folds as f64,
        Protocol::Holdout => repetitions,
        Protocol::TimeOrdered | Protocol::Prequential => 1.0,
    };
    Ok(Workload::new(&summary, fits))
}

/// The file's name without its endings, made fit to name a campaign and its database.
fn name_of(file: &Path) -> String {
    let is_gzipped = file.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("gz"));
    let unzipped = if is_gzipped { file.with_extension("") } else { file.to_owned() };
    let stem = unzipped.file_stem().unwrap_or_default().to_string_lossy();
    stem.replace(|c: char| c.is_control() || c == '\\', "_").chars().take(MAX_NAME_CHARS).collect()
}

/// A campaign file. What is `None` is left to its default.
#[derive(Serialize)]
struct Campaign<'a> {
    name: &'a str,
    seed: Option<i64>,
    repetitions: Option<u32>,
    models: Vec<String>,
    evaluation: Evaluation,
    data: [Data<'a>; 1],
}

#[derive(Serialize)]
struct Evaluation {
    protocol: &'static str,
    folds: Option<u16>,
    test_fraction: Option<f64>,
    stratify: bool,
    overlap: bool,
    importance: bool,
}

#[derive(Serialize)]
struct Data<'a> {
    name: &'a str,
    path: &'a str,
    scale: bool,
    #[serde(flatten)]
    options: &'a FileOptions,
}
