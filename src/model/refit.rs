//! Follows a recipe: fits each member on all of a file's rows.

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use bakeoff_execute::{FittedMember, TaskFiles, WholeFile};
use bakeoff_shared::data::{Dataset, Schema, Supplement, read_file};
use bakeoff_shared::learn::{self, Context, Model, Seed};
use bakeoff_shared::{ContentHash, NamedModel, Protocol, SupplementInfo};

use super::{FittedModel, ModelRecipe, TrainingRecord};
use crate::{Control, Error, Event, Result, Results};

/// A file as it was read.
struct TrainingFile {
    dataset: Dataset,
    supplement: Supplement,
    schema: Schema,
    record: TrainingRecord,
}

impl Results {
    /// Fits the recipe's members side by side on every row of its source, which the database holds.
    /// The rows of a test file are no part of those. `python` is the interpreter for members in
    /// Python, which fail without one.
    pub fn refit(
        &self,
        recipe: &ModelRecipe,
        python: Option<&Path>,
        control: &mut Control,
    ) -> Result<FittedModel> {
        Refit::of_source(self, &recipe.source, recipe.seed)?.follow(recipe, python, control)
    }
}

impl FittedModel {
    /// Follows its recipe again, on a data file that is read as its own was. The same rows give the
    /// same model, bit for bit, and any others draw a warning. `python` is as for [`Results::refit`].
    pub fn refit(
        &self,
        data: impl AsRef<Path>,
        python: Option<&Path>,
        control: &mut Control,
    ) -> Result<FittedModel> {
        let never_fitted = || Error::Fit("the recipe does not say how to read a file".to_owned());
        let recipe = &self.recipe;
        let before = recipe.training.as_ref().ok_or_else(never_fitted)?;
        // A stranger's recipe must not name other files to read.
        let mut options = before.options.clone();
        options.test = None;
        let (dataset, summary) = read_file(data.as_ref(), &options)?;
        let (supplement, schema) = summary.into_supplement_and_schema();
        let schema = schema.ok_or_else(|| Error::NoSchema(recipe.source.clone()))?;
        // A calibration and its rule know the classes by their places.
        if recipe.calibration.is_some() && schema.classes() != self.classes() {
            return Err(Error::Fit(format!(
                "the recipe is calibrated for the classes {:?}, and this file has {:?}, which are \
                 others or have other shares; choose a model for it anew",
                self.classes(),
                schema.classes()
            )));
        }
        let record = TrainingRecord { options, numerics: recipe.numerics(), ..before.clone() };
        let mut file = TrainingFile { dataset, supplement, schema, record };
        file.identify();
        if (file.record.content, file.record.supplement) != (before.content, before.supplement) {
            control.tell(Event::Warning(
                "these are not the rows that the recipe was first fitted on, so the model differs",
            ));
        } else if file.record.numerics != before.numerics {
            control.tell(Event::Warning(
                "the recipe was first fitted by a version with other numerics, so the model differs",
            ));
        }
        Refit::new(file, recipe.seed)?.follow(recipe, python, control)
    }
}

/// A file that is ready for members to be fitted on.
pub(crate) struct Refit {
    whole: WholeFile,
    schema: Schema,
    record: TrainingRecord,
    /// By the positions that stored predictions have, which count a test file's rows too.
    pub(crate) groups: Option<Vec<u32>>,
    pub(crate) weights: Option<Vec<f64>>,
    pub(crate) class_sizes: Vec<ClassSize>,
}

/// A class's training rows that weigh anything, and what they weigh together.
#[derive(Clone, Default)]
pub(crate) struct ClassSize {
    pub(crate) rows: usize,
    pub(crate) weight: f64,
}

impl Refit {
    pub(crate) fn of_source(results: &Results, source: &str, seed: u64) -> Result<Self> {
        let campaign = results.campaign();
        if campaign.sources().all(|known| known != source) {
            return Err(Error::UnknownSource(source.to_owned()));
        }
        let stored = campaign.file(source).zip(results.read(|reader| reader.schema(source))?);
        let (info, schema) = stored.ok_or_else(|| Error::NoSchema(source.to_owned()))?;
        let record = TrainingRecord {
            content: info.content,
            supplement: campaign.supplement_of(source).hash(),
            rows: info.rows,
            options: schema.options().clone(),
            scale: campaign.scales(source),
            ordered: campaign.evaluation().protocol == Protocol::TimeOrdered,
            numerics: Vec::new(),
        };
        let dataset = results.read(|reader| reader.file(record.content))?;
        let supplement =
            record.supplement.map(|hash| results.read(|reader| reader.supplement(hash)));
        let supplement = supplement.transpose()?.unwrap_or_default();
        let (groups, weights) = (dataset.groups.clone(), supplement.weights.clone());
        let mut file = TrainingFile { dataset, supplement, schema, record };
        if file.supplement.test_rows.is_some() || file.supplement.splits.is_some() {
            file.identify();
        }
        Ok(Self { groups, weights, ..Self::new(file, seed)? })
    }

    fn new(
        TrainingFile { dataset, supplement, schema, record }: TrainingFile,
        seed: u64,
    ) -> Result<Self> {
        let mut class_sizes = vec![ClassSize::default(); schema.classes().len()];
        for (row, &label) in dataset.labels.iter().enumerate() {
            let weight = supplement.weights.as_ref().and_then(|all| all.get(row)).unwrap_or(&1.0);
            if let Some(size) = class_sizes.get_mut(label as usize) {
                size.rows += usize::from(*weight > 0.0);
                size.weight += weight;
            }
        }
        let files =
            TaskFiles { supplement: Some(Arc::new(supplement)), ..Some(Arc::new(dataset)).into() };
        let whole = WholeFile::new(files, record.scale, record.ordered, Seed(seed));
        let whole = whole.map_err(|error| Error::Fit(error.to_string()))?;
        Ok(Self { whole, schema, record, groups: None, weights: None, class_sizes })
    }

    pub(crate) fn follow(
        self,
        recipe: &ModelRecipe,
        python: Option<&Path>,
        control: &mut Control,
    ) -> Result<FittedModel> {
        recipe.check_weights().map_err(Error::Fit)?;
        recipe.check_classes(self.schema.classes().len()).map_err(Error::Fit)?;
        let jobs: Vec<_> = recipe.members.iter().map(|member| (&member.model, None)).collect();
        let members = self.fit_each(&jobs, python, control)?.into_iter().collect::<Result<_, _>>();
        let model = self.into_model(recipe, members.map_err(Error::Fit)?, control);
        if model.members.len() > 1
            && !model.gives_probabilities()
            && let Some(at) = model.members.iter().position(|it| !it.facts.gives_probabilities)
        {
            let cause = "it gives no probabilities to average; give it a `calibrate` step";
            return Err(Error::Fit(format!("`{}`: {cause}", recipe.members[at].model.name)));
        }
        Ok(model)
    }

    /// Fits the models side by side, each until its own deadline. One that fails says why.
    pub(crate) fn fit_each(
        &self,
        jobs: &[(&NamedModel, Option<Instant>)],
        python: Option<&Path>,
        control: &mut Control,
    ) -> Result<Vec<Result<FittedMember, String>>> {
        let fit = |at: usize, context: &Context| {
            let (NamedModel { name, pipeline, .. }, deadline) = jobs[at];
            let fitted =
                (pipeline.clone().checked().map_err(learn::Error::from)).and_then(|spec| {
                    FittedMember::fit(&spec, &self.whole, python, &context.until(deadline))
                });
            match fitted {
                Err(error @ learn::Error::Cancelled) => Err(error),
                Err(learn::Error::TimedOut) => Ok(Err(format!("`{name}`: time ran out"))),
                other => Ok(other.map_err(|error| format!("`{name}`: {error}"))),
            }
        };
        let fitted =
            control.work(|context| context.map(jobs.len(), || (), |(), at| fit(at, context)))?;
        fitted.map_err(|_| Error::CANCELLED)
    }

    /// `members` are the recipe's, fitted.
    pub(crate) fn into_model(
        self,
        recipe: &ModelRecipe,
        members: Vec<FittedMember>,
        control: &mut Control,
    ) -> FittedModel {
        let Self { mut schema, record, .. } = self;
        for (member, fitted) in recipe.members.iter().zip(&members) {
            if !fitted.pipeline.converged() {
                let name = &member.model.name;
                control.tell(Event::Warning(&format!("`{name}` stopped at its cap on steps")));
            }
        }
        if !recipe.members.iter().any(|member| member.model.pipeline.uses_dates()) {
            schema.forget_dates();
        }
        if members.iter().all(|member| member.facts.reads_text) {
            schema.forget_texts();
        }
        let training = Some(TrainingRecord { numerics: recipe.numerics(), ..record });
        FittedModel { recipe: ModelRecipe { training, ..recipe.clone() }, schema, members }
    }
}

impl TrainingFile {
    /// Leaves out what is only for testing, and hashes the rest.
    fn identify(&mut self) {
        self.schema.remove_test_rows(&mut self.dataset, &mut self.supplement);
        self.supplement.splits = None;
        self.record.content = ContentHash::of(&self.dataset.to_bytes());
        self.record.supplement = SupplementInfo::of(&self.supplement).hash();
        self.record.rows = self.dataset.labels.len();
    }
}
