//! A campaign as its author describes it, whether in TOML, in flags or in code.

mod check;
mod data;
mod error;
mod file_names;
pub(crate) mod glob;
mod measure;
mod model;
mod print;
mod sweep;
mod wording;

use std::path::PathBuf;
use std::time::Duration;

pub(crate) use check::{MAX_MODELS, MAX_NAME_CHARS, MAX_SEED, checked_name};
pub(crate) use data::Input;
pub use data::{DataSpec, FileInfo, LoadedFile};
pub use error::SpecError;
pub(crate) use error::{Located, Place};
pub use file_names::{FileNames, PythonFiles};
pub(crate) use measure::declare_all;
pub use measure::{DeclaredMeasure, OwnMeasure};
pub use model::ModelChoice;
pub(crate) use model::{builtin, builtin_names, label, split_settings, with_settings};
pub(crate) use sweep::MAX_STEPS;
pub use sweep::{AxisValues, SweepSpec};

use bakeoff_learn::CostTable;

use crate::{Campaign, Evaluation, Loaded, Stop, SuiteReader};

/// Data sets × repetitions × models, not yet checked. The fields are the keys of a campaign file.
///
/// ```
/// use bakeoff_shared::{Axis, CampaignSpec, SweepSpec};
///
/// let spec = CampaignSpec::new("demo")
///     .sweep(SweepSpec::new("noise").axis(Axis::Noise, [0.0, 20.0]))
///     .models(["nb", "logistic[C=0.1]"])
///     .repetitions(3);
/// assert_eq!(spec.build()?.campaign.plan().tasks(), 12);
/// # Ok::<(), bakeoff_shared::SpecError>(())
/// ```
#[derive(Debug)]
#[non_exhaustive]
pub struct CampaignSpec {
    pub name: String,
    pub seed: u64,
    pub repetitions: u32,
    pub task_timeout: Option<Duration>,
    pub evaluation: Evaluation,
    /// Whether to find the Bayes error and the regret on generated data.
    pub bayes_error: bool,
    /// Whether to store predictions. By default they are stored for files, and for sweeps only
    /// where there are `measures`.
    pub keep_predictions: Option<bool>,
    /// With one, `repetitions` is a ceiling.
    pub stop: Option<Stop>,
    /// Whether the models of its one file first run on samples of it, and the hopeless ones stop
    /// there. They should be listed from cheap to dear. In TOML, `[stop] until = "hopeless"`.
    pub stops_hopeless: bool,
    /// With them, each model gets the decision rule that costs least, and is scored by its cost.
    pub costs: Option<CostTable>,
    /// Computed from the predictions, once the tasks have run.
    pub measures: Vec<OwnMeasure>,
    pub models: Vec<ModelChoice>,
    pub sweeps: Vec<SweepSpec>,
    pub data: Vec<DataSpec>,
    /// The folder that relative paths start from; by default, the working one.
    pub folder: PathBuf,
}

impl CampaignSpec {
    /// A campaign with no data and no models yet, one repetition, and the default hold-out.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            seed: 42,
            repetitions: 1,
            task_timeout: None,
            evaluation: Evaluation::default(),
            bayes_error: true,
            keep_predictions: None,
            stop: None,
            stops_hopeless: false,
            costs: None,
            measures: Vec::new(),
            models: Vec::new(),
            sweeps: Vec::new(),
            data: Vec::new(),
            folder: PathBuf::new(),
        }
    }

    /// Adds models, by their names or as [`NamedModel`](crate::NamedModel)s.
    #[must_use]
    pub fn models(mut self, models: impl IntoIterator<Item = impl Into<ModelChoice>>) -> Self {
        self.models.extend(models.into_iter().map(Into::into));
        self
    }

    /// Adds generated data sets.
    #[must_use]
    pub fn sweep(mut self, sweep: SweepSpec) -> Self {
        self.sweeps.push(sweep);
        self
    }

    /// Adds a table, or the files that a glob matches.
    #[must_use]
    pub fn data(mut self, data: DataSpec) -> Self {
        self.data.push(data);
        self
    }

    #[must_use]
    pub fn repetitions(self, repetitions: u32) -> Self {
        Self { repetitions, ..self }
    }

    #[must_use]
    pub fn evaluation(self, evaluation: Evaluation) -> Self {
        Self { evaluation, ..self }
    }

    #[must_use]
    pub fn stop(self, stop: Stop) -> Self {
        Self { stop: Some(stop), ..self }
    }

    #[must_use]
    pub fn costs(self, costs: CostTable) -> Self {
        Self { costs: Some(costs), ..self }
    }

    /// Adds a measure of your own.
    #[must_use]
    pub fn measure(mut self, measure: OwnMeasure) -> Self {
        self.measures.push(measure);
        self
    }

    /// Checks the campaign, reads its data, and plans its tasks.
    pub fn build(self) -> Result<Loaded, SpecError> {
        self.build_with(None)
    }

    #[doc(hidden)]
    pub fn build_with(self, suite: Option<&SuiteReader>) -> Result<Loaded, SpecError> {
        let text = self.to_toml()?;
        Campaign::build(self, text, suite).map_err(|(_, error)| error)
    }
}
