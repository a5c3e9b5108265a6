//! Who may see the page. The token comes as a bearer token, or as the password that a browser
//! prompts for.

use std::net::{IpAddr, SocketAddr};

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use bakeoff_proto::Token;
use base64::prelude::{BASE64_STANDARD, Engine};

const NEEDS_TOKEN: &str = "This needs the coordinator's token: as the password, with any user name, \
                           or in the header `Authorization: Bearer TOKEN`.\n";
const WRONG_HOST: &str = "This page has no token, so it answers only as localhost.\n";

#[derive(Clone)]
pub(super) struct Policy {
    token: Option<Token>,
    /// On loopback, the name that the page was bound by.
    local_name: Option<String>,
}

impl Policy {
    pub(super) fn new(address: &str, bound: SocketAddr, token: Option<Token>) -> Self {
        Self {
            token,
            local_name: bound.ip().is_loopback().then(|| host(address).unwrap_or_default()),
        }
    }

    /// A web site can point a name of its own at 127.0.0.1, and so have a browser read the page for
    /// it. That name then shows in `Host`.
    fn is_local(&self, request: &Request) -> bool {
        let asked_for =
            request.headers().get(header::HOST).and_then(|name| host(name.to_str().ok()?));
        self.local_name.as_ref().zip(asked_for).is_some_and(|(own, name)| {
            let address = name.trim_matches(['[', ']']).parse::<IpAddr>();
            name == *own || name == "localhost" || address.is_ok_and(|ip| ip.is_loopback())
        })
    }
}

fn host(authority: &str) -> Option<String> {
    Some(authority.parse::<Authority>().ok()?.host().to_ascii_lowercase())
}

pub(super) async fn guard(State(policy): State<Policy>, request: Request, next: Next) -> Response {
    let authorization = request.headers().get(header::AUTHORIZATION);
    let offered = authorization.and_then(|value| secret(value.to_str().ok()?));
    let has_token =
        |token: &Token| offered.is_some_and(|offered| token.matches(offered.as_bytes()));
    if policy.is_local(&request) || policy.token.as_ref().is_some_and(has_token) {
        next.run(request).await
    } else if policy.token.is_some() {
        let challenge = [(header::WWW_AUTHENTICATE, r#"Basic realm="bakeoff""#)];
        (StatusCode::UNAUTHORIZED, challenge, NEEDS_TOKEN).into_response()
    } else {
        (StatusCode::FORBIDDEN, WRONG_HOST).into_response()
    }
}

fn secret(authorization: &str) -> Option<String> {
    let (scheme, credentials) = authorization.split_once(' ')?;
    match scheme.to_ascii_lowercase().as_str() {
        "bearer" => Some(credentials.trim().to_owned()),
        "basic" => {
            let pair = String::from_utf8(BASE64_STANDARD.decode(credentials.trim()).ok()?).ok()?;
            pair.split_once(':').map(|(_user, password)| password.trim().to_owned())
        }
        _ => None,
    }
}
