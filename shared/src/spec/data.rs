//! A user's own table, and how it becomes part of a campaign.

use std::path::{Path, PathBuf};

use bakeoff_data::{Dataset, FileOptions, Summary, Values};
use serde::{Deserialize, Serialize};

use super::SpecError;
use crate::supplements::stored_forms;
use crate::{ContentHash, Remote};

/// A table to compare models on: a file, the files that a glob matches, public data sets, or
/// columns in memory.
///
/// ```
/// use bakeoff_shared::DataSpec;
///
/// let mut churn = DataSpec::file("churn.csv");
/// churn.options.target = Some("left".into());
/// ```
#[derive(Debug)]
#[non_exhaustive]
pub struct DataSpec {
    /// By default, the file's own. The files of a glob have it before their own.
    pub name: Option<String>,
    pub options: FileOptions,
    /// Whether numbers are standardised for a model that names no `scale` step.
    pub scale: bool,
    pub(crate) input: Input,
}

#[derive(Debug)]
pub(crate) enum Input {
    Path(PathBuf),
    Columns(Vec<(String, Values)>),
    Read(PathBuf, Box<(Dataset, Summary)>),
    OpenMl(Vec<String>),
    Pmlb(Vec<String>),
}

/// What a campaign remembers of a parsed file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileInfo {
    pub content: ContentHash,
    pub rows: usize,
    pub columns: usize,
    pub classes: Vec<String>,
}

/// A file as it was just read.
#[derive(Debug)]
pub struct LoadedFile {
    /// Its name as a source of the campaign.
    pub name: String,
    pub content: ContentHash,
    /// For [`bakeoff_data::Dataset::from_bytes`].
    pub bytes: Vec<u8>,
    pub summary: Summary,
}

impl DataSpec {
    /// A file in any format that bakeoff reads, or a glob.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self::new(None, Input::Path(path.into()))
    }

    /// Studies, tasks or data sets of OpenML: `study/99`, `task/31` or `data/61`. Only
    /// `bakeoff::build` downloads them.
    pub fn openml(references: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self::new(None, Input::OpenMl(references.into_iter().map(Into::into).collect()))
    }

    /// Data sets of PMLB. Only `bakeoff::build` downloads them.
    pub fn pmlb(names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self::new(None, Input::Pmlb(names.into_iter().map(Into::into).collect()))
    }

    /// Named columns in memory. The last is the target, unless `options` names another.
    pub fn columns(name: impl Into<String>, columns: Vec<(String, Values)>) -> Self {
        Self::new(Some(name.into()), Input::Columns(columns))
    }

    /// A row of features and a class for each example. A missing value is NaN.
    pub fn arrays(
        name: impl Into<String>,
        features: ndarray::ArrayView2<f64>,
        classes: impl IntoIterator<Item = impl ToString>,
    ) -> Self {
        let numbers = (1..).zip(features.columns());
        let numbers =
            numbers.map(|(at, column)| (format!("x{at}"), Values::Numbers(column.to_vec())));
        let classes = classes.into_iter().map(|class| Some(class.to_string())).collect();
        Self::columns(name, numbers.chain([("class".to_owned(), Values::Texts(classes))]).collect())
    }

    /// A file that the caller has read with `options` already, so that it is not read again.
    #[doc(hidden)]
    pub fn already_read(path: PathBuf, options: FileOptions, table: (Dataset, Summary)) -> Self {
        Self { options, ..Self::new(None, Input::Read(path, Box::new(table))) }
    }

    fn new(name: Option<String>, input: Input) -> Self {
        Self { name, options: FileOptions::default(), scale: true, input }
    }

    /// `None` for public data sets, and for columns in memory.
    pub fn path(&self) -> Option<&Path> {
        match &self.input {
            Input::Path(path) | Input::Read(path, _) => Some(path),
            Input::Columns(_) | Input::OpenMl(_) | Input::Pmlb(_) => None,
        }
    }

    /// The key that names its tables in a campaign file.
    pub(crate) fn key(&self) -> &'static str {
        match self.input {
            Input::OpenMl(_) => "openml",
            Input::Pmlb(_) => "pmlb",
            Input::Path(_) | Input::Columns(_) | Input::Read(..) => "path",
        }
    }

    /// What it names in a public repository.
    pub(crate) fn remotes(&self) -> Result<Vec<Remote>, SpecError> {
        match &self.input {
            Input::OpenMl(references) => references.iter().map(|it| Remote::openml(it)).collect(),
            Input::Pmlb(names) => names.iter().map(|name| Remote::pmlb(name)).collect(),
            Input::Path(_) | Input::Columns(_) | Input::Read(..) => Ok(Vec::new()),
        }
    }

    /// With the path of a test file starting from `folder`.
    pub(crate) fn options_from(&self, folder: &Path) -> FileOptions {
        let mut options = self.options.clone();
        options.test = options.test.map(|test| folder.join(test));
        options
    }
}

impl LoadedFile {
    /// What is stored beside its data set, each under its own hash.
    #[doc(hidden)]
    pub fn companions(&self) -> impl Iterator<Item = Vec<u8>> {
        let supplements = stored_forms(self.summary.supplement());
        supplements
            .into_iter()
            .flatten()
            .chain([self.provenance_bytes()])
            .chain(self.schema_bytes())
    }

    /// The JSON of its [`Provenance`](bakeoff_data::Provenance).
    pub(crate) fn provenance_bytes(&self) -> Vec<u8> {
        serde_json::to_vec(self.summary.provenance()).expect("it has only text keys")
    }

    /// The JSON of its [`Schema`](bakeoff_data::Schema).
    pub(crate) fn schema_bytes(&self) -> Option<Vec<u8>> {
        Some(serde_json::to_vec(self.summary.schema()?).expect("it has only text keys"))
    }
}
