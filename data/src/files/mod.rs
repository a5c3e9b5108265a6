//! Reads a user's file into a [`Dataset`].
//!
//! Every format becomes the same table of text cells, and everything after that is shared: so one
//! table gives one data set, however it was saved.

mod assemble;
mod column;
mod dates;
mod features;
mod formats;
mod numbers;
mod options;
mod provenance;
mod roles;
mod summary;
mod table;
mod target;
mod text;
mod warnings;

use std::path::{Path, PathBuf};

pub use self::formats::memory::Values;
pub use self::options::FileOptions;
pub use self::provenance::Provenance;
pub use self::summary::Summary;
use crate::{Dataset, Keys, Vocabulary};

/// Why a table could not be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", self.worded(&Keys))]
pub struct ReadError {
    path: Option<PathBuf>,
    problem: Problem,
}

impl ReadError {
    /// The message, with options named as in `vocabulary`.
    pub fn worded(&self, _vocabulary: &dyn Vocabulary) -> String {
        match &self.path {
            Some(path) => format!("{}: {}", path.display(), self.problem),
            None => self.problem.clone(),
        }
    }
}

/// What is wrong with a file, in words for its owner: the place, the cause and the fix.
type Problem = String;

/// Reads a file, whose format is told from its content and not from its name.
pub fn read_file(path: &Path, options: &FileOptions) -> Result<(Dataset, Summary), ReadError> {
    formats::load(path, options)
        .and_then(|table| assemble::dataset(table, options))
        .map_err(|problem| ReadError { path: Some(path.to_owned()), problem })
}

/// Reads named columns as it would a file that declares their types.
pub fn read_columns(
    columns: Vec<(String, Values)>,
    options: &FileOptions,
) -> Result<(Dataset, Summary), ReadError> {
    formats::memory::read(columns)
        .and_then(|table| assemble::dataset(table, options))
        .map_err(|problem| ReadError { path: None, problem })
}

/// A path without the endings of its compression and format: `iris/train.csv.gz` is `iris/train`.
pub fn table_name(path: &Path) -> PathBuf {
    let is_packed = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("gz"));
    if is_packed { path.with_extension("").with_extension("") } else { path.with_extension("") }
}
