//! A campaign's tasks, numbered. Each is worked out from its position when it is asked for, so a
//! plan's size does not grow with the number of tasks.

mod block;
mod contest;
mod grid;
mod turns;

use std::collections::BTreeMap;
use std::sync::Arc;

pub(crate) use block::{Block, Cells, PlannedModels};
pub use contest::{Contest, Quota};
pub(crate) use grid::Grid;
use roaring::RoaringBitmap;

use crate::campaign::FileSource;
use crate::identity::Encoder;
use crate::{
    Address, Axis, DatasetId, Evaluation, NamedModel, Origin, Race, Rule, TaskId, TaskSpec,
};

pub(crate) const MAX_TASKS: u64 = 1_000_000_000;

/// A campaign's tasks, each at a numbered position. Positions run through sources, cells,
/// repetitions and models, the last varying fastest.
#[derive(Clone, Debug)]
pub struct Plan {
    evaluation: Evaluation,
    blocks: Vec<Placed>,
    /// Indices into `blocks`. Only a union of campaigns has several for one name.
    by_source: BTreeMap<String, Vec<usize>>,
    /// Those whose task no earlier position has.
    positions: RoaringBitmap,
    stages: Vec<turns::Stage>,
    rule: Option<Rule>,
}

#[derive(Clone, Debug)]
struct Placed {
    block: Block,
    first_position: u32,
    first_kind: u32,
    /// The data sets that an earlier block has too.
    repeated: RoaringBitmap,
}

impl Placed {
    fn position(&self, dataset: u32, model: u32) -> u32 {
        self.first_position + dataset * self.block.model_count() + model
    }

    fn end(&self) -> u32 {
        self.position(self.block.datasets(), 0)
    }
}

impl Plan {
    /// The blocks have at most [`MAX_TASKS`] tasks in all.
    pub(crate) fn new(evaluation: Evaluation, blocks: Vec<Block>, rule: Option<Rule>) -> Self {
        let (by_source, positions, stages) = Default::default();
        let mut plan = Self { evaluation, blocks: Vec::new(), by_source, positions, stages, rule };
        for block in blocks {
            plan.push(block);
        }
        plan.stages = turns::stages(&plan.blocks);
        plan
    }

    fn push(&mut self, block: Block) {
        let last = self.blocks.last();
        let mut new = Placed {
            block,
            first_position: last.map_or(0, Placed::end),
            first_kind: last.map_or(0, |last| last.first_kind + last.block.model_count()),
            repeated: RoaringBitmap::new(),
        };
        self.positions.insert_range(new.first_position..new.end());

        let namesakes = self.by_source.entry(new.block.source.clone()).or_default();
        let earlier = namesakes.iter().map(|&index| &self.blocks[index].block);
        for old in earlier.filter(|old| old.seed == new.block.seed) {
            let in_common =
                |planned: &block::PlannedModel| new.block.model_named(&planned.model.name);
            let models: Vec<u32> = old.models.iter().filter_map(in_common).map(|m| m.0).collect();
            for dataset in 0..new.block.datasets() {
                let twin = old.candidate(&new.block.address(dataset, ""));
                if twin.is_some_and(|twin| old.identify(twin) == new.block.identify(dataset)) {
                    new.repeated.insert(dataset);
                    for &model in &models {
                        self.positions.remove(new.position(dataset, model));
                    }
                }
            }
        }
        namesakes.push(self.blocks.len());
        self.blocks.push(new);
    }

    pub(crate) fn evaluation(&self) -> &Evaluation {
        &self.evaluation
    }

    pub(crate) fn blocks(&self) -> impl Iterator<Item = &Block> {
        self.blocks.iter().map(|placed| &placed.block)
    }

    pub(crate) fn sources(&self) -> impl Iterator<Item = &str> {
        self.by_source.keys().map(String::as_str)
    }

    pub(crate) fn file(&self, source: &str) -> Option<&FileSource> {
        match &self.named(source).next()?.block.cells {
            Cells::File(file) => Some(file),
            Cells::Generated(_) => None,
        }
    }

    fn named(&self, source: &str) -> impl Iterator<Item = &Placed> {
        self.by_source.get(source).into_iter().flatten().map(|&index| &self.blocks[index])
    }

    fn block_at(&self, position: u32) -> usize {
        self.blocks.partition_point(|placed| placed.first_position <= position) - 1
    }

    /// The block at `position`, and the numbers of the data set and the model within it.
    fn split(&self, position: u32) -> (&Placed, u32, u32) {
        let placed = &self.blocks[self.block_at(position)];
        let offset = position - placed.first_position;
        (placed, offset / placed.block.model_count(), offset % placed.block.model_count())
    }

    /// One for each task. A union of campaigns has gaps, where a task would come a second time.
    pub fn positions(&self) -> RoaringBitmap {
        self.positions.clone()
    }

    pub fn tasks(&self) -> u64 {
        self.positions.len()
    }

    pub fn datasets(&self) -> u64 {
        let own = |placed: &Placed| u64::from(placed.block.datasets()) - placed.repeated.len();
        self.blocks.iter().map(own).sum()
    }

    /// `None` unless `position` is one of [`Self::positions`].
    #[doc(hidden)]
    pub fn get(&self, position: u32) -> Option<(TaskSpec, Address)> {
        if !self.positions.contains(position) {
            return None;
        }
        let (Placed { block, .. }, number, model) = self.split(position);
        let planned = &block.models[model as usize];
        let (dataset, origin) = block.identify(number);
        let (model, rung) = (Arc::clone(&planned.model), block.rung(number));
        let id = block.task_id(planned, dataset, &origin, rung);
        let address = block.address(number, &model.name);
        let (evaluation, keep, supplement) =
            (block.evaluation, block.keep, block.supplement(&model));
        let repetition = address.repetition;
        Some((
            TaskSpec { id, dataset, repetition, origin, supplement, evaluation, rung, model, keep },
            address,
        ))
    }

    /// The position of a stored task, if this plan has it.
    pub fn locate(&self, address: &Address, id: TaskId) -> Option<u32> {
        self.find(address, id).map(|(position, ..)| position)
    }

    /// As [`Self::locate`], with what [`Self::get`] gives there.
    #[doc(hidden)]
    pub fn find(&self, address: &Address, id: TaskId) -> Option<(u32, TaskSpec, Address)> {
        self.named(&address.source).find_map(|placed| {
            let (model, _) = placed.block.model_named(&address.model)?;
            let position = placed.position(placed.block.candidate(address)?, model);
            let (task, address) = self.get(position)?;
            (task.id == id).then_some((position, task, address))
        })
    }

    /// The same for tasks of one model on one source, which tend to cost alike.
    pub fn kind(&self, position: u32) -> u32 {
        let (placed, _, model) = self.split(position);
        placed.first_kind + model
    }

    /// The model of each [kind](Self::kind), in their order.
    #[doc(hidden)]
    pub fn models_by_kind(&self) -> impl Iterator<Item = &NamedModel> {
        self.blocks().flat_map(|block| block.models.iter()).map(|planned| &*planned.model)
    }

    /// The model of the task at one of [`Self::positions`].
    #[doc(hidden)]
    pub fn model_at(&self, position: u32) -> &NamedModel {
        let (placed, _, model) = self.split(position);
        &placed.block.models[model as usize].model
    }

    /// The earliest repetition of these tasks. It looks at one task of each cell.
    #[doc(hidden)]
    pub fn first_repetition_among(&self, positions: &RoaringBitmap) -> Option<u32> {
        let mut positions = positions.iter();
        let first_of_next_cell = || {
            let (placed, dataset, _) = self.split(positions.next()?);
            let repetition = dataset % placed.block.repetitions;
            positions
                .advance_to(placed.position(dataset - repetition + placed.block.repetitions, 0));
            Some(repetition)
        };
        std::iter::from_fn(first_of_next_cell).min()
    }

    /// The tasks of the models that `is_wanted` picks.
    #[doc(hidden)]
    pub fn positions_of(&self, is_wanted: impl Fn(&NamedModel) -> bool) -> RoaringBitmap {
        let mut wanted = RoaringBitmap::new();
        for placed in &self.blocks {
            for (model, planned) in (0..).zip(placed.block.models.iter()) {
                if is_wanted(&planned.model) {
                    let datasets = 0..placed.block.datasets();
                    wanted.extend(datasets.map(|dataset| placed.position(dataset, model)));
                }
            }
        }
        wanted & &self.positions
    }

    /// The tasks that blend others, which no worker gets.
    #[doc(hidden)]
    pub fn ensembles(&self) -> RoaringBitmap {
        self.positions_of(|model| model.pipeline.members().is_some())
    }

    /// The tasks that the one at `position` blends, if it is one of [`Self::ensembles`].
    #[doc(hidden)]
    pub fn members_of(&self, position: u32) -> Vec<u32> {
        let (Placed { block, .. }, number, _) = self.split(position);
        let (dataset, origin) = block.identify(number);
        let members = block.models.iter().filter(|it| it.model.pipeline.members().is_none());
        // In a union of campaigns, a member may stand in an earlier block.
        let locate = |planned: &block::PlannedModel| {
            let id = block.task_id(planned, dataset, &origin, None);
            self.locate(&block.address(number, &planned.model.name), id)
        };
        members.filter_map(locate).collect()
    }

    /// Two plans with one fingerprint have the same task at every position, and spare the same ones.
    pub fn fingerprint(&self) -> [u8; 32] {
        let mut encoder = Encoder::new("plan");
        for block in self.blocks() {
            block.describe(&mut encoder);
        }
        if let Some(stop) = self.race().map(Race::stop) {
            encoder.number(stop.metric.name(), stop.margin);
        }
        encoder.finish()
    }

    /// The data sets of one sweep or file, each with its repetition.
    #[doc(hidden)]
    pub fn datasets_of(&self, source: &str) -> impl Iterator<Item = (DatasetId, u32)> {
        self.named(source).flat_map(|Placed { block, repeated, .. }| {
            let numbers = (0..block.datasets()).filter(|&number| !repeated.contains(number));
            numbers.map(|number| (block.identify(number).0, number % block.repetitions))
        })
    }

    /// The axes on which the cells of a sweep differ.
    #[doc(hidden)]
    pub fn varied_axes(&self, source: &str) -> impl Iterator<Item = Axis> {
        let grids = self.named(source).filter_map(|placed| match &placed.block.cells {
            Cells::Generated(grid) => Some(grid),
            Cells::File(_) => None,
        });
        grids.flat_map(|grid| grid.axes()).map(|&(axis, _)| axis)
    }

    /// Each data set once, in the order of its first task. The addresses name no model.
    pub fn iter_datasets(&self) -> impl Iterator<Item = (DatasetId, Origin, Address)> {
        self.blocks.iter().flat_map(|Placed { block, repeated, .. }| {
            (0..block.datasets()).filter(|&number| !repeated.contains(number)).map(|number| {
                let (id, origin) = block.identify(number);
                (id, origin, block.address(number, ""))
            })
        })
    }
}
