//! The way back from resolved campaigns to one spec.

use std::path::PathBuf;

use super::{FileSource, Resolved};
use crate::spec::MAX_NAME_CHARS;
use crate::{CampaignSpec, DataSpec, NamedModel};

impl Resolved {
    /// Every field is named here, so that a new key cannot be left out of `bakeoff extract`.
    pub(in crate::campaign) fn into_spec(
        self,
        path_of: &mut dyn FnMut(&str) -> PathBuf,
    ) -> CampaignSpec {
        let Self {
            name,
            seed,
            repetitions,
            task_timeout,
            evaluation,
            bayes_error,
            keep_predictions,
            stop,
            ladder,
            costs,
            measures,
            models,
            sweeps,
            files,
            skipped: _,
        } = self;
        let data = |FileSource { name, scale, .. }| {
            let mut data = DataSpec::file(path_of(&name));
            (data.name, data.scale) = (Some(name), scale);
            data
        };
        CampaignSpec {
            // Merging joins names, and may pass the limit.
            name: name.chars().take(MAX_NAME_CHARS).collect(),
            seed,
            repetitions,
            task_timeout,
            evaluation,
            bayes_error,
            keep_predictions,
            stop,
            stops_hopeless: ladder.is_some(),
            costs,
            measures,
            models: models.iter().map(|model| NamedModel::clone(model).into()).collect(),
            sweeps,
            data: files.into_iter().map(data).collect(),
            folder: PathBuf::new(),
        }
    }

    /// The smallest campaign that has the tasks of both, if one does. They have been merged, so a
    /// name means one model or measure.
    pub(in crate::campaign) fn joined(mut self, other: &Self) -> Option<Self> {
        let Self { name, task_timeout, bayes_error, keep_predictions, skipped, .. } = self.clone();
        let Self { repetitions, measures, models, sweeps, files, .. } = self.clone();
        #[rustfmt::skip]
        let but_for_what_may_differ = Self {
            name, task_timeout, bayes_error, keep_predictions, skipped,
            repetitions, measures, models, sweeps, files,
            ..other.clone()
        };
        if but_for_what_may_differ != self {
            return None;
        }
        self.repetitions = self.repetitions.max(other.repetitions);
        for measure in &other.measures {
            if self.measures.iter().all(|own| own.name != measure.name) {
                self.measures.push(measure.clone());
            }
        }
        for model in &other.models {
            if !self.models.contains(model) {
                self.models.push(model.clone());
            }
        }
        for sweep in &other.sweeps {
            match self.sweeps.iter_mut().find(|own| own.name == sweep.name) {
                Some(own) => *own = own.joined(sweep)?,
                None => self.sweeps.push(sweep.clone()),
            }
        }
        for file in &other.files {
            match self.files.iter().find(|own| own.name == file.name) {
                Some(own) if own.supplement != file.supplement => return None,
                Some(_) => {}
                None => self.files.push(file.clone()),
            }
        }
        // An ensemble blends the models of its own campaign, and one file would give it the rest too.
        let models = self.models.clone();
        self.fill_ensembles();
        (self.models == models).then_some(self)
    }

    pub(in crate::campaign) fn tasks(&self) -> u64 {
        self.blocks().iter().fold(0, |tasks, block| tasks.saturating_add(block.tasks()))
    }
}
