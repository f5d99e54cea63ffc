//! Moving copies to the holding folder, and back.

use std::collections::HashSet;
use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use lookalike::copies::{self, Group, Member, MoveOptions, MoveReport};
use lookalike::{Progress, lock};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Shared;
use crate::App;
use crate::failure::{Answer, Failure};
use crate::limits::work_alone;

#[derive(Deserialize, ToSchema)]
pub struct Move {
    /// The ids of the groups to clear.
    groups: Vec<u32>,
    /// Whether edited copies go too.
    #[serde(default)]
    edited: bool,
}

#[derive(Serialize, ToSchema)]
pub struct Moved {
    moved: u64,
    bytes: u64,
    /// Copies left alone as a precaution. Their groups say why.
    stayed: u64,
    /// Copies that should have gone and could not.
    failed: u64,
}

#[derive(Serialize, ToSchema)]
pub struct Undone {
    restored: usize,
    /// Why some files could not be put back.
    errors: Vec<String>,
}

/// Move the spare copies of some groups to the holding folder. Nothing is deleted.
#[utoipa::path(
    post, path = "/api/moves", request_body = Move,
    responses((status = OK, body = Moved), (status = "4XX", body = Failure))
)]
pub async fn move_copies(
    State(app): Shared,
    Json(Move { groups: mut ids, edited }): Json<Move>,
) -> Answer<Json<Moved>> {
    ids.sort_unstable();
    ids.dedup();
    moving(app, move |app| {
        let mut groups = ids.iter().map(|&id| app.review.group(id)).collect::<Answer<Vec<_>>>()?;
        let aside = groups.iter_mut().map(|group| set_aside(app, group));
        let aside = aside.collect::<Answer<Vec<_>>>()?;
        let options = MoveOptions { to: app.options.holding.clone(), dry_run: false, edited };
        let MoveReport { moved, bytes, stayed, failed } =
            copies::move_copies(&app.index, &mut groups, &app.scope()?, &options, &app.moving)?;
        for ((&id, mut group), aside) in ids.iter().zip(groups).zip(aside) {
            aside.into_iter().for_each(|(place, file)| group.files.insert(place, file));
            app.review.replace(id, group);
        }
        Ok(Json(Moved { moved, bytes, stayed, failed }))
    })
    .await
}

/// Put back the files of the last move that is not yet undone.
#[utoipa::path(post, path = "/api/undo", responses((status = OK, body = Undone), (status = "4XX", body = Failure)))]
pub async fn undo(State(app): Shared) -> Answer<Json<Undone>> {
    moving(app, |app| {
        let files = copies::undo(Some(&app.index), None, &app.moving)?;
        let back: HashSet<_> =
            files.iter().filter(|file| file.error.is_none()).map(|file| &file.to).collect();
        let mut found = lock(&app.review.found);
        let members = found
            .iter_mut()
            .flat_map(|found| found.groups.values_mut())
            .flat_map(|group| &mut group.files);
        members.filter(|file| back.contains(&file.path)).for_each(|file| file.moved_to = None);
        let errors = files
            .iter()
            .filter_map(|file| Some(format!("{}: {}", file.to.display(), file.error.as_ref()?)));
        Ok(Json(Undone { restored: back.len(), errors: errors.collect() }))
    })
    .await
}

/// Takes out of a group, with their places, the files that are moved already or marked as not copies.
fn set_aside(app: &App, group: &mut Group) -> Answer<Vec<(usize, Member)>> {
    let (marked, mut aside) = (app.marked(group)?, Vec::new());
    for (place, file) in std::mem::take(&mut group.files).into_iter().enumerate() {
        if file.moved_to.is_some() || marked[place] {
            aside.push((place, file));
        } else {
            group.files.push(file);
        }
    }
    Ok(aside)
}

/// Runs a change to the files, which does not make the groups out of date.
async fn moving<T: Send + 'static>(
    app: Arc<App>,
    change: impl FnOnce(&App) -> Answer<T> + Send + 'static,
) -> Answer<T> {
    work_alone(app, |app| {
        let before = app.index.revision()?;
        let changed = change(app);
        app.moving.rest();
        app.review.follow_revision(before, app.index.revision()?);
        changed
    })
    .await
}
