//! How long each kind of task takes, learnt from those that have finished.

use std::collections::BTreeMap;
use std::time::Duration;

#[derive(Default)]
pub(super) struct Costs(BTreeMap<u32, Duration>);

impl Costs {
    /// A moving average, which follows a sweep as its data sets grow.
    pub(super) fn observe(&mut self, kind: u32, busy: Duration) {
        let average = self.0.entry(kind).or_insert(busy);
        *average = (*average - *average / 16).saturating_add(busy / 16);
    }

    pub(super) fn estimate(&self, kind: u32) -> Option<Duration> {
        self.0.get(&kind).copied()
    }
}
