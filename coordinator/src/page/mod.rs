//! The read-only status page, with `/metrics` and `/healthz`.

mod access;
mod findings;
mod metrics;

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;

use axum::extract::State;
use axum::http::{HeaderName, header};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router, middleware};
use bakeoff_proto::Token;
use bakeoff_store::Reader;
use serde::Serialize;
use tokio::net::TcpListener;
use tokio::sync::watch;

use self::findings::{Cache, Findings};
use crate::gate::{Gate, GatedStream, Limits};
use crate::{ListenError, RunStatus, listener};

/// A connection serves one request, so none is ever admitted to stay.
const LIMITS: Limits = Limits { connections: 160, strangers: 128 };
const SHARE_OF_DESCRIPTORS: f64 = 0.1;

/// The page sets names and errors as text. Were one ever taken for markup, it still could not run.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; \
                      img-src data:; frame-ancestors 'none'";
const HEADERS: [(HeaderName, &str); 4] = [
    (header::CONNECTION, "close"),
    (header::CONTENT_SECURITY_POLICY, POLICY),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::CACHE_CONTROL, "no-store"),
];

/// The run that a page shows.
#[doc(hidden)]
pub struct ShownRun {
    pub name: String,
    pub statuses: watch::Receiver<RunStatus>,
    pub database: PathBuf,
    pub rank: Rank,
}

/// Words the ranking so far. It may be slow: it runs on a thread of its own, and sparingly.
type Rank = Box<dyn Fn(Reader) -> Result<String, String> + Send + Sync>;

/// An open port, on which a run can be watched from a browser or by Prometheus.
pub struct StatusPage {
    socket: TcpListener,
    address: SocketAddr,
    policy: access::Policy,
}

impl StatusPage {
    /// `token` is required beyond loopback. On loopback it is asked only of visitors who came by
    /// another name than this machine's own.
    pub async fn bind(address: &str, token: Option<Token>) -> Result<Self, ListenError> {
        let (socket, bound) = listener::bind(address, token.is_some()).await?;
        Ok(Self { socket, address: bound, policy: access::Policy::new(address, bound, token) })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Serves until dropped. After the coordinator has gone, it shows the last status.
    #[doc(hidden)]
    pub async fn show(self, run: ShownRun) -> std::io::Result<()> {
        let asset = |kind, text| get(move || async move { ([(header::CONTENT_TYPE, kind)], text) });
        let routes = Router::new()
            .route("/", get(Html(include_str!("page.html"))))
            .route("/page.css", asset("text/css", include_str!("page.css")))
            .route("/page.js", asset("text/javascript", include_str!("page.js")))
            .route("/status.json", get(status))
            .route("/metrics", get(metrics))
            .with_state(Arc::new(Site { run: Arc::new(run), findings: Arc::default() }))
            .layer(middleware::from_fn_with_state(self.policy, access::guard))
            .route("/healthz", get("ok\n"))
            .layer(middleware::map_response(async |response: Response| (HEADERS, response)));
        let limits = LIMITS.within(SHARE_OF_DESCRIPTORS);
        axum::serve(Gate::new(self.socket, limits, "the status page"), routes).await
    }
}

impl axum::serve::Listener for Gate {
    type Io = GatedStream;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (GatedStream, SocketAddr) {
        let stream = Gate::accept(self).await;
        let peer = stream.peer();
        (stream, peer)
    }

    fn local_addr(&self) -> std::io::Result<SocketAddr> {
        Gate::local_addr(self)
    }
}

struct Site {
    run: Arc<ShownRun>,
    findings: Arc<Cache>,
}

#[derive(Serialize)]
struct StatusJson<'a> {
    name: &'a str,
    #[serde(flatten)]
    run: RunStatus,
    pending: u64,
    seconds_left: Option<f64>,
    findings: Option<Arc<Findings>>,
}

async fn status(State(site): State<Arc<Site>>) -> Response {
    let findings = site.findings.latest(&site.run);
    let mut run = site.run.statuses.borrow().clone();
    let (pending, seconds_left) = (run.counts.pending(), run.counts.seconds_left());
    // As `bakeoff status` counts them.
    run.counts.total += run.spared;
    Json(StatusJson { name: &site.run.name, run, pending, seconds_left, findings }).into_response()
}

async fn metrics(State(site): State<Arc<Site>>) -> impl IntoResponse {
    ([(header::CONTENT_TYPE, metrics::FORMAT)], metrics::render(&site.run.statuses.borrow()))
}
