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
use serde::Serialize;
use tokio::net::TcpListener;
use tokio::sync::watch;

use self::findings::{Cache, Findings};
use crate::{ListenError, Reader, Snapshot, StoreError, listener};

/// The page sets names and errors as text. Were one ever taken for markup, it still could not run.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; \
                      img-src data:; frame-ancestors 'none'";
const HEADERS: [(HeaderName, &str); 3] = [
    (header::CONTENT_SECURITY_POLICY, POLICY),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::CACHE_CONTROL, "no-store"),
];

/// The run that a page shows.
pub struct Watched {
    pub name: String,
    pub snapshots: watch::Receiver<Snapshot>,
    pub database: PathBuf,
    /// Words the ranking so far. It may be slow: it runs on a thread of its own, and sparingly.
    pub rank: fn(&Reader) -> Result<String, StoreError>,
}

pub struct StatusPage {
    socket: TcpListener,
    address: SocketAddr,
    token: Option<Token>,
}

impl StatusPage {
    /// `token` is required, and asked of visitors, only beyond loopback.
    pub async fn bind(address: &str, token: Option<Token>) -> Result<Self, ListenError> {
        let (socket, address) = listener::bind(address, token.is_some()).await?;
        Ok(Self { socket, address, token: token.filter(|_| !address.ip().is_loopback()) })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Serves until dropped. After the coordinator has gone, it shows the last snapshot.
    pub async fn serve(self, run: Watched) -> std::io::Result<()> {
        let asset = |kind, text| get(move || async move { ([(header::CONTENT_TYPE, kind)], text) });
        let mut routes = Router::new()
            .route("/", get(Html(include_str!("page.html"))))
            .route("/page.css", asset("text/css", include_str!("page.css")))
            .route("/page.js", asset("text/javascript", include_str!("page.js")))
            .route("/status.json", get(status))
            .route("/metrics", get(metrics))
            .with_state(Arc::new(Site { run, findings: Arc::default() }));
        if let Some(token) = self.token {
            routes = routes.layer(middleware::from_fn_with_state(token, access::guard));
        }
        let routes = routes
            .route("/healthz", get("ok\n"))
            .layer(middleware::map_response(async |response: Response| (HEADERS, response)));
        axum::serve(self.socket, routes).await
    }
}

struct Site {
    run: Watched,
    findings: Arc<Cache>,
}

#[derive(Serialize)]
struct Status<'a> {
    name: &'a str,
    #[serde(flatten)]
    snapshot: &'a Snapshot,
    pending: u64,
    seconds_left: Option<f64>,
    findings: Option<Arc<Findings>>,
}

async fn status(State(site): State<Arc<Site>>) -> Response {
    let findings = site.findings.latest(&site.run);
    let snapshot = &*site.run.snapshots.borrow();
    let (pending, seconds_left) = (snapshot.pending(), snapshot.seconds_left());
    Json(Status { name: &site.run.name, snapshot, pending, seconds_left, findings }).into_response()
}

async fn metrics(State(site): State<Arc<Site>>) -> impl IntoResponse {
    ([(header::CONTENT_TYPE, metrics::FORMAT)], metrics::render(&site.run.snapshots.borrow()))
}
