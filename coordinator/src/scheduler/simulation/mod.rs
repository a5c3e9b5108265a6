//! Seeded histories of a whole cluster around the real scheduler. `SIMULATION_SEEDS=a..b` replays or
//! widens the range.

mod bad_nodes;
mod rounds;
mod storms;

use std::ops::Range;
use std::panic::{RefUnwindSafe, catch_unwind};
use std::time::Duration;

use roaring::RoaringBitmap;

use super::{Blame, ModelId, Scheduler, Start, Tasks, Turn};

/// Tasks that take their models in turn, as a plan's do.
pub(super) struct InTurn {
    pub(super) tasks: u32,
    pub(super) models: u32,
}

impl Tasks for InTurn {
    fn kind(&self, task: Turn) -> u32 {
        task % self.models
    }

    fn model(&self, task: Turn) -> ModelId {
        task % self.models
    }

    fn of_model(&self, model: ModelId) -> RoaringBitmap {
        (model..self.tasks).step_by(self.models as usize).collect()
    }

    fn completes_round(&self, _: Turn, _: &RoaringBitmap) -> bool {
        false
    }
}

impl InTurn {
    pub(super) fn start<R>(
        self,
        unfinished: RoaringBitmap,
        blame: Blame,
        lease_timeout: Duration,
    ) -> Scheduler<R> {
        open(Start { tasks: Box::new(self), unfinished, blame, lease_timeout })
    }
}

fn open<R>(start: Start) -> Scheduler<R> {
    let mut scheduler = Scheduler::new(start);
    scheduler.expect_remote_workers();
    scheduler
}

/// Runs one history for every `stride`th seed, and says how to replay the first that fails.
fn for_each_seed(stride: u64, history: impl Fn(u64) + RefUnwindSafe) {
    let range = std::env::var("SIMULATION_SEEDS").unwrap_or("0..300".to_owned());
    let (first, last) = range.split_once("..").unwrap();
    let seeds: Range<u64> = first.parse().unwrap()..last.parse().unwrap();
    let mut seeds = seeds.filter(|seed| seed.is_multiple_of(stride));
    if let Some(seed) = seeds.find(|&seed| catch_unwind(|| history(seed)).is_err()) {
        panic!("replay with SIMULATION_SEEDS={seed}..{}", seed + 1);
    }
}
