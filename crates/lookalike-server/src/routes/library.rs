//! The index as a whole: what it holds, and what is going on.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering::Relaxed;

use axum::Json;
use axum::extract::{Query, State};
use axum::http::StatusCode;
use lookalike::{Update, lock};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::Shared;
use super::pictures::Location;
use crate::activity::JobState;
use crate::failure::{Answer, Failure};
use crate::limits::work;

/// The most files of each kind of trouble that a status lists.
const MOST_TROUBLES: usize = 1000;

#[derive(Serialize, ToSchema)]
pub struct Activities {
    /// It changes whenever pictures come or go.
    revision: i64,
    /// It changes also when files are skipped, or folders go offline or come back.
    reports: u64,
    /// How many searches for copies have finished.
    searches: u64,
    /// How many pairs are marked as not copies.
    marks: u64,
    indexing: JobState,
    adding_method: JobState,
    finding_copies: JobState,
    /// A move of copies, or its undoing.
    moving: JobState,
}

#[derive(Serialize, ToSchema)]
pub struct Status {
    images: u64,
    /// How many of those are offline.
    offline: u64,
    /// The index's size on disk.
    bytes: u64,
    folders: Vec<Followed>,
    /// The methods that the index holds.
    methods: Vec<String>,
    /// The first 1,000 files that could not be read.
    skipped: Vec<Trouble>,
    /// How many there are in all.
    skipped_count: usize,
    /// How many files are of each kind that is not read.
    unsupported: BTreeMap<String, u64>,
    /// The first 1,000 pictures that were read only in part.
    damaged: Vec<Trouble>,
    offline_folders: Vec<Trouble>,
}

#[derive(Serialize, ToSchema)]
struct Followed {
    #[serde(flatten)]
    location: Location,
    images: u64,
    offline: bool,
}

#[derive(Serialize, ToSchema)]
struct Trouble {
    #[serde(flatten)]
    location: Location,
    reason: String,
}

#[derive(Serialize, ToSchema)]
pub struct Folder {
    id: i64,
    #[serde(flatten)]
    about: Followed,
}

#[derive(Deserialize, IntoParams)]
pub struct Within {
    /// The id of the folder to list.
    folder: Option<i64>,
}

/// How the background jobs stand. It is cheap enough to poll.
#[utoipa::path(get, path = "/api/activity", responses((status = OK, body = Activities), (status = "4XX", body = Failure)))]
pub async fn activity(State(app): Shared) -> Answer<Json<Activities>> {
    work(app, |app| {
        // The counts are read last, so that they include all that an idle job did.
        let [indexing, adding_method, finding_copies, moving] =
            app.activities().map(|job| job.state());
        let searches = lock(&app.review.found).as_ref().map_or(0, |found| found.searches);
        Ok(Json(Activities {
            revision: app.index.revision()?,
            reports: app.reports.load(Relaxed),
            searches,
            marks: app.index.marked_pairs()?,
            indexing,
            adding_method,
            finding_copies,
            moving,
        }))
    })
    .await
}

/// Forget why jobs failed.
#[utoipa::path(
    delete, path = "/api/activity/errors",
    responses((status = NO_CONTENT, description = "Forgotten"), (status = "4XX", body = Failure))
)]
pub async fn dismiss(State(app): Shared) -> StatusCode {
    app.activities().into_iter().for_each(|job| job.ended(None));
    StatusCode::NO_CONTENT
}

/// What the index holds, and what it could not take.
#[utoipa::path(get, path = "/api/status", responses((status = OK, body = Status), (status = "4XX", body = Failure)))]
pub async fn status(State(app): Shared) -> Answer<Json<Status>> {
    let status = work(app, |app| Ok(app.index.status()?)).await?;
    let folders = status.folders.iter().map(|folder| Followed {
        location: folder.path.as_path().into(),
        images: folder.images,
        offline: folder.offline,
    });
    let troubles = &status.troubles;
    Ok(Json(Status {
        images: status.images,
        offline: status.offline,
        bytes: status.bytes,
        folders: folders.collect(),
        methods: status.methods.iter().map(|held| held.method.clone()).collect(),
        skipped: listed(troubles.unreadable()),
        skipped_count: troubles.unreadable().count(),
        unsupported: troubles.unsupported.clone(),
        damaged: listed(&troubles.damaged),
        offline_folders: listed(&troubles.offline_folders),
    }))
}

/// The id of every picture, the last written first.
#[utoipa::path(
    get, path = "/api/library", params(Within),
    responses((status = OK, body = Vec<i64>), (status = "4XX", body = Failure))
)]
pub async fn ids(
    State(app): Shared,
    Query(Within { folder }): Query<Within>,
) -> Answer<Json<Vec<i64>>> {
    work(app, move |app| {
        let within = folder.map(|id| app.index.directory(id)).transpose()?;
        Ok(Json(app.index.picture_ids(within.as_deref())?))
    })
    .await
}

/// The folders that have pictures in or below them, parents first.
#[utoipa::path(get, path = "/api/folders", responses((status = OK, body = Vec<Folder>), (status = "4XX", body = Failure)))]
pub async fn folders(State(app): Shared) -> Answer<Json<Vec<Folder>>> {
    let folder = |lookalike::index::Directory { id, path, images, offline }| Folder {
        id,
        about: Followed { location: path.as_path().into(), images, offline },
    };
    work(app, move |app| Ok(Json(app.index.directories()?.into_iter().map(folder).collect()))).await
}

/// Start to add `subject` to the index. Its weights are downloaded if they are not at hand.
#[utoipa::path(
    put, path = "/api/methods/subject",
    responses((status = ACCEPTED, description = "See /api/activity"), (status = "4XX", body = Failure))
)]
pub async fn add_subject(State(app): Shared) -> StatusCode {
    app.start(
        |app| &app.adding_method,
        |app| {
            let update = Update { method: Some("subject".parse()?), ..Update::default() };
            app.index.update(&update, &app.adding_method).map(drop)
        },
    );
    StatusCode::ACCEPTED
}

fn listed<'a>(files: impl IntoIterator<Item = &'a lookalike::Skipped>) -> Vec<Trouble> {
    let trouble = |file: &lookalike::Skipped| Trouble {
        location: file.path.as_path().into(),
        reason: file.reason.clone(),
    };
    files.into_iter().take(MOST_TROUBLES).map(trouble).collect()
}
