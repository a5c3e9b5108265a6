//! The command line: flags, signals and printing. Results go to standard output; progress and logs
//! go to standard error.

mod campaign_arg;
mod commands;
mod exit;
mod flags;
mod help;
mod input;
mod logging;
mod output;
mod package;
mod progress;
mod signals;
mod slurm;
mod summaries;
mod supervise;
mod table;

use std::process::ExitCode;

use clap::{FromArgMatches, Parser, Subcommand};

use self::commands::*;
use self::logging::LogFormat;

pub(crate) fn main() -> ExitCode {
    let cli =
        Cli::from_arg_matches(&help::command().get_matches()).unwrap_or_else(|error| error.exit());
    logging::start(cli.log_format);
    exit::code(cli.command.run())
}

/// Which classifier, under which conditions, at what cost, and is the difference real?
#[derive(Parser)]
#[command(
    name = "bakeoff",
    version,
    after_help = "To see it work: bakeoff run quick\nFor a command's flags and more examples: bakeoff COMMAND --help"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// How to write logs to standard error
    #[arg(
        long,
        global = true,
        env = "BAKEOFF_LOG_FORMAT",
        value_name = "FORMAT",
        default_value = "text",
        display_order = 1000
    )]
    log_format: LogFormat,
}

#[derive(Subcommand)]
enum Command {
    /// Run or resume a campaign on this machine, and print the ranking
    Run(run::Args),
    /// Rank models on a data file, and say which differences are real
    Compare(Box<compare::Args>),
    /// Choose the best model for a data file, fit it, and save it
    Fit(Box<fit::Args>),
    /// Predict the rows of a file with a saved model
    Predict(Box<predict::Args>),
    /// Run or resume a campaign, on remote workers only
    Coordinator(coordinator::Args),
    /// Work for a coordinator until its campaign is done
    Worker(worker::Args),
    /// Print a commented campaign file to start from
    Init(init::Args),
    /// Check a campaign and count its tasks
    Plan(plan::Args),
    /// List the models, with their parameters and defaults
    Models,
    /// Print a data set as CSV, or list a campaign's data sets
    Dataset(dataset::Args),
    /// Count the tasks that are done, and print a digest of the results
    Status(status::Args),
    /// Print the ranking and the findings, or write them as a web page
    Report(report::Args),
    /// Write the results as CSV, JSON Lines or Parquet
    Export(export::Args),
    /// Write what each model said of each test row
    Predictions(predictions::Args),
    /// Show how each metric responds to imbalance between the classes
    Skew(skew::Args),
    /// Recompute stored tasks, and fail on any difference
    Verify(verify::Args),
    /// Write a folder from which anyone can run the campaign again
    Extract(extract::Args),
    /// Join databases from separate runs into a new one
    Merge(merge::Args),
    /// Print shell completions
    Completions(completions::Args),
    /// Describe a model file to the Python package
    #[command(hide = true)]
    Inspect(inspect::Args),
    /// Print the man page
    #[command(hide = true)]
    Man,
}

impl Command {
    fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Run(args) => run::run(args),
            Self::Compare(args) => compare::run(*args),
            Self::Fit(args) => fit::run(*args),
            Self::Predict(args) => predict::run(*args),
            Self::Coordinator(args) => coordinator::run(args),
            Self::Worker(args) => worker::run(args),
            Self::Init(args) => init::run(args),
            Self::Plan(args) => plan::run(args),
            Self::Models => models::run(),
            Self::Dataset(args) => dataset::run(args),
            Self::Status(args) => status::run(args),
            Self::Report(args) => report::run(args),
            Self::Export(args) => export::run(args),
            Self::Predictions(args) => predictions::run(args),
            Self::Skew(args) => skew::run(args),
            Self::Verify(args) => verify::run(args),
            Self::Extract(args) => extract::run(args),
            Self::Merge(args) => merge::run(args),
            Self::Completions(args) => completions::run(args),
            Self::Inspect(args) => inspect::run(args),
            Self::Man => man::run(),
        }
    }
}
