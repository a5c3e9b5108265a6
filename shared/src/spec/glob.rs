//! The files that a path with wildcards matches.

use std::path::{Path, PathBuf};

use bakeoff_data::table_name;

use super::SpecError;

const MAX_MATCHES: usize = 10_000;

/// Each file, named by `prefix` and the part of its path that varies. `None` if `path` is no glob.
pub(crate) fn expand(
    folder: &Path,
    path: &Path,
    prefix: Option<&str>,
) -> Result<Option<Vec<(String, PathBuf)>>, SpecError> {
    let parts: Vec<_> = path.iter().collect();
    let first_wild = parts.iter().position(|part| part.to_string_lossy().contains(['*', '?', '[']));
    let Some(first_wild) = first_wild.filter(|_| !folder.join(path).exists()) else {
        return Ok(None);
    };

    let refuse = |cause: String| SpecError::Glob { pattern: path.to_owned(), cause };
    let root = folder.join(".").join(parts[..first_wild].iter().collect::<PathBuf>());
    let root = root
        .canonicalize()
        .map_err(|error| refuse(format!("starts from {}: {error}", root.display())))?;
    let pattern = Path::new(&glob::Pattern::escape(&root.to_string_lossy()))
        .join(parts[first_wild..].iter().collect::<PathBuf>());
    let visible =
        glob::MatchOptions { require_literal_leading_dot: true, ..glob::MatchOptions::new() };
    let matches = glob::glob_with(&pattern.to_string_lossy(), visible)
        .map_err(|error| refuse(format!("is not a valid glob: {}", error.msg)))?;

    let mut files = Vec::new();
    for path in matches {
        let path = path.map_err(|error| refuse(format!("cannot be followed: {error}")))?;
        if path.is_dir() {
            continue;
        }
        if files.len() == MAX_MATCHES {
            return Err(refuse(format!("matches more than {MAX_MATCHES} files; narrow it")));
        }
        let varying = table_name(path.strip_prefix(&root).unwrap_or(&path));
        let parts = varying.iter().map(|part| part.to_string_lossy());
        let name = prefix.map(Into::into).into_iter().chain(parts).collect::<Vec<_>>().join("/");
        files.push((name, path));
    }
    if files.is_empty() {
        return Err(refuse(format!("matches no file in {}", root.display())));
    }
    Ok(Some(files))
}
