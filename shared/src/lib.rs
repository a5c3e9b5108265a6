//! The campaign, its plan, task identity and outcomes.

mod address;
mod campaign;
mod compat;
mod evaluation;
mod id;
mod identity;
mod outcome;
mod plan;
mod predictions;
mod presets;
mod row;
mod task;

pub use bakeoff_data as data;
pub use bakeoff_learn as learn;

pub use address::{Address, Axis};
pub use campaign::{Attachments, Campaign, CampaignError, Document, FileInfo, Loaded, LoadedFile};
pub use compat::*;
pub use evaluation::{Evaluation, Protocol};
pub use id::{ContentHash, DatasetId, ParseIdError, TaskId};
pub use outcome::{Curves, Facts, Fold, Outcome, Scored, Status, Times};
pub use plan::Plan;
pub use predictions::FoldPredictions;
pub use presets::{PRESETS, preset};
pub use row::{DataKind, FoldRow, TaskRow};
pub use task::{ModelDef, Origin, Python, Task};

/// Raised whenever the same task would give another result.
pub const NUMERICS: u32 = 1;
