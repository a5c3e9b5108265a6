//! A campaign's results in memory: for each model and measure, one column indexed by data set.

mod detail;

use std::collections::{BTreeMap, HashMap};

use bakeoff_shared::learn::{Metric, Named};
use bakeoff_shared::{Axis, DatasetId, Protocol, Row, Status};
use serde::Serialize;

use crate::measure::Measure;
use crate::ranking::ALSO_SHOWN;
pub(crate) use detail::Detail;

/// A model's distinct error messages are kept up to this many; the rest are only counted.
const MAX_ERRORS: usize = 5;

/// The rows to analyse.
pub struct Table {
    pub(crate) protocol: Protocol,
    pub(crate) models: Vec<Model>,
    pub(crate) datasets: Vec<Dataset>,
    pub(crate) cells: Vec<Cell>,
    /// How many rows each version of the numerics computed.
    pub(crate) numerics: BTreeMap<u32, u64>,
    measures: Vec<Measure>,
    keeps_details: bool,
    model_index: HashMap<String, usize>,
    dataset_index: HashMap<DatasetId, u32>,
    cell_index: HashMap<(String, [Option<u64>; Axis::ALL.len()]), u32>,
}

/// One combination of a sweep's axes, or one file.
pub(crate) struct Cell {
    pub(crate) source: String,
    axes: [Option<f64>; Axis::ALL.len()],
}

/// One repetition of a cell.
pub(crate) struct Dataset {
    cell: u32,
    pub(crate) overlap: Option<f64>,
    /// The largest class's share of the test rows.
    pub(crate) majority: Option<f64>,
    /// n_test / n_train.
    pub(crate) test_ratio: Option<f64>,
}

#[derive(Default)]
pub(crate) struct Model {
    pub(crate) name: String,

    pub(crate) errors: BTreeMap<String, u64>,
    /// Each distinct `params` text, and how many rows have it.
    pub(crate) params: HashMap<Box<str>, u64>,
    /// By source.
    pub(crate) details: BTreeMap<String, Detail>,
    /// For a file under k-fold: each fold's metrics, by data set.
    pub(crate) folds: HashMap<usize, Vec<[Option<f64>; Metric::ALL.len()]>>,
    /// By data set; `None`, or past the end, where the task is not finished.
    endings: Vec<Option<Ending>>,
    /// NaN, or past the end, where there is no value.
    columns: [Vec<f64>; Measure::COUNT],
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

impl Table {
    /// A table that keeps all that a report needs.
    pub fn new(protocol: Protocol) -> Self {
        Self {
            protocol,
            models: Vec::new(),
            datasets: Vec::new(),
            cells: Vec::new(),
            numerics: BTreeMap::new(),
            measures: Measure::all().collect(),
            keeps_details: true,
            model_index: HashMap::new(),
            dataset_index: HashMap::new(),
            cell_index: HashMap::new(),
        }
    }

    /// A table that keeps only what the ranking by `metric` needs: six numbers a row.
    pub fn for_ranking(protocol: Protocol, metric: Metric) -> Self {
        let metrics = ALSO_SHOWN.into_iter().chain([metric]).map(Measure::from);
        let measures = metrics.chain([Measure::TotalTime]).collect();
        Self { measures, keeps_details: false, ..Self::new(protocol) }
    }

    pub fn push(&mut self, row: &Row) {
        *self.numerics.entry(row.numerics).or_default() += 1;
        let (model, index) = (self.model_of(row), self.dataset_of(row));
        let (model, dataset) = (&mut self.models[model], &mut self.datasets[index]);
        let ending = match (row.status, row.converged) {
            (Status::Ok, Some(false)) => Ending::NotConverged,
            (Status::Ok, _) => Ending::Converged,
            (Status::Failed | Status::Timeout, _) => Ending::Failed,
        };
        put(&mut model.endings, index, Some(ending), None);
        if row.status != Status::Ok {
            return model.record_failure(row);
        }
        for &measure in &self.measures {
            if let Some(value) = measure.of(row).filter(|value| value.is_finite()) {
                put(&mut model.columns[measure.index()], index, value, f64::NAN);
            }
        }
        dataset.overlap = row.overlap;
        dataset.test_ratio = row.n_test.zip(row.n_train).map(|(a, b)| a as f64 / b.max(1) as f64);
        let is_file = self.cells[dataset.cell as usize].is_file();
        if is_file && row.folds.len() > 1 {
            model.folds.insert(index, row.folds.clone());
        }
        if self.keeps_details {
            dataset.majority = dataset.majority.or_else(|| detail::majority_share(row));
            model.record_details(row, is_file);
        }
    }

    /// Whether it holds no row.
    pub fn is_empty(&self) -> bool {
        self.models.is_empty()
    }

    pub(crate) fn cell(&self, dataset: usize) -> &Cell {
        &self.cells[self.datasets[dataset].cell as usize]
    }

    pub(crate) fn model(&self, name: &str) -> Option<&Model> {
        self.model_index.get(name).map(|&index| &self.models[index])
    }

    pub(crate) fn all_datasets(&self) -> Vec<usize> {
        (0..self.datasets.len()).collect()
    }

    fn model_of(&mut self, row: &Row) -> usize {
        self.model_index.get(row.model).copied().unwrap_or_else(|| {
            self.model_index.insert(row.model.to_owned(), self.models.len());
            self.models.push(Model { name: row.model.to_owned(), ..Model::default() });
            self.models.len() - 1
        })
    }

    fn dataset_of(&mut self, row: &Row) -> usize {
        *self.dataset_index.entry(row.dataset).or_insert_with(|| {
            let key = (row.source.to_owned(), row.axes.map(|value| value.map(f64::to_bits)));
            let cell = *self.cell_index.entry(key).or_insert_with(|| {
                self.cells.push(Cell { source: row.source.to_owned(), axes: row.axes });
                self.cells.len() as u32 - 1
            });
            self.datasets.push(Dataset { cell, overlap: None, majority: None, test_ratio: None });
            self.datasets.len() as u32 - 1
        }) as usize
    }
}

impl Cell {
    pub(crate) fn axis(&self, axis: Axis) -> Option<f64> {
        self.axes[axis as usize]
    }

    pub(crate) fn is_file(&self) -> bool {
        self.axis(Axis::Alpha).is_none()
    }
}

impl Model {
    pub(crate) fn value(&self, measure: impl Into<Measure>, dataset: usize) -> Option<f64> {
        self.columns[measure.into().index()].get(dataset).copied().filter(|value| !value.is_nan())
    }

    pub(crate) fn values(&self, measure: impl Into<Measure>) -> impl Iterator<Item = f64> {
        self.columns[measure.into().index()].iter().copied().filter(|value| !value.is_nan())
    }

    pub(crate) fn tasks(&self) -> Tasks {
        self.tasks_on(0..self.endings.len())
    }

    pub(crate) fn tasks_on(&self, datasets: impl IntoIterator<Item = usize>) -> Tasks {
        let mut tasks = Tasks::default();
        for ending in datasets.into_iter().filter_map(|dataset| *self.endings.get(dataset)?) {
            match ending {
                Ending::Failed => tasks.failed += 1,
                Ending::Converged | Ending::NotConverged => tasks.ok += 1,
            }
            tasks.not_converged += u64::from(matches!(ending, Ending::NotConverged));
        }
        tasks
    }

    fn record_failure(&mut self, row: &Row) {
        // A traceback ends with its cause.
        let cause = row.error.and_then(|error| error.trim_end().lines().last());
        let cause = cause.unwrap_or(row.status.name());
        if self.errors.len() < MAX_ERRORS || self.errors.contains_key(cause) {
            *self.errors.entry(cause.to_owned()).or_default() += 1;
        }
    }

    fn record_details(&mut self, row: &Row, is_file: bool) {
        if let Some(params) = row.params {
            match self.params.get_mut(params) {
                Some(count) => *count += 1,
                None => _ = self.params.insert(params.into(), 1),
            }
        }
        if is_file || row.curves.is_some() || row.importance.is_some() {
            self.details.entry(row.source.to_owned()).or_default().add(row, is_file);
        }
    }
}

/// Sets one place of a column, and fills with `gap` any that come before it and are new.
fn put<T: Clone>(column: &mut Vec<T>, index: usize, value: T, gap: T) {
    column.resize(column.len().max(index + 1), gap);
    column[index] = value;
}
