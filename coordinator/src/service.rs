//! The gRPC service.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use bakeoff_proto::wire::coordinator_server::{Coordinator, CoordinatorServer};
use bakeoff_proto::wire::{self, worker_message};
use bakeoff_proto::{Handshake, MAX_MESSAGE_BYTES, Malformed, REVISION_HEADER, Token};
use bakeoff_shared::{Campaign, ContentHash};
use bakeoff_store::Reader;
use tokio::sync::{Semaphore, mpsc};
use tokio_stream::wrappers::{ReceiverStream, UnboundedReceiverStream};
use tonic::transport::server::TlsConnectInfo;
use tonic::{Request, Response, Status, Streaming};

use crate::connection::{Input, Outbox, WorkerConnection, WorkerMessage};
use crate::gate::Pass;

const HELLO_TIMEOUT: Duration = Duration::from_secs(10);
/// Each holds a few parts of a file in memory.
static FETCHES: Semaphore = Semaphore::const_new(16);
static NEXT_CONNECTION: AtomicU64 = AtomicU64::new(0);

#[derive(Clone)]
pub(crate) struct Service {
    pub(crate) campaign: Arc<Campaign>,
    pub(crate) database: PathBuf,
    pub(crate) inputs: mpsc::Sender<Input>,
    /// Bytes of results that have been taken in and are not yet on disk.
    pub(crate) budget: Arc<Semaphore>,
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
        let peer = peer(&request);
        let refused =
            |status: &Status| tracing::warn!("refused a worker at {peer}: {}", status.message());
        let mut messages = request.into_inner();
        let handshake = greet(&mut messages).await.inspect_err(refused)?;

        let (outbox, replies) = mpsc::unbounded_channel();
        let farewell = outbox.downgrade();
        let connection = WorkerConnection::new(
            self.clone(),
            NEXT_CONNECTION.fetch_add(1, Ordering::Relaxed),
            &handshake,
        );
        let (is_local, outbox) = (self.is_local, Outbox(outbox));
        connection.tell(WorkerMessage::Connected { handshake, is_local, outbox }).await?;
        tokio::spawn(async move {
            if let Err(status) = connection.relay(messages).await
                && matches!(status.code(), tonic::Code::InvalidArgument | tonic::Code::OutOfRange)
            {
                tracing::warn!(
                    "refused a message from worker {:?}: {}",
                    connection.name,
                    status.message()
                );
                if let Some(outbox) = farewell.upgrade() {
                    let _ = outbox.send(Err(status));
                }
            }
            connection.tell(WorkerMessage::Closed).await
        });
        let mut response = Response::new(UnboundedReceiverStream::new(replies));
        response.metadata_mut().insert(REVISION_HEADER, 2.into());
        Ok(response)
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
                tracing::warn!("refused a worker at {}: wrong or missing token", peer(&request));
                Err(Status::unauthenticated(
                    "wrong or missing token; set BAKEOFF_TOKEN or --token-file to the coordinator's",
                ))
            }
            _ => {
                if let Some(pass) = pass(&request) {
                    pass.admit();
                }
                Ok(request)
            }
        };
        tonic::service::Routes::new(tonic::service::interceptor::InterceptedService::new(
            server, admit,
        ))
    }
}

async fn greet(messages: &mut Streaming<wire::WorkerMessage>) -> Result<Handshake, Status> {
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

/// `None` for the worker in this process.
fn pass<T>(request: &Request<T>) -> Option<&Pass> {
    let over_tls = || request.extensions().get().map(TlsConnectInfo::get_ref);
    request.extensions().get().or_else(over_tls)
}

fn peer<T>(request: &Request<T>) -> String {
    pass(request).map_or("this process".to_owned(), |pass| pass.peer.to_string())
}
