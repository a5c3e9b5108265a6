//! Follows a recipe: fits each member on all of a file's rows.

use std::path::Path;
use std::sync::Arc;

use bakeoff_execute::{FittedMember, TaskFiles, WholeFile};
use bakeoff_shared::data::{Dataset, Schema, Supplement, read_file};
use bakeoff_shared::learn::{self, Model, Seed};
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
        let (campaign, source) = (self.campaign(), &recipe.source);
        if campaign.sources().all(|known| known != source) {
            return Err(Error::UnknownSource(source.clone()));
        }
        let stored = campaign.file(source).zip(self.read(|reader| reader.schema(source))?);
        let (info, schema) = stored.ok_or_else(|| Error::NoSchema(source.clone()))?;
        let record = TrainingRecord {
            content: info.content,
            supplement: campaign.supplement_of(source).hash(),
            rows: info.rows,
            options: schema.options().clone(),
            scale: campaign.scales(source),
            ordered: campaign.evaluation().protocol == Protocol::TimeOrdered,
            numerics: recipe.numerics(),
        };
        let dataset = self.read(|reader| reader.file(record.content))?;
        let supplement = record.supplement.map(|hash| self.read(|reader| reader.supplement(hash)));
        let supplement = supplement.transpose()?.unwrap_or_default();
        let mut file = TrainingFile { dataset, supplement, schema, record };
        if file.supplement.test_rows.is_some() || file.supplement.splits.is_some() {
            file.identify();
        }
        recipe.fit(file, python, control)
    }
}

impl ModelRecipe {
    /// Follows a fitted model's recipe again, on a data file that is read as its own was. The same
    /// rows give the same model, bit for bit, and any others draw a warning. `python` is as for
    /// [`Results::refit`].
    pub fn refit(
        &self,
        data: impl AsRef<Path>,
        python: Option<&Path>,
        control: &mut Control,
    ) -> Result<FittedModel> {
        let unused = || Error::Fit("the recipe does not say how to read a file".to_owned());
        let before = self.training.as_ref().ok_or_else(unused)?;
        // A stranger's recipe must not name other files to read.
        let mut options = before.options.clone();
        options.test = None;
        let (dataset, summary) = read_file(data.as_ref(), &options)?;
        let (supplement, schema) = summary.into_supplement_and_schema();
        let schema = schema.ok_or_else(|| Error::NoSchema(self.source.clone()))?;
        let record = TrainingRecord { options, numerics: self.numerics(), ..before.clone() };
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
        self.fit(file, python, control)
    }

    fn fit(
        &self,
        file: TrainingFile,
        python: Option<&Path>,
        control: &mut Control,
    ) -> Result<FittedModel> {
        self.check_weights().map_err(Error::Fit)?;
        let TrainingFile { dataset, supplement, mut schema, record } = file;
        let files =
            TaskFiles { dataset: Some(Arc::new(dataset)), supplement: Some(Arc::new(supplement)) };
        let whole = WholeFile::new(files, record.scale, record.ordered, Seed(self.seed));
        let (whole, count) =
            (&whole.map_err(|error| Error::Fit(error.to_string()))?, self.members.len());
        let fit = |at: usize, context: &_| {
            let NamedModel { name, pipeline, .. } = &self.members[at].model;
            let fitted = (pipeline.clone().checked().map_err(learn::Error::from))
                .and_then(|spec| FittedMember::fit(&spec, whole, python, context))
                .and_then(|fitted| averageable(fitted, count));
            fitted.map_err(|error| match error {
                learn::Error::Cancelled => error,
                _ => learn::Error::Failed(format!("`{name}`: {error}")),
            })
        };
        let members =
            control.work(|context| context.map(count, || (), |(), at| fit(at, context)))?;
        let members = members.map_err(|error| match error {
            learn::Error::Cancelled => {
                Error::Cancelled { pending: count as u64, total: count as u64 }
            }
            _ => Error::Fit(error.to_string()),
        })?;

        for (member, fitted) in self.members.iter().zip(&members) {
            if !fitted.pipeline.converged() {
                let name = &member.model.name;
                control.tell(Event::Warning(&format!("`{name}` stopped at its cap on steps")));
            }
        }
        if !self.members.iter().any(|member| member.model.pipeline.uses_dates()) {
            schema.forget_dates();
        }
        if members.iter().all(|member| member.facts.reads_text) {
            schema.forget_texts();
        }
        Ok(FittedModel { recipe: Self { training: Some(record), ..self.clone() }, schema, members })
    }
}

/// Refuses one of `count` members whose answers could not be averaged with the others'.
fn averageable(member: FittedMember, count: usize) -> learn::Result<FittedMember> {
    if count > 1 && !member.facts.gives_probabilities {
        return Err(learn::Error::failed(
            "it gives no probabilities to average; give it a `calibrate` step",
        ));
    }
    Ok(member)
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
