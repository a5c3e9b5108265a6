//! How a table stays within its memory: past a limit, it keeps one data set in 2, then one in 4, and
//! so on. A hash of the id picks them, so a data set is kept for every model or for none.

use bakeoff_shared::DatasetId;

use super::{CellKind, Table, fingerprint};

/// A table is whole up to this size. Past it, the census needs the room, and the sample is smaller.
const MAX_WHOLE_BYTES: usize = 128 << 20;
const MAX_SAMPLE_BYTES: usize = 40 << 20;

/// With their places in the indices.
const BYTES_PER_DATASET: usize = 120;
const BYTES_PER_CELL: usize = 600;

pub(crate) struct Thinning {
    halvings: u32,
    /// The bytes at which to halve.
    limit: usize,
    sample_limit: usize,
    values: usize,
}

impl Thinning {
    pub(super) const BOUNDED: Self = Self::at(MAX_WHOLE_BYTES, MAX_SAMPLE_BYTES);
    pub(super) const NEVER: Self = Self::at(usize::MAX, usize::MAX);

    pub(crate) const fn at(limit: usize, sample_limit: usize) -> Self {
        Self { halvings: 0, limit, sample_limit, values: 0 }
    }

    /// One data set in this many is kept. `None` if all are.
    pub(crate) fn one_in(&self) -> Option<u64> {
        (self.halvings > 0).then(|| 1 << self.halvings)
    }

    pub(super) fn count_values(&mut self, values: usize) {
        self.values += values;
    }
}

impl Table {
    /// No file is lost, as each keeps its first repetition; nor is a race, as each keeps its first round.
    pub(super) fn keeps(&self, id: DatasetId, kind: CellKind, repetition: u32) -> bool {
        fingerprint(id).leading_zeros() >= self.thinning.halvings
            || (kind != CellKind::Generated && repetition == 0)
            || (self.races.is_some() && !self.is_selective(repetition))
    }

    pub(super) fn thin_if_full(&mut self) {
        while self.bytes() > self.thinning.limit {
            let before = self.bytes();
            self.halve();
            // What is never dropped may fill the table alone, and halving again would not help.
            let is_stuck = self.bytes() > before / 4 * 3;
            self.thinning.limit =
                if is_stuck { 2 * self.bytes() } else { self.thinning.sample_limit };
        }
    }

    fn bytes(&self) -> usize {
        self.thinning.values * size_of::<f64>()
            + self.datasets.len() * BYTES_PER_DATASET
            + self.cells.len() * BYTES_PER_CELL
    }

    fn halve(&mut self) {
        self.thinning.halvings += 1;
        let (datasets, cells) =
            (std::mem::take(&mut self.datasets), std::mem::take(&mut self.cells));
        (self.dataset_index, self.cell_index, self.by_cell) = Default::default();
        let mut kept = Vec::new();
        for (index, mut dataset) in datasets.into_iter().enumerate() {
            let cell = &cells[dataset.cell];
            if self.keeps(dataset.id, cell.kind, dataset.repetition) {
                dataset.cell = self.index_of(cell.clone());
                self.push_dataset(dataset);
                kept.push(index);
            }
        }
        for model in &mut self.models {
            model.keep_only(&kept);
        }
        self.thinning.values = self.models.iter().map(|model| model.values_held()).sum();
    }
}
