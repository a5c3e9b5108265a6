//! The order in which tasks go out: in passes over all cells and files, a repetition at a time, so
//! that a run cut short is a smaller study and not a part of one.
//!
//! A task's *turn* is its place in that order. Turns are a permutation of the positions, worked out
//! on demand, so what is left of a run is one range of them however many cells there are.

use std::ops::Range;

use roaring::RoaringBitmap;

use super::{Placed, Plan};

/// The store's index is in the order of positions, so a commit writes a page of it for each cell
/// that it touches. Up to this many cells, that costs little.
const FEW_CELLS: u64 = 256;
/// With more, a pass grows until it takes this many tasks from each cell,
const TASKS_PER_VISIT: u32 = 16;
/// but only as fast as it stays this many times smaller than what went before.
const PASSES_BEFORE: u32 = 16;

/// Passes of one length over the same blocks.
#[derive(Clone, Debug)]
pub(super) struct Stage {
    first_turn: u32,
    first_repetition: u32,
    /// The repetitions that a pass takes from each cell.
    stride: u32,
    /// For each block, the tasks of one pass that come before it.
    offsets: Vec<u32>,
    pass_tasks: u32,
}

pub(super) fn stages(blocks: &[Placed]) -> Vec<Stage> {
    let (mut stages, mut first_turn, mut first_repetition) = (Vec::new(), 0, 0);
    loop {
        let goes_on = |placed: &&Placed| placed.block.repetitions > first_repetition;
        let open = || blocks.iter().filter(goes_on).map(|placed| &placed.block);
        let Some(left) = open().map(|block| block.repetitions - first_repetition).min() else {
            return stages;
        };
        let cells: u64 = open().map(|block| block.cells.count()).sum();
        let models = open().map(|block| block.model_count()).min().unwrap_or(1);
        let longest = if cells <= FEW_CELLS { 1 } else { TASKS_PER_VISIT.div_ceil(models) };
        let stride = (first_repetition / PASSES_BEFORE).clamp(1, longest.min(left));
        let passes = (left / stride).min(if stride < longest { PASSES_BEFORE } else { u32::MAX });

        let (mut offsets, mut pass_tasks) = (Vec::new(), 0);
        for placed in blocks {
            offsets.push(pass_tasks);
            if goes_on(&placed) {
                pass_tasks +=
                    placed.block.cells.count() as u32 * placed.block.model_count() * stride;
            }
        }
        stages.push(Stage { first_turn, first_repetition, stride, offsets, pass_tasks });
        first_turn += passes * pass_tasks;
        first_repetition += passes * stride;
    }
}

#[doc(hidden)]
impl Plan {
    pub fn turn_of(&self, position: u32) -> u32 {
        let index = self.block_at(position);
        let Placed { block, first_position, .. } = &self.blocks[index];
        let (offset, models) = (position - first_position, block.model_count());
        let (dataset, model) = (offset / models, offset % models);
        let (cell, repetition) = (dataset / block.repetitions, dataset % block.repetitions);

        let after = self.stages.partition_point(|stage| stage.first_repetition <= repetition);
        let stage = &self.stages[after - 1];
        let since = repetition - stage.first_repetition;
        let (pass, step) = (since / stage.stride, since % stage.stride);
        let in_block = (cell * stage.stride + step) * models + model;
        stage.first_turn + pass * stage.pass_tasks + stage.offsets[index] + in_block
    }

    pub fn position_of(&self, turn: u32) -> u32 {
        let stage = &self.stages[self.stages.partition_point(|it| it.first_turn <= turn) - 1];
        let since = turn - stage.first_turn;
        let (pass, in_pass) = (since / stage.pass_tasks, since % stage.pass_tasks);
        // A block that has run out shares its offset with the next, so this skips it.
        let index = stage.offsets.partition_point(|&offset| offset <= in_pass) - 1;

        let (placed, in_block) = (&self.blocks[index], in_pass - stage.offsets[index]);
        let models = placed.block.model_count();
        let (visit, model) = (in_block / models, in_block % models);
        let (cell, step) = (visit / stage.stride, visit % stage.stride);
        let repetition = stage.first_repetition + pass * stage.stride + step;
        placed.position(cell * placed.block.repetitions + repetition, model)
    }

    /// It takes time in proportion to the tasks given, or to the others if those are fewer.
    pub fn turns_of(&self, positions: &RoaringBitmap) -> RoaringBitmap {
        let every: Range<u32> = 0..self.blocks.last().map_or(0, Placed::end);
        let convert = |tasks: &RoaringBitmap| -> RoaringBitmap {
            tasks.iter().map(|position| self.turn_of(position)).collect()
        };
        let mut turns = if positions.len() <= u64::from(every.end / 2) {
            convert(positions)
        } else {
            let mut all = RoaringBitmap::new();
            all.insert_range(every);
            let others = convert(&(&all - positions));
            all - others
        };
        turns.optimize();
        turns
    }
}
