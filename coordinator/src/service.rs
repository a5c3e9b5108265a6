//! The gRPC service. It checks what workers send, and passes it to the driver in our own types.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use bakeoff_proto::wire::coordinator_server::{Coordinator, CoordinatorServer};
use bakeoff_proto::wire::{self, coordinator_message, worker_message};
use bakeoff_proto::{Finished, Hello, MAX_MESSAGE_BYTES, Malformed, Token};
use bakeoff_shared::{Campaign, ContentHash};
use tokio::sync::{Semaphore, mpsc};
use tokio_stream::wrappers::{ReceiverStream, UnboundedReceiverStream};
use tonic::{Request, Response, Status, Streaming};

use crate::scheduler::{Position, Report, WorkerId};
use crate::store::{Entry, Reader};

const HELLO_TIMEOUT: Duration = Duration::from_secs(10);
/// Each holds a few parts of a file in memory.
static FETCHES: Semaphore = Semaphore::const_new(16);
static NEXT_CONNECTION: AtomicU64 = AtomicU64::new(0);

/// One message from one connection of one worker.
pub(crate) struct Input {
    pub(crate) worker: WorkerId,
    pub(crate) connection: u64,
    pub(crate) news: News,
}

pub(crate) enum News {
    Connected { hello: Hello, is_local: bool, outbox: Outbox },
    Ready(Vec<Position>),
    Heartbeat(Vec<Position>),
    Leaving(Vec<Position>),
    Results { sequence: u64, results: Vec<Report<Entry>> },
    Closed,
}

/// The way back to a worker. Dropping it hangs up. What it can hold is bounded by the leases.
pub(crate) struct Outbox(mpsc::UnboundedSender<Result<wire::CoordinatorMessage, Status>>);

impl Outbox {
    /// A closed connection is reported by its reader, so a failure here needs no handling.
    pub(crate) fn send(&self, kind: coordinator_message::Kind) {
        let _ = self.0.send(Ok(wire::CoordinatorMessage { kind: Some(kind) }));
    }
}

#[derive(Clone)]
pub(crate) struct Service {
    pub(crate) campaign: Arc<Campaign>,
    pub(crate) database: PathBuf,
    pub(crate) inputs: mpsc::Sender<Input>,
    pub(crate) token: Option<Token>,
    /// Whether this serves the worker inside the coordinator's own process.
    pub(crate) is_local: bool,
}

#[tonic::async_trait]
impl Coordinator for Service {
    type WorkStream = UnboundedReceiverStream<Result<wire::CoordinatorMessage, Status>>;
    type FetchStream = ReceiverStream<Result<wire::Chunk, Status>>;

    async fn work(
        &self,
        request: Request<Streaming<wire::WorkerMessage>>,
    ) -> Result<Response<Self::WorkStream>, Status> {
        let peer =
            request.remote_addr().map_or("this process".to_owned(), |address| address.to_string());
        let refused =
            |status: &Status| tracing::warn!("refused a worker at {peer}: {}", status.message());
        let mut messages = request.into_inner();
        let hello = greet(&mut messages).await.inspect_err(refused)?;

        let (outbox, replies) = mpsc::unbounded_channel();
        let farewell = outbox.downgrade();
        let (worker, name) = (hello.instance, hello.machine.name.clone());
        let session = Session {
            service: self.clone(),
            worker,
            connection: NEXT_CONNECTION.fetch_add(1, Ordering::Relaxed),
            name,
        };
        session
            .tell(News::Connected { hello, is_local: self.is_local, outbox: Outbox(outbox) })
            .await?;
        tokio::spawn(async move {
            if let Err(status) = session.relay(messages).await
                && matches!(status.code(), tonic::Code::InvalidArgument | tonic::Code::OutOfRange)
            {
                tracing::warn!(
                    "refused a message from worker {:?}: {}",
                    session.name,
                    status.message()
                );
                if let Some(outbox) = farewell.upgrade() {
                    let _ = outbox.send(Err(status));
                }
            }
            session.tell(News::Closed).await
        });
        Ok(Response::new(replies.into()))
    }

    async fn fetch(
        &self,
        request: Request<wire::FetchRequest>,
    ) -> Result<Response<Self::FetchStream>, Status> {
        let content = request
            .into_inner()
            .content
            .try_into()
            .map_err(|_| Malformed("a hash of the wrong length"))?;
        let (chunks, stream) = mpsc::channel(2);
        let database = self.database.clone();
        tokio::spawn(async move {
            if let Err(status) = send_file(database, ContentHash(content), &chunks).await {
                let _ = chunks.send(Err(status)).await;
            }
        });
        Ok(Response::new(stream.into()))
    }
}

impl Service {
    /// The token is checked before a byte of any message is read.
    pub(crate) fn into_routes(self) -> tonic::service::Routes {
        let token = self.token.clone();
        let server = CoordinatorServer::new(self).max_decoding_message_size(MAX_MESSAGE_BYTES);
        let admit = move |request: Request<()>| match &token {
            Some(token) if !token.admits(request.metadata()) => {
                let peer =
                    request.remote_addr().map(|address| address.to_string()).unwrap_or_default();
                tracing::warn!("refused a worker at {peer}: wrong or missing token");
                Err(Status::unauthenticated(
                    "wrong or missing token; set BAKEOFF_TOKEN or --token-file to the coordinator's",
                ))
            }
            _ => Ok(request),
        };
        tonic::service::Routes::new(tonic::service::interceptor::InterceptedService::new(
            server, admit,
        ))
    }
}

async fn greet(messages: &mut Streaming<wire::WorkerMessage>) -> Result<Hello, Status> {
    let first = tokio::time::timeout(HELLO_TIMEOUT, messages.message()).await;
    match first
        .map_err(|_| Status::deadline_exceeded("no hello"))??
        .and_then(|message| message.kind)
    {
        Some(worker_message::Kind::Hello(hello)) => hello.try_into(),
        _ => Err(Malformed("the first message must be a hello").into()),
    }
}

/// Each part is read on its own, so that a stalled worker holds no lock on the database.
async fn send_file(
    database: PathBuf,
    content: ContentHash,
    chunks: &mpsc::Sender<Result<wire::Chunk, Status>>,
) -> Result<(), Status> {
    for part in 0.. {
        let Ok(slot) = chunks.reserve().await else { break };
        let _turn = FETCHES.acquire().await;
        let database = database.clone();
        let read =
            tokio::task::spawn_blocking(move || Reader::file_part(&database, content, part)).await;
        match read
            .map_err(|error| Status::from_error(error.into()))?
            .map_err(|error| Status::from_error(error.into()))?
        {
            Some(data) => slot.send(Ok(wire::Chunk { data })),
            None if part == 0 => return Err(Status::not_found("the coordinator has no such file")),
            None => break,
        }
    }
    Ok(())
}

struct Session {
    service: Service,
    worker: WorkerId,
    connection: u64,
    name: String,
}

impl Session {
    async fn relay(&self, mut messages: Streaming<wire::WorkerMessage>) -> Result<(), Status> {
        while let Some(message) = messages.message().await? {
            let news = match message.kind {
                Some(worker_message::Kind::Ready(running)) => News::Ready(self.locate(running)?),
                Some(worker_message::Kind::Heartbeat(running)) => {
                    News::Heartbeat(self.locate(running)?)
                }
                Some(worker_message::Kind::Leaving(running)) => {
                    News::Leaving(self.locate(running)?)
                }
                Some(worker_message::Kind::Results(results)) => self.check(results)?,
                Some(worker_message::Kind::Hello(_)) => {
                    return Err(Malformed("a second hello").into());
                }
                // A later version's addition.
                None => continue,
            };
            self.tell(news).await?;
        }
        Ok(())
    }

    async fn tell(&self, news: News) -> Result<(), Status> {
        let input = Input { worker: self.worker, connection: self.connection, news };
        self.service
            .inputs
            .send(input)
            .await
            .map_err(|_| Status::unavailable("the coordinator is stopping"))
    }

    fn locate(&self, tickets: wire::Tickets) -> Result<Vec<Position>, Malformed> {
        let plan = self.service.campaign.plan();
        Ok(tickets
            .parse()?
            .iter()
            .filter_map(|ticket| plan.locate(&ticket.address, ticket.id))
            .collect())
    }

    /// A result for an unknown task is dropped, as a sound worker has those when the campaign was
    /// edited across a restart. A malformed one ends the connection.
    fn check(
        &self,
        wire::Results { sequence, finished }: wire::Results,
    ) -> Result<News, Malformed> {
        let plan = self.service.campaign.plan();
        let sent = finished.len();
        let mut results = Vec::with_capacity(sent);
        for finished in finished {
            let Finished { ticket, busy, outcome } = finished.try_into()?;
            if let Some(position) = plan.locate(&ticket.address, ticket.id)
                && let Some((task, address)) =
                    plan.task(position).filter(|(_, address)| *address == ticket.address)
            {
                let result =
                    Entry { position, task, address, outcome, worker: Some(self.name.clone()) };
                results.push(Report { task: position, busy, result });
            }
        }
        if results.len() < sent {
            tracing::warn!(
                "refused {} results from worker {:?}: not tasks of this campaign",
                sent - results.len(),
                self.name
            );
        }
        Ok(News::Results { sequence, results })
    }
}
