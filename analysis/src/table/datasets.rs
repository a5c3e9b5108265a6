//! The data sets of a table, and the cells that they are repetitions of.

use std::collections::HashSet;

use bakeoff_shared::learn::Named;
use bakeoff_shared::{Axis, DataKind, DatasetId, TaskRow};

use super::Table;

/// One combination of a sweep's axes, or one entry of a file.
#[derive(Clone)]
pub(crate) struct GridCell {
    pub(crate) source: String,
    pub(crate) kind: CellKind,
    pub(super) axes: [Option<f64>; Axis::ALL.len()],
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum CellKind {
    Generated,
    /// Entries of one file share a `unit`.
    File {
        unit: usize,
    },
}

pub(super) type CellKey = (String, [Option<u64>; Axis::ALL.len()]);

/// One repetition of a cell.
pub(crate) struct DatasetInfo {
    pub(crate) id: DatasetId,
    pub(super) cell: usize,
    pub(super) repetition: u32,
    pub(crate) overlap: Option<f64>,
    /// The number of classes among the test rows.
    pub(crate) classes: Option<u32>,
    /// n_test / n_train.
    pub(crate) test_ratio: Option<f64>,
    pub(crate) test_rows: u64,
    /// The same, or the sum of their weights.
    pub(crate) test_weight: Option<f64>,
}

impl Table {
    /// The most that any cell has, but for files that come with their splits.
    pub(crate) fn repetitions(&self) -> usize {
        let is_ours =
            |it: &&DatasetInfo| !self.given_splits.contains_key(&self.cells[it.cell].source);
        let numbers = self.datasets.iter().filter(is_ours).map(|dataset| dataset.repetition);
        numbers.collect::<HashSet<_>>().len()
    }

    pub(super) fn dataset_of(&mut self, row: &TaskRow) -> usize {
        if let Some(&index) = self.dataset_index.get(&row.dataset) {
            return index;
        }
        let dataset = DatasetInfo {
            id: row.dataset,
            cell: self.index_of(GridCell::of(row)),
            repetition: row.repetition,
            overlap: None,
            classes: None,
            test_ratio: None,
            test_rows: 0,
            test_weight: None,
        };
        self.push_dataset(dataset)
    }

    pub(crate) fn place_of_dataset(&self, id: DatasetId) -> Option<usize> {
        self.dataset_index.get(&id).copied()
    }

    pub(super) fn index_of(&mut self, cell: GridCell) -> usize {
        *self.cell_index.entry(cell.key()).or_insert_with(|| {
            self.cells.push(cell);
            self.cells.len() - 1
        })
    }

    pub(super) fn push_dataset(&mut self, dataset: DatasetInfo) -> usize {
        self.dataset_index.insert(dataset.id, self.datasets.len());
        if self.races.is_some() {
            self.by_cell.resize_with(self.cells.len(), Vec::new);
            self.by_cell[dataset.cell].push(self.datasets.len());
        }
        self.datasets.push(dataset);
        self.datasets.len() - 1
    }
}

impl GridCell {
    pub(super) fn of(row: &TaskRow) -> Self {
        Self { source: row.source.to_owned(), kind: CellKind::of(row), axes: row.axes }
    }

    pub(super) fn key(&self) -> CellKey {
        (self.source.clone(), self.axes.map(|value| value.map(f64::to_bits)))
    }

    pub(crate) fn axis(&self, axis: Axis) -> Option<f64> {
        self.axes[axis as usize]
    }

    pub(crate) fn is_file(&self) -> bool {
        self.kind != CellKind::Generated
    }
}

impl CellKind {
    pub(super) fn of(row: &TaskRow) -> Self {
        if row.data == DataKind::Generated {
            Self::Generated
        } else {
            Self::File { unit: row.unit }
        }
    }
}

/// A data set's id in 64 well-mixed bits. Among ten million, the chance that two agree is 3 in a million.
pub(super) fn fingerprint(id: DatasetId) -> u64 {
    let id = u128::from_le_bytes(id.0);
    let mixed = (id as u64 ^ (id >> 64) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mixed ^ mixed >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}
