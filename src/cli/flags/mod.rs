//! Flags that several commands share.

mod cluster;
mod costs;
mod layout;
mod measure;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use bakeoff::{Campaign, FittedModel, Journal, Measure, Results, Vocabulary};
use clap::builder::BoolishValueParser;

pub(crate) use self::cluster::{Cluster, TokenFile};
pub(crate) use self::costs::CostFlags;
pub(crate) use self::layout::LayoutFlags;
pub(crate) use self::measure::{MeasureFlags, StoredCode};
use crate::cli::exit::Usage;
use crate::cli::output::quoted;
use crate::cli::package;

const MAX_JOBS: u64 = 4096;

#[derive(clap::Args)]
pub(crate) struct Jobs {
    /// Tasks to run at once [default: the CPUs that this process may use]
    #[arg(short, long, env = "BAKEOFF_JOBS", value_name = "N", value_parser = clap::value_parser!(u64).range(1..=MAX_JOBS))]
    jobs: Option<u64>,
}

impl Jobs {
    pub(crate) fn threads(&self) -> NonZeroUsize {
        self.jobs
            .and_then(|jobs| NonZeroUsize::new(jobs as usize))
            .unwrap_or_else(bakeoff_worker::allowed_threads)
    }

    pub(crate) fn is_given(&self) -> bool {
        self.jobs.is_some()
    }
}

#[derive(clap::Args)]
pub(crate) struct Python {
    /// The interpreter that runs Python models and measures
    #[arg(long, env = "BAKEOFF_PYTHON", value_name = "PATH", default_value = "python3")]
    pub(crate) python: PathBuf,
}

impl Python {
    /// A Python model is refused unless its code `may_run`.
    pub(crate) fn load_model(
        &self,
        path: &Path,
        may_run: bool,
    ) -> Result<FittedModel, bakeoff::Error> {
        if may_run {
            FittedModel::load_with_python(path, &self.python)
        } else {
            FittedModel::load(path)
        }
    }
}

#[derive(Clone, clap::Args)]
pub(crate) struct Database {
    /// The database for the results [default: NAME.db, after the campaign or the file]
    #[arg(long, env = "BAKEOFF_DB", value_name = "FILE")]
    pub(crate) db: Option<PathBuf>,
    /// Run failed and timed-out tasks again
    #[arg(long)]
    pub(crate) retry_failed: bool,
    /// Exit 0 once every task has an outcome, even if some failed, or files were skipped
    #[arg(long, env = "BAKEOFF_ALLOW_FAILURES", value_parser = BoolishValueParser::new())]
    pub(crate) allow_failures: bool,
    /// SQLite's journal mode; use `delete` on a network file system
    #[arg(long, env = "BAKEOFF_JOURNAL", value_name = "MODE", default_value = "wal", value_parser = ["wal", "delete"])]
    journal: String,
}

impl Database {
    pub(crate) fn journal(&self) -> Journal {
        if self.journal == "delete" { Journal::Delete } else { Journal::Wal }
    }
}

#[derive(Clone, Copy, clap::Args)]
pub(crate) struct Budget {
    /// Stop after this long, such as 90s or 2h, and rank what is done; the same command goes on
    #[arg(long, env = "BAKEOFF_BUDGET", value_name = "TIME", value_parser = budget)]
    budget: Option<Duration>,
    /// Reading the files is part of the budget.
    #[arg(skip = Instant::now())]
    started: Instant,
}

impl Budget {
    /// Takes `default` if none was given.
    pub(crate) fn or(&mut self, default: Duration) -> Self {
        self.budget.get_or_insert(default);
        *self
    }

    pub(crate) fn left(&self) -> Option<Duration> {
        self.budget.map(|budget| budget.saturating_sub(self.started.elapsed()))
    }
}

#[derive(clap::Args)]
pub(crate) struct Filter {
    /// Use only the rows of the `results` view that meet this SQL condition, such as 'noise > 0'
    #[arg(long = "where", value_name = "CONDITION")]
    condition: Option<String>,
}

impl Filter {
    pub(crate) fn condition(&self) -> Option<&str> {
        self.condition.as_deref()
    }

    pub(crate) fn open(&self, database: &Path) -> Result<Results, bakeoff::Error> {
        let results = Results::open(database)?;
        match self.condition() {
            Some(condition) => results.filtered(condition),
            None => Ok(results),
        }
    }
}

/// One of the campaign's measures, which include its own.
pub(crate) fn measure_of(campaign: &Campaign, name: &str) -> Result<Measure, Usage> {
    campaign.measure(name).map_err(|error| Usage(error.worded(&Flags)))
}

/// Names a campaign's options as the flags of `compare`, and their values as its caller writes them.
pub(crate) struct Flags;

impl Vocabulary for Flags {
    fn option(&self, key: &str) -> String {
        format!("--{}", key.replace('_', "-"))
    }

    fn setting(&self, key: &str, value: &str) -> String {
        if package::is_calling() {
            return format!("`{key}={value:?}`");
        }
        format!("{} {}", self.option(key), quoted(value))
    }
}

/// Seconds, or a time with its unit, such as `500ms` or `10m`.
pub(crate) fn duration(text: &str) -> Result<Duration, String> {
    const YEAR: Duration = Duration::from_secs(365 * 24 * 3600);
    let time = match text.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => humantime::parse_duration(text).ok(),
    };
    time.filter(|&time| time <= YEAR)
        .ok_or_else(|| "expected a time such as 30, 500ms or 10m, up to a year".to_owned())
}

pub(crate) fn budget(text: &str) -> Result<Duration, String> {
    Some(duration(text)?)
        .filter(|time| !time.is_zero())
        .ok_or_else(|| "expected a time above zero".to_owned())
}
