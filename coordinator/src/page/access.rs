//! Asks visitors for the token: as a bearer token, or as the password that a browser prompts for.

use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use bakeoff_proto::Token;
use base64::prelude::{BASE64_STANDARD, Engine};

const REFUSAL: &str = "This needs the coordinator's token: as the password, with any user name, \
                       or in the header `Authorization: Bearer TOKEN`.\n";

pub(super) async fn guard(State(token): State<Token>, request: Request, next: Next) -> Response {
    let authorization = request.headers().get(header::AUTHORIZATION);
    let offered = authorization.and_then(|value| secret(value.to_str().ok()?));
    if offered.is_some_and(|offered| token.matches(offered.as_bytes())) {
        return next.run(request).await;
    }
    let challenge = [(header::WWW_AUTHENTICATE, r#"Basic realm="bakeoff""#)];
    (StatusCode::UNAUTHORIZED, challenge, REFUSAL).into_response()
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
