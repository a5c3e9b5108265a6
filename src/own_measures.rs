//! Users' own measures: when their code may run, and how their values are found and stored.

use std::path::{Path, PathBuf};

use bakeoff_execute::{MeasureFunction, ScoredFold};
use bakeoff_shared::learn::{self, Measure};
use bakeoff_shared::{Campaign, OwnMeasure};
use bakeoff_store::{Journal, Store, TaskValues, is_column};
use roaring::RoaringBitmap;

use crate::{Control, Error, Event, Result, Results, TaskPredictions};

impl Results {
    /// Adds a measure for as long as these results are open. `python` is the interpreter that computes
    /// it when it is asked for; [`Campaign::measure`] finds it by its name.
    pub fn with_measure(mut self, measure: OwnMeasure, python: impl Into<PathBuf>) -> Result<Self> {
        check_name(&measure)?;
        let name = measure.name.clone();
        let campaign = self.campaign().clone().with_measure(measure).map_err(Error::Scoring)?;
        self.interpreters.insert(campaign.measure(&name).map_err(Error::Scoring)?, python.into());
        self.reader.show_as(campaign);
        Ok(self)
    }

    /// Lets the database's own measures run in this interpreter, where their values are not stored.
    /// They are code by whoever made the database.
    #[must_use]
    pub fn allow_python(mut self, python: impl Into<PathBuf>) -> Self {
        let python = python.into();
        for own in self.reader.campaign().own_measures() {
            self.interpreters.insert(own.measure, python.clone());
        }
        self
    }

    pub(crate) fn own_values(
        &self,
        measure: Measure,
        tasks: &RoaringBitmap,
        control: &mut Control,
    ) -> Result<Vec<TaskValues>> {
        let campaign = self.campaign();
        let own = campaign.own_measures().iter().find(|own| own.measure == measure);
        let Some(own) = own.filter(|_| !tasks.is_empty()) else { return Ok(Vec::new()) };
        let (name, total) = (measure.name().to_owned(), tasks.len());
        let forbidden = || Error::PythonNotAllowed { measure: name.clone(), tasks: total };
        let python = self.interpreters.get(&measure).ok_or_else(forbidden)?;
        let cancel = control.cancel.clone();
        let check_cancelled =
            || if cancel.is_cancelled() { Err(learn::Error::Cancelled) } else { Ok(()) };
        let failure = |place: String, done: usize, error| match error {
            learn::Error::Cancelled => Error::Cancelled { pending: total - done as u64, total },
            error => {
                Error::OwnMeasure { name: name.clone(), cause: format!("failed{place}: {error}") }
            }
        };
        let mut function =
            MeasureFunction::load(python, &own.definition, is_weighted(campaign), &check_cancelled)
                .map_err(|error| failure(String::new(), 0, error))?;

        let mut values = Vec::new();
        self.for_each_prediction_of(tasks, control, |task| {
            let TaskPredictions { model, source, repetition, classes, .. } = *task;
            let mut by_fold = Vec::new();
            for (k, predictions) in task.folds.iter().enumerate() {
                let weights = task.weights(predictions);
                let row_numbers =
                    &Vec::from_iter(predictions.rows.iter().map(|&row| task.row_number(row)));
                let fold =
                    ScoredFold { predictions, weights: weights.as_deref(), row_numbers, classes };
                by_fold.push(function.of(&fold, &check_cancelled).map_err(|error| {
                    let place =
                        format!(" for {model} on {source}, repetition {repetition}, fold {k}");
                    failure(place, values.len(), error)
                })?);
            }
            values.push(TaskValues::averaged(task.position, by_fold));
            Ok::<_, Error>(())
        })?;
        Ok(values)
    }
}

/// What a run does for its campaign's own measures, before and after its tasks.
#[doc(hidden)]
pub struct OwnMeasures {
    /// `None` if their code may not run.
    python: Option<PathBuf>,
    is_needed: bool,
}

impl OwnMeasures {
    /// Imports each function, so that a mistake in one shows before hours of fitting. Those of a stored
    /// campaign are left alone, unless the user `allows_stored` code.
    pub fn check(campaign: &Campaign, python: &Path, allows_stored: bool) -> Result<Self> {
        let python = (allows_stored || !campaign.is_stored()).then_some(python);
        for own in campaign.own_measures() {
            let Some(python) = python else { break };
            check_name(&own.definition)?;
            let loaded =
                MeasureFunction::load(python, &own.definition, is_weighted(campaign), &|| Ok(()));
            loaded.map_err(|error| Error::OwnMeasure {
                name: own.definition.name.clone(),
                cause: format!("failed: {error}"),
            })?;
        }
        Ok(Self {
            python: python.map(Path::to_owned),
            is_needed: !campaign.own_measures().is_empty(),
        })
    }

    /// Stores the values that the database lacks, so that reading it needs no Python.
    pub fn store(&self, database: &Path, journal: Journal, control: &mut Control) -> Result<()> {
        if !self.is_needed {
            return Ok(());
        }
        let mut store = Store::open(database, journal).map_err(Error::in_database(database))?;
        for own in Results::open(database)?.reader.into_campaign().own_measures() {
            // A reader must not be open while the store writes, as it may hold a lock.
            let results = Results::open(database)?;
            let lacking = results.read(|reader| reader.lacking(own.measure, None))?;
            let Some(python) = &self.python else {
                if !lacking.is_empty() {
                    let (measure, tasks) = (own.definition.name.clone(), lacking.len());
                    control.tell(Event::Warning(
                        &Error::PythonNotAllowed { measure, tasks }.to_string(),
                    ));
                }
                continue;
            };
            let values = results.allow_python(python).own_values(own.measure, &lacking, control)?;
            store.add_values(own, &values).map_err(Error::in_database(database))?;
        }
        Ok(())
    }
}

fn is_weighted(campaign: &Campaign) -> bool {
    campaign.sources().any(|source| campaign.supplement_of(source).is_weighted)
}

fn check_name(measure: &OwnMeasure) -> Result<()> {
    if is_column(&measure.name) {
        let (name, python) = (measure.name.clone(), &measure.python);
        let cause = format!(
            "has the name of a built-in column; rename it, as in --measure my_{name}={python}"
        );
        return Err(Error::OwnMeasure { name, cause });
    }
    Ok(())
}
