//! One table that a campaign asks for, and how it becomes a source.

use std::path::{Path, PathBuf};

use bakeoff_data::{Dataset, FileOptions, Summary, Values, read_columns, read_file, table_name};

use super::{Download, Remote, Repository};
use crate::campaign::FileSource;
use crate::spec::{Input, checked_name, glob};
use crate::{ContentHash, DataSpec, FileInfo, LoadedFile, SpecError, SupplementInfo};

/// Of a name from a server, leaving room for a prefix and for what tells namesakes apart.
const MAX_GIVEN_NAME_CHARS: usize = 60;

pub(super) struct Request {
    /// For a download, what stands until its own name is known.
    name: String,
    /// Of the name, and of all that the campaign says about how to read the table.
    hash: ContentHash,
    options: FileOptions,
    scale: bool,
    table: Table,
}

enum Table {
    File(PathBuf),
    Columns(Vec<(String, Values)>),
    Read(Box<(Dataset, Summary)>),
    /// Its own name follows `prefix`. With none, the request's name stands.
    Remote {
        remote: Remote,
        prefix: Option<String>,
    },
}

/// What is known of a request before it is read.
pub(super) struct Label {
    pub(super) name: String,
    pub(super) hash: ContentHash,
    pub(super) remote: Option<Remote>,
}

impl DataSpec {
    /// One for each of its tables, with paths starting from `folder`.
    pub(super) fn requests(
        self,
        folder: &Path,
        repository: Option<&dyn Repository>,
    ) -> Result<Vec<Request>, SpecError> {
        let (options, remotes) = (self.options_from(folder), self.remotes()?);
        let Self { name, scale, input, options: written, .. } = self;
        let request = |name: String, table| {
            let asked = serde_json::to_vec(&(&name, &written, scale)).unwrap_or_default();
            Request { name, hash: ContentHash::of(&asked), options: options.clone(), scale, table }
        };
        let name_of = |path: &Path| {
            let own = table_name(Path::new(path.file_name().unwrap_or_default()));
            name.clone().unwrap_or_else(|| own.to_string_lossy().into_owned())
        };
        Ok(match input {
            Input::Columns(columns) => {
                vec![request(name.unwrap_or_default(), Table::Columns(columns))]
            }
            Input::Read(path, table) => vec![request(name_of(&path), Table::Read(table))],
            Input::Path(path) => {
                let matches = glob::expand(folder, &path, name.as_deref())?;
                let files = matches.unwrap_or_else(|| vec![(name_of(&path), folder.join(&path))]);
                files.into_iter().map(|(name, path)| request(name, Table::File(path))).collect()
            }
            Input::OpenMl(_) | Input::Pmlb(_) => {
                let members = members(&remotes, repository)?;
                let sole_name = name.clone().filter(|_| members.len() == 1 && members == remotes);
                let prefix = name.map(|name| name + "/").unwrap_or_default();
                let of_member = |remote: Remote| match sole_name.clone() {
                    Some(name) => request(name, Table::Remote { remote, prefix: None }),
                    None => {
                        let (name, prefix) = (format!("{prefix}{remote}"), Some(prefix.clone()));
                        request(name, Table::Remote { remote, prefix })
                    }
                };
                members.into_iter().map(of_member).collect()
            }
        })
    }
}

/// Each once, in the order in which they are first named.
fn members(
    remotes: &[Remote],
    repository: Option<&dyn Repository>,
) -> Result<Vec<Remote>, SpecError> {
    let mut members = Vec::new();
    for remote in remotes {
        let own = repository.ok_or(SpecError::NeedsDownloads)?.members(remote);
        for member in own.map_err(|cause| remote.failure(cause))? {
            if !members.contains(&member) {
                members.push(member);
            }
        }
    }
    Ok(members)
}

impl Request {
    pub(super) fn label(&self) -> Label {
        let remote = match &self.table {
            Table::Remote { remote, .. } => Some(remote.clone()),
            Table::File(_) | Table::Columns(_) | Table::Read(_) => None,
        };
        Label { name: self.name.clone(), hash: self.hash, remote }
    }

    pub(super) fn read(
        self,
        repository: Option<&dyn Repository>,
    ) -> Result<(LoadedFile, FileSource), SpecError> {
        let Self { mut name, hash, options, scale, table } = self;
        let (dataset, summary) = match table {
            Table::File(path) => read_file(&path, &options).map_err(SpecError::Read)?,
            Table::Columns(columns) => read_columns(columns, &options).map_err(SpecError::Read)?,
            Table::Read(table) => *table,
            Table::Remote { remote, prefix } => {
                let download = repository.ok_or(SpecError::NeedsDownloads)?.download(&remote);
                let download = download.map_err(|cause| remote.failure(cause))?;
                let own = download.name.chars().filter(|c| !c.is_control());
                let own: String = own.take(MAX_GIVEN_NAME_CHARS).collect();
                if let Some(prefix) = prefix.filter(|_| !own.trim().is_empty()) {
                    name = prefix + &own;
                }
                read_download(download, options).map_err(|cause| remote.failure(cause))?
            }
        };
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
            schema: file.schema_bytes().map(|bytes| ContentHash::of(&bytes)),
            supplement: SupplementInfo::of(file.summary.supplement()),
            original: file.summary.checksum().map(str::to_owned),
            credit: file.summary.credit().cloned(),
            request: Some(hash),
        };
        Ok((file, source))
    }
}

/// The campaign's options come on top of what the repository says.
fn read_download(
    download: Download,
    mut options: FileOptions,
) -> Result<(Dataset, Summary), String> {
    let Download { path, target, ignored, splits, credit, .. } = download;
    let settled = [
        ("target", options.target.is_some()),
        ("group", options.group.is_some()),
        ("test", options.test.is_some()),
    ];
    if let Some((key, _)) = settled.iter().find(|&&(_, is_set)| is_set && splits.is_some()) {
        return Err(format!(
            "a task has its own target and splits, so `{key}` cannot go with it; remove that, or \
             name the data set alone, as in \"data/61\""
        ));
    }
    let target = options.target.take().or(target);
    let target = target.ok_or("it has no default target; name one with `target`")?;
    options.drop.extend(ignored.into_iter().filter(|column| *column != target));
    options.target = Some(target);
    let (dataset, mut summary) = read_file(&path, &options).map_err(|error| error.to_string())?;
    if let Some(splits) = splits {
        summary.give_splits(&splits).map_err(|error| error.to_string())?;
    }
    summary.give_credit(credit);
    Ok((dataset, summary))
}
