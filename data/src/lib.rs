//! Data sets: the generator, the overlap measure and the file readers.

mod compat;
mod dataset;
mod files;
mod generator;
mod lanes;
mod overlap;
mod recipe;
mod splits;
mod stop;
mod stored;
mod supplement;
mod vocabulary;

pub use compat::{ReadOptions, read};
pub use dataset::{Column, Dataset, MAX_CELLS};
#[doc(hidden)]
pub use files::panic_means_damage;
pub use files::{
    Credit, FileOptions, KeptColumn, NewRows, NewRowsSummary, Provenance, ReadError, ReadErrorKind,
    Schema, Snapshot, Summary, TextCells, Truth, Values, checksum, find_class, read_columns,
    read_file, table_name,
};
pub use generator::{BayesError, Population};
pub use overlap::{r_value, r_value_is_affordable, r_value_until};
pub use recipe::{Recipe, RecipeError};
pub use splits::{GivenSplits, SplitCount};
pub use stop::Stopped;
pub use stored::StoredError;
pub use supplement::{DateColumn, Supplement, TextColumn};
pub use vocabulary::{Keys, Vocabulary};
