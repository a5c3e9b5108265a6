//! The port that remote workers connect to.

use std::io;
use std::net::SocketAddr;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use bakeoff_proto::Token;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio_stream::StreamExt;
use tonic::transport::server::{Connected, TcpConnectInfo, TcpIncoming};
use tonic::transport::{Server, ServerTlsConfig};

use crate::service::Service;

/// Further connections are closed at once.
const MAX_CONNECTIONS: usize = 4096;
const MAX_CALLS_PER_CONNECTION: u32 = 16;
/// Frees the connection of a peer that has vanished.
const PING_INTERVAL: Duration = Duration::from_secs(30);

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
        let places = Arc::new(Semaphore::new(MAX_CONNECTIONS));
        let connections =
            TcpIncoming::from(self.socket).with_nodelay(Some(true)).filter_map(move |stream| {
                let place = places.clone().try_acquire_owned().ok()?;
                Some(stream.map(|stream| Counted { stream, _place: place }))
            });
        self.server.add_routes(routes).serve_with_incoming(connections).await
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

/// A connection that gives its place back when it closes.
struct Counted {
    stream: TcpStream,
    _place: OwnedSemaphorePermit,
}

impl Connected for Counted {
    type ConnectInfo = TcpConnectInfo;

    fn connect_info(&self) -> TcpConnectInfo {
        self.stream.connect_info()
    }
}

impl AsyncRead for Counted {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        buffer: &mut ReadBuf,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_read(context, buffer)
    }
}

impl AsyncWrite for Counted {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.stream).poll_write(context, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}
