//! One model's results: columns over the data sets that are kept, and tallies over all its tasks.

use std::collections::{BTreeMap, HashMap};

use bakeoff_shared::learn::{Measure, MeasureValues, Named};
use bakeoff_shared::{DataKind, NamedModel, Status, TaskRow};
use serde::Serialize;

use super::{Choices, Contents, Detail, put};
use crate::confusion::ConfusionMatrix;
use crate::full_name;
use crate::quantity::Quantity;
use crate::samples::{BlockVariances, FoldValues};
use crate::stats::snap;

/// A model's distinct error messages are kept up to this many; the rest are only counted.
const MAX_ERRORS: usize = 5;

/// An accuracy that a reader would take for a success.
pub(crate) const HIGH_ACCURACY: f64 = 0.7;

pub(crate) struct ModelResults {
    pub(crate) name: String,
    /// `None` if only its name is known.
    pub(crate) full_name: Option<String>,
    pub(crate) role: Role,
    /// It is the baseline, and is not ranked by its stored scores, as its guess varied with the fold.
    pub(crate) guess_varied: bool,
    pub(crate) tasks: Tasks,
    pub(crate) errors: BTreeMap<String, u64>,
    pub(crate) degeneracies: Degeneracies,
    pub(crate) choices: Choices,
    /// By source.
    pub(crate) details: BTreeMap<String, Detail>,
    /// For a file under k-fold, by data set.
    pub(crate) folds: HashMap<usize, Vec<FoldValues>>,
    /// For a file that is tested in one pass, by data set: the variance of each measure.
    pub(crate) block_variances: HashMap<usize, BlockVariances>,
    /// By data set; `None`, or past the end, where the task is not finished.
    endings: Vec<Option<Ending>>,
    /// By [`Quantity`], then by data set. NaN, or past the end, where there is no value.
    columns: Vec<Vec<f64>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// It only guesses the largest class.
    Baseline,
    /// The optimal rule, which knows the true distribution.
    Reference,
    Candidate,
}

#[derive(Clone, Copy)]
enum Ending {
    Converged,
    NotConverged,
    Failed,
}

/// How a model's finished tasks ended.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub(crate) struct Tasks {
    pub(crate) ok: u64,
    /// Timeouts included.
    pub(crate) failed: u64,
    pub(crate) not_converged: u64,
}

/// Counts of the tasks in which a model learnt nothing.
#[derive(Clone, Copy, Default, Serialize)]
pub(crate) struct Degeneracies {
    /// Those that were looked at.
    pub(crate) tasks: u64,
    pub(crate) f1_zero: u64,
    pub(crate) label_auc_half: u64,
    pub(crate) label_auc_below_half: u64,
    /// A high accuracy that always guessing the majority would match.
    pub(crate) no_better_than_majority: u64,
}

impl ModelResults {
    pub(super) fn of(definition: &NamedModel) -> Self {
        Self {
            role: Role::of_family(definition.pipeline.learner.family()),
            full_name: full_name::of(&definition.pipeline),
            choices: Choices::of(definition),
            ..Self::named(&definition.name)
        }
    }

    pub(super) fn named(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            full_name: None,
            role: Role::of_family(name),
            guess_varied: false,
            tasks: Tasks::default(),
            errors: BTreeMap::new(),
            degeneracies: Degeneracies::default(),
            choices: Choices::default(),
            details: BTreeMap::new(),
            folds: HashMap::new(),
            block_variances: HashMap::new(),
            endings: Vec::new(),
            columns: vec![Vec::new(); Quantity::PLACES],
        }
    }

    pub(crate) fn value(&self, quantity: impl Into<Quantity>, dataset: usize) -> Option<f64> {
        self.columns[quantity.into().index()].get(dataset).copied().filter(|value| !value.is_nan())
    }

    pub(crate) fn has(&self, quantity: impl Into<Quantity>) -> bool {
        self.columns[quantity.into().index()].iter().any(|value| !value.is_nan())
    }

    pub(crate) fn tasks_on(&self, datasets: &[usize]) -> Tasks {
        let mut tasks = Tasks::default();
        for ending in datasets.iter().filter_map(|&dataset| *self.endings.get(dataset)?) {
            tasks.count(ending);
        }
        tasks
    }

    /// Whether a task on any of these data sets failed or timed out.
    pub(crate) fn has_failed_on(&self, datasets: &[usize]) -> bool {
        self.tasks_on(datasets).failed > 0
    }

    pub(super) fn set_value(&mut self, quantity: Quantity, dataset: usize, value: f64) {
        put(&mut self.columns[quantity.index()], dataset, value, f64::NAN);
    }

    pub(super) fn set_ending(&mut self, dataset: usize, row: &TaskRow) {
        put(&mut self.endings, dataset, Some(Ending::of(row)), None);
    }

    pub(super) fn count(&mut self, row: &TaskRow) {
        self.tasks.count(Ending::of(row));
        if row.status != Status::Ok {
            self.record_failure(row);
        }
    }

    /// Adds a task that succeeded to the totals, which no thinning touches.
    pub(super) fn tally(
        &mut self,
        row: &TaskRow,
        counts: Option<&ConfusionMatrix>,
        contents: Contents,
    ) {
        self.degeneracies.count(&row.measures, counts);
        if let Some(counts) = counts.filter(|_| row.data != DataKind::Generated) {
            self.detail(row.source).add_counts(counts);
        }
        if contents == Contents::Everything {
            if let Some(params) = row.params {
                self.choices.add(params);
            }
            if row.curves.is_some() || row.importance.is_some() {
                self.detail(row.source).add_curves_and_importance(row);
            }
        }
    }

    /// Keeps only these data sets, which are in order, and numbers them anew.
    pub(super) fn keep_only(&mut self, datasets: &[usize]) {
        fn pick<T: Copy>(column: &[T], datasets: &[usize]) -> Vec<T> {
            datasets.iter().map_while(|&dataset| column.get(dataset).copied()).collect()
        }
        fn renumber<T>(mut map: HashMap<usize, T>, datasets: &[usize]) -> HashMap<usize, T> {
            let kept = datasets.iter().enumerate();
            kept.filter_map(|(new, old)| Some((new, map.remove(old)?))).collect()
        }
        self.endings = pick(&self.endings, datasets);
        for column in &mut self.columns {
            *column = pick(column, datasets);
        }
        self.folds = renumber(std::mem::take(&mut self.folds), datasets);
        self.block_variances = renumber(std::mem::take(&mut self.block_variances), datasets);
    }

    pub(super) fn values_held(&self) -> usize {
        let folds = self.folds.values().flatten().map(|folds| folds.values.len());
        self.columns.iter().map(Vec::len).chain(folds).sum()
    }

    fn detail(&mut self, source: &str) -> &mut Detail {
        self.details.entry(source.to_owned()).or_default()
    }

    fn record_failure(&mut self, row: &TaskRow) {
        // A traceback ends with its cause.
        let cause = row.error.and_then(|error| error.trim_end().lines().last());
        let cause = cause.unwrap_or(row.status.name());
        if self.errors.len() < MAX_ERRORS || self.errors.contains_key(cause) {
            *self.errors.entry(cause.to_owned()).or_default() += 1;
        }
    }
}

impl Role {
    fn of_family(family: &str) -> Self {
        match family {
            "majority" => Self::Baseline,
            "bayes" => Self::Reference,
            _ => Self::Candidate,
        }
    }
}

impl Ending {
    fn of(row: &TaskRow) -> Self {
        match (row.status, row.converged) {
            (Status::Ok, Some(false)) => Self::NotConverged,
            (Status::Ok, _) => Self::Converged,
            (Status::Failed | Status::Timeout, _) => Self::Failed,
        }
    }
}

impl Tasks {
    fn count(&mut self, ending: Ending) {
        match ending {
            Ending::Failed => self.failed += 1,
            Ending::Converged | Ending::NotConverged => self.ok += 1,
        }
        self.not_converged += u64::from(matches!(ending, Ending::NotConverged));
    }
}

impl Degeneracies {
    fn count(&mut self, measures: &MeasureValues, counts: Option<&ConfusionMatrix>) {
        let [accuracy, f1, label_auc] = [Measure::ACCURACY, Measure::F1, Measure::LABEL_AUC]
            .map(|measure| measures[measure].map(snap));
        let majority = counts.map(|counts| 1.0 - counts.minority() as f64 / counts.total() as f64);
        let is_flattered =
            |(accuracy, majority)| (HIGH_ACCURACY..=snap(majority)).contains(&accuracy);
        self.tasks += 1;
        self.f1_zero += u64::from(f1 == Some(0.0));
        self.label_auc_half += u64::from(label_auc == Some(0.5));
        self.label_auc_below_half += u64::from(label_auc.is_some_and(|auc| auc < 0.5));
        self.no_better_than_majority += u64::from(accuracy.zip(majority).is_some_and(is_flattered));
    }
}
