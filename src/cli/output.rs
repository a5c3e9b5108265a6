//! Files that a command writes at the user's request.

use std::borrow::Cow;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use anyhow::Context;
use bakeoff::Campaign;
use bakeoff_shared::data::checksum;

use crate::cli::exit::Usage;

/// Creates or replaces the file, unless a slip of the hand has named a database.
pub(crate) fn create(path: &Path) -> anyhow::Result<File> {
    spare_database(path)?;
    File::create(path).with_context(|| format!("cannot write {}", path.display()))
}

/// Refuses to write over a database.
pub(crate) fn spare_database(path: &Path) -> Result<(), Usage> {
    if path.is_file() && bakeoff_store::is_database(path) {
        let name = path.display();
        return Err(Usage(format!("{name} is a database; name another file to write to")));
    }
    Ok(())
}

/// Refuses to write over a file that is read, under any of its names. `role` says what that is.
pub(crate) fn spare_input(output: &Path, input: &Path, role: &str) -> Result<(), Usage> {
    let identity = |path: &Path| {
        let metadata = path.metadata().ok().filter(|metadata| metadata.is_file())?;
        Some((metadata.dev(), metadata.ino()))
    };
    if identity(output).is_some_and(|own| identity(input) == Some(own)) {
        return Err(Usage(format!(
            "{} is {role}; name another file to write to",
            output.display()
        )));
    }
    Ok(())
}

/// Refuses to write over one of the campaign's data files, which a database knows only by checksum.
pub(crate) fn spare_data(output: &Path, campaign: &Campaign) -> Result<(), Usage> {
    let Some(file) = output.metadata().ok().filter(|it| it.is_file()) else { return Ok(()) };
    let length = format!("{} ", file.len());
    let is_output = |original: &str| {
        original.starts_with(&length)
            && std::fs::read(output).is_ok_and(|bytes| checksum(&bytes) == original)
    };
    if campaign.sources().filter_map(|source| campaign.original_of(source)).any(is_output) {
        let name = output.display();
        return Err(Usage(format!("{name} is the campaign's data; name another file to write to")));
    }
    Ok(())
}

/// Refuses a name that promises a format which the command does not write. Any other ending will do.
pub(crate) fn require_format(path: &Path, written: &[&str]) -> Result<(), Usage> {
    #[rustfmt::skip]
    const FORMATS: &[&str] = &[
        "arff", "csv", "doc", "docx", "eps", "gz", "html", "jpeg", "jpg", "json", "jsonl", "md", "ods",
        "odt", "parquet", "pdf", "png", "pptx", "svg", "tex", "toml", "xls", "xlsx", "zip",
    ];
    let ending = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    if FORMATS.contains(&&*ending) && !written.contains(&&*ending) {
        let hint = if ending == "pdf" && written == ["html"] {
            ", and print that from a browser"
        } else {
            ""
        };
        let (name, endings) = (path.display(), written.join(" or ."));
        return Err(Usage(format!(
            "{name}: this command does not write {ending}; end the name in .{endings}{hint}"
        )));
    }
    Ok(())
}

pub(crate) fn write(path: &Path, content: impl AsRef<[u8]>) -> anyhow::Result<()> {
    create(path)?
        .write_all(content.as_ref())
        .with_context(|| format!("cannot write {}", path.display()))
}

/// Prints one line of JSON, or else the text for people.
pub(crate) fn print(
    value: &(impl serde::Serialize + std::fmt::Display),
    json: bool,
) -> anyhow::Result<()> {
    if !json {
        return print_wrapped(value);
    }
    let mut out = BufWriter::with_capacity(1 << 16, std::io::stdout().lock());
    serde_json::to_writer(&mut out, value)?;
    writeln!(out)?;
    Ok(out.flush()?)
}

/// For a text that wraps itself to a width, which it is given only on a terminal.
pub(crate) fn print_wrapped(text: &impl std::fmt::Display) -> anyhow::Result<()> {
    match rustix::termios::tcgetwinsize(std::io::stdout()).map(|size| usize::from(size.ws_col)) {
        Ok(width @ 1..) => print_text(&format_args!("{text:width$}")),
        _ => print_text(text),
    }
}

pub(crate) fn print_text(text: &impl std::fmt::Display) -> anyhow::Result<()> {
    Ok(std::io::stdout().write_all(printable(&text.to_string()).as_bytes())?)
}

/// Text that a terminal shows and does not obey. Errors and names come from workers and from files.
pub(crate) fn printable(text: &str) -> Cow<'_, str> {
    let is_command = |c: char| c.is_control() && c != '\n' && c != '\t';
    if !text.contains(is_command) {
        return text.into();
    }
    let shown =
        |c: char| if is_command(c) { c.escape_default().to_string() } else { c.to_string() };
    text.chars().map(shown).collect()
}

/// As a shell needs it.
pub(crate) fn quoted(text: &str) -> String {
    shlex::try_quote(text).map_or_else(|_| text.to_owned(), Into::into)
}

/// A CSV cell that a spreadsheet shows as text, however it begins.
pub(crate) fn never_a_formula(text: &str) -> Cow<'_, str> {
    let is_formula = text.starts_with(['=', '+', '-', '@', '\t', '\r']);
    if is_formula { format!("'{text}").into() } else { text.into() }
}
