//! The coordinator's side of a storm: the real scheduler, a disk that lags, and the checks that
//! follow every event.

use roaring::RoaringBitmap;

use super::workers::Reply;
use super::{Bug, LEASE_TIMEOUT, MODELS, World};
use crate::scheduler::simulation::rounds::Adaptive;
use crate::scheduler::simulation::{InTurn, open};
use crate::scheduler::{Blame, Command, Event, Receipt, STRIKES, Scheduler, Start, Turn};

pub(super) enum Write {
    Rows(Receipt, Vec<Turn>),
    Blame(Blame),
    Judge(Turn),
}

pub(super) fn start(
    tasks: &RoaringBitmap,
    adaptive: Option<&Adaptive>,
    committed: &RoaringBitmap,
    blame: &Blame,
) -> Scheduler<Turn> {
    if let Some(adaptive) = adaptive {
        let (tasks, unfinished) = (adaptive.tasks(), adaptive.released(committed) - committed);
        return open(Start {
            tasks,
            unfinished,
            blame: blame.clone(),
            lease_timeout: LEASE_TIMEOUT,
        });
    }
    let in_turn = InTurn { tasks: tasks.len() as u32, models: MODELS };
    in_turn.start(tasks - committed, blame.clone(), LEASE_TIMEOUT)
}

impl World {
    pub(super) fn restart_coordinator(&mut self) {
        self.writes.clear();
        self.peers.clear();
        for worker in &mut self.workers {
            worker.disconnect();
        }
        self.scheduler =
            start(&self.tasks, self.adaptive.as_ref(), &self.committed, &self.stored_blame);
    }

    pub(super) fn write_to_disk(&mut self) -> bool {
        match self.writes.pop_front() {
            None => return false,
            Some(Write::Blame(blame)) => self.stored_blame = blame,
            Some(Write::Judge(task)) => {
                let released =
                    self.adaptive.as_ref().unwrap().released_beside(task, &self.committed);
                self.handle(Event::Judged {
                    released: (released - &self.committed).iter().collect(),
                });
            }
            Some(Write::Rows(receipt, tasks)) => {
                for task in tasks {
                    assert!(self.committed.insert(task), "task {task} was committed twice");
                }
                self.handle(Event::Committed(receipt));
            }
        }
        true
    }

    pub(super) fn handle(&mut self, event: Event<Turn>) {
        if self.bug == Some(Bug::NeverExpels) {
            let workers: Vec<_> = self.scheduler.leases.workers().map(|(id, _)| id).collect();
            for worker in workers {
                self.scheduler.leases.heard(worker, self.now);
            }
        }
        let workers = self.scheduler.leases.workers().filter(|(_, worker)| worker.tasks.len() == 1);
        let alone: Vec<_> = workers
            .flat_map(|(id, worker)| worker.tasks.keys().map(move |&task| (id, task)))
            .collect();
        let commands = self.scheduler.handle(self.now, event);
        for (_, task) in
            alone.into_iter().filter(|&(id, _)| self.scheduler.leases.worker(id).is_none())
        {
            *self.lost_alone.entry(task).or_default() += 1;
        }
        for command in commands {
            self.carry_out(command);
        }
        if self.bug == Some(Bug::NeverIsolates) {
            self.scheduler.blame = Blame::default();
        }
        self.scheduler.check();
        let mut accounted_for = &self.committed | &self.scheduler.unfinished;
        for write in &self.writes {
            if let Write::Rows(_, tasks) = write {
                accounted_for.extend(tasks);
            }
        }
        if self.adaptive.is_some() {
            return assert!(accounted_for.is_subset(&self.tasks), "a spared task is scheduled");
        }
        assert_eq!(
            accounted_for, self.tasks,
            "a task is neither stored, being stored, nor scheduled"
        );
    }

    fn carry_out(&mut self, command: Command<Turn>) {
        match command {
            Command::Assign { worker, tasks } => self.reply(worker, Reply::Assign(tasks)),
            Command::Cancel { worker, tasks } => self.reply(worker, Reply::Cancel(tasks)),
            Command::Acknowledge { worker, sequence } => {
                self.reply(worker, Reply::Acknowledge(sequence))
            }
            Command::SetAside { .. } => {}
            Command::Remember(blame) => self.writes.push_back(Write::Blame(blame)),
            Command::Judge { task } if self.bug == Some(Bug::JudgesBeforeCommitting) => {
                self.writes.push_front(Write::Judge(task));
            }
            Command::Judge { task } => self.writes.push_back(Write::Judge(task)),
            Command::Expel { worker } => {
                self.peers.remove(&worker);
                if let Some(expelled) = self.workers.iter_mut().find(|other| other.id == worker) {
                    expelled.disconnect();
                }
            }
            Command::Commit { receipt, mut fresh, repeats } => {
                match (self.bug, receipt.sender) {
                    (Some(Bug::CommitsRepeats), _) => fresh.extend(repeats),
                    (Some(Bug::AcknowledgesBeforeCommitting), Some((worker, sequence))) => {
                        self.reply(worker, Reply::Acknowledge(sequence));
                    }
                    _ => {}
                }
                self.writes.push_back(Write::Rows(receipt, fresh));
            }
            Command::Condemn { receipt, task } => {
                assert!(
                    self.lost_alone.get(&task) >= Some(&STRIKES),
                    "task {task} was condemned too soon"
                );
                self.condemned.insert(task);
                self.writes.push_back(Write::Rows(receipt, vec![task]));
            }
        }
    }
}
