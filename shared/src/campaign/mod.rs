//! A campaign that is known to be valid, and the ways to get one.
//!
//! ```text
//! TOML ─▶ Outline ─▶ CampaignSpec ─▶ Resolved ─▶ Campaign
//!                    code ─┘  database ─┘
//! ```
//!
//! A database stores the [`Resolved`] form beside the text, so that no later rule or built-in name
//! can change what a stored campaign means.

mod classes;
mod costs;
mod document;
mod error;
mod evaluation;
mod file;
mod file_options;
mod listed;
mod measure;
mod misplaced;
mod model;
mod outline;
mod parameter;
mod parts;
mod resolved;
mod skipped;
mod stop;
mod sweep;
mod syntax;
mod union;
mod units;
mod waits;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use bakeoff_data::Credit;
use bakeoff_learn::{CostTable, Costs};
pub use document::{Attachments, Document};
pub use error::CampaignError;
use error::Problem;
use outline::Outline;
pub(crate) use parameter::FORMS;
pub use parts::Part;
pub(crate) use resolved::FileSource;
use resolved::Resolved;

use crate::spec::{Located, declare_all};
use crate::suite::Tables;
use crate::{
    CampaignSpec, ContentHash, DeclaredMeasure, Evaluation, FileInfo, LoadedFile, NamedModel, Plan,
    Protocol, Race, SkippedFile, Spool, Stop, SuiteReader, SupplementInfo,
};

/// Data sets × repetitions × models, checked and planned. [`CampaignSpec::build`] and
/// [`Campaign::load`] make one.
#[derive(Clone, Debug)]
pub struct Campaign {
    name: String,
    documents: Vec<Document>,
    task_timeout: Option<Duration>,
    models: Vec<Arc<NamedModel>>,
    plan: Plan,
    /// By source.
    units: BTreeMap<String, usize>,
    cost_table: Option<CostTable>,
    /// By source.
    costs: BTreeMap<String, Arc<Costs>>,
    own_measures: Vec<DeclaredMeasure>,
    is_stored: bool,
    warnings: Vec<String>,
    skipped: Vec<SkippedFile>,
    /// The tables of a suite that was just read.
    spool: Option<Arc<Spool>>,
    pub(crate) compat: crate::compat::Models,
}

/// A campaign that was just made, with the tables that it names.
#[derive(Debug)]
pub struct Loaded {
    pub campaign: Campaign,
    pub files: Vec<LoadedFile>,
}

impl Campaign {
    /// Checks the TOML in `text` and reads the files that it names, from `folder`. Errors call it
    /// `label`, which also names a campaign that has no `name`.
    ///
    /// Every file must be readable, and all are kept in memory. For a suite, use `bakeoff::load`.
    pub fn load(text: &str, label: &str, folder: &Path) -> Result<Loaded, CampaignError> {
        Self::load_with(text, label, folder, None)
    }

    #[doc(hidden)]
    pub fn load_with(
        text: &str,
        label: &str,
        folder: &Path,
        suite: Option<&SuiteReader>,
    ) -> Result<Loaded, CampaignError> {
        let load = || {
            let stem = Path::new(label).file_stem().map(|stem| stem.to_string_lossy());
            let read_python = |path: &str| model::read_python(&folder.join(path));
            let Outline { mut spec, spans, warnings } =
                Outline::parse(text, stem.as_deref(), &read_python)?;
            spec.folder = folder.to_owned();
            let mut loaded =
                Self::build(spec, text.to_owned(), suite).map_err(|error| spans.locate(error))?;
            let show = |warning: Problem| warning.in_text(label, text).to_string();
            loaded.campaign.warnings.splice(..0, warnings.into_iter().map(show));
            Ok(loaded)
        };
        load().map_err(|problem: Problem| problem.in_text(label, text))
    }

    pub(crate) fn build(
        mut spec: CampaignSpec,
        text: String,
        suite: Option<&SuiteReader>,
    ) -> Result<Loaded, Located> {
        let models = spec.check()?;
        let Tables { sources, in_memory, spool, skipped } =
            Tables::read(std::mem::take(&mut spec.data), &spec.folder, suite)?;
        let ladder = spec.stops_hopeless.then(|| stop::ladder(&spec, &in_memory)).transpose()?;
        let resolved = Resolved::new(spec, models, sources, skipped, ladder)?;
        let unused = resolved.unused_resampling();
        let mut campaign = Self { spool: spool.map(Arc::new), ..Self::new(text, resolved) };
        campaign.warnings = unused.into_iter().chain(campaign.long_waits()).collect();
        if campaign.cost_table.is_some() && campaign.evaluation().protocol == Protocol::Prequential
        {
            let warning = "a stream has no training rows to choose a threshold on, so each model \
                keeps its own rule, and the costs only score it";
            campaign.warnings.push(warning.to_owned());
        }
        Ok(Loaded { campaign, files: in_memory })
    }

    /// Rebuilds a stored campaign. Several documents give the union of their tasks.
    pub fn from_documents(documents: Vec<Document>) -> Result<Self, CampaignError> {
        let mut parts: Vec<Self> = Vec::new();
        for document in documents {
            let part = Self::new(document.text.clone(), document.resolved()?);
            if !parts.iter().any(|known| known.documents == part.documents) {
                parts.push(part);
            }
        }
        let union = Self::union(parts)
            .map_err(|problem| problem.in_text("cannot join the campaigns", ""))?;
        Ok(Self { is_stored: true, ..union })
    }

    fn new(text: String, resolved: Resolved) -> Self {
        let plan = Plan::new(resolved.evaluation, resolved.blocks(), resolved.rule());
        let costs = resolved.costs.clone();
        let campaign = Self {
            name: resolved.name.clone(),
            task_timeout: resolved.task_timeout,
            models: resolved.models.clone(),
            units: units::number(&plan),
            plan,
            warnings: Vec::new(),
            skipped: resolved.skipped.clone(),
            spool: None,
            // A new campaign's have been checked. A damaged one goes without them.
            own_measures: declare_all(&resolved.measures).unwrap_or_default(),
            is_stored: false,
            documents: vec![Document::new(text, resolved)],
            cost_table: None,
            costs: BTreeMap::new(),
            compat: Default::default(),
        };
        campaign.with_exact_costs(costs)
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// What a database stores of it. A merged campaign has several.
    pub fn documents(&self) -> &[Document] {
        &self.documents
    }

    pub fn evaluation(&self) -> &Evaluation {
        self.plan.evaluation()
    }

    /// The campaign's own, unless the source comes with its splits.
    pub fn evaluation_of(&self, source: &str) -> Evaluation {
        self.evaluation().with_given_folds(self.supplement_of(source).given_folds())
    }

    pub fn task_timeout(&self) -> Option<Duration> {
        self.task_timeout
    }

    /// `None` if every repetition is run.
    pub fn stop(&self) -> Option<Stop> {
        self.race().map(Race::stop)
    }

    #[doc(hidden)]
    pub fn race(&self) -> Option<&Race> {
        self.plan.race()
    }

    /// In the order in which they are listed.
    pub fn named_models(&self) -> &[Arc<NamedModel>] {
        &self.models
    }

    pub fn named_model(&self, name: &str) -> Option<&Arc<NamedModel>> {
        self.models.iter().find(|model| model.name == name)
    }

    /// The names of its sweeps and files, in alphabetical order.
    pub fn sources(&self) -> impl Iterator<Item = &str> {
        self.units.keys().map(String::as_str)
    }

    /// `None` if `source` is a sweep.
    pub fn file(&self, source: &str) -> Option<&FileInfo> {
        self.plan.file(source).map(|file| &file.info)
    }

    /// The hash under which a file's [`Provenance`](bakeoff_data::Provenance) is stored. A database
    /// of format 1 has none.
    #[doc(hidden)]
    pub fn provenance_of(&self, source: &str) -> Option<ContentHash> {
        self.plan.file(source)?.provenance
    }

    /// What is the same for every reading of a file.
    #[doc(hidden)]
    pub fn original_of(&self, source: &str) -> Option<&str> {
        self.plan.file(source)?.original.as_deref()
    }

    /// Whose a file is, if it came from a public repository.
    pub fn credit_of(&self, source: &str) -> Option<&Credit> {
        self.plan.file(source)?.credit.as_ref()
    }

    #[doc(hidden)]
    pub fn spool(&self) -> Option<&Spool> {
        self.spool.as_deref()
    }

    /// For a run whose database has the files, so that the spool's room is given back.
    #[doc(hidden)]
    #[must_use]
    pub fn without_spool(&self) -> Self {
        Self { spool: None, ..self.clone() }
    }

    /// As [`Self::provenance_of`], for its [`Schema`](bakeoff_data::Schema).
    #[doc(hidden)]
    pub fn schema_of(&self, source: &str) -> Option<ContentHash> {
        self.plan.file(source)?.schema
    }

    /// Whether a file's numbers are standardised for a model that names no `scale` step.
    #[doc(hidden)]
    pub fn scales(&self, source: &str) -> bool {
        self.plan.file(source).is_some_and(|file| file.scale)
    }

    /// The seed of the campaign that brought this source.
    #[doc(hidden)]
    pub fn seed_of(&self, source: &str) -> Option<u64> {
        self.plan.blocks().find(|block| block.source == source).map(|block| block.seed)
    }

    /// Empty for a sweep.
    #[doc(hidden)]
    pub fn supplement_of(&self, source: &str) -> SupplementInfo {
        self.plan.file(source).map(|file| file.supplement).unwrap_or_default()
    }

    /// Whether some task of the model needs more of a file than its data set.
    #[doc(hidden)]
    pub fn needs_supplement(&self, model: &NamedModel) -> bool {
        self.plan.blocks().any(|block| block.supplement(model).is_some())
    }

    /// Sources that were read from one file share this number, whatever each drops or scales.
    #[doc(hidden)]
    pub fn unit_of(&self, source: &str) -> usize {
        self.units.get(source).copied().unwrap_or(usize::MAX)
    }

    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// What the text says to no effect, each with its line, and then what will take very long.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}
