//! The tasks of one sweep or file: cells × repetitions × models.

use std::sync::Arc;

use bakeoff_learn::Named;

use super::Grid;
use crate::identity::{self, Encoder};
use crate::{Address, Axis, DatasetId, Evaluation, FileInfo, ModelDef, Origin, TaskId};

#[derive(Clone, Debug)]
pub(crate) struct Block {
    pub(crate) source: String,
    pub(crate) seed: u64,
    pub(crate) cells: Cells,
    pub(crate) repetitions: u32,
    pub(crate) entrants: Arc<[Entrant]>,
}

#[derive(Clone, Debug)]
pub(crate) enum Cells {
    Generated(Grid),
    File { info: FileInfo, scale: bool },
}

impl Cells {
    pub(crate) fn count(&self) -> u64 {
        match self {
            Self::Generated(grid) => grid.count(),
            Self::File { .. } => 1,
        }
    }

    pub(crate) fn most_classes(&self) -> usize {
        match self {
            Self::Generated(grid) => grid.corners().map(|cell| cell.classes).max().unwrap_or(0),
            Self::File { info, .. } => info.classes.len(),
        }
    }
}

/// A model, with its share of a task's identity worked out once.
#[derive(Debug)]
pub(crate) struct Entrant {
    pub(super) model: Arc<ModelDef>,
    digest: [u8; 32],
}

impl Entrant {
    pub(super) fn task_id(&self, dataset: DatasetId, origin: &Origin) -> TaskId {
        identity::task(dataset, origin, &self.digest)
    }
}

/// A block's data sets are numbered from 0, repetitions varying fastest.
impl Block {
    pub(crate) fn entrants(models: &[Arc<ModelDef>], evaluation: &Evaluation) -> Arc<[Entrant]> {
        let enter = |model: &Arc<ModelDef>| Entrant {
            model: Arc::clone(model),
            digest: identity::evaluated_model(model, evaluation),
        };
        models.iter().map(enter).collect()
    }

    /// Saturates, so that a block of any size can be measured against a limit.
    pub(crate) fn tasks(&self) -> u64 {
        self.cells.count().saturating_mul(u64::from(self.repetitions) * u64::from(self.models()))
    }

    pub(super) fn datasets(&self) -> u32 {
        self.cells.count() as u32 * self.repetitions
    }

    pub(super) fn models(&self) -> u32 {
        self.entrants.len() as u32
    }

    pub(super) fn entrant_named(&self, name: &str) -> Option<(u32, &Entrant)> {
        (0..).zip(self.entrants.iter()).find(|(_, entrant)| entrant.model.name == name)
    }

    /// Whether one name stands for two files, or for a file and a sweep.
    pub(crate) fn clashes_with(&self, other: &Self) -> bool {
        let both_sweeps =
            matches!((&self.cells, &other.cells), (Cells::Generated(_), Cells::Generated(_)));
        self.source == other.source && !both_sweeps && self.origin(0) != other.origin(0)
    }

    fn origin(&self, dataset: u32) -> Origin {
        match &self.cells {
            Cells::Generated(grid) => Origin::Generated(grid.recipe(dataset / self.repetitions)),
            Cells::File { info, scale } => Origin::File { content: info.content, scale: *scale },
        }
    }

    pub(super) fn identify(&self, dataset: u32) -> (DatasetId, Origin) {
        let origin = self.origin(dataset);
        (identity::dataset(&self.source, &origin, self.seed, dataset % self.repetitions), origin)
    }

    pub(super) fn address(&self, dataset: u32, model: &str) -> Address {
        let mut axes = [None; Axis::ALL.len()];
        match &self.cells {
            Cells::Generated(grid) => {
                let recipe = grid.recipe(dataset / self.repetitions);
                axes = std::array::from_fn(|axis| Axis::ALL[axis].get(&recipe));
            }
            Cells::File { info, .. } => {
                axes[Axis::Points as usize] = Some(info.rows as f64);
                axes[Axis::Dimensions as usize] = Some(info.columns as f64);
                axes[Axis::Classes as usize] = Some(info.classes.len() as f64);
            }
        }
        let (source, repetition) = (self.source.clone(), dataset % self.repetitions);
        Address { source, seed: self.seed, repetition, model: model.to_owned(), axes }
    }

    /// The only data set that could be at `address`. Its id says whether it is.
    pub(super) fn candidate(&self, address: &Address) -> Option<u32> {
        if address.seed != self.seed || address.repetition >= self.repetitions {
            return None;
        }
        let cell = match &self.cells {
            Cells::Generated(grid) => grid.cell(&address.axes)?,
            Cells::File { .. } => 0,
        };
        Some(cell * self.repetitions + address.repetition)
    }

    /// Writes all that decides which task has which number.
    pub(super) fn describe(&self, encoder: &mut Encoder) {
        let (first, origin) = self.identify(0);
        encoder.count("repetitions", self.repetitions.into());
        for entrant in self.entrants.iter() {
            encoder.bytes("first task", &entrant.task_id(first, &origin).0);
        }
        if let Cells::Generated(grid) = &self.cells {
            for (axis, values) in grid.axes() {
                values.iter().for_each(|&value| encoder.number(axis.name(), value));
            }
        }
    }
}
