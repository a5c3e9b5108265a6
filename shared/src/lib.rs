//! The campaign, its plan, task identity and outcomes.

mod address;
mod campaign;
mod compat;
mod evaluation;
mod id;
mod identity;
mod machine;
mod outcome;
mod plan;
mod predictions;
mod presets;
mod row;
mod spec;
mod spelling;
mod stop;
mod suite;
mod supplements;
mod task;

pub use bakeoff_data as data;
pub use bakeoff_learn as learn;

pub use address::{Address, Axis};
pub use campaign::{Attachments, Campaign, CampaignError, Document, Loaded, Part};
pub use compat::*;
pub use evaluation::{Evaluation, Protocol};
pub use id::{ContentHash, DatasetId, ParseIdError, TaskId};
pub use machine::Machine;
pub use outcome::{Curves, FactTimes, Facts, FoldResult, Status, TaskOutcome, TaskResult, Times};
pub use plan::{Contest, Plan, Quota};
pub use predictions::FoldPredictions;
pub use presets::{PRESETS, preset};
pub use row::{DataKind, FoldRow, TaskRow};
pub use spec::{
    AxisValues, CampaignSpec, DataSpec, DeclaredMeasure, FileInfo, FileNames, LoadedFile,
    ModelChoice, OwnMeasure, PythonFiles, SpecError, SweepSpec,
};
pub use stop::{
    CellState, Fate, Interval, Ladder, Race, Rule, Rung, Standing, Stop, Unseen, sequential_p,
};
pub use suite::{Download, Remote, Repository, SkippedFile, Spool, SuiteReader};
pub use supplements::SupplementInfo;
pub use task::{Keep, NamedModel, Origin, Phase, TaskSpec};

/// The version of the arithmetic that all models share: the generator, splits, steps, searches and
/// measures. It is raised whenever they would give the same task another result. A change to one
/// family of models raises only that family's own version.
pub const NUMERICS: u32 = 1;
