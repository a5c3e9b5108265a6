//! The tasks of one sweep or file: cells × repetitions × models.

use std::sync::Arc;

use bakeoff_learn::Named;

use super::Grid;
use crate::campaign::FileSource;
use crate::identity::{self, Encoder};
use crate::{Address, Axis, ContentHash, DatasetId, Evaluation, Keep, NamedModel, Origin};
use crate::{Rung, TaskId};

#[derive(Clone, Debug)]
pub(crate) struct Block {
    pub(crate) source: String,
    pub(crate) seed: u64,
    pub(crate) cells: Cells,
    /// The rungs included.
    pub(crate) repetitions: u32,
    pub(crate) evaluation: Evaluation,
    pub(crate) rungs: Vec<Rung>,
    pub(crate) models: Arc<[PlannedModel]>,
    pub(crate) keep: Keep,
}

#[derive(Clone, Debug)]
#[expect(clippy::large_enum_variant, reason = "there is one for each source")]
pub(crate) enum Cells {
    Generated(Grid),
    File(FileSource),
}

impl Cells {
    pub(crate) fn count(&self) -> u64 {
        match self {
            Self::Generated(grid) => grid.count(),
            Self::File(_) => 1,
        }
    }

    /// Generated ones are called by their numbers.
    pub(crate) fn classes(&self) -> Vec<String> {
        match self {
            Self::Generated(_) => (0..self.most_classes()).map(|class| class.to_string()).collect(),
            Self::File(file) => file.info.classes.clone(),
        }
    }

    pub(crate) fn most_classes(&self) -> usize {
        match self {
            Self::Generated(grid) => grid.corners().map(|cell| cell.classes).max().unwrap_or(0),
            Self::File(file) => file.info.classes.len(),
        }
    }
}

/// A model, with its share of a task's identity worked out once.
#[derive(Debug)]
pub(crate) struct PlannedModel {
    pub(super) model: Arc<NamedModel>,
    digest: [u8; 32],
}

/// A campaign's models, for sources that are standardised by default and for those that are not.
pub(crate) struct PlannedModels {
    scaled: Arc<[PlannedModel]>,
    unscaled: Arc<[PlannedModel]>,
}

impl PlannedModels {
    pub(crate) fn new(models: &[Arc<NamedModel>], evaluation: &Evaluation) -> Self {
        let [scaled, unscaled] = [true, false].map(|is_scaled| {
            let plan = |model: &Arc<NamedModel>| PlannedModel {
                model: Arc::clone(model),
                digest: identity::evaluated_model(model, evaluation, is_scaled),
            };
            models.iter().map(plan).collect()
        });
        Self { scaled, unscaled }
    }

    pub(crate) fn on(&self, cells: &Cells) -> Arc<[PlannedModel]> {
        let is_scaled = matches!(cells, Cells::File(file) if file.scale);
        Arc::clone(if is_scaled { &self.scaled } else { &self.unscaled })
    }
}

/// A block's data sets are numbered from 0, repetitions varying fastest.
impl Block {
    /// Saturates, so that a block of any size can be measured against a limit.
    pub(crate) fn tasks(&self) -> u64 {
        self.cells
            .count()
            .saturating_mul(u64::from(self.repetitions) * u64::from(self.model_count()))
    }

    pub(super) fn datasets(&self) -> u32 {
        self.cells.count() as u32 * self.repetitions
    }

    pub(super) fn model_count(&self) -> u32 {
        self.models.len() as u32
    }

    pub(super) fn model_named(&self, name: &str) -> Option<(u32, &PlannedModel)> {
        (0..).zip(self.models.iter()).find(|(_, planned)| planned.model.name == name)
    }

    /// Whether one name stands for two files, or for a file and a sweep.
    pub(crate) fn clashes_with(&self, other: &Self) -> bool {
        self.source == other.source
            && match (&self.cells, &other.cells) {
                (Cells::Generated(_), Cells::Generated(_)) => false,
                (Cells::File(a), Cells::File(b)) if a.supplement.contradicts(&b.supplement) => true,
                _ => self.origin(0) != other.origin(0),
            }
    }

    pub(crate) fn supplement(&self, model: &NamedModel) -> Option<ContentHash> {
        match &self.cells {
            Cells::Generated(_) => None,
            Cells::File(file) => file.supplement.used_by(&model.pipeline),
        }
    }

    pub(super) fn task_id(
        &self,
        planned: &PlannedModel,
        dataset: DatasetId,
        origin: &Origin,
        rung: Option<Rung>,
    ) -> TaskId {
        identity::task(dataset, origin, self.supplement(&planned.model), rung, &planned.digest)
    }

    pub(super) fn rung(&self, dataset: u32) -> Option<Rung> {
        self.rungs.get((dataset % self.repetitions) as usize).copied()
    }

    fn origin(&self, dataset: u32) -> Origin {
        match &self.cells {
            Cells::Generated(grid) => Origin::Generated(grid.recipe(dataset / self.repetitions)),
            Cells::File(file) => Origin::File { content: file.info.content, scale: file.scale },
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
            Cells::File(FileSource { info, .. }) => {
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
            Cells::File(_) => 0,
        };
        Some(cell * self.repetitions + address.repetition)
    }

    /// Whether both have the same tasks in the same order.
    pub(crate) fn is_same_as(&self, other: &Self) -> bool {
        let [ours, theirs]: [[u8; 32]; 2] = [self, other].map(|block| {
            let mut encoder = Encoder::new("block");
            block.describe(&mut encoder);
            encoder.finish()
        });
        ours == theirs
    }

    /// Writes all that decides which task has which number.
    pub(super) fn describe(&self, encoder: &mut Encoder) {
        let (first, origin) = self.identify(0);
        encoder.count("repetitions", self.repetitions.into());
        for planned in self.models.iter() {
            encoder.bytes("first task", &self.task_id(planned, first, &origin, self.rung(0)).0);
        }
        if let Cells::Generated(grid) = &self.cells {
            for (axis, values) in grid.axes() {
                encoder.numbers(axis.name(), values);
            }
        }
    }
}
