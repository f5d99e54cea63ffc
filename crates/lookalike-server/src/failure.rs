//! Errors as JSON, with the right status.

use axum::Json;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use lookalike::{Error, picture};
use serde::Serialize;
use utoipa::ToSchema;

pub type Answer<T> = Result<T, Failure>;

/// Why a request failed.
#[derive(Serialize, ToSchema)]
pub struct Failure {
    #[serde(skip)]
    status: StatusCode,
    /// The cause.
    error: String,
    /// The cure, where there is one.
    help: Option<String>,
}

impl Failure {
    pub fn new(status: StatusCode, error: impl Into<String>) -> Self {
        Self { status, error: error.into(), help: None }
    }

    pub fn with_help(self, help: &str) -> Self {
        Self { help: Some(help.into()), ..self }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let status = match &error {
            Error::NotFound(_) | Error::NoSuchPicture(_) => StatusCode::NOT_FOUND,
            Error::Invalid { .. } => StatusCode::BAD_REQUEST,
            Error::MissingMethod { .. } => StatusCode::CONFLICT,
            Error::Picture { source: picture::Error::TooLarge(_), .. } => {
                StatusCode::PAYLOAD_TOO_LARGE
            }
            Error::Picture { source: picture::Error::Geometry(_), .. } => StatusCode::BAD_REQUEST,
            Error::Picture { .. } => StatusCode::UNPROCESSABLE_ENTITY,
            _ => StatusCode::INTERNAL_SERVER_ERROR,
        };
        let help = match error {
            // No request holds a path, so none was misspelled.
            Error::NotFound(_) => Some("check that its drive is connected".into()),
            _ => error.help(),
        };
        Self { status, error: error.to_string(), help }
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let extra = match self.status {
            StatusCode::UNAUTHORIZED => Some([(header::WWW_AUTHENTICATE, "Bearer")]),
            StatusCode::SERVICE_UNAVAILABLE => Some([(header::RETRY_AFTER, "1")]),
            _ => None,
        };
        (self.status, extra, Json(self)).into_response()
    }
}

/// Gives the refusals that axum makes by itself, such as of a bad query string, the same form.
pub async fn as_json(response: Response) -> Response {
    let is_json =
        response.headers().get(header::CONTENT_TYPE).is_some_and(|kind| kind == "application/json");
    if is_json || !response.status().is_client_error() {
        return response;
    }
    let (head, body) = response.into_parts();
    let text = axum::body::to_bytes(body, 1 << 16).await.unwrap_or_default();
    let text = String::from_utf8_lossy(&text);
    let error =
        if text.is_empty() { head.status.canonical_reason().unwrap_or_default() } else { &text };
    let allow = head.headers.get(header::ALLOW).map(|methods| [(header::ALLOW, methods.clone())]);
    (allow, Failure::new(head.status, error)).into_response()
}
