//! The campaign, its plan, task identity and outcomes.

mod evaluation;
mod outcome;
mod row;
mod task;

pub use bakeoff_data as data;
pub use bakeoff_learn as learn;

pub use evaluation::{Evaluation, Protocol};
pub use outcome::{Curves, Facts, Fold, Outcome, Scored, Status, Times};
pub use row::Row;
pub use task::{Axis, ContentHash, DatasetId, ModelDef, Origin, Python, Task, TaskId};

/// Raised whenever the same task would give another result.
pub const NUMERICS: u32 = 1;
