//! The API's routes, and the description that is generated from them.

mod duplicates;
mod library;
mod moves;
mod pictures;
mod search;

use std::sync::Arc;

use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::routing::get;
use axum::{Router, middleware};
use lookalike::index::FileId;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::{OpenApi, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::failure::{self, Answer, Failure};
use crate::{App, guard, page};

type Shared = State<Arc<App>>;

/// The most numbers that one list in a query string may hold.
const LONGEST_LIST: usize = 500;

/// A picture file's bytes.
#[derive(ToSchema)]
#[schema(value_type = String, format = Binary)]
struct Binary(#[expect(dead_code, reason = "it only names a schema")] Vec<u8>);

#[derive(OpenApi)]
#[openapi(
    info(title = "lookalike", description = "Finds pictures that look alike, and their copies."),
    security(("token" = []))
)]
struct Description;

pub fn router(app: &Arc<App>) -> Router {
    let (api, mut description) = OpenApiRouter::with_openapi(Description::openapi())
        .routes(routes!(search::by_upload, search::by_id))
        .routes(routes!(library::activity))
        .routes(routes!(library::dismiss))
        .routes(routes!(library::status))
        .routes(routes!(library::ids))
        .routes(routes!(library::folders))
        .routes(routes!(library::add_subject))
        .routes(routes!(pictures::several))
        .routes(routes!(pictures::thumbnail))
        .routes(routes!(pictures::preview))
        .routes(routes!(pictures::summary))
        .routes(routes!(pictures::preview_of_upload))
        .routes(routes!(pictures::summary_of_upload))
        .routes(routes!(duplicates::list, duplicates::find))
        .routes(routes!(duplicates::choose_keeper))
        .routes(routes!(duplicates::mark))
        .routes(routes!(moves::move_copies))
        .routes(routes!(moves::undo))
        .split_for_parts();
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    description.components.get_or_insert_default().add_security_scheme("token", bearer);
    let description = description.to_json().expect("it has only text keys");
    let json = [(header::CONTENT_TYPE, "application/json")];
    api.route("/api/openapi.json", get(|| async { (json, description) }))
        .merge(page::router())
        .layer(middleware::map_response(failure::as_json))
        .layer(middleware::from_fn_with_state(app.clone(), guard::guard))
        .with_state(app.clone())
}

/// The numbers in a list such as `3,14,15`.
fn id_list(text: Option<&str>) -> Answer<Vec<FileId>> {
    let items = text.unwrap_or_default().split(',').filter(|item| !item.is_empty());
    let ids: Option<Vec<FileId>> = items.map(|item| item.parse().ok()).collect();
    ids.filter(|ids| ids.len() <= LONGEST_LIST).ok_or_else(|| {
        let problem = format!("a list is up to {LONGEST_LIST} picture ids, separated by commas");
        Failure::new(StatusCode::BAD_REQUEST, problem)
    })
}
