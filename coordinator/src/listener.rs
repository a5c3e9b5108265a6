//! The port that remote workers connect to.

use std::io;
use std::net::SocketAddr;
use std::time::Duration;

use bakeoff_proto::Token;
use tokio::net::TcpListener;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::transport::{Server, ServerTlsConfig};

use crate::gate::{Gate, Limits};
use crate::service::Service;

/// This leaves room for 4,096 workers, whatever else connects.
const LIMITS: Limits = Limits { connections: 5120, strangers: 1024 };
const SHARE_OF_DESCRIPTORS: f64 = 0.7;
const MAX_CALLS_PER_CONNECTION: u32 = 16;
/// Frees the connection of a peer that has vanished.
const PING_INTERVAL: Duration = Duration::from_secs(30);

/// Why a port could not be opened.
#[derive(Debug, thiserror::Error)]
pub enum ListenError {
    #[error("cannot listen on {address}: {cause}")]
    Bind { address: String, cause: io::Error },
    #[error(
        "listening on {0}, beyond loopback, needs a token: set BAKEOFF_TOKEN or pass --token-file"
    )]
    NeedsToken(SocketAddr),
    #[error("cannot use the TLS certificate and key")]
    Tls(#[source] tonic::transport::Error),
}

/// An open port, which a [`Coordinator`](crate::Coordinator) can serve workers on.
pub struct Listener {
    socket: TcpListener,
    address: SocketAddr,
    token: Option<Token>,
    server: Server,
}

impl Listener {
    pub async fn bind(
        address: &str,
        token: Option<Token>,
        tls: Option<ServerTlsConfig>,
    ) -> Result<Self, ListenError> {
        let mut server = Server::builder()
            .max_concurrent_streams(MAX_CALLS_PER_CONNECTION)
            .http2_keepalive_interval(Some(PING_INTERVAL));
        if let Some(tls) = tls {
            server = server.tls_config(tls).map_err(ListenError::Tls)?;
        }
        let (socket, address) = bind(address, token.is_some()).await?;
        Ok(Self { socket, address, token, server })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    pub(crate) async fn serve(mut self, service: Service) -> Result<(), tonic::transport::Error> {
        let (_reporter, health) = tonic_health::server::health_reporter();
        let routes = Service { token: self.token, ..service }.into_routes().add_service(health);
        let mut gate =
            Gate::new(self.socket, LIMITS.within(SHARE_OF_DESCRIPTORS), "the workers' port");
        let (arrivals, connections) = mpsc::channel(1);
        let accepting =
            async { while arrivals.send(io::Result::Ok(gate.accept().await)).await.is_ok() {} };
        let serving =
            self.server.add_routes(routes).serve_with_incoming(ReceiverStream::new(connections));
        tokio::select! {
            ended = serving => ended,
            () = accepting => Ok(()),
        }
    }
}

/// Opens a port, but none beyond loopback without a token.
pub(crate) async fn bind(
    address: &str,
    has_token: bool,
) -> Result<(TcpListener, SocketAddr), ListenError> {
    let failed = |cause| ListenError::Bind { address: address.to_owned(), cause };
    let candidates: Vec<_> = tokio::net::lookup_host(address).await.map_err(failed)?.collect();
    if let Some(&exposed) =
        candidates.iter().find(|candidate| !has_token && !candidate.ip().is_loopback())
    {
        return Err(ListenError::NeedsToken(exposed));
    }
    let socket = TcpListener::bind(&*candidates).await.map_err(failed)?;
    let address = socket.local_addr().map_err(failed)?;
    Ok((socket, address))
}
