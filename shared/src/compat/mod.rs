//! Released items that today's code has outgrown, as adapters over it. Nothing of ours calls them.

mod outcome;
mod row;
mod task;

pub use outcome::{Fold, Outcome, Scored};
pub use row::Row;
pub(crate) use task::Models;
pub use task::{ModelDef, Python, Task};
