//! Notices a file that is meant for another command, whose reader would only report a bad line.

use std::path::Path;

use bakeoff::{FittedModel, Results};
use bakeoff_store::is_database;

use crate::cli::exit::Usage;
use crate::cli::output::quoted;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum FileKind {
    Data,
    Campaign,
    Database,
    Model,
}

impl FileKind {
    fn of(path: &Path) -> Option<Self> {
        if is_database(path) {
            return Some(Self::Database);
        }
        if FittedModel::is_in(path) {
            return Some(Self::Model);
        }
        let ending = path.extension().filter(|_| path.is_file())?.to_str()?.to_lowercase();
        match ending.as_str() {
            "csv" | "tsv" | "arff" | "xlsx" | "parquet" => Some(Self::Data),
            "toml" => Some(Self::Campaign),
            _ => None,
        }
    }

    fn noun(self) -> &'static str {
        match self {
            Self::Data => "a data file",
            Self::Campaign => "a campaign",
            Self::Database => "a database of results",
            Self::Model => "a saved model",
        }
    }

    /// The command that such a file is most often for.
    fn command(self) -> &'static str {
        match self {
            Self::Data => "compare",
            Self::Campaign => "run",
            Self::Database => "report",
            Self::Model => "predict",
        }
    }
}

/// Refuses a file that is plainly of none of the `wanted` kinds.
pub(crate) fn expect(path: &Path, wanted: &[FileKind]) -> Result<(), Usage> {
    let Some(found) = FileKind::of(path).filter(|kind| !wanted.contains(kind)) else {
        return Ok(());
    };
    // The readers have better advice for another program's database.
    if found == FileKind::Database && Results::open(path).is_err() {
        return Ok(());
    }
    let wanted: Vec<_> = wanted.iter().map(|kind| kind.noun()).collect();
    Err(Usage(format!(
        "{} is {}, which is for `bakeoff {}`; give {}",
        path.display(),
        found.noun(),
        found.command(),
        wanted.join(" or "),
    )))
}

/// The database that a campaign, a preset or a data file of this name has left, as a shell needs it.
pub(crate) fn database_named_like(path: &Path) -> Option<String> {
    let database = path.with_extension("db");
    (database != path && is_database(&database)).then(|| quoted(&database.to_string_lossy()))
}
