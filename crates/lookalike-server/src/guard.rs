//! Who may ask: the token, and the Host and Origin of a request.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use lookalike::{Error, Result};
use subtle::ConstantTimeEq;

use crate::App;
use crate::failure::{Answer, Failure};

const SAFETY_HEADERS: [(&str, &str); 5] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; \
         connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
         require-trusted-types-for 'script'",
    ),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "no-referrer"),
    ("cross-origin-resource-policy", "same-origin"),
    ("cross-origin-opener-policy", "same-origin"),
];

/// 128 bits from the system, in hexadecimal.
pub fn new_token() -> Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes)
        .map_err(|error| Error::invalid(format!("cannot make a token: {error}"), "try again"))?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}

/// Runs around every request. Only the page's own files, which show nothing, need no token.
///
/// The token is never a cookie: a browser would send that to every other port of this computer.
pub async fn guard(State(app): State<Arc<App>>, request: Request, next: Next) -> Response {
    let is_public = crate::page::has(request.uri().path());
    let checked = check_origin(&app, request.headers())
        .and_then(|()| if is_public { Ok(()) } else { check_token(&app, request.headers()) });
    let mut response = match checked {
        Ok(()) => next.run(request).await,
        Err(failure) => failure.into_response(),
    };
    let headers = response.headers_mut();
    for (name, value) in SAFETY_HEADERS {
        headers.insert(name, HeaderValue::from_static(value));
    }
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    response
}

/// Another site can point a name of its own at this address, so no name but ours is answered.
fn check_origin(app: &App, headers: &HeaderMap) -> Answer<()> {
    let is_ours = |name: &str| match name.trim_matches(['[', ']']).parse::<IpAddr>() {
        Ok(address) => address.is_loopback() || !app.address.ip().is_loopback(),
        Err(_) => {
            ["localhost", &app.options.host].iter().any(|ours| name.eq_ignore_ascii_case(ours))
        }
    };
    let host = headers.get(header::HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
    let Some(host) = host.filter(|host| is_ours(host.host())) else {
        let failure =
            Failure::new(StatusCode::FORBIDDEN, "the Host header does not name this server");
        return Err(failure.with_help("use the address that `lookalike serve` printed"));
    };
    if headers.get(header::ORIGIN).is_some_and(|origin| *origin != format!("http://{host}")) {
        return Err(Failure::new(StatusCode::FORBIDDEN, "requests from other sites are refused"));
    }
    Ok(())
}

fn check_token(app: &App, headers: &HeaderMap) -> Answer<()> {
    let given =
        headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    let is_right = |(scheme, token): (&str, &str)| {
        scheme.eq_ignore_ascii_case("bearer")
            && token.trim().as_bytes().ct_eq(app.token.as_bytes()).into()
    };
    given.is_some_and(is_right).then_some(()).ok_or_else(|| {
        Failure::new(StatusCode::UNAUTHORIZED, "the token is missing or wrong").with_help(
            "send `Authorization: Bearer TOKEN`, with the token that `lookalike serve` printed",
        )
    })
}
