//! A user's own table, and how it becomes part of a campaign.

use std::path::{Path, PathBuf};

use bakeoff_data::{Dataset, FileOptions, Summary, Values, read_columns, read_file, table_name};
use serde::{Deserialize, Serialize};

use super::{SpecError, checked_name, glob};
use crate::ContentHash;
use crate::campaign::FileSource;
use crate::supplements::{SupplementInfo, stored_forms};

/// A table to compare models on: a file, the files that a glob matches, or columns in memory.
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
    input: Input,
}

#[derive(Debug)]
enum Input {
    Path(PathBuf),
    Columns(Vec<(String, Values)>),
    Read(PathBuf, Box<(Dataset, Summary)>),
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
    pub fn already_read(path: PathBuf, options: FileOptions, table: (Dataset, Summary)) -> Self {
        Self { options, ..Self::new(None, Input::Read(path, Box::new(table))) }
    }

    fn new(name: Option<String>, input: Input) -> Self {
        Self { name, options: FileOptions::default(), scale: true, input }
    }

    /// `None` for columns in memory.
    pub fn path(&self) -> Option<&Path> {
        match &self.input {
            Input::Path(path) | Input::Read(path, _) => Some(path),
            Input::Columns(_) => None,
        }
    }

    /// With the path of a test file starting from `folder`.
    pub(super) fn options_from(&self, folder: &Path) -> FileOptions {
        let mut options = self.options.clone();
        options.test = options.test.map(|test| folder.join(test));
        options
    }

    /// Reads each table, with paths starting from `folder`.
    pub(crate) fn load(self, folder: &Path) -> Result<Vec<(LoadedFile, FileSource)>, SpecError> {
        let options = self.options_from(folder);
        let Self { name, scale, input, .. } = self;
        let load = |name: String, (dataset, summary): (Dataset, Summary)| {
            let name = checked_name(&name)?;
            let bytes = dataset.to_bytes();
            let content = ContentHash::of(&bytes);
            let (rows, columns) = dataset.features.dim();
            let file = LoadedFile { name: name.clone(), content, bytes, summary };
            let source = FileSource {
                name,
                info: FileInfo { content, rows, columns, classes: dataset.classes },
                scale,
                provenance: Some(ContentHash::of(&file.provenance_bytes())),
                supplement: SupplementInfo::of(file.summary.supplement()),
                original: file.summary.checksum().map(str::to_owned),
            };
            Ok((file, source))
        };
        let name_of = |path: &Path| {
            let own = table_name(Path::new(path.file_name().unwrap_or_default()));
            name.clone().unwrap_or_else(|| own.to_string_lossy().into_owned())
        };
        match input {
            Input::Columns(columns) => {
                let table = read_columns(columns, &options).map_err(SpecError::Read)?;
                Ok(vec![load(name.unwrap_or_default(), table)?])
            }
            Input::Read(path, table) => Ok(vec![load(name_of(&path), *table)?]),
            Input::Path(path) => {
                let matches = glob::expand(folder, &path, name.as_deref())?;
                let files = matches.unwrap_or_else(|| vec![(name_of(&path), folder.join(&path))]);
                let read = |(name, path): (String, PathBuf)| {
                    load(name, read_file(&path, &options).map_err(SpecError::Read)?)
                };
                files.into_iter().map(read).collect()
            }
        }
    }
}

impl LoadedFile {
    /// What is stored beside its data set, each under its own hash.
    #[doc(hidden)]
    pub fn companions(&self) -> impl Iterator<Item = Vec<u8>> {
        let supplements = stored_forms(self.summary.supplement());
        supplements.into_iter().flatten().chain([self.provenance_bytes()])
    }

    /// The JSON of its [`Provenance`](bakeoff_data::Provenance).
    fn provenance_bytes(&self) -> Vec<u8> {
        serde_json::to_vec(self.summary.provenance()).expect("it has only text keys")
    }
}
