//! The flags by which a coordinator and remote workers meet.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Context;
use bakeoff::Ports;
use bakeoff_coordinator::{Listener, Options, StatusPage};
use bakeoff_proto::Token;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use super::duration;

#[derive(Clone, clap::Args)]
pub(crate) struct TokenFile {
    /// A file that holds the shared token; or set BAKEOFF_TOKEN to the token itself
    #[arg(long, env = "BAKEOFF_TOKEN_FILE", value_name = "FILE", help_heading = "Cluster")]
    token_file: Option<PathBuf>,
}

impl TokenFile {
    pub(crate) fn token(&self) -> anyhow::Result<Option<Token>> {
        match (&self.token_file, std::env::var_os("BAKEOFF_TOKEN").filter(|text| !text.is_empty()))
        {
            (Some(path), _) => Token::read(path).map(Some).context("cannot use --token-file"),
            (None, Some(text)) => {
                Token::new(&text.to_string_lossy()).map(Some).context("cannot use BAKEOFF_TOKEN")
            }
            (None, None) => Ok(None),
        }
    }
}

/// How a coordinator meets remote workers.
#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Cluster")]
pub(crate) struct Cluster {
    /// Accept workers at HOST:PORT; beyond loopback this needs a token [default for `coordinator`: 127.0.0.1:7070]
    #[arg(long, env = "BAKEOFF_LISTEN", value_name = "ADDR")]
    pub(crate) listen: Option<String>,
    #[command(flatten)]
    token_file: TokenFile,
    /// Serve TLS with this PEM certificate chain
    #[arg(long, env = "BAKEOFF_TLS_CERT", value_name = "FILE", requires = "tls_key")]
    pub(crate) tls_cert: Option<PathBuf>,
    /// The certificate's PEM private key
    #[arg(long, env = "BAKEOFF_TLS_KEY", value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
    /// How long a silent worker keeps its tasks
    #[arg(long, env = "BAKEOFF_LEASE_TIMEOUT", value_name = "TIME", default_value = "10s", value_parser = lease_timeout)]
    lease_timeout: Duration,
    /// How long to stay at the end, to tell workers that are reconnecting
    #[arg(long, env = "BAKEOFF_LINGER", value_name = "TIME", default_value = "5s", value_parser = duration)]
    linger: Duration,
    /// Serve a status page, /metrics and /healthz at HOST:PORT; beyond loopback this needs a token
    #[arg(long, env = "BAKEOFF_HTTP", value_name = "ADDR")]
    http: Option<String>,
}

impl Cluster {
    /// Also gives the workers' token. With `needs_token`, one is drawn if the user has set none.
    pub(crate) async fn open(
        &self,
        has_own_worker: bool,
        needs_token: bool,
    ) -> anyhow::Result<(Ports, Option<Token>)> {
        allow_many_connections();
        let token = self.token_file.token()?;
        let page = self.page(token.clone()).await?;
        let token = if needs_token && token.is_none() { Some(Token::random()?) } else { token };
        let listener = self.listener(token.clone()).await?;
        let options = Options { lease_timeout: self.lease_timeout, linger: self.linger };
        Ok((Ports { listener, page, options, has_own_worker }, token))
    }

    async fn listener(&self, token: Option<Token>) -> anyhow::Result<Option<Listener>> {
        let Some(address) = &self.listen else { return Ok(None) };
        let tls = self.tls_cert.as_deref().zip(self.tls_key.as_deref());
        let tls = tls
            .map(|(certificate, key)| bakeoff_proto::server_tls(certificate, key))
            .transpose()?;
        Ok(Some(Listener::bind(address, token, tls).await?))
    }

    async fn page(&self, token: Option<Token>) -> anyhow::Result<Option<StatusPage>> {
        let Some(address) = &self.http else { return Ok(None) };
        StatusPage::bind(address, token).await.map(Some).context("cannot use --http")
    }
}

/// The usual soft limit of 1,024 descriptors is too few for a large cluster.
fn allow_many_connections() {
    let limit = getrlimit(Resource::Nofile);
    // If this is refused, the soft limit still serves a smaller one.
    let _ = setrlimit(Resource::Nofile, Rlimit { current: limit.maximum, ..limit });
}

fn lease_timeout(text: &str) -> Result<Duration, String> {
    Some(duration(text)?)
        .filter(|time| time.as_millis() >= 500)
        .ok_or_else(|| "expected at least 500ms".to_owned())
}
