//! One connection of one worker. It checks what the worker sends, and passes it to the driver in
//! our own types.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use bakeoff_proto::wire::{self, coordinator_message, worker_message};
use bakeoff_proto::{Activity, Assembly, FinishedTask, Handshake, Lack, Malformed, Ticket};
use bakeoff_shared::{NamedModel, TaskOutcome};
use bakeoff_store::CompletedTask;
use tokio::sync::{OwnedSemaphorePermit, mpsc};
use tonic::{Status, Streaming};

use crate::scheduler::{Report, Turn, WorkerId};
use crate::service::Service;

/// The most bytes of results that may be between the network and the disk. Past that, connections
/// are not read, and their workers wait.
pub(crate) const BUDGET_BYTES: usize = 128 << 20;
/// How long a worker that holds some of the budget may pause between parts.
const PART_TIMEOUT: Duration = Duration::from_secs(30);
/// Well under the shortest lease.
const VOUCH_INTERVAL: Duration = Duration::from_millis(100);

/// One message from one connection of one worker.
pub(crate) struct Input {
    pub(crate) worker: WorkerId,
    pub(crate) connection: u64,
    pub(crate) message: WorkerMessage,
}

pub(crate) enum WorkerMessage {
    Connected {
        handshake: Handshake,
        is_local: bool,
        outbox: Outbox,
    },
    Ready(Vec<Turn>),
    /// By position, as the scheduler never sees these.
    Heartbeat(Vec<(u32, Option<Activity>)>),
    /// Its heartbeats are stuck behind results that it is sending, or that we cannot take yet.
    Sending,
    Leaving(Vec<Turn>),
    Results {
        sequence: u64,
        results: Vec<Report<CompletedTask>>,
        budget: OwnedSemaphorePermit,
    },
    Declined {
        model: String,
        cause: String,
    },
    Closed,
}

/// The way back to a worker. Dropping it hangs up. What it can hold is bounded by the leases.
pub(crate) struct Outbox(
    pub(crate) mpsc::UnboundedSender<Result<wire::CoordinatorMessage, Status>>,
);

impl Outbox {
    /// A closed connection is reported by its reader, so a failure here needs no handling.
    pub(crate) fn send(&self, kind: coordinator_message::Kind) {
        let _ = self.0.send(Ok(wire::CoordinatorMessage { kind: Some(kind) }));
    }
}

pub(crate) struct WorkerConnection {
    service: Service,
    worker: WorkerId,
    number: u64,
    pub(crate) name: String,
    /// The models for which this worker's version may give other results than ours.
    untrusted_models: BTreeSet<String>,
}

impl WorkerConnection {
    pub(crate) fn new(service: Service, number: u64, handshake: &Handshake) -> Self {
        let lacks_feature = |model: &&Arc<NamedModel>| {
            matches!(
                handshake.capabilities.lack_in(&service.campaign, model),
                Some(Lack::Feature(_))
            )
        };
        let untrusted = service.campaign.named_models().iter().filter(lacks_feature);
        let untrusted_models = untrusted.map(|model| model.name.clone()).collect();
        Self {
            service,
            worker: handshake.instance,
            number,
            name: handshake.machine.name.clone(),
            untrusted_models,
        }
    }

    pub(crate) async fn relay(
        &self,
        mut messages: Streaming<wire::WorkerMessage>,
    ) -> Result<(), Status> {
        use worker_message::Kind;
        while let Some(message) = messages.message().await? {
            let message = match message.kind {
                Some(Kind::Ready(running)) => WorkerMessage::Ready(self.turns(running)?),
                Some(Kind::Heartbeat(running)) => WorkerMessage::Heartbeat(self.locate(running)?),
                Some(Kind::Leaving(running)) => WorkerMessage::Leaving(self.turns(running)?),
                Some(Kind::Results(results)) => {
                    let budget = self.reserve(results.byte_count()).await?;
                    self.check(results.sequence, results.finished.into_iter().map(Ok), budget)?
                }
                Some(Kind::Part(first)) => self.assemble(first, &mut messages).await?,
                Some(Kind::Declined(declined)) => {
                    let wire::Declined { model, cause } = declined.checked()?;
                    WorkerMessage::Declined { model, cause }
                }
                Some(Kind::Hello(_)) => return Err(Malformed("a second hello").into()),
                // A later version's addition.
                None => continue,
            };
            self.tell(message).await?;
        }
        Ok(())
    }

    pub(crate) async fn tell(&self, message: WorkerMessage) -> Result<(), Status> {
        let input = Input { worker: self.worker, connection: self.number, message };
        self.service.inputs.send(input).await.map_err(|_| stopping())
    }

    /// No result takes more than half of the budget, so that a slow sender leaves room for others.
    async fn reserve(&self, bytes: usize) -> Result<OwnedSemaphorePermit, Status> {
        let bytes = bytes.min(BUDGET_BYTES / 2) as u32;
        let mut granted = std::pin::pin!(self.service.budget.clone().acquire_many_owned(bytes));
        loop {
            match tokio::time::timeout(VOUCH_INTERVAL, &mut granted).await {
                Ok(permit) => return permit.map_err(|_| stopping()),
                Err(_) => self.tell(WorkerMessage::Sending).await?,
            }
        }
    }

    async fn assemble(
        &self,
        mut part: wire::Part,
        messages: &mut Streaming<wire::WorkerMessage>,
    ) -> Result<WorkerMessage, Status> {
        let mut assembly = Assembly::new(&part)?;
        let budget = self.reserve(assembly.total_bytes()).await?;
        loop {
            self.tell(WorkerMessage::Sending).await?;
            if let Some(results) = assembly.add(part)? {
                return Ok(self.check(results.sequence, results.finished(), budget)?);
            }
            let next = tokio::time::timeout(PART_TIMEOUT, messages.message()).await;
            let next = next.map_err(|_| Status::deadline_exceeded("no further part"))??;
            part = match next.ok_or(Status::unavailable("no further part"))?.kind {
                Some(worker_message::Kind::Part(part)) => part,
                _ => return Err(Malformed("another message among parts").into()),
            };
        }
    }

    fn locate(&self, tickets: wire::Tickets) -> Result<Vec<(u32, Option<Activity>)>, Malformed> {
        let plan = self.service.campaign.plan();
        let running = tickets.with_activities()?.into_iter();
        let locate = |(ticket, activity): (Ticket, _)| {
            Some((plan.locate(&ticket.address, ticket.id)?, activity))
        };
        Ok(running.filter_map(locate).collect())
    }

    fn turns(&self, tickets: wire::Tickets) -> Result<Vec<Turn>, Malformed> {
        let located = self.locate(tickets)?.into_iter();
        Ok(located.map(|(position, _)| self.service.campaign.plan().turn_of(position)).collect())
    }

    /// A result for an unknown task is dropped, as a sound worker has those when the campaign was
    /// edited across a restart. A malformed one ends the connection.
    fn check(
        &self,
        sequence: u64,
        finished: impl ExactSizeIterator<Item = Result<wire::Finished, Malformed>>,
        budget: OwnedSemaphorePermit,
    ) -> Result<WorkerMessage, Malformed> {
        let plan = self.service.campaign.plan();
        let sent = finished.len();
        let mut results = Vec::with_capacity(sent);
        for finished in finished {
            let FinishedTask { ticket, busy, outcome } = finished?.try_into()?;
            if let Some((position, task, address)) = plan.find(&ticket.address, ticket.id)
                // The outcome was checked against the ticket's number of classes.
                && address == ticket.address
                && !self.untrusted_models.contains(&address.model)
            {
                let is_failure = !matches!(outcome, TaskOutcome::Ok(_));
                let worker = Some(self.name.clone());
                let result = CompletedTask { position, task, address, outcome, worker };
                results.push(Report { task: plan.turn_of(position), busy, is_failure, result });
            }
        }
        if results.len() < sent {
            tracing::warn!(
                "refused {} results from worker {:?}: not tasks of this campaign",
                sent - results.len(),
                self.name
            );
        }
        Ok(WorkerMessage::Results { sequence, results, budget })
    }
}

fn stopping() -> Status {
    Status::unavailable("the coordinator is stopping")
}
