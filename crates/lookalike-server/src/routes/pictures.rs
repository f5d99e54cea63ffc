//! Single pictures: their facts and their pixels. They are reached by id, never by path.

use axum::Json;
use axum::extract::{Path, Query, State};
use axum::http::header;
use axum::response::IntoResponse;
use lookalike::index::{Entry, FileId};
use lookalike::picture::Source;
use lookalike::{Error, Input, output};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{Binary, Shared, id_list};
use crate::App;
use crate::failure::{Answer, Failure};
use crate::limits::{Upload, work};

const PREVIEW_SIDE: u32 = 1600;

/// A path as JSON can hold it.
#[derive(Serialize, ToSchema)]
pub struct Location {
    /// The absolute path.
    path: String,
    /// Its bytes in base64, if it is not UTF-8.
    #[serde(skip_serializing_if = "Option::is_none")]
    path_bytes: Option<String>,
}

impl From<&std::path::Path> for Location {
    fn from(path: &std::path::Path) -> Self {
        Self { path: path.to_string_lossy().into(), path_bytes: output::path_bytes(path) }
    }
}

/// An indexed picture file.
#[derive(Serialize, ToSchema)]
pub struct Picture {
    id: i64,
    #[serde(flatten)]
    location: Location,
    /// The hash of its bytes. It changes when the file does.
    hash: String,
    /// As displayed.
    width: u32,
    height: u32,
    bytes: u64,
    format: String,
    /// When the file was last written, in seconds since 1970.
    modified: i64,
    /// When it was taken, by the camera's clock.
    taken: Option<String>,
    camera: Option<String>,
    /// Whether it cannot be opened now.
    offline: bool,
}

impl From<Entry> for Picture {
    fn from(entry: Entry) -> Self {
        let Entry { id, path, hash, width, height, bytes, modified, format, metadata, offline } =
            entry;
        let (location, hash, taken, camera) =
            (path.as_path().into(), hash.to_string(), metadata.taken, metadata.camera);
        Self { id, location, hash, width, height, bytes, format, modified, taken, camera, offline }
    }
}

impl Picture {
    /// `None` if an update has dropped it meanwhile.
    pub fn if_held(app: &App, id: FileId) -> Answer<Option<Self>> {
        match app.index.entry(id) {
            Err(Error::NoSuchPicture(_)) => Ok(None),
            entry => Ok(Some(entry?.into())),
        }
    }
}

/// A picture's size, and its main colours and patterns, the largest share first.
#[derive(Serialize, ToSchema)]
pub struct Summary {
    width: u32,
    height: u32,
    colours: Vec<Colour>,
    patterns: Vec<Pattern>,
}

#[derive(Serialize, ToSchema)]
struct Colour {
    /// As `#rrggbb`.
    colour: String,
    share: f32,
}

#[derive(Serialize, ToSchema)]
struct Pattern {
    /// A 3x3 bitmap: bit `3 * row + column` is set where a block is lighter. 0 is a flat block.
    bits: u16,
    share: f32,
}

#[derive(Deserialize, IntoParams)]
pub struct Ids {
    /// Up to 500 ids, separated by commas.
    #[param(example = "1,2")]
    ids: String,
}

/// The facts of several pictures. Ids that the index does not hold are left out.
#[utoipa::path(
    get, path = "/api/pictures", params(Ids),
    responses((status = OK, body = Vec<Picture>), (status = "4XX", body = Failure))
)]
pub async fn several(
    State(app): Shared,
    Query(Ids { ids }): Query<Ids>,
) -> Answer<Json<Vec<Picture>>> {
    let ids = id_list(Some(&ids))?;
    work(app, move |app| {
        ids.iter().filter_map(|&id| Picture::if_held(app, id).transpose()).collect()
    })
    .await
    .map(Json)
}

/// A JPEG with no side longer than 320. To let a browser cache it, add the picture's hash as `?v=`.
#[utoipa::path(
    get, path = "/api/pictures/{id}/thumbnail",
    responses((status = OK, body = Binary, content_type = "image/jpeg"), (status = "4XX", body = Failure))
)]
pub async fn thumbnail(
    State(app): Shared,
    Path(id): Path<i64>,
    uri: axum::http::Uri,
) -> Answer<impl IntoResponse> {
    let (hash, bytes) = work(app, move |app| {
        let entry = app.index.entry(id)?;
        Ok((entry.hash, app.index.thumbnail(&entry)?))
    })
    .await?;
    let is_versioned = uri.query() == Some(&format!("v={hash}"));
    Ok((is_versioned.then_some([(header::CACHE_CONTROL, "private, max-age=86400")]), jpeg(bytes)))
}

/// A JPEG with no side longer than 1600, whatever the picture's own format.
#[utoipa::path(
    get, path = "/api/pictures/{id}/preview",
    responses((status = OK, body = Binary, content_type = "image/jpeg"), (status = "4XX", body = Failure))
)]
pub async fn preview(State(app): Shared, Path(id): Path<i64>) -> Answer<impl IntoResponse> {
    work(app, move |app| Ok(Input::from(app.index.entry(id)?.path).read(previewed)?))
        .await
        .map(jpeg)
}

/// The preview of a picture that is the body.
#[utoipa::path(
    post, path = "/api/preview", request_body(content = Binary, content_type = "application/octet-stream"),
    responses((status = OK, body = Binary, content_type = "image/jpeg"), (status = "4XX", body = Failure))
)]
pub async fn preview_of_upload(State(app): Shared, upload: Upload) -> Answer<impl IntoResponse> {
    work(app, move |_| Ok(upload.picture().read(previewed)?)).await.map(jpeg)
}

/// A picture's main colours and patterns.
#[utoipa::path(
    get, path = "/api/pictures/{id}/summary",
    responses((status = OK, body = Summary), (status = "4XX", body = Failure))
)]
pub async fn summary(State(app): Shared, Path(id): Path<i64>) -> Answer<Json<Summary>> {
    work(app, move |app| Ok(Input::from(app.index.entry(id)?.path).read(summed_up)?))
        .await
        .map(Json)
}

/// The summary of a picture that is the body.
#[utoipa::path(
    post, path = "/api/summary", request_body(content = Binary, content_type = "application/octet-stream"),
    responses((status = OK, body = Summary), (status = "4XX", body = Failure))
)]
pub async fn summary_of_upload(State(app): Shared, upload: Upload) -> Answer<Json<Summary>> {
    work(app, move |_| Ok(upload.picture().read(summed_up)?)).await.map(Json)
}

fn jpeg(bytes: Vec<u8>) -> impl IntoResponse {
    ([(header::CONTENT_TYPE, "image/jpeg")], bytes)
}

fn previewed(source: &Source) -> lookalike::Result<Vec<u8>> {
    Ok(source.preview(PREVIEW_SIDE)?)
}

fn summed_up(source: &Source) -> lookalike::Result<Summary> {
    let lookalike::Summary { colours, patterns } = lookalike::Summary::of(source)?;
    let colour = |([r, g, b], share): ([u8; 3], f32)| Colour {
        colour: format!("#{r:02x}{g:02x}{b:02x}"),
        share,
    };
    Ok(Summary {
        width: source.info().width,
        height: source.info().height,
        colours: colours.into_iter().map(colour).collect(),
        patterns: patterns.into_iter().map(|(bits, share)| Pattern { bits, share }).collect(),
    })
}
