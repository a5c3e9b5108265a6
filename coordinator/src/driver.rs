//! Gives the scheduler its events, and carries out its commands.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use bakeoff_proto::wire::{self, coordinator_message::Kind};
use bakeoff_shared::{Campaign, TaskOutcome};
use bakeoff_store::{CompletedTask, Store, StoreError, Write};
use tokio::sync::{OwnedSemaphorePermit, mpsc};
use tokio::time::MissedTickBehavior;
use tokio_util::sync::CancellationToken;

use crate::connection::{Input, Outbox, WorkerMessage};
use crate::peers::{Peer, Peers};
use crate::scheduler::{Blame, Command, Event, ModelId, Receipt, STRIKES, Scheduler, Turn};
use crate::scheduler::{Start, WorkerId};
use crate::status::describe;
use crate::tasks::PlannedTasks;
use crate::tracker::Tracker;
use crate::writer::Writer;
use crate::{Snapshot, WaitingModel};

const TICK: Duration = Duration::from_millis(200);
const HEARTBEATS_PER_LEASE: u32 = 5;
/// Heartbeats also say what is running, so a long lease does not make them rare.
const LONGEST_HEARTBEAT: Duration = Duration::from_secs(2);
const TASKS_PER_MESSAGE: usize = 512;
/// Stands for the worker inside a coordinator that was killed. It never comes back.
const DEAD_LOCAL_WORKER: WorkerId = 0;

/// What follows once all earlier writes are durable.
enum AfterCommit {
    Nothing,
    Confirm(Receipt),
    Assign(WorkerId, Vec<Turn>),
    Release(OwnedSemaphorePermit),
}

pub(crate) struct Driver {
    campaign: Arc<Campaign>,
    scheduler: Scheduler<CompletedTask>,
    writer: Writer<AfterCommit>,
    peers: Peers,
    pub(crate) tracker: Tracker,
    started: Instant,
    heartbeat: Duration,
    has_had_remote_workers: bool,
    /// Those that have been logged.
    declined: BTreeSet<(WorkerId, ModelId)>,
}

impl Driver {
    pub(crate) fn resume(
        mut store: Store,
        campaign: Arc<Campaign>,
        lease_timeout: Duration,
    ) -> Result<Self, StoreError> {
        let backlog = store.backlog(&campaign)?;
        let tracker = Tracker::new(campaign.plan(), &backlog);
        let unfinished = campaign.plan().turns_of(&backlog.unfinished);
        let blame = backlog.blame.map(|json| Blame::from_json(&json)).transpose();
        let mut blame =
            blame.map_err(|error| StoreError::Damaged(error.to_string()))?.unwrap_or_default();
        let died_with: Vec<_> = (backlog.in_flight & &unfinished).into_iter().collect();
        if !died_with.is_empty() {
            blame.lose(DEAD_LOCAL_WORKER, 1, &died_with, Duration::ZERO);
            store.commit(&[Write::InFlight(Default::default()), Write::Blame(blame.to_json())])?;
        }
        let tasks = Box::new(PlannedTasks::new(campaign.clone()));
        Ok(Self {
            campaign,
            tracker,
            scheduler: Scheduler::new(Start { tasks, unfinished, blame, lease_timeout }),
            writer: Writer::spawn(store),
            peers: Peers::default(),
            started: Instant::now(),
            heartbeat: LONGEST_HEARTBEAT.min(lease_timeout / HEARTBEATS_PER_LEASE),
            has_had_remote_workers: backlog.had_remote_workers,
            declined: BTreeSet::new(),
        })
    }

    pub(crate) fn expect_remote_workers(&mut self) {
        self.scheduler.expect_remote_workers();
    }

    pub(crate) fn has_had_remote_workers(&self) -> bool {
        self.has_had_remote_workers
    }

    /// Whether there is nothing more that any worker can do.
    pub(crate) fn is_over(&self) -> bool {
        self.scheduler.is_done() || self.scheduler.is_stuck(self.started.elapsed())
    }

    /// Returns when the run is over, a write has failed, or `stop` is cancelled.
    pub(crate) async fn drive(
        &mut self,
        inputs: &mut mpsc::Receiver<Input>,
        stop: &CancellationToken,
    ) {
        let mut ticks = tokio::time::interval(TICK);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        while !self.is_over() {
            tokio::select! {
                () = stop.cancelled() => break,
                Some(input) = inputs.recv() => self.receive(input).await,
                commit = self.writer.committed() => {
                    let Some((tally, steps)) = commit else { break };
                    self.tracker.count(&tally);
                    for decision in tally.decisions {
                        let released = self.campaign.plan().turns_of(&decision.released);
                        self.handle(Event::Judged { released: released.iter().collect() }).await;
                    }
                    for step in steps {
                        self.follow(step).await;
                    }
                }
                _ = ticks.tick() => {
                    self.handle(Event::Tick).await;
                    let (workers, running) = (self.peers.views(), self.peers.oldest_running());
                    self.tracker.publish(self.started.elapsed(), workers, running, self.waiting());
                }
            }
        }
    }

    /// Commits what has been received, and returns the last counts and the open connections. The
    /// last status has models waiting only if they are why the run ended.
    pub(crate) async fn finish(mut self) -> Result<(Snapshot, Vec<Outbox>), StoreError> {
        let waiting = if self.is_over() { self.waiting() } else { Vec::new() };
        self.writer.write(Some(Write::InFlight(Default::default())), AfterCommit::Nothing).await;
        for tally in self.writer.finish().await? {
            self.tracker.count(&tally);
        }
        self.tracker.publish(self.started.elapsed(), Vec::new(), Vec::new(), waiting);
        Ok((self.tracker.latest(), self.peers.0.into_values().map(|peer| peer.outbox).collect()))
    }

    fn waiting(&self) -> Vec<WaitingModel> {
        let blocked = self.scheduler.blocked().into_iter();
        blocked.map(|blocked| self.peers.explain(&self.campaign, blocked)).collect()
    }

    async fn receive(&mut self, Input { worker, connection, message }: Input) {
        let peer = self.peers.0.get_mut(&worker).filter(|peer| peer.connection == connection);
        let event = match (message, peer) {
            (WorkerMessage::Connected { handshake, is_local, outbox }, _) => {
                return self.admit(Peer::new(connection, handshake, is_local, outbox)).await;
            }
            // Results count even from a connection that has been replaced or expelled.
            (WorkerMessage::Results { sequence, results, budget }, peer) => {
                if let Some(peer) = peer {
                    peer.view.finished += results.len() as u64;
                }
                self.handle(Event::Reported { worker, sequence, results }).await;
                return self.writer.write(None, AfterCommit::Release(budget)).await;
            }
            (_, None) => return,
            (WorkerMessage::Ready(running), Some(peer)) => {
                let (threads, barred) = (peer.view.threads as usize, peer.barred(&self.campaign));
                Event::Joined { worker, threads, barred, running }
            }
            (WorkerMessage::Heartbeat(running), Some(peer)) => {
                peer.note_running(&self.campaign, running);
                Event::Heard { worker }
            }
            (WorkerMessage::Sending, Some(_)) => Event::Heard { worker },
            (WorkerMessage::Declined { model: name, cause }, Some(peer)) => {
                let mut models = (0..).zip(self.campaign.named_models());
                let Some((model, _)) = models.find(|(_, model)| model.name == name) else { return };
                if self.declined.insert((worker, model)) && !peer.is_local {
                    tracing::warn!("worker {:?} cannot run `{name}`: {cause}", peer.view.name);
                }
                Event::Declined { worker, model, cause }
            }
            (WorkerMessage::Leaving(running), Some(_)) => Event::Leaving { worker, running },
            (WorkerMessage::Closed, Some(_)) => {
                self.hang_up(worker, "disconnected");
                Event::Disconnected { worker }
            }
        };
        self.handle(event).await;
    }

    async fn admit(&mut self, peer: Peer) {
        let (machine, remote) = (peer.handshake.machine.clone(), !peer.is_local);
        if remote {
            let noun = if machine.threads == 1 { "thread" } else { "threads" };
            tracing::info!("worker {:?} joined with {} {noun}", machine.name, machine.threads);
            self.has_had_remote_workers = true;
        }
        peer.outbox.send(Kind::Welcome(self.heartbeat.as_secs_f64()));
        self.peers.0.insert(peer.handshake.instance, peer);
        self.writer.write(Some(Write::Worker { machine, remote }), AfterCommit::Nothing).await;
    }

    fn hang_up(&mut self, worker: WorkerId, why: &str) {
        if let Some(peer) = self.peers.0.remove(&worker).filter(|peer| !peer.is_local) {
            tracing::info!("worker {:?} {why}", peer.view.name);
        }
    }

    async fn follow(&mut self, step: AfterCommit) {
        match step {
            AfterCommit::Nothing => {}
            AfterCommit::Confirm(receipt) => self.handle(Event::Committed(receipt)).await,
            AfterCommit::Assign(worker, tasks) => self.assign(worker, &tasks),
            AfterCommit::Release(budget) => drop(budget),
        }
    }

    async fn handle(&mut self, event: Event<CompletedTask>) {
        for command in self.scheduler.handle(self.started.elapsed(), event) {
            self.carry_out(command).await;
        }
    }

    async fn carry_out(&mut self, command: Command<CompletedTask>) {
        match command {
            // A task on our own worker can kill this process, so it is written down first.
            Command::Assign { worker, tasks }
                if self.peers.0.get(&worker).is_some_and(|peer| peer.is_local) =>
            {
                let in_flight = Write::InFlight(self.scheduler.leases_of(worker));
                self.writer.write(Some(in_flight), AfterCommit::Assign(worker, tasks)).await;
            }
            Command::Assign { worker, tasks } => self.assign(worker, &tasks),
            Command::Cancel { worker, tasks } => {
                let plan = self.campaign.plan();
                let tasks = tasks.into_iter().filter_map(|task| plan.get(plan.position_of(task)));
                let ids = tasks.map(|(task, _)| task.id.0.to_vec()).collect();
                self.peers.send(worker, Kind::Cancel(wire::TaskIds { ids }));
            }
            Command::Commit { receipt, fresh, repeats } => {
                self.commit(receipt, fresh, repeats).await
            }
            Command::Condemn { receipt, task } => {
                self.commit(receipt, self.verdict(task).into_iter().collect(), Vec::new()).await;
            }
            Command::Judge { task } => {
                let judge = Write::Judge(self.campaign.plan().position_of(task));
                self.writer.write(Some(judge), AfterCommit::Nothing).await;
            }
            Command::Acknowledge { worker, sequence } => {
                self.peers.send(worker, Kind::Committed(sequence));
            }
            Command::Expel { worker } => self.hang_up(worker, "went silent, and lost its tasks"),
            Command::SetAside { worker, model } => tracing::warn!(
                "worker {:?} is set aside from `{}`, as it failed tasks that others finished",
                self.peers.name(worker),
                self.campaign.named_models()[model as usize].name,
            ),
            Command::Remember(blame) => {
                self.writer.write(Some(Write::Blame(blame.to_json())), AfterCommit::Nothing).await;
            }
        }
    }

    /// The failure of a task that has used up its strikes.
    fn verdict(&self, task: Turn) -> Option<CompletedTask> {
        let position = self.campaign.plan().position_of(task);
        let (task, address) = self.campaign.plan().get(position)?;
        let cause = format!(
            "lost {STRIKES} workers while it ran alone; it may need more memory than they have"
        );
        tracing::warn!("{} {cause}", describe(&address));
        Some(CompletedTask {
            position,
            task,
            address,
            outcome: TaskOutcome::Failed(cause),
            worker: None,
        })
    }

    async fn commit(
        &mut self,
        receipt: Receipt,
        fresh: Vec<CompletedTask>,
        repeats: Vec<CompletedTask>,
    ) {
        for completed in &fresh {
            self.tracker.note(completed);
        }
        self.writer
            .write(Some(Write::Results { fresh, repeats }), AfterCommit::Confirm(receipt))
            .await;
    }

    fn assign(&self, worker: WorkerId, tasks: &[Turn]) {
        let tasks: Vec<_> =
            tasks.iter().map(|&task| self.campaign.plan().position_of(task)).collect();
        for tasks in tasks.chunks(TASKS_PER_MESSAGE) {
            self.peers.send(worker, Kind::Batch(wire::Batch::new(&self.campaign, tasks)));
        }
    }
}
