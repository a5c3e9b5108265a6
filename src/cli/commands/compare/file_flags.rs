//! The flags that say how to read the file.

use std::path::PathBuf;

use bakeoff::FileOptions;

use crate::cli::flags::LayoutFlags;

const WRITING: &str = "How the file is written, where a guess is wrong or cannot be made";

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "The data (a COLUMN is a name, or a position from 1)")]
pub(super) struct FileFlags {
    /// The column to predict [default: the last]
    #[arg(long, value_name = "COLUMN")]
    target: Option<String>,
    /// The positive class [default: the minority]
    #[arg(long, value_name = "CLASS", allow_negative_numbers = true)]
    positive: Option<String>,
    /// Turn a numeric target into "at least X"
    #[arg(long, value_name = "X", allow_negative_numbers = true)]
    threshold: Option<f64>,
    /// Leave these columns out
    #[arg(long, value_name = "COLUMNS")]
    drop: Vec<String>,
    /// Read these columns as categories, even if they hold numbers
    #[arg(long, value_name = "COLUMNS")]
    categorical: Vec<String>,
    /// Read these columns as numbers, even if they are stored as strings or carry a unit
    #[arg(long, value_name = "COLUMNS")]
    numeric: Vec<String>,
    /// Keep only the first of identical rows
    #[arg(long)]
    drop_duplicates: bool,
    /// Keep rows that share this column's value on one side of every split
    #[arg(long, value_name = "COLUMN")]
    group: Option<String>,
    /// Sort the rows by this column of numbers or dates
    #[arg(long, value_name = "COLUMN")]
    order_by: Option<String>,
    /// Weigh each row by this column, in fitting and in every measure
    #[arg(long, value_name = "COLUMN")]
    weight: Option<String>,
    /// Train on the whole file and test on this one, which is read in the same way
    #[arg(long, value_name = "FILE", conflicts_with_all = ["folds", "repetitions", "test_fraction"])]
    test: Option<PathBuf>,
    /// Whether the first row names the columns
    #[arg(long, value_name = "BOOL", help_heading = WRITING)]
    header: Option<bool>,
    /// Another spelling of a missing value; repeatable
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, help_heading = WRITING)]
    missing: Vec<String>,
    /// Take only blanks and --missing for missing values, and not NA, ? and the like
    #[arg(long, help_heading = WRITING)]
    exact_missing: bool,
    /// Keep apart labels and categories that differ only in spelling, such as Bb and bb
    #[arg(long, help_heading = WRITING)]
    exact_labels: bool,
    /// How the file writes dates, such as %d/%m/%Y
    #[arg(long, value_name = "FORMAT", help_heading = WRITING)]
    date_format: Option<String>,
    #[command(flatten, next_help_heading = WRITING)]
    layout: LayoutFlags,
}

impl From<FileFlags> for FileOptions {
    fn from(flags: FileFlags) -> Self {
        let mut options = Self::from(flags.layout);
        options.target = flags.target;
        options.positive = flags.positive;
        options.threshold = flags.threshold;
        options.drop = flags.drop;
        options.categorical = flags.categorical;
        options.missing = flags.missing;
        options.drop_duplicates = flags.drop_duplicates;
        options.group = flags.group;
        options.order_by = flags.order_by;
        options.weight = flags.weight;
        options.test = flags.test;
        options.date_format = flags.date_format;
        options.header = flags.header;
        options.numeric = flags.numeric;
        options.exact_labels = flags.exact_labels;
        options.exact_missing = flags.exact_missing;
        options
    }
}
