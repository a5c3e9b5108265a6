//! Every task's value of the measure to rank by, at 8 bytes a task and under 20 a data set. With it,
//! the ranking of a table that keeps only a sample is still exact.

use std::collections::BTreeMap;

use bakeoff_shared::TaskRow;
use hashbrown::HashTable;

use super::{CellKind, fingerprint, put};

/// A larger campaign's columns grow as they are filled.
const MAX_RESERVED_TASKS: u64 = 1 << 24;

#[derive(Default)]
pub(crate) struct Census {
    /// By data set.
    fingerprints: Vec<u64>,
    /// Places in `fingerprints`.
    index: HashTable<u32>,
    /// By model, then by data set. NaN, or past the end, where there is no value.
    columns: Vec<Vec<f64>>,
    /// By unit: the data sets of each file.
    files: BTreeMap<usize, Vec<u32>>,
    expected_datasets: usize,
}

/// The data sets on which each of some models has a value.
pub(crate) struct CompleteCases {
    /// For each model, one value for each unit.
    pub(crate) columns: Vec<Vec<f64>>,
    pub(crate) datasets: usize,
    pub(crate) left_out: usize,
}

impl Census {
    /// Reserves the columns whole, as one that doubles is held twice for a moment.
    pub(super) fn expecting(tasks: u64, models: usize) -> Self {
        let expected_datasets = tasks.min(MAX_RESERVED_TASKS) as usize / models.max(1);
        let fingerprints = Vec::with_capacity(expected_datasets);
        Self { fingerprints, expected_datasets, ..Self::default() }
    }

    pub(super) fn add(&mut self, row: &TaskRow, model: usize, value: Option<f64>) {
        let Self { fingerprints, index, columns, files, expected_datasets } = self;
        let id = fingerprint(row.dataset);
        let id_at = |&place: &u32| fingerprints[place as usize];
        let dataset = *index
            .entry(id, |place| id_at(place) == id, id_at)
            .or_insert(fingerprints.len() as u32)
            .get();
        if dataset as usize == fingerprints.len() {
            fingerprints.push(id);
            if let CellKind::File { unit } = CellKind::of(row) {
                files.entry(unit).or_default().push(dataset);
            }
        }
        columns
            .resize_with(columns.len().max(model + 1), || Vec::with_capacity(*expected_datasets));
        if let Some(value) = value {
            put(&mut columns[model], dataset as usize, value, f64::NAN);
        }
    }

    pub(crate) fn generated_datasets(&self) -> usize {
        self.fingerprints.len() - self.files.values().map(Vec::len).sum::<usize>()
    }

    /// `models` are places in the table. The columns are reused, as a copy would not fit.
    pub(crate) fn into_complete_cases(self, models: &[usize]) -> CompleteCases {
        let Self { fingerprints, index, mut columns, files, .. } = self;
        let all = fingerprints.len();
        drop((fingerprints, index));
        let mut columns: Vec<Vec<f64>> =
            models.iter().map(|&model| std::mem::take(&mut columns[model])).collect();

        let has_value = |column: &Vec<f64>, at| column.get(at).is_some_and(|x: &f64| !x.is_nan());
        let is_complete = |dataset| columns.iter().all(|column| has_value(column, dataset));
        let mut stands_alone: Vec<bool> = (0..all).map(is_complete).collect();
        let datasets = stands_alone.iter().filter(|&&is_complete| is_complete).count();
        let mut files: Vec<Vec<u32>> = files.into_values().collect();
        for file in &mut files {
            file.retain(|&dataset| std::mem::take(&mut stands_alone[dataset as usize]));
        }
        for column in &mut columns {
            let mean =
                |file: &Vec<u32>| crate::stats::mean(file.iter().map(|&d| column[d as usize]));
            let file_means: Vec<f64> = files.iter().filter_map(mean).collect();
            let mut keeps = stands_alone.iter();
            column.retain(|_| keeps.next() == Some(&true));
            column.extend(file_means);
        }
        CompleteCases { columns, datasets, left_out: all - datasets }
    }
}
