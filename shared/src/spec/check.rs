//! The rules that a campaign must meet, as far as they can be checked without reading its data.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use bakeoff_learn::{Estimator, LearnerSpec, Needs};
use unicode_normalization::UnicodeNormalization;

use super::{CampaignSpec, DataSpec, Located, Place, SpecError};
use crate::plan::MAX_TASKS;
use crate::{Evaluation, NamedModel, Protocol, Stop};

pub(crate) const MAX_MODELS: usize = 1_000;
/// SQLite holds no more.
pub(crate) const MAX_SEED: u64 = i64::MAX as u64;
pub(crate) const MAX_NAME_CHARS: usize = 100;
/// A plan lists the values of its axes, though never their combinations.
pub(super) const MAX_AXIS_VALUES: u64 = 10_000_000;
const MAX_FOLDS: u64 = 1_000;
const MAX_TEST_POINTS: u64 = 10_000_000;

/// A name that can head a column or a chart. It is part of an identity, so an accent must be the
/// same however the system encodes it.
pub(crate) fn checked_name(name: &str) -> Result<String, SpecError> {
    let name = name.trim();
    if name.is_empty() || name.chars().count() > MAX_NAME_CHARS || name.contains(char::is_control) {
        return Err(SpecError::BadName { name: name.to_owned() });
    }
    Ok(name.nfc().collect())
}

impl CampaignSpec {
    /// Gives the models in their canonical form. It opens no file, so a typo is found at once.
    pub(crate) fn check(&self) -> Result<Vec<NamedModel>, Located> {
        check_evaluation(&self.evaluation)?;
        if self.name.contains(['/', '\\']) {
            return Err((Place::Key("name"), SpecError::SlashInName));
        }
        check_range("seed", self.seed, 0..=MAX_SEED)?;
        check_range("repetitions", self.repetitions.into(), 1..=MAX_TASKS)?;
        let models = self.resolve_models()?;
        if self.sweeps.is_empty() && self.data.is_empty() {
            return Err((Place::Whole, SpecError::NoData));
        }
        super::declare_all(&self.measures).map_err(|(at, error)| (Place::Measure(at), error))?;
        self.check_sweeps(models.len())?;
        self.check_stop(&models)?;
        self.check_ensembles(&models)?;
        self.check_files(&models)?;
        if self.evaluation.protocol == Protocol::Prequential
            && let Some(at) = models.iter().position(|NamedModel { pipeline, .. }| {
                !pipeline.learns_online() && pipeline.members().is_none()
            })
        {
            return Err((
                Place::Model(at),
                SpecError::NotOnline { model: models[at].name.clone() },
            ));
        }
        for (at, NamedModel { name, pipeline }) in models.iter().enumerate() {
            let refuse = |error| SpecError::Parameter { model: name.clone(), error };
            if let Some(key) = pipeline.wants_costs().filter(|_| self.costs.is_none()) {
                let wanted_by = format!("the `{key}` of `{name}`");
                return Err((Place::Model(at), SpecError::NoCosts { wanted_by }));
            }
            pipeline.check_objectives().map_err(|error| (Place::Search(at), refuse(error)))?;
        }
        Ok(models)
    }

    pub(crate) fn resolve_models(&self) -> Result<Vec<NamedModel>, Located> {
        if self.models.is_empty() {
            return Err((Place::Whole, SpecError::NoModels));
        } else if self.models.len() > MAX_MODELS {
            return Err((Place::Key("models"), SpecError::TooManyModels));
        }
        let mut names = BTreeSet::new();
        let mut resolve = |choice: &super::ModelChoice| {
            let model = choice.resolve()?;
            if let LearnerSpec::Builtin(family) = &model.pipeline.learner
                && Estimator::new(&model.pipeline).is_err()
            {
                return Err(SpecError::UnknownModel { name: family.clone() });
            }
            // The name of a variant may be long, so only its base is held to the rules.
            checked_name(model.name.split('[').find(|part| !part.is_empty()).unwrap_or("["))?;
            if !names.insert(model.name.clone()) {
                return Err(SpecError::DuplicateModel { name: model.name });
            }
            Ok(model)
        };
        let located = |(at, choice)| resolve(choice).map_err(|error| (Place::Model(at), error));
        self.models.iter().enumerate().map(located).collect()
    }

    fn check_ensembles(&self, models: &[NamedModel]) -> Result<(), Located> {
        let is_ensemble = |model: &NamedModel| model.pipeline.members().is_some();
        let Some(at) = models.iter().position(is_ensemble) else { return Ok(()) };
        let lack = if !self.sweeps.is_empty() {
            "is only for files; remove it, or move the sweeps to a campaign of their own"
        } else if self.keep_predictions == Some(false) {
            "needs them stored; remove it, or remove `predictions = false`"
        } else if self.stops_hopeless {
            "needs every model to run in full; remove it, or remove [stop]"
        } else if models.iter().filter(|model| !is_ensemble(model)).count() < 2 {
            "needs at least two of them; list more models"
        } else {
            return Ok(());
        };
        Err((Place::Model(at), SpecError::EnsembleLacks { what: lack }))
    }

    /// Counts every sweep before any is expanded, so that one of any size is refused quickly.
    fn check_sweeps(&self, models: usize) -> Result<(), Located> {
        let locate = |at, error| match error {
            SpecError::Generator { key, .. } => (Place::Sweep(at, key), error),
            _ => (Place::Sweep(at, "name"), error),
        };
        let mut tasks = 0_u64;
        for (at, sweep) in self.sweeps.iter().enumerate() {
            checked_name(&sweep.name).and(sweep.check_axes()).map_err(|error| locate(at, error))?;
            let (cells, repetitions) =
                (sweep.sizes().fold(1, u64::saturating_mul), self.repetitions);
            tasks =
                tasks.saturating_add(cells.saturating_mul(u64::from(repetitions) * models as u64));
            if tasks > MAX_TASKS {
                let source = sweep.name.clone();
                return Err(locate(
                    at,
                    SpecError::TooManyTasks { source, cells, repetitions, models },
                ));
            }
        }
        let mut values = 0;
        for (at, sweep) in self.sweeps.iter().enumerate() {
            values += sweep.listed_values();
            if values > MAX_AXIS_VALUES {
                return Err(locate(
                    at,
                    SpecError::TooManyAxisValues { source: sweep.name.clone() },
                ));
            }
        }
        for (at, sweep) in self.sweeps.iter().enumerate() {
            sweep.check_cells(&self.evaluation).map_err(|error| locate(at, error))?;
        }
        Ok(())
    }

    fn check_stop(&self, models: &[NamedModel]) -> Result<(), Located> {
        if self.stops_hopeless && self.evaluation.protocol == Protocol::Prequential {
            let (option, protocol, reason) = ("until", Protocol::Prequential, "samples the rows");
            return Err((Place::Key(option), SpecError::Conflict { option, protocol, reason }));
        }
        let Some(Stop { metric, margin }) = self.stop else { return Ok(()) };
        let contestants = models.iter().filter(|it| it.pipeline.learner != LearnerSpec::Bayes);
        // Any wider, as a percentage would be, and all models would pass for the same.
        let [_, widest] = metric.range();
        if !(0.0..widest).contains(&margin) {
            let expected = match widest {
                f64::INFINITY => "at least 0".to_owned(),
                _ => format!("at least 0 and below {widest} (one point in a hundred is 0.01)"),
            };
            let (option, found) = ("margin", margin.to_string());
            Err((Place::Key(option), SpecError::OutOfRange { option, expected, found }))
        } else if !self.data.is_empty() {
            Err((Place::Key("until"), SpecError::StopOnFile))
        } else if contestants.count() < 2 {
            Err((Place::Key("until"), SpecError::StopWithoutRivals))
        } else if metric.needs() == Needs::Costs && self.costs.is_none() {
            Err((Place::Key("metric"), SpecError::NoCosts { wanted_by: "[stop]".to_owned() }))
        } else if metric.needs() == Needs::BayesRule && !self.bayes_error {
            Err((Place::Key("metric"), SpecError::StopNeedsBayesError { metric }))
        } else {
            Ok(())
        }
    }

    fn check_files(&self, models: &[NamedModel]) -> Result<(), Located> {
        if self.data.is_empty() {
            return Ok(());
        }
        let Evaluation { protocol, test_points, .. } = self.evaluation;
        if test_points.is_some() {
            return Err((Place::Data(0, "path"), SpecError::TestPointsOnFile));
        }
        if let Some(at) =
            models.iter().position(|model| model.pipeline.learner == LearnerSpec::Bayes)
        {
            return Err((Place::Model(at), SpecError::BayesOnFile));
        }
        for (at, data @ DataSpec { options, .. }) in self.data.iter().enumerate() {
            data.remotes().map_err(|error| (Place::Data(at, data.key()), error))?;
            let (option, reason) = match protocol {
                Protocol::Prequential if options.group.is_some() => {
                    ("group", "needs two sides to keep rows on")
                }
                Protocol::Prequential if options.weight.is_some() => {
                    ("weight", "needs models that are fitted to many rows at once")
                }
                Protocol::Prequential | Protocol::Kfold if options.test.is_some() => {
                    ("test", "replaces a hold-out")
                }
                _ => continue,
            };
            return Err((
                Place::Data(at, option),
                SpecError::Conflict { option, protocol, reason },
            ));
        }
        if self.data.iter().any(|data| data.options.weight.is_some()) {
            for (at, NamedModel { name, pipeline }) in models.iter().enumerate() {
                let refuse = |error| SpecError::Parameter { model: name.clone(), error };
                pipeline.check_weights().map_err(|error| (Place::Model(at), refuse(error)))?;
            }
        }
        Ok(())
    }
}

fn check_evaluation(evaluation: &Evaluation) -> Result<(), Located> {
    let &Evaluation { protocol, test_fraction, folds, test_points, importance, .. } = evaluation;
    if !(test_fraction > 0.0 && test_fraction < 1.0) {
        let expected = "above 0 and below 1 (a quarter is 0.25)".to_owned();
        let (option, found) = ("test_fraction", test_fraction.to_string());
        return Err((Place::Key(option), SpecError::OutOfRange { option, expected, found }));
    }
    check_range("folds", folds as u64, 2..=MAX_FOLDS)?;
    check_range("test_points", test_points.unwrap_or(1) as u64, 1..=MAX_TEST_POINTS)?;
    let (option, reason) = if test_points.is_some() && protocol != Protocol::Holdout {
        ("test_points", "replaces a hold-out")
    } else if importance && protocol == Protocol::Prequential {
        ("importance", "needs held-out rows")
    } else {
        return Ok(());
    };
    Err((Place::Key(option), SpecError::Conflict { option, protocol, reason }))
}

fn check_range(
    option: &'static str,
    value: u64,
    range: RangeInclusive<u64>,
) -> Result<(), Located> {
    if range.contains(&value) {
        return Ok(());
    }
    let expected = format!("a whole number from {} to {}", range.start(), range.end());
    Err((Place::Key(option), SpecError::OutOfRange { option, expected, found: value.to_string() }))
}
