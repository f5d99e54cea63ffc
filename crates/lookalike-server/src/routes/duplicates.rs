//! Reviewing groups of copies.

use axum::Json;
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use lookalike::{copies, lock};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::Shared;
use super::pictures::{Location, Picture};
use crate::App;
use crate::failure::{Answer, Failure};
use crate::limits::{work, work_alone};

const PAGE: usize = 20;

#[derive(Deserialize, IntoParams)]
pub struct Page {
    /// How many groups to pass over. Twenty are given.
    offset: Option<u32>,
}

#[derive(Serialize, ToSchema)]
pub struct Groups {
    /// Whether copies have been looked for yet.
    searched: bool,
    /// Whether pictures have come or gone since.
    outdated: bool,
    /// The id of every group.
    ids: Vec<u32>,
    /// Where copies are moved to.
    holding: Location,
    groups: Vec<Group>,
}

#[derive(Serialize, ToSchema)]
pub struct Group {
    id: u32,
    /// Why the first file is the one to keep.
    reason: String,
    files: Vec<Member>,
}

#[derive(Serialize, ToSchema)]
struct Member {
    #[serde(flatten)]
    location: Location,
    /// Null once it has been moved away.
    picture: Option<Picture>,
    /// `original`, `identical`, `same` or `edited`.
    relation: &'static str,
    edits: Vec<&'static str>,
    /// From this picture to the first, each as the unit square, as in CSS's `matrix`.
    alignment: [f32; 6],
    /// Whether it is marked as not a copy of the first. It is then never moved.
    marked: bool,
    /// Where a move put it.
    moved_to: Option<String>,
    /// Why a move left it where it is.
    stays: Option<String>,
}

#[derive(Deserialize, ToSchema)]
pub struct Choice {
    /// The id of a picture in the group.
    picture: i64,
}

#[derive(Deserialize, ToSchema)]
pub struct Mark {
    /// The id of a picture in the group.
    picture: i64,
    /// False takes the mark back.
    marked: bool,
}

/// The groups from the last search for copies.
#[utoipa::path(
    get, path = "/api/duplicates", params(Page),
    responses((status = OK, body = Groups), (status = "4XX", body = Failure))
)]
pub async fn list(State(app): Shared, Query(Page { offset }): Query<Page>) -> Answer<Json<Groups>> {
    work(app, move |app| {
        let found = lock(&app.review.found)
            .as_ref()
            .map(|found| (found.revision, found.groups.keys().copied().collect()));
        let (revision, ids): (Option<i64>, Option<Vec<u32>>) = found.unzip();
        let (ids, now) = (ids.unwrap_or_default(), app.index.revision()?);
        let page = ids.iter().skip(offset.unwrap_or(0) as usize).take(PAGE);
        Ok(Json(Groups {
            searched: revision.is_some(),
            outdated: revision.is_some_and(|then| then != now),
            holding: app.options.holding.as_path().into(),
            groups: page.map(|&id| shown(app, id)).collect::<Answer<_>>()?,
            ids,
        }))
    })
    .await
}

/// Start to look for copies in the served folders.
#[utoipa::path(
    post, path = "/api/duplicates",
    responses((status = ACCEPTED, description = "See /api/activity"), (status = "4XX", body = Failure))
)]
pub async fn find(State(app): Shared) -> StatusCode {
    app.start(|app| &app.finding_copies, App::find_copies);
    StatusCode::ACCEPTED
}

/// Keep another picture of the group. Those that are no copies of it leave the group.
#[utoipa::path(
    put, path = "/api/duplicates/{id}/keeper", request_body = Choice,
    responses((status = OK, body = Group), (status = "4XX", body = Failure))
)]
pub async fn choose_keeper(
    State(app): Shared,
    Path(id): Path<u32>,
    Json(choice): Json<Choice>,
) -> Answer<Json<Group>> {
    work_alone(app, move |app| {
        let keeper = app.index.entry(choice.picture)?.path;
        app.review.replace(id, copies::with_keeper(&app.index, &app.review.group(id)?, &keeper)?);
        shown(app, id).map(Json)
    })
    .await
}

/// Mark a picture as not a copy of the group's first, or take that back. Later searches keep a
/// marked pair apart.
#[utoipa::path(
    put, path = "/api/duplicates/{id}/mark", request_body = Mark,
    responses((status = OK, body = Group), (status = "4XX", body = Failure))
)]
pub async fn mark(
    State(app): Shared,
    Path(id): Path<u32>,
    Json(Mark { picture, marked }): Json<Mark>,
) -> Answer<Json<Group>> {
    work_alone(app, move |app| {
        let (group, copy) = (app.review.group(id)?, app.index.entry(picture)?.path);
        let Some(at) = group.files.iter().position(|file| file.path == copy).filter(|&at| at > 0)
        else {
            let problem = "that picture is not one of the group's copies";
            return Err(Failure::new(StatusCode::BAD_REQUEST, problem));
        };
        if marked {
            copies::mark_not_copies(&app.index, &group.files[0].path, &copy)?;
        } else {
            for other in &copies::marked_within(&app.index, &group)?[at] {
                copies::unmark_not_copies(&app.index, other, &copy)?;
            }
        }
        shown(app, id).map(Json)
    })
    .await
}

fn shown(app: &App, id: u32) -> Answer<Group> {
    let group = app.review.group(id)?;
    let marked = app.marked(&group)?;
    let member = |(file, marked): (copies::Member, bool)| {
        Ok(Member {
            marked,
            location: file.path.as_path().into(),
            picture: app.index.entry_at(&file.path)?.map(Picture::from),
            relation: file.relation.name(),
            edits: file.edits.iter().map(|edit| edit.name()).collect(),
            alignment: file.alignment.0,
            moved_to: file.moved_to.map(|to| to.to_string_lossy().into()),
            stays: file.stays,
        })
    };
    let files = group.files.into_iter().zip(marked).map(member).collect::<Answer<_>>()?;
    Ok(Group { id, reason: group.reason, files })
}
