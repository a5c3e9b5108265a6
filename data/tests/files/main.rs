//! Reads files as users save them, through the public interface.

mod archives;
mod declared;
mod formats;
mod guesses;
mod interface;
mod layouts;
mod long;
mod mistakes;
mod new_rows;
mod properties;
mod roles;
mod spellings;
mod supplements;
mod workbooks;

use std::io::Write;

use bakeoff_data::{Dataset, FileOptions, ReadError, Summary, read_file};

/// `fixtures/make.py` writes the same table in the binary formats.
const CLEAN: &str = "\
age,rate,city,left
31,1250.5,São Paulo,no
45,-0.25,Rio,yes
,3.125,Rio,no
27,7,,no
52,0.1,São Paulo,yes
38,12.75,Rio,no
";

/// Whatever any test reads must also give the same rows again by its own schema.
fn try_read(
    content: impl AsRef<[u8]>,
    options: &FileOptions,
) -> Result<(Dataset, Summary), ReadError> {
    let file = tempfile::NamedTempFile::new().expect("a temporary file");
    std::fs::write(&file, content).expect("room for it");
    let (dataset, summary) = read_file(file.path(), options)?;
    new_rows::assert_schema_gives_the_same(file.path(), &dataset, &summary);
    Ok((dataset, summary))
}

#[track_caller]
fn read_with(content: impl AsRef<[u8]>, options: &FileOptions) -> (Dataset, Summary) {
    let shown = String::from_utf8_lossy(content.as_ref()).into_owned();
    try_read(content, options).unwrap_or_else(|error| panic!("{error}\n{shown}"))
}

fn dataset(content: impl AsRef<[u8]>) -> Dataset {
    read_with(content, &FileOptions::default()).0
}

/// Compares the stored bytes, as they are a file's identity.
#[track_caller]
fn assert_same(found: &Dataset, expected: &Dataset) {
    assert!(found.to_bytes() == expected.to_bytes(), "{found:#?}\nis not\n{expected:#?}");
}

#[track_caller]
fn assert_refused(content: impl AsRef<[u8]>, options: &FileOptions, phrases: &[&str]) {
    let message = try_read(content, options).expect_err("it should be refused").to_string();
    assert!(phrases.iter().all(|phrase| message.contains(phrase)), "{phrases:?} in {message}");
}

/// Asserts that the summary or a warning holds `phrase`.
#[track_caller]
fn assert_says(summary: &Summary, phrase: &str) {
    let said = format!("{summary}\n{}", summary.warnings.join("\n"));
    assert!(said.contains(phrase), "no {phrase:?} in\n{said}");
}

fn column(dataset: &Dataset, index: usize) -> Vec<f64> {
    dataset.features.column(index).to_vec()
}

fn names(dataset: &Dataset) -> Vec<&str> {
    dataset.columns.iter().map(|column| column.name.as_str()).collect()
}

#[track_caller]
fn categories(dataset: &Dataset, index: usize) -> &[String] {
    dataset.columns[index].categories.as_deref().expect("a categorical column")
}

fn zipped(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, content) in files {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).expect("a new name");
        archive.write_all(content).expect("room for it");
    }
    archive.finish().expect("a whole archive").into_inner()
}

/// Options with some fields set, each converted with `into`.
macro_rules! options {
    ($($field:ident: $value:expr),* $(,)?) => {
        &{
            #[allow(unused_mut)]
            let mut options = bakeoff_data::FileOptions::default();
            $(options.$field = $value.into();)*
            options
        }
    };
}
use options;

fn text(text: &str) -> String {
    text.to_owned()
}
