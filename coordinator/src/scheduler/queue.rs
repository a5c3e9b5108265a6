//! Tasks that wait for a worker, in the plan's order.

use roaring::RoaringBitmap;

use super::Position;

#[derive(Default)]
pub(super) struct Queue {
    native: RoaringBitmap,
    python: RoaringBitmap,
}

impl Queue {
    pub(super) fn new(tasks: &RoaringBitmap, needs_python: &RoaringBitmap) -> Self {
        Self { native: tasks - needs_python, python: tasks & needs_python }
    }

    pub(super) fn insert(&mut self, task: Position, needs_python: bool) {
        if needs_python { &mut self.python } else { &mut self.native }.insert(task);
    }

    pub(super) fn remove(&mut self, task: Position) {
        self.native.remove(task);
        self.python.remove(task);
    }

    pub(super) fn pop(&mut self, allows_python: bool) -> Option<Position> {
        let python = self.python.min().filter(|_| allows_python);
        let task = self.native.min().into_iter().chain(python).min()?;
        self.remove(task);
        Some(task)
    }

    pub(super) fn offers(&self, allows_python: bool) -> bool {
        !self.native.is_empty() || (allows_python && !self.python.is_empty())
    }

    pub(super) fn len(&self) -> usize {
        (self.native.len() + self.python.len()) as usize
    }

    pub(super) fn python_len(&self) -> u64 {
        self.python.len()
    }

    #[cfg(test)]
    pub(super) fn all(&self) -> RoaringBitmap {
        &self.native | &self.python
    }
}
