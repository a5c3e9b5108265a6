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
mod roles;
mod summary;
mod table;
mod target;
mod text;
mod warnings;

use std::path::{Path, PathBuf};

pub use self::options::ReadOptions;
pub use self::summary::Summary;
use crate::Dataset;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}: {problem}", path.display())]
pub struct ReadError {
    path: PathBuf,
    problem: Problem,
}

/// What is wrong with a file, in words for its owner: the place, the cause and the fix.
type Problem = String;

/// The format is told from the content, not the name.
pub fn read(path: &Path, options: &ReadOptions) -> Result<(Dataset, Summary), ReadError> {
    formats::load(path, options)
        .and_then(|table| assemble::dataset(table, options))
        .map_err(|problem| ReadError { path: path.to_owned(), problem })
}
