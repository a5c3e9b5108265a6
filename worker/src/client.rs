//! The connection to the coordinator.

use std::error::Error;
use std::time::Duration;

use bakeoff_proto::Token;
use bakeoff_proto::wire::coordinator_client::CoordinatorClient;
use tonic::service::Interceptor;
use tonic::service::interceptor::InterceptedService;
use tonic::transport::{Channel, ClientTlsConfig, Endpoint};
use tonic::{Request, Status};

/// How long a coordinator may take to accept a connection, or to answer a ping.
pub(crate) const PATIENCE: Duration = Duration::from_secs(10);
/// A batch may carry the source of many Python models.
const MAX_BATCH_BYTES: usize = 256 << 20;

#[derive(Debug, thiserror::Error)]
pub enum ConnectError {
    #[error(
        "`{0}` is not a coordinator's address; write it as http://HOST:PORT or https://HOST:PORT"
    )]
    Address(String),
    #[error("an https address needs --tls-ca, the certificate that signed the coordinator's")]
    NeedsAuthority,
    #[error("--tls-ca needs an https address")]
    NeedsHttps,
    #[error("cannot use the certificate given by --tls-ca")]
    Tls(#[source] tonic::transport::Error),
}

/// A channel that connects on first use, and again whenever it has to. `url` may leave out its
/// scheme.
pub fn channel(url: &str, tls: Option<ClientTlsConfig>) -> Result<Channel, ConnectError> {
    let implied = if tls.is_some() { "https" } else { "http" };
    let (scheme, authority) = url.split_once("://").unwrap_or((implied, url));
    let endpoint = Endpoint::from_shared(format!("{scheme}://{authority}"))
        .map_err(|_| ConnectError::Address(url.to_owned()))?
        .connect_timeout(PATIENCE)
        .http2_keep_alive_interval(PATIENCE / 2)
        .keep_alive_timeout(PATIENCE)
        .keep_alive_while_idle(true);
    let endpoint = match (scheme, tls) {
        ("http", None) => endpoint,
        ("https", Some(tls)) => endpoint.tls_config(tls).map_err(ConnectError::Tls)?,
        ("https", None) => return Err(ConnectError::NeedsAuthority),
        ("http", Some(_)) => return Err(ConnectError::NeedsHttps),
        _ => return Err(ConnectError::Address(url.to_owned())),
    };
    Ok(endpoint.connect_lazy())
}

pub(crate) type Client = CoordinatorClient<InterceptedService<Channel, Signer>>;

pub(crate) fn client(channel: Channel, token: Option<Token>) -> Client {
    CoordinatorClient::with_interceptor(channel, Signer(token))
        .max_decoding_message_size(MAX_BATCH_BYTES)
}

#[derive(Clone)]
pub(crate) struct Signer(Option<Token>);

impl Interceptor for Signer {
    fn call(&mut self, mut request: Request<()>) -> Result<Request<()>, Status> {
        if let Some(token) = &self.0 {
            token.sign(request.metadata_mut());
        }
        Ok(request)
    }
}

/// The error at the bottom, such as "connection refused", or else the coordinator's own words.
pub(crate) fn root_cause(status: &Status) -> String {
    sources(status).last().map_or_else(|| status.message().to_owned(), ToString::to_string)
}

/// Whether trying again cannot help.
pub(crate) fn is_final(status: &Status) -> bool {
    use tonic::Code::{
        FailedPrecondition, InvalidArgument, OutOfRange, Unauthenticated, Unimplemented,
    };
    // This is how rustls reports a certificate that it does not accept.
    let is_bad_tls = |error: &(dyn Error + 'static)| {
        error
            .downcast_ref::<std::io::Error>()
            .is_some_and(|error| error.kind() == std::io::ErrorKind::InvalidData)
    };
    matches!(
        status.code(),
        Unauthenticated | FailedPrecondition | InvalidArgument | OutOfRange | Unimplemented
    ) || sources(status).any(is_bad_tls)
}

fn sources(status: &Status) -> impl Iterator<Item = &(dyn Error + 'static)> {
    std::iter::successors(status.source(), |&error| error.source())
}
