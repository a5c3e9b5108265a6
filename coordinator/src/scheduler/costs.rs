//! How long tasks take, learnt from those that have finished.

use std::collections::BTreeMap;
use std::time::Duration;

use super::Position;

pub(super) struct Costs {
    kind_of: Box<dyn Fn(Position) -> u32 + Send + Sync>,
    by_kind: BTreeMap<u32, Duration>,
}

impl Costs {
    pub(super) fn new(kind_of: Box<dyn Fn(Position) -> u32 + Send + Sync>) -> Self {
        Self { kind_of, by_kind: BTreeMap::new() }
    }

    /// A moving average, which follows a sweep as its data sets grow.
    pub(super) fn observe(&mut self, task: Position, busy: Duration) {
        let average = self.by_kind.entry((self.kind_of)(task)).or_insert(busy);
        *average = (*average - *average / 16).saturating_add(busy / 16);
    }

    pub(super) fn estimate(&self, task: Position) -> Option<Duration> {
        self.by_kind.get(&(self.kind_of)(task)).copied()
    }
}
