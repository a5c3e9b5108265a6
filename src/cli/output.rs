//! Files that a command writes at the user's request.

use std::borrow::Cow;
use std::fs::File;
use std::io::Write;
use std::path::Path;

use anyhow::Context;

use crate::cli::exit::Usage;

/// Creates or replaces the file, unless a slip of the hand has named a database.
pub(crate) fn create(path: &Path) -> anyhow::Result<File> {
    let name = path.display();
    if path.is_file() && bakeoff_coordinator::is_database(path) {
        return Err(Usage(format!("{name} is a database; name another file to write to")).into());
    }
    File::create(path).with_context(|| format!("cannot write {name}"))
}

pub(crate) fn write(path: &Path, text: &str) -> anyhow::Result<()> {
    create(path)?
        .write_all(text.as_bytes())
        .with_context(|| format!("cannot write {}", path.display()))
}

/// Prints one line of JSON, or else the text for people.
pub(crate) fn print(
    value: &(impl serde::Serialize + std::fmt::Display),
    json: bool,
) -> anyhow::Result<()> {
    let text = if json { serde_json::to_string(value)? + "\n" } else { value.to_string() };
    Ok(std::io::stdout().write_all(text.as_bytes())?)
}

/// A CSV cell that a spreadsheet shows as text, however it begins.
pub(crate) fn never_a_formula(text: &str) -> Cow<'_, str> {
    let is_formula = text.starts_with(['=', '+', '-', '@', '\t', '\r']);
    if is_formula { format!("'{text}").into() } else { text.into() }
}
