//! Tasks that wait for a worker, in the order of their turns.

use std::collections::BTreeMap;

use roaring::RoaringBitmap;

use super::{Barred, ModelId, Turn};

/// A model's tasks are kept apart once some worker cannot run it. Until then they cost no memory,
/// as a run of turns is stored by its ends.
#[derive(Default)]
pub(super) struct Queue {
    common: RoaringBitmap,
    apart: BTreeMap<ModelId, RoaringBitmap>,
}

impl Queue {
    pub(super) fn new(tasks: RoaringBitmap) -> Self {
        Self { common: tasks, apart: BTreeMap::new() }
    }

    /// `tasks` are all of the model's, queued or not.
    pub(super) fn set_apart(&mut self, model: ModelId, tasks: &RoaringBitmap) {
        self.apart.insert(model, &self.common & tasks);
        self.common -= tasks;
    }

    pub(super) fn is_apart(&self, model: ModelId) -> bool {
        self.apart.contains_key(&model)
    }

    pub(super) fn models_apart(&self) -> impl Iterator<Item = ModelId> {
        self.apart.keys().copied()
    }

    pub(super) fn insert(&mut self, task: Turn, model: ModelId) {
        self.apart.get_mut(&model).unwrap_or(&mut self.common).insert(task);
    }

    pub(super) fn remove(&mut self, task: Turn) {
        for tasks in self.apart.values_mut().chain([&mut self.common]) {
            tasks.remove(task);
        }
    }

    pub(super) fn first(&self, barred: &Barred) -> Option<Turn> {
        let allowed = self.apart.iter().filter(|(model, _)| !barred.contains_key(model));
        allowed.map(|(_, tasks)| tasks).chain([&self.common]).filter_map(RoaringBitmap::min).min()
    }

    pub(super) fn pop(&mut self, barred: &Barred) -> Option<Turn> {
        self.first(barred).inspect(|&task| self.remove(task))
    }

    /// For a model that is kept apart.
    pub(super) fn len_of(&self, model: ModelId) -> u64 {
        self.apart.get(&model).map_or(0, RoaringBitmap::len)
    }

    #[cfg(test)]
    pub(super) fn all(&self) -> RoaringBitmap {
        self.apart.values().fold(self.common.clone(), |all, tasks| all | tasks)
    }
}
