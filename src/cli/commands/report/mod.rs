//! `bakeoff report`: from a database, or a table of scores, to an answer.

mod score_flags;

use std::path::{Path, PathBuf};

use anyhow::Context;
use bakeoff::{Error, Measure, Report, Results};
use bakeoff_analysis::{Question, ScoreTable};

use self::score_flags::ScoreFlags;
use crate::cli::exit::Usage;
use crate::cli::flags::{self, CostFlags, Filter, Flags, MeasureFlags, StoredCode};
use crate::cli::input::{self, FileKind};
use crate::cli::{output, progress};

#[derive(clap::Args)]
#[command(mut_arg("better", |arg| arg.help("Which values are the better ones: of --measure, or of a table of scores [default for a table: told from the metric's name, or else higher]")))]
pub(crate) struct Args {
    /// The database, or a table of scores that were made elsewhere
    #[arg(value_name = "DB|TABLE")]
    input: PathBuf,
    /// Write the full report to this HTML file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Print every number as JSON
    #[arg(long)]
    json: bool,
    /// The metric to rank by, or what a table's scores measure [default: the one that the campaign stops by, cost if it has costs, or balanced_accuracy]
    #[arg(long)]
    metric: Option<String>,
    #[command(flatten)]
    costs: CostFlags,
    #[command(flatten)]
    own: MeasureFlags,
    #[command(flatten)]
    stored_code: StoredCode,
    #[command(flatten)]
    filter: Filter,
    /// Test this model against each of the others, and show where it wins and loses
    #[arg(long, value_name = "MODEL")]
    against: Option<String>,
    /// Call two models practically the same if their means are shown to differ by less than X
    #[arg(long, value_name = "X", value_parser = margin, allow_negative_numbers = true)]
    margin: Option<f64>,
    /// Write the tables and a methods paragraph to this folder, as Markdown and as LaTeX
    #[arg(long, value_name = "DIR")]
    tables: Option<PathBuf>,
    /// Write the charts to this folder, as SVG and as PDF
    #[arg(long, value_name = "DIR")]
    figures: Option<PathBuf>,
    #[command(flatten)]
    scores: ScoreFlags,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    if let Some(path) = &args.output {
        output::require_format(path, &["html"])?;
    }
    if is_table(&args.input) {
        input::expect(&args.input, &[FileKind::Database, FileKind::Data])?;
        return args.deliver(&args.report_on_table()?);
    }
    let (mut results, measure) = args.open_database()?;
    let control = &mut progress::for_reading();
    if args.output.is_none() && args.tables.is_none() && args.figures.is_none() && !args.json {
        return output::print_wrapped(&results.findings(measure, control)?);
    }
    args.deliver(&results.report(measure, control)?)
}

/// A database that is missing or damaged, or a campaign file named by mistake, gets the store's
/// message and not a reader's.
fn is_table(path: &Path) -> bool {
    let is_named_otherwise = path.extension().is_some_and(|it| it == "db" || it == "toml");
    let can_be_read = path == Path::new("-") || path.exists() && !path.is_dir();
    can_be_read && !is_named_otherwise && !bakeoff_store::is_database(path)
}

impl Args {
    /// With the measure to rank by.
    fn open_database(&self) -> anyhow::Result<(Results, Measure)> {
        let results = self.filter.open(&self.input)?;
        if self.scores.any_given() {
            let cause = "--drop and the like are for a table of scores, and this is a database";
            return Err(Usage(cause.into()).into());
        }
        let (mut results, own) = self.own.apply(results, &self.stored_code)?;
        let mut by_default = results.default_measure();
        if let Some(costs) = self.costs.table()? {
            let costed = results.with_costs(&costs, &mut progress::for_reading());
            results = costed.map_err(|error| match error {
                Error::Scoring(cause) => Usage(cause.worded(&Flags)).into(),
                other => anyhow::Error::from(other),
            })?;
            by_default = Measure::COST;
        }
        let measure = match self.metric.as_ref().or(own.as_ref()) {
            Some(name) => flags::measure_of(results.campaign(), name)?,
            None => by_default,
        };
        if let Some(model) = &self.against {
            results = results.against(model)?;
        }
        if let Some(margin) = self.margin {
            results = results.with_margin(margin)?;
        }
        Ok((results, measure))
    }

    fn report_on_table(&self) -> Result<Report, Usage> {
        let (name, options) =
            (self.input.display(), self.scores.options(self.metric.clone(), self.own.better));
        let for_databases = [
            ("--where", self.filter.condition().is_some()),
            ("--cost", self.costs.table()?.is_some()),
            ("--measure", self.own.is_given()),
        ];
        if let Some((flag, _)) = for_databases.iter().find(|(_, is_given)| *is_given) {
            return Err(Usage(format!("{flag} is for a database, and {name} is not one")));
        }
        let table = ScoreTable::read(&self.input, &options, &Flags)
            .map_err(|error| Usage(error.to_string()))?;
        let is_unknown = |model: &&String| table.models().all(|known| known != *model);
        if let Some(model) = self.against.as_ref().filter(is_unknown) {
            let known = table.models().collect::<Vec<_>>().join(", ");
            return Err(Usage(format!("{name} has no model `{model}`; it has {known}")));
        }
        Ok(Report::of_scores(
            &table,
            Question { against: self.against.clone(), margin: self.margin },
        ))
    }

    fn deliver(&self, report: &Report) -> anyhow::Result<()> {
        if let Some(path) = &self.output {
            self.write(path, report.html())?;
        }
        if let Some(folder) = &self.tables {
            self.write_all(folder, report.tables())?;
        }
        if let Some(folder) = &self.figures {
            self.write_all(folder, report.figures())?;
        }
        output::print(report, self.json)
    }

    fn write_all(
        &self,
        folder: &Path,
        files: Vec<(String, impl AsRef<[u8]>)>,
    ) -> anyhow::Result<()> {
        std::fs::create_dir_all(folder)
            .with_context(|| format!("cannot make the folder {}", folder.display()))?;
        for (name, content) in files {
            self.write(&folder.join(name), content)?;
        }
        Ok(())
    }

    fn write(&self, path: &Path, content: impl AsRef<[u8]>) -> anyhow::Result<()> {
        if is_table(&self.input) {
            output::spare_input(path, &self.input, "the table of scores")?;
        }
        output::write(path, content)
    }
}

fn margin(text: &str) -> Result<f64, &'static str> {
    let margin = text.parse().ok().filter(|&margin: &f64| margin > 0.0 && margin.is_finite());
    margin.ok_or("expected a number above zero, in the metric's own units, such as 0.01")
}
