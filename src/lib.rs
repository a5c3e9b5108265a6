//! Which classifier should I use, under which conditions, at what cost, and is the difference real?
//!
//! Describe a campaign, run it into a database, and read the results:
//!
//! ```
//! use bakeoff::{Axis, CampaignSpec, Control, Measure, Run, SweepSpec};
//!
//! let sweep = SweepSpec::new("noise").axis(Axis::Noise, [0.0, 20.0]);
//! let campaign = CampaignSpec::new("demo").sweep(sweep).models(["nb", "majority"]).repetitions(5);
//! let (folder, mut control) = (tempfile::tempdir()?, Control::new());
//! let mut results = Run::new(campaign.build()?, folder.path().join("demo.db")).wait(&mut control)?;
//! let ranking = results.ranking(Measure::BALANCED_ACCURACY, &mut control)?;
//! assert_eq!(ranking.leader().map(|model| model.name()), Some("nb"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Describe a campaign in code | [`CampaignSpec`], with [`SweepSpec`] and [`DataSpec`] |
//! | Read one from TOML | [`Campaign::load`] |
//! | Do either for a suite, or for data on OpenML or PMLB | [`build`], [`load`] |
//! | Define a model | [`PipelineSpec`], named by [`NamedModel`] |
//! | Run or resume, within a budget if need be; or estimate the cost | [`Run`] |
//! | Watch, cancel, or limit the threads | [`Control`] |
//! | Read scores, predictions and the report | [`Results`] |
//! | Choose the best model, or fit one of your choice | [`Results::fit`], [`Results::refit`] |
//! | Save it, load it, and predict new rows | [`FittedModel`] |
//!
//! The library never prints, exits or handles a signal. It logs through `tracing`, which is silent
//! until the program installs a subscriber. The `bakeoff` command is built on it.

mod analyse;
mod control;
mod costs;
mod download;
mod draft;
mod ensemble;
mod error;
mod estimate;
mod extract;
mod fit;
mod level;
mod load;
mod model;
mod own_measures;
mod predictions;
mod recompute;
mod results;
mod run;
mod verify;

pub use bakeoff_analysis::{Findings, RankedModel, Ranking, Report};
pub use bakeoff_coordinator::{RunStatus, RunningTask, Snapshot, WaitReason, WaitingModel};
pub use bakeoff_shared::data::{
    Credit, FileOptions, KeptColumn, Keys, ReadError, ReadErrorKind, Summary, Values, Vocabulary,
};
pub use bakeoff_shared::learn::{
    Basis, ClassWeights, CostTable, Direction, LearnerSpec, Measure, MeasureValues, Method, Needs,
    ParamError, Params, PipelineSpec, Prediction, PythonClass, Scores, SearchSpec, Setting,
    StepKind, Threshold, Value,
};
pub use bakeoff_shared::{
    Axis, AxisValues, Campaign, CampaignError, CampaignSpec, ContentHash, DataKind, DataSpec,
    DatasetId, Evaluation, FoldPredictions, FoldRow, Loaded, LoadedFile, ModelChoice, NamedModel,
    OwnMeasure, Phase, Protocol, SkippedFile, SpecError, Status, Stop, SweepSpec, TaskRow, Times,
};
pub use bakeoff_store::{Counts, Journal, StoreError};
pub use bakeoff_worker::WorkerError;
pub use tokio_util::sync::CancellationToken;

pub use control::{Control, Event, Resumption};
#[doc(hidden)]
pub use draft::Draft;
pub use error::Error;
pub use estimate::Estimate;
pub use extract::Extraction;
pub use fit::{CandidateSearch, Choice, ClassThreshold, Expectation, FitOptions, MemberShare};
pub use load::{build, load};
pub use model::{
    FittedModel, Member, ModelRecipe, PredictOptions, PredictedRows, PredictionSummary,
    TrainingRecord,
};
pub use own_measures::OwnMeasures;
pub use predictions::{Selection, TaskPredictions};
pub use results::Results;
pub use run::{Ports, Run, Running};
pub use verify::{Difference, PythonVerification, Verification};

type Result<T, E = Error> = std::result::Result<T, E>;
