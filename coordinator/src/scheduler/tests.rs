//! The scheduler's rules, one short history each.

use std::time::Duration;

use bakeoff_proto::Lack;

use super::dispatch::MAX_LOCAL_LEASES_PER_THREAD;
use super::simulation::InTurn;
use super::{Barred, Blame, Blocked, Command, Event, Obstacle, Report, Scheduler, Turn, WorkerId};

const LEASE_SECONDS: u64 = 10;

struct History {
    scheduler: Scheduler<Turn>,
    now: Duration,
}

impl History {
    fn new(tasks: u32) -> Self {
        Self::resuming(tasks, 1, Blame::default())
    }

    fn resuming(tasks: u32, models: u32, blame: Blame) -> Self {
        let lease_timeout = Duration::from_secs(LEASE_SECONDS);
        let scheduler = InTurn { tasks, models }.start((0..tasks).collect(), blame, lease_timeout);
        Self { scheduler, now: Duration::ZERO }
    }

    fn handle(&mut self, event: Event<Turn>) -> Vec<Command<Turn>> {
        let commands = self.scheduler.handle(self.now, event);
        self.scheduler.check();
        commands
    }

    fn join(&mut self, worker: WorkerId) -> Vec<Turn> {
        assigned(self.handle(Event::Joined {
            worker,
            threads: 1,
            barred: Barred::new(),
            running: Vec::new(),
        }))
    }

    fn report(&mut self, worker: WorkerId, task: Turn, busy: Duration) -> Vec<Command<Turn>> {
        self.handle(Event::Reported {
            worker,
            sequence: 0,
            results: vec![Report { task, busy, is_failure: false, result: task }],
        })
    }

    fn join_and_die(&mut self, worker: WorkerId) -> Vec<Turn> {
        let tasks = self.join(worker);
        self.handle(Event::Disconnected { worker });
        tasks
    }

    fn wait(&mut self, seconds: u64, alive: &[WorkerId]) -> Vec<Command<Turn>> {
        self.now += Duration::from_secs(seconds);
        for &worker in alive {
            self.handle(Event::Heard { worker });
        }
        self.handle(Event::Tick)
    }
}

fn assigned(commands: Vec<Command<Turn>>) -> Vec<Turn> {
    let tasks =
        |command| if let Command::Assign { tasks, .. } = command { tasks } else { Vec::new() };
    commands.into_iter().flat_map(tasks).collect()
}

fn condemns(commands: &[Command<Turn>], task: Turn) -> bool {
    commands.iter().any(
        |command| matches!(command, Command::Condemn { task: condemned, .. } if *condemned == task),
    )
}

#[test]
fn a_thread_holds_two_long_tasks_or_thousands_of_short_ones() {
    for (busy, refill) in [(Duration::from_secs(5), 1), (Duration::from_micros(50), 4000)] {
        let mut history = History::new(100_000);
        assert_eq!(history.join(1), [0, 1]);
        assert_eq!(assigned(history.report(1, 0, busy)).len(), refill);
    }
}

#[test]
fn a_slow_task_keeps_its_lease_and_a_silent_worker_does_not() {
    let mut history = History::new(1);
    history.join(1);
    assert_eq!(history.wait(3600, &[1]), []);
    assert_eq!(history.wait(LEASE_SECONDS, &[])[0], Command::Expel { worker: 1 });
    assert_eq!(history.join(2), [0]);
}

#[test]
fn an_idle_worker_duplicates_a_straggler_and_the_first_result_wins() {
    let mut history = History::new(1);
    history.join(1);
    assert!(history.join(2).is_empty());
    assert_eq!(history.wait(2, &[1, 2]), [Command::Assign { worker: 2, tasks: vec![0] }]);
    let first = history.report(2, 0, Duration::ZERO);
    assert!(
        matches!(&first[..], [Command::Cancel { worker: 1, .. }, Command::Commit { fresh, .. }] if fresh == &[0])
    );
    let second = history.report(1, 0, Duration::ZERO);
    assert!(
        matches!(&second[..], [Command::Commit { fresh, repeats, .. }] if fresh.is_empty() && repeats == &[0])
    );
}

#[test]
fn a_deadly_task_fails_alone_after_three_strikes_and_its_neighbour_runs() {
    let mut history = History::new(2);
    for worker in [0, 1] {
        assert_eq!(history.join_and_die(worker), [0, 1]);
    }
    for worker in 2..5 {
        assert_eq!(history.join_and_die(worker), [0]);
    }
    assert_eq!(history.join(5), [1]);
    assert!(!condemns(&history.wait(LEASE_SECONDS - 1, &[5]), 0));
    assert!(condemns(&history.wait(1, &[5]), 0));
}

#[test]
fn a_worker_that_comes_back_takes_its_strike_back() {
    let mut history = History::new(1);
    for _ in 0..10 {
        assert_eq!(history.join_and_die(1), [0]);
        assert_eq!(history.wait(LEASE_SECONDS, &[]), []);
    }
}

#[test]
fn an_announced_exit_is_no_strike() {
    let mut history = History::new(1);
    for worker in 1..10 {
        assert_eq!(history.join(worker), [0]);
        history.handle(Event::Leaving { worker, running: vec![0] });
        assert_eq!(history.handle(Event::Disconnected { worker }), []);
    }
}

#[test]
fn strikes_outlive_the_coordinator() {
    let mut stored = serde_json::to_string(&Blame::default()).unwrap();
    let resume = |stored: &str| History::resuming(1, 1, serde_json::from_str(stored).unwrap());
    for worker in 1..=3 {
        let mut history = resume(&stored);
        history.join(worker);
        let [Command::Remember(blame)] = &history.handle(Event::Disconnected { worker })[..] else {
            panic!()
        };
        stored = serde_json::to_string(blame).unwrap();
    }
    assert!(condemns(&resume(&stored).wait(LEASE_SECONDS, &[]), 0));
}

#[test]
fn blame_that_the_first_release_stored_is_read() {
    let stored = br#"{"suspects":{"0":{"lost_with":[7],"strikes":[7]}},"lost_once":[1]}"#;
    assert_eq!(Blame::from_json(stored).unwrap().strikes(0), 1);
}

#[test]
fn tasks_wait_without_limit_for_a_worker_that_can_run_them() {
    let mut history = History::resuming(2, 2, Blame::default());
    assert_eq!(history.scheduler.blocked(), [], "nobody has declined them yet");
    let obstacle = Obstacle::Lacks(Lack::Python);
    let barred = Barred::from([(0, obstacle.clone())]);
    let joined = Event::Joined { worker: 1, threads: 1, barred, running: Vec::new() };
    assert_eq!(assigned(history.handle(joined)), [1]);
    assert_eq!(
        history.scheduler.blocked(),
        [Blocked { model: 0, tasks: 1, worker: 1, obstacle: &obstacle }]
    );

    let [Command::Commit { receipt, .. }] = history.report(1, 1, Duration::ZERO)[..] else {
        panic!()
    };
    history.handle(Event::Committed(receipt));
    for _ in 0..2 {
        history.wait(3600, &[1]);
        assert!(!history.scheduler.is_stuck(history.now));
    }
    assert_eq!(history.join(2), [0]);
}

#[test]
fn tiny_tasks_are_queued_deeper_where_there_is_a_network_to_hide() {
    let held = |is_open: bool| {
        let mut history = History::new(100_000);
        history.scheduler.is_open = is_open;
        let first = history.join(1)[0];
        history.report(1, first, Duration::from_micros(20));
        history.scheduler.leases_of(1).len() as usize
    };
    assert_eq!(held(false), MAX_LOCAL_LEASES_PER_THREAD);
    assert!(held(true) > 2 * MAX_LOCAL_LEASES_PER_THREAD);
}
