//! A campaign with every name looked up and every path followed. Its JSON is stored, so a new field
//! needs a default.

mod unresolve;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use bakeoff_data::Credit;
use bakeoff_learn::{CostTable, LearnerSpec, Threshold};
use serde::{Deserialize, Serialize};

use super::classes::SourceClasses;
use crate::plan::{Block, Cells, MAX_TASKS, PlannedModels};
use crate::spec::{Located, Place, checked_name};
use crate::{
    CampaignSpec, ContentHash, Evaluation, FileInfo, Keep, Ladder, NamedModel, OwnMeasure,
    Protocol, Race, Rule, SkippedFile, SpecError, Stop, SupplementInfo, SweepSpec,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Resolved {
    pub(super) name: String,
    seed: u64,
    repetitions: u32,
    pub(super) task_timeout: Option<Duration>,
    pub(super) evaluation: Evaluation,
    bayes_error: bool,
    keep_predictions: Option<bool>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    stop: Option<Stop>,
    /// By the exact names of the classes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) costs: Option<CostTable>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) measures: Vec<OwnMeasure>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    ladder: Option<Ladder>,
    pub(super) models: Vec<Arc<NamedModel>>,
    sweeps: Vec<SweepSpec>,
    files: Vec<FileSource>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) skipped: Vec<SkippedFile>,
}

/// A table as a source of a campaign.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct FileSource {
    pub(crate) name: String,
    pub(crate) info: FileInfo,
    pub(crate) scale: bool,
    pub(crate) provenance: Option<ContentHash>,
    pub(crate) schema: Option<ContentHash>,
    #[serde(default)]
    pub(crate) supplement: SupplementInfo,
    /// The same for every reading of one file: the checksum of its bytes, or else its path.
    pub(crate) original: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) credit: Option<Credit>,
    /// The hash of how the campaign asked for it.
    #[serde(default)]
    pub(crate) request: Option<ContentHash>,
}

impl Resolved {
    /// `files` has the tables of each of the spec's data entries.
    pub(super) fn new(
        spec: CampaignSpec,
        models: Vec<NamedModel>,
        files: Vec<Vec<FileSource>>,
        skipped: Vec<SkippedFile>,
        ladder: Option<Ladder>,
    ) -> Result<Self, Located> {
        let of_sweeps = (0..spec.sweeps.len()).map(|at| Place::Sweep(at, "name"));
        let of_files = (files.iter().enumerate())
            .flat_map(|(at, tables)| std::iter::repeat_n(Place::Data(at, "path"), tables.len()));
        let places: Vec<_> = of_sweeps.chain(of_files).collect();
        let mut resolved = Self {
            name: spec.name,
            seed: spec.seed,
            repetitions: spec.repetitions,
            task_timeout: spec.task_timeout,
            evaluation: spec.evaluation.without_unused_settings(),
            bayes_error: spec.bayes_error,
            keep_predictions: spec.keep_predictions,
            stop: spec.stop,
            costs: spec.costs,
            measures: spec.measures,
            ladder,
            models: models.into_iter().map(Arc::new).collect(),
            sweeps: spec.sweeps,
            files: files.into_iter().flatten().collect(),
            skipped,
        };
        for (sweep, &place) in resolved.sweeps.iter_mut().zip(&places) {
            sweep.name = checked_name(&sweep.name).map_err(|error| (place, error))?;
        }
        resolved.check_sources(&places)?;
        resolved.settle_models()?;
        Ok(resolved)
    }

    fn settle_models(&mut self) -> Result<(), Located> {
        let classes = SourceClasses::of(self.blocks().iter()).lacking(&self.skipped);
        self.costs = self.costs.as_ref().map(|costs| classes.exact_costs(costs)).transpose()?;
        for (at, model) in self.models.iter_mut().enumerate() {
            let pipeline = &mut Arc::make_mut(model).pipeline;
            classes.respell_class_weights(pipeline).map_err(|error| (Place::Model(at), error))?;
            if self.evaluation.protocol == Protocol::Prequential {
                // A stream has no training rows to choose a threshold on.
                pipeline.cut_point.get_or_insert(Threshold::Own);
            }
            *pipeline = pipeline.clone().under_costs(self.costs.as_ref());
        }
        self.fill_ensembles();
        Ok(())
    }

    /// With the other models as they run, so that a change to any of them changes its id.
    fn fill_ensembles(&mut self) {
        let others = self.models.iter().filter(|model| model.pipeline.members().is_none());
        let members: Vec<_> = others.map(|model| model.pipeline.clone()).collect();
        for model in self.models.iter_mut().filter(|model| model.pipeline.members().is_some()) {
            Arc::make_mut(model).pipeline.learner = LearnerSpec::Ensemble(members.clone());
        }
    }

    /// With `file` in the place of one that was skipped, unless that breaks a rule.
    pub(super) fn with_file_for(&self, skipped: &SkippedFile, file: &FileSource) -> Option<Self> {
        let mut whole = self.clone();
        whole.skipped.retain(|other| other != skipped);
        let absent = whole.skipped.iter().filter(|other| other.place < skipped.place).count();
        let at = skipped.place.checked_sub(absent).filter(|&at| at <= whole.files.len())?;
        whole.files.insert(at, file.clone());
        whole.check_sources(&vec![Place::Whole; whole.sweeps.len() + whole.files.len()]).ok()?;
        // The file may spell a class in a way that no other does.
        whole.settle_models().ok()?;
        Some(whole)
    }

    /// A warning, if the campaign says how to split, and every source has its own splits.
    pub(super) fn unused_resampling(&self) -> Option<String> {
        let are_given = self.files.iter().all(|file| file.supplement.splits.is_some());
        let is_asked =
            self.repetitions > 1 || self.evaluation != self.evaluation.with_given_folds(Some(1));
        (self.sweeps.is_empty() && are_given && is_asked).then(|| {
            "`repetitions`, `protocol` and its settings have no effect, as every data set comes \
             with its own splits"
                .to_owned()
        })
    }

    pub(super) fn rule(&self) -> Option<Rule> {
        let race = self.stop.map(|stop| Race::new(stop, &self.models, self.repetitions));
        race.map(Rule::Race).or_else(|| self.ladder.clone().map(Rule::Ladder))
    }

    /// The tasks of each sweep and then of each file.
    pub(super) fn blocks(&self) -> Vec<Block> {
        let planned = PlannedModels::new(&self.models, &self.evaluation);
        let rungs: Vec<_> = self.ladder.iter().flat_map(Ladder::rungs).collect();
        let block = |source: &str, cells, repetitions: u32, keeps_by_default| Block {
            source: source.to_owned(),
            seed: self.seed,
            repetitions: repetitions + rungs.len() as u32,
            rungs: rungs.clone(),
            evaluation: self.evaluation,
            models: planned.on(&cells),
            cells,
            keep: Keep {
                predictions: self.keep_predictions.unwrap_or(keeps_by_default),
                bayes_error: self.bayes_error,
            },
        };
        let sweeps = (self.sweeps.iter()).map(|sweep| {
            block(
                &sweep.name,
                Cells::Generated(sweep.grid()),
                self.repetitions,
                !self.measures.is_empty(),
            )
        });
        let files = self.files.iter().map(|file| {
            // Rows taken in order, or a test file, would only give the same split again.
            let is_fixed =
                self.evaluation.protocol.is_ordered() || file.supplement.test_rows.is_some();
            let repetitions = if is_fixed { 1 } else { self.repetitions };
            let mut block = block(&file.name, Cells::File(file.clone()), repetitions, true);
            if let Some(given) = file.supplement.splits {
                block.repetitions = given.repeats;
                block.evaluation = self.evaluation.with_given_folds(Some(given.folds));
                block.models = PlannedModels::new(&self.models, &block.evaluation).on(&block.cells);
            }
            block
        });
        sweeps.chain(files).collect()
    }

    /// The rules that need the sources' names and sizes.
    fn check_sources(&self, places: &[Place]) -> Result<(), Located> {
        let mut cut_points = self.models.iter().map(|model| model.pipeline.cut_point);
        let with_cut_point = cut_points.position(|it| it.is_some_and(Threshold::needs_two_classes));
        let (mut names, mut tasks) = (BTreeSet::new(), 0_u64);
        for (block, &place) in self.blocks().into_iter().zip(places) {
            let (source, classes) = (block.source.clone(), block.cells.most_classes());
            tasks = tasks.saturating_add(block.tasks());
            if !names.insert(source.clone()) {
                return Err((place, SpecError::DuplicateSource { name: source }));
            } else if let Some(at) = with_cut_point.filter(|_| classes > 2) {
                let model = self.models[at].name.clone();
                let error = SpecError::CutPointNeedsTwoClasses { model, source, classes };
                return Err((Place::Model(at), error));
            } else if tasks > MAX_TASKS {
                let (cells, repetitions) = (block.cells.count(), block.repetitions);
                let models = self.models.len();
                return Err((
                    place,
                    SpecError::TooManyTasks { source, cells, repetitions, models },
                ));
            }
        }
        Ok(())
    }
}
