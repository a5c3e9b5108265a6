//! The campaign, its plan, task identity and outcomes.

mod address;
mod evaluation;
mod id;
mod outcome;
mod row;
mod task;

pub use bakeoff_data as data;
pub use bakeoff_learn as learn;

pub use address::{Address, Axis};
pub use evaluation::{Evaluation, Protocol};
pub use id::{ContentHash, DatasetId, ParseIdError, TaskId};
pub use outcome::{Curves, Facts, Fold, Outcome, Scored, Status, Times};
pub use row::Row;
pub use task::{ModelDef, Origin, Python, Task};

/// Raised whenever the same task would give another result.
pub const NUMERICS: u32 = 1;
