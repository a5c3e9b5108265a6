//! The flags of `compare` and `fit`, and the campaign on one file that they describe.

use std::io::Write;
use std::path::{Path, PathBuf};

use bakeoff::{
    CampaignSpec, DataSpec, Evaluation, FileOptions, Measure, ModelChoice, Protocol, SearchSpec,
    SpecError, Vocabulary,
};
use bakeoff_shared::PythonFiles;
use bakeoff_shared::data::{Dataset, read_file, table_name};
use bakeoff_shared::learn::Named;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::value_parser;

use super::file_flags::FileFlags;
use super::lineup::{self, Lineup, Workload};
use crate::cli::campaign_arg::CampaignArg;
use crate::cli::exit::Usage;
use crate::cli::flags::{Budget, Cluster, CostFlags, Database, Flags, Jobs};
use crate::cli::input::{self, FileKind};
use crate::cli::summaries;

const REPETITIONS: u32 = 5;
/// The overlap measure compares all pairs of rows, which past this many delays the ranking.
const MAX_OVERLAP_ROWS: usize = 10_000;
const MAX_NAME_CHARS: usize = 60;

#[derive(clap::Args)]
pub(crate) struct Comparison {
    /// CSV or TSV, ARFF, KEEL, LIBSVM, xlsx or Parquet, packed or not; - is standard input
    pub(crate) file: PathBuf,
    /// The models to run, such as hgb,logistic, or `all`; `bakeoff models` lists them. One may have
    /// settings, as in 'logistic[C=0.1]', or be in Python, as [NAME=]FILE.py:CLASS [default: eleven untuned ones]
    #[arg(long, value_name = "LIST")]
    pub(crate) models: Vec<String>,
    /// The metric to rank by, such as roc_auc or f1 [default: that of --measure, cost with --cost, or balanced_accuracy]
    #[arg(long)]
    pub(crate) metric: Option<String>,
    #[command(flatten)]
    costs: CostFlags,
    /// Print every number of the report as JSON, in place of the ranking
    #[arg(long)]
    pub(crate) json: bool,
    /// Print the campaign as a TOML file for `bakeoff run`, and run nothing
    #[arg(long, conflicts_with = "json")]
    print_campaign: bool,
    #[command(flatten)]
    pub(crate) database: Database,
    #[command(flatten)]
    pub(crate) budget: Budget,
    #[command(flatten)]
    pub(crate) jobs: Jobs,
    #[command(flatten)]
    reading: FileFlags,
    #[command(flatten)]
    testing: Testing,
    #[command(flatten)]
    pub(crate) cluster: Cluster,
}

#[derive(Default, PartialEq, clap::Args)]
#[command(next_help_heading = "Testing")]
struct Testing {
    /// How rows are split [default: kfold; with --order-by, time_ordered; with --test, holdout]
    #[arg(long, value_parser = protocols())]
    protocol: Option<Protocol>,
    /// The folds of kfold [default: 5]
    #[arg(long, value_name = "K", value_parser = value_parser!(u16).range(2..=1000))]
    folds: Option<u16>,
    /// How often kfold or holdout is repeated, with new splits [default: 5]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    repetitions: Option<u32>,
    /// The share of the rows that holdout or time_ordered tests on [default: 0.25]
    #[arg(long, value_name = "SHARE")]
    test_fraction: Option<f64>,
    /// The seed of the splits and the models [default: 42]
    #[arg(long, value_name = "N", value_parser = value_parser!(i64).range(0..))]
    seed: Option<i64>,
    /// Do not standardise the features
    #[arg(long)]
    no_scale: bool,
    /// Do not measure how much the classes overlap, which is otherwise done up to 10,000 rows
    #[arg(long)]
    no_overlap: bool,
    /// Also measure each feature's permutation importance, for the report
    #[arg(long)]
    importance: bool,
}

fn protocols() -> impl TypedValueParser<Value = Protocol> {
    PossibleValuesParser::new(Protocol::ALL.iter().map(|protocol| protocol.name()))
        .try_map(|name| Protocol::from_name(&name).ok_or("no such protocol"))
}

/// A campaign that is not yet checked, on a file that has been read.
pub(crate) struct Described {
    pub(crate) spec: CampaignSpec,
    pub(crate) rows: usize,
    warnings: Vec<String>,
    python_files: PythonFiles,
}

impl Comparison {
    /// The file is read here, since its size decides the models.
    pub(crate) fn describe(
        &self,
        lineup: impl FnOnce(&Workload) -> Lineup,
    ) -> anyhow::Result<Described> {
        let (options, costs) = (FileOptions::from(self.reading.clone()), self.costs.table()?);
        if self.metric.as_deref() == Some(Measure::REGRET.name()) {
            let cause = "--metric regret needs the true distribution, and a file's is unknown";
            return Err(Usage(cause.to_owned()).into());
        }
        let (file, testing) = (self.file.clone(), &self.testing);
        for path in [&file].into_iter().chain(&options.test) {
            input::expect(path, &[FileKind::Data])?;
        }
        let (dataset, summary) =
            read_file(&file, &options).map_err(|error| Usage(error.worded(&Flags)))?;
        let evaluation = testing.evaluation(&options, summary.rows);
        let Evaluation { protocol, folds, .. } = evaluation;
        if protocol == Protocol::Kfold {
            check_folds(&dataset, folds)
                .map_err(|cause| Usage(format!("{}: {cause}", file.display())))?;
        }
        let is_one_split = protocol.is_ordered() || options.test.is_some();
        let repetitions = if is_one_split { 1 } else { testing.repetitions.unwrap_or(REPETITIONS) };
        let fits =
            f64::from(repetitions) * if protocol == Protocol::Kfold { folds as f64 } else { 1.0 };
        // A threshold for the costs is chosen on further folds.
        let fits = fits * if costs.is_some() { SearchSpec::default().folds as f64 } else { 1.0 };
        let Lineup { models, mut warnings } = lineup(&Workload::new(&summary, protocol, fits));
        let unused = evaluation.unused_settings().map(|key| {
            format!(
                "{} has no effect with {}",
                Flags.option(key),
                Flags.setting("protocol", protocol.name())
            )
        });
        warnings.extend(unused);
        let mut python_files = PythonFiles::default();
        let models = models.iter().map(|it| ModelChoice::load(it, "--models", &mut python_files));
        let models: Vec<_> = models.collect::<Result<_, _>>()?;

        let (name, rows) = (name_of(&file), summary.rows);
        let mut data = DataSpec::already_read(file, options, (dataset, summary));
        (data.name, data.scale) = (Some(name.clone()), !testing.no_scale);
        let mut spec = CampaignSpec::new(name)
            .data(data)
            .models(models)
            .evaluation(evaluation)
            .repetitions(repetitions);
        spec.seed = testing.seed.map_or(spec.seed, |seed| seed as u64);
        spec.costs = costs;
        Ok(Described { spec, warnings, rows, python_files })
    }

    /// Says what was read. `None` if the campaign was only to be printed.
    pub(crate) fn build(
        &self,
        Described { spec, warnings, python_files, .. }: Described,
    ) -> anyhow::Result<Option<CampaignArg>> {
        let warn = || {
            for warning in &warnings {
                tracing::warn!("{warning}");
            }
        };
        let refuse = |error: SpecError| Usage(error.worded(&Flags));
        if self.print_campaign {
            warn();
            // Building it checks what needs the file, such as the names of classes.
            let text = spec.to_toml_beside(python_files).map_err(refuse)?;
            spec.build().map_err(refuse)?;
            std::io::stdout().write_all(text.as_bytes())?;
            return Ok(None);
        }
        let loaded = spec.build().map_err(refuse)?;
        summaries::log(&loaded.files, &Flags);
        for line in lineup::readers_of_dates_and_text(&loaded) {
            tracing::info!("{line}");
        }
        warn();
        for warning in loaded.campaign.warnings() {
            tracing::warn!("{warning}");
        }
        Ok(Some(CampaignArg { loaded, database: None }))
    }

    pub(crate) fn has_repetitions(&self) -> bool {
        self.testing.repetitions.is_some()
    }

    /// Refuses any flag that describes a campaign, where there already is one.
    pub(crate) fn refuse_settings(&self, reason: &str) -> Result<(), Usage> {
        let kind = if FileOptions::from(self.reading.clone()) != FileOptions::default() {
            "the flags that say how to read a file"
        } else if self.testing != Testing::default() {
            "the flags that say how to test"
        } else if self.costs.table()?.is_some() {
            "--cost"
        } else if !self.models.is_empty() {
            "--models"
        } else if self.print_campaign {
            "--print-campaign"
        } else {
            return Ok(());
        };
        Err(Usage(format!("leave out {kind}, as {reason}")))
    }
}

impl Testing {
    fn evaluation(&self, options: &FileOptions, rows: usize) -> Evaluation {
        let by_default = match (&options.order_by, &options.test) {
            (Some(_), _) => Protocol::TimeOrdered,
            (None, Some(_)) => Protocol::Holdout,
            (None, None) => Protocol::Kfold,
        };
        let (protocol, default) = (self.protocol.unwrap_or(by_default), Evaluation::default());
        Evaluation {
            protocol,
            folds: self.folds.map_or(default.folds, usize::from),
            test_fraction: self.test_fraction.unwrap_or(default.test_fraction),
            stratify: !protocol.is_ordered() && options.test.is_none(),
            overlap: !self.no_overlap && rows <= MAX_OVERLAP_ROWS,
            importance: self.importance,
            test_points: None,
        }
    }
}

fn check_folds(dataset: &Dataset, folds: usize) -> Result<(), String> {
    let (units, noun) = match dataset.groups.iter().flatten().max() {
        Some(&last) => (last as usize + 1, "groups"),
        None => (dataset.labels.len(), "rows"),
    };
    if units < folds {
        Err(format!("{units} {noun} cannot make {folds} folds; lower --folds"))
    } else {
        Ok(())
    }
}

/// The file's name without its endings, made fit to name a campaign and its database.
fn name_of(file: &Path) -> String {
    let own = table_name(Path::new(file.file_name().unwrap_or_default()));
    let name = own.to_string_lossy().replace(|c: char| c.is_control() || c == '\\', "_");
    name.chars().take(MAX_NAME_CHARS).collect::<String>().trim().to_owned()
}
