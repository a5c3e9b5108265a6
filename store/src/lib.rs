//! The SQLite file that holds a campaign and everything that was done for it. No SQL lives outside
//! this crate.

mod adopt;
mod columns;
mod commit;
mod compat;
mod digest;
mod error;
mod file;
mod libraries;
mod lock;
mod measures;
mod merge;
mod numerics;
mod own_measures;
mod patience;
mod predictions;
mod reader;
mod record;
mod rounds;
mod rows;
mod schema;
mod store;
mod verify;

pub use adopt::Adopted;
pub use columns::{ColumnType, ColumnValue, RESULT_COLUMNS, export_columns};
pub use commit::{Tally, Write};
pub use compat::*;
pub use error::StoreError;
pub use file::{Journal, is_database};
pub use libraries::Libraries;
pub use merge::merge;
pub use own_measures::{TaskValues, is_column};
pub use predictions::{PredictionShape, PredictionSources};
pub use reader::{Counts, Reader};
pub use record::CompletedTask;
pub use rounds::Decision;
pub use store::{Backlog, Store};
pub use verify::{Sample, StoredRow};

type Result<T, E = StoreError> = std::result::Result<T, E>;

/// Files and predictions are stored in parts of this size, so that none is read or sent whole.
const PART_BYTES: usize = 1 << 20;
