//! A database, open for reading.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use bakeoff_analysis::Question;
use bakeoff_shared::learn::{Measure, Needs};
use bakeoff_shared::{Campaign, FoldPredictions, TaskRow};
use bakeoff_store::{Counts, Reader, StoreError, TaskValues};
use roaring::RoaringBitmap;

use crate::{Control, Error, Result};

/// What a campaign has given so far, as of the moment that it was opened. Reading never changes the
/// file, which may be read-only, from an earlier release, or in use by a run.
///
/// ```no_run
/// use bakeoff::{Control, Measure, Results};
///
/// let mut results = Results::open("churn.db")?.filtered("model != 'majority'")?;
/// results.compute(Measure::ECE, &mut Control::new())?;
/// results.for_each_task(|task| println!("{}: {:?}", task.model, task.measures[Measure::ECE]))?;
/// # Ok::<(), bakeoff::Error>(())
/// ```
pub struct Results {
    pub(crate) reader: Reader,
    pub(crate) path: PathBuf,
    pub(crate) filter: Option<String>,
    /// Of the own measures that may run.
    pub(crate) interpreters: BTreeMap<Measure, PathBuf>,
    pub(crate) question: Question,
}

impl Results {
    /// Opens a database that a [`Run`](crate::Run) or the command wrote.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref().to_owned();
        let reader = Reader::open(&path).map_err(Error::in_database(&path))?;
        Ok(Self {
            reader,
            path,
            filter: None,
            interpreters: BTreeMap::new(),
            question: Question::default(),
        })
    }

    /// Narrows the tasks, their predictions, the ranking and the report to the rows of the `results`
    /// view that meet an SQL condition, as well as any earlier one.
    pub fn filtered(self, condition: &str) -> Result<Self> {
        self.read(|reader| reader.check_filter(Some(condition)))?;
        let filter = match &self.filter {
            // A condition may end in a comment.
            Some(earlier) => format!("({earlier}\n) AND ({condition}\n)"),
            None => condition.to_owned(),
        };
        Ok(Self { filter: Some(filter), ..self })
    }

    /// Narrows a run that was cut short to the repetitions that every model has finished in every
    /// cell, so that none weighs more than another. If there is no such repetition, all rows stay.
    pub fn only_whole_repetitions(self) -> Result<Self> {
        match self.whole_repetitions()? {
            Some(whole) => self.filtered(&format!("repetition < {whole}")),
            None => Ok(self),
        }
    }

    /// How many repetitions [`Self::only_whole_repetitions`] keeps, unless it keeps all.
    #[doc(hidden)]
    pub fn whole_repetitions(&self) -> Result<Option<u32>> {
        let plan = self.campaign().plan();
        if plan.ladder().is_some() {
            return Ok(None);
        }
        let unfinished = plan.positions() - self.read(Reader::finished)?;
        // Past its first round, a campaign that stops is uneven by design, and is ranked as such.
        let uneven_from = plan.race().map_or(u32::MAX, |race| race.first_round());
        Ok(plan
            .first_repetition_among(&unfinished)
            .filter(|whole| (1..uneven_from).contains(whole)))
    }

    /// The models that have not finished a task, and so are in no ranking.
    #[doc(hidden)]
    pub fn models_not_begun(&self) -> Result<Vec<&str>> {
        let campaign = self.campaign();
        let mut names: Vec<_> = campaign.named_models().iter().map(|it| &*it.name).collect();
        for position in self.read(Reader::finished)? {
            let begun = &campaign.plan().model_at(position).name;
            names.retain(|name| name != begun);
            if names.is_empty() {
                break;
            }
        }
        Ok(names)
    }

    pub fn campaign(&self) -> &Campaign {
        self.reader.campaign()
    }

    /// Of the whole campaign, whatever the filter.
    pub fn counts(&self) -> Result<Counts> {
        self.read(Reader::counts)
    }

    /// One hash over every result, which is the same wherever and however they were computed.
    pub fn digest(&self) -> Result<String> {
        self.read(Reader::digest)
    }

    /// The `most` commonest causes of failure, with their counts.
    pub fn failures(&self, most: u32) -> Result<Vec<(String, u32)>> {
        self.read(|reader| reader.failures(most))
    }

    /// Visits each finished task, in the campaign's order. A task that is older than a measure of
    /// scores lacks its value until [`Self::compute`] is called.
    pub fn for_each_task(&self, visit: impl FnMut(&TaskRow)) -> Result<()> {
        self.read(|reader| reader.for_each_task(self.filter.as_deref(), visit))
    }

    /// Finds a measure for the tasks that lack it: from their predictions, which are recomputed
    /// where they were not stored. A task that cannot be recomputed draws a warning.
    pub fn compute(&mut self, measure: Measure, control: &mut Control) -> Result<()> {
        let lacking = self.read(|reader| reader.lacking(measure, self.filter.as_deref()))?;
        self.score(measure, &lacking, control)
    }

    /// As [`Self::compute`], but only from stored predictions. Returns how many tasks still lack it.
    pub fn compute_without_refitting(
        &mut self,
        measure: Measure,
        control: &mut Control,
    ) -> Result<u64> {
        let lacking = self.read(|reader| reader.lacking(measure, self.filter.as_deref()))?;
        if measure.needs() == Needs::Python && !self.interpreters.contains_key(&measure) {
            return Ok(lacking.len());
        }
        let stored = self.read(|reader| reader.prediction_sources(&lacking))?.stored;
        self.score(measure, &stored, control)?;
        Ok(lacking.len() - stored.len())
    }

    fn score(
        &mut self,
        measure: Measure,
        tasks: &RoaringBitmap,
        control: &mut Control,
    ) -> Result<()> {
        let values = match measure.needs() {
            Needs::Python => self.own_values(measure, tasks, control)?,
            _ => self.built_in_values(measure, tasks, control)?,
        };
        self.reader.supply(measure, values);
        Ok(())
    }

    fn built_in_values(
        &self,
        measure: Measure,
        tasks: &RoaringBitmap,
        control: &mut Control,
    ) -> Result<Vec<TaskValues>> {
        let mut values = Vec::new();
        self.for_each_prediction_of(tasks, control, |task| {
            let score = |fold: &FoldPredictions| {
                measure.of_weighted(&fold.prediction, &fold.truth, task.weights(fold).as_deref())
            };
            values
                .push(TaskValues::averaged(task.position, task.folds.iter().map(score).collect()));
            Ok::<_, Error>(())
        })?;
        Ok(values)
    }

    /// Uses the store directly. Its errors gain the name of the file.
    #[doc(hidden)]
    pub fn read<T>(&self, read: impl FnOnce(&Reader) -> Result<T, StoreError>) -> Result<T> {
        read(&self.reader).map_err(Error::in_database(&self.path))
    }
}
