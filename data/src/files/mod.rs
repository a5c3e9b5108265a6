//! Reads a user's file into a [`Dataset`].
//!
//! Every format becomes a raw table, which keeps the types that the file declares. Everything after
//! that is shared, so one table gives one data set, however it was saved. What a file declares
//! beats what we would guess, and each guess goes into the [`Summary`] with the option that undoes it.

mod assemble;
mod cells;
mod column;
mod credit;
mod dates;
mod duplicates;
mod error;
mod features;
mod formats;
mod free_text;
mod levels;
mod message;
mod missing;
mod notes;
mod numbers;
mod numeric;
mod options;
mod provenance;
mod raw;
mod roles;
mod schema;
mod selection;
mod snapshot;
mod split_file;
mod summary;
mod target;
mod test_file;
mod text;
mod units;
mod warnings;
mod weights;

use std::path::{Path, PathBuf};

pub use self::cells::TextCells;
pub use self::credit::Credit;
pub use self::error::{ReadError, ReadErrorKind};
pub use self::formats::memory::Values;
pub use self::formats::{checksum, panic_means_damage};
pub use self::options::FileOptions;
pub use self::provenance::Provenance;
use self::raw::RawTable;
pub use self::schema::{KeptColumn, NewRows, NewRowsSummary, Schema, Truth};
pub use self::snapshot::Snapshot;
pub use self::summary::Summary;
pub use self::target::find_class;
use crate::Dataset;

const STANDARD_INPUT: &str = "-";

/// Reads a file, whose format is told from its content and not from its name.
/// The path `-` is standard input.
pub fn read_file(path: &Path, options: &FileOptions) -> Result<(Dataset, Summary), ReadError> {
    let (bytes, refuse) = (bytes_of(path)?, |refusal| ReadError::new(Some(shown(path)), refusal));
    if snapshot::recognises(&bytes) {
        return snapshot::read(bytes, options).map_err(refuse);
    }
    assemble::dataset(formats::read(bytes, options).map_err(refuse)?, Some(shown(path)), options)
}

fn raw_table(path: &Path, options: &FileOptions) -> Result<RawTable, ReadError> {
    let table = formats::read(bytes_of(path)?, options);
    table.map_err(|refusal| ReadError::new(Some(shown(path)), refusal))
}

fn bytes_of(path: &Path) -> Result<Vec<u8>, ReadError> {
    let bytes = if path == Path::new(STANDARD_INPUT) {
        formats::bytes::of_standard_input()
    } else {
        formats::bytes::of_file(path)
    };
    bytes.map_err(|refusal| ReadError::new(Some(shown(path)), refusal))
}

/// How messages refer to a file.
fn shown(path: &Path) -> &Path {
    if path == Path::new(STANDARD_INPUT) { Path::new("standard input") } else { path }
}

/// Reads named columns as it would a file that declares their types.
///
/// ```
/// use bakeoff_data::{FileOptions, Values, read_columns};
///
/// let left = ["no", "yes", "no"].map(|label| Some(label.to_owned()));
/// let columns = vec![
///     ("age".to_owned(), Values::Numbers(vec![31.0, 45.0, f64::NAN])),
///     ("left".to_owned(), Values::Texts(left.to_vec())),
/// ];
/// let (dataset, _summary) = read_columns(columns, &FileOptions::default())?;
/// assert_eq!(dataset.classes, ["no", "yes"]);
/// # Ok::<(), bakeoff_data::ReadError>(())
/// ```
pub fn read_columns(
    columns: Vec<(String, Values)>,
    options: &FileOptions,
) -> Result<(Dataset, Summary), ReadError> {
    let table = formats::memory::read(columns).map_err(|refusal| ReadError::new(None, refusal))?;
    assemble::dataset(table, None, options)
}

/// A path without the endings of its compression and format: `iris/train.csv.gz` is `iris/train`.
/// The path `-` is `stdin`.
#[doc(hidden)]
pub fn table_name(path: &Path) -> PathBuf {
    if path == Path::new(STANDARD_INPUT) {
        return "stdin".into();
    }
    let bare = path.with_extension("");
    if formats::archive::is_named_as_packed(path) { bare.with_extension("") } else { bare }
}
