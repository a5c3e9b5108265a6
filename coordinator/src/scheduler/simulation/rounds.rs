//! A real campaign that stops when it is decided, with seeded scores in place of a database.

use std::sync::Arc;

use bakeoff_shared::{Campaign, Contest};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};
use roaring::RoaringBitmap;

use crate::scheduler::{Tasks, Turn};
use crate::tasks::PlannedTasks;

const CAMPAIGN: &str = "
    repetitions = 35
    models = ['nb', 'knn', 'tree', 'majority']
    stop = { until = 'decided', margin = 0.2 }
    sweep = [{ noise = [0, 5] }]
";

/// Tasks are known by their turns, as the scheduler knows them.
pub(super) struct Adaptive {
    campaign: Arc<Campaign>,
    scores: Vec<f64>,
    pub(super) failing: RoaringBitmap,
    pub(super) poison: RoaringBitmap,
}

impl Adaptive {
    pub(super) fn new(seed: u64) -> Self {
        let campaign = Arc::new(Campaign::load(CAMPAIGN, "c", "".as_ref()).unwrap().campaign);
        let (tasks, mut rng) = (0..campaign.plan().tasks() as u32, ChaCha8Rng::seed_from_u64(seed));
        let mut uniform = || f64::from(rng.next_u32()) / f64::from(u32::MAX);
        // A pass has each model of each cell once.
        let means = [(); 8].map(|()| uniform());
        let scores =
            means.iter().cycle().take(tasks.len()).map(|mean| mean + uniform() / 10.0).collect();
        let [failing, poison] =
            [0.1, 0.01].map(|odds| tasks.clone().filter(|_| uniform() < odds).collect());
        Self { campaign, scores, failing, poison }
    }

    pub(super) fn tasks(&self) -> Box<dyn Tasks> {
        Box::new(PlannedTasks::new(self.campaign.clone()))
    }

    /// Every task that the rule wants, once it has seen every score.
    pub(super) fn undisturbed(&self) -> RoaringBitmap {
        self.released(&self.campaign.plan().positions())
    }

    pub(super) fn released(&self, committed: &RoaringBitmap) -> RoaringBitmap {
        self.campaign.plan().contests().flat_map(|cell| self.replay(cell, committed)).collect()
    }

    /// The same within the cell of one task.
    pub(super) fn released_beside(&self, task: Turn, committed: &RoaringBitmap) -> RoaringBitmap {
        let plan = self.campaign.plan();
        self.replay(plan.contest_at(plan.position_of(task)), committed)
    }

    fn replay(&self, cell: Contest, committed: &RoaringBitmap) -> RoaringBitmap {
        let (plan, race) = (self.campaign.plan(), self.campaign.race().unwrap());
        let score = |task| {
            let has_failed = self.failing.contains(task) || self.poison.contains(task);
            (!has_failed).then(|| self.scores[task as usize])
        };
        let of_model = |model| {
            let tasks =
                cell.positions().skip(model).step_by(cell.models()).map(|it| plan.turn_of(it));
            tasks.take_while(|&task| committed.contains(task)).map(score).collect()
        };
        let scores: Vec<_> = (0..cell.models()).map(of_model).collect();
        plan.turns_of(&cell.released(&race.quotas(&race.judge(&scores))).collect())
    }
}

#[test]
fn a_worker_goes_on_to_a_cells_next_round_while_another_cell_waits() {
    use std::time::Duration;

    use crate::scheduler::{Command, Event, Report, Start};

    let (adaptive, now) = (Adaptive::new(0), Duration::ZERO);
    let first_rounds = adaptive.released(&RoaringBitmap::new());
    let (tasks, unfinished) = (adaptive.tasks(), first_rounds.clone());
    let mut scheduler = super::open(Start {
        tasks,
        unfinished,
        blame: Default::default(),
        lease_timeout: Duration::from_secs(9),
    });
    let joined = |worker, running| Event::Joined {
        worker,
        threads: 100,
        barred: Default::default(),
        running,
    };
    scheduler.handle(now, joined(1, first_rounds.iter().collect()));
    scheduler.handle(now, joined(2, Vec::new()));

    // The first cell's first task is slow.
    let finished: RoaringBitmap = first_rounds.iter().skip(1).collect();
    let report = |task| Report { task, busy: now, is_failure: false, result: () };
    let results = finished.iter().map(report).collect();
    let commands = scheduler.handle(now, Event::Reported { worker: 1, sequence: 0, results });
    let [Command::Commit { .. }, Command::Judge { task }] = commands[..] else {
        panic!("{commands:?}")
    };

    let released: Vec<_> = (adaptive.released_beside(task, &finished) - &finished).iter().collect();
    let commands = scheduler.handle(now, Event::Judged { released: released.clone() });
    assert!(!released.is_empty());
    assert_eq!(commands, [Command::Assign { worker: 1, tasks: released }]);
}
