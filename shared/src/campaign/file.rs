//! Reads a `[[data]]` entry, and the files that it names.

use std::path::{Path, PathBuf};

use bakeoff_data::{FileOptions, Summary};
use serde::{Deserialize, Serialize};

use super::error::{Problem, Result, Span};
use super::file_options;
use super::syntax::{Field, Table, checked_name};
use crate::{ContentHash, Evaluation, Protocol};

const MAX_MATCHES: usize = 10_000;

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

pub(super) struct Entry {
    name: Option<String>,
    path: String,
    options: FileOptions,
    pub(super) scale: bool,
    /// The place of `path`.
    pub(super) span: Span,
}

pub(super) fn read(table: Table, evaluation: &Evaluation) -> Result<Entry> {
    let table = table.allowing(&[&["name", "path", "scale"], file_options::KEYS].concat())?;
    let path = table.required("path", "\"churn.csv\"")?;
    let options = file_options::read(&table)?;
    if options.group.is_some() && evaluation.protocol == Protocol::Prequential {
        let cause = "`group` needs two sides to keep rows on, and \"prequential\" has one stream";
        return Err(Problem::at(&table.span_of("group"), cause)
            .fix("move the column to `drop`, or choose another protocol"));
    }
    Ok(Entry {
        name: table.optional("name", Field::name)?,
        path: path.text()?.to_owned(),
        options,
        scale: table.optional("scale", Field::flag)?.unwrap_or(true),
        span: path.span(),
    })
}

impl Entry {
    /// Parses every file that `path` matches, from `folder`.
    pub(super) fn load(&self, folder: &Path) -> Result<Vec<(LoadedFile, FileInfo)>> {
        let load = |(name, path): (String, PathBuf)| {
            let name = checked_name(&name, &self.span)?;
            let (dataset, summary) = bakeoff_data::read_file(&path, &self.options)
                .map_err(|error| Problem::at(&self.span, error))?;
            let bytes = dataset.to_bytes();
            let content = ContentHash::of(&bytes);
            let (rows, columns) = dataset.features.dim();
            let info = FileInfo { content, rows, columns, classes: dataset.classes };
            Ok((LoadedFile { name, content, bytes, summary }, info))
        };
        self.find(folder)?.into_iter().map(load).collect()
    }

    /// Each file with its name. Those of a glob are named by the part of the path that varies.
    fn find(&self, folder: &Path) -> Result<Vec<(String, PathBuf)>> {
        let literal = folder.join(&self.path);
        let parts: Vec<_> = Path::new(&self.path).iter().collect();
        let first_wild =
            parts.iter().position(|part| part.to_string_lossy().contains(['*', '?', '[']));
        let Some(first_wild) = first_wild.filter(|_| !literal.exists()) else {
            let own_name = || name_of(Path::new(literal.file_name().unwrap_or_default()));
            return Ok(vec![(self.name.clone().unwrap_or_else(own_name), literal)]);
        };

        let problem = |cause: String| Problem::at(&self.span, cause);
        let root = folder.join(".").join(parts[..first_wild].iter().collect::<PathBuf>());
        let root = root.canonicalize().map_err(|error| {
            problem(format!("cannot open {}: {error}", root.display())).fix(PATHS_ARE_RELATIVE)
        })?;
        let pattern = Path::new(&glob::Pattern::escape(&root.to_string_lossy()))
            .join(parts[first_wild..].iter().collect::<PathBuf>());
        let visible =
            glob::MatchOptions { require_literal_leading_dot: true, ..glob::MatchOptions::new() };
        let matches = glob::glob_with(&pattern.to_string_lossy(), visible)
            .map_err(|error| problem(format!("`path` is not a valid glob: {}", error.msg)))?;

        let mut files = Vec::new();
        for path in matches {
            let path = path.map_err(|error| problem(error.to_string()))?;
            if path.is_dir() {
                continue;
            }
            if files.len() == MAX_MATCHES {
                return Err(problem(format!("`path` matches more than {MAX_MATCHES} files"))
                    .fix("narrow the pattern"));
            }
            let name = name_of(path.strip_prefix(&root).unwrap_or(&path));
            let prefix = self.name.as_ref().map(|name| format!("{name}/")).unwrap_or_default();
            files.push((prefix + &name, path));
        }
        if files.is_empty() {
            let cause = format!("`path` matches no file in {}", root.display());
            return Err(problem(cause).fix(PATHS_ARE_RELATIVE));
        }
        Ok(files)
    }
}

pub(super) const PATHS_ARE_RELATIVE: &str = "a path starts from the campaign file's folder";

/// `iris/train.csv.gz` is `iris/train`.
fn name_of(path: &Path) -> String {
    let is_gzipped = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("gz"));
    let unzipped = if is_gzipped { path.with_extension("") } else { path.to_owned() };
    let bare = unzipped.with_extension("");
    bare.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
}
