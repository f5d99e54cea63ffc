//! Finding copies, and moving them.

use std::path::PathBuf;

use lookalike::Progress;
use lookalike::copies::{self, MoveOptions, Scope};
use pyo3::prelude::*;

use crate::convert::json;
use crate::index::Index;
use crate::job::{Callback, run};

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Request {
    folders: Vec<PathBuf>,
    keep: Vec<PathBuf>,
    of: Option<PathBuf>,
    against: Option<PathBuf>,
    unmatched: bool,
    move_to: Option<PathBuf>,
    dry_run: bool,
    include_edited: bool,
}

/// The groups, and the report of the update that came first.
#[pyfunction]
pub fn duplicates(
    py: Python<'_>,
    index: &Index,
    request: Request,
    progress: Callback,
) -> PyResult<String> {
    let Request { folders, keep, of, against, unmatched, dry_run, .. } = request;
    let moving =
        request.move_to.map(|to| MoveOptions { to, dry_run, edited: request.include_edited });
    let indexed = Scope { folders: [&folders, against.as_slice()].concat(), keep: keep.clone() };
    let (index, scope) = (&index.0, &Scope { folders, keep });
    run(py, progress, |progress| {
        moving.iter().try_for_each(|options| options.validate(index, scope))?;
        let report = copies::update(index, &indexed, progress)?;
        let mut groups = match (of, against) {
            (Some(image), _) => Vec::from_iter(copies::of(index, scope, &image, progress)?),
            (_, Some(other)) if unmatched => copies::unmatched(index, scope, &other, progress)?,
            (_, Some(other)) => copies::against(index, scope, &other, progress)?,
            (None, None) => copies::groups(index, scope, progress)?,
        };
        if let Some(options) = &moving {
            copies::move_copies(index, &mut groups, scope, options, progress)?;
        }
        for file in groups.iter().flat_map(|group| &group.files).filter(|file| file.failed) {
            let cause = file.stays.as_deref().unwrap_or_default();
            progress.note(&format!("not moved {}: {cause}", file.path.display()));
        }
        Ok(json((groups, report)))
    })
}

#[pyfunction]
pub fn undo(py: Python<'_>, index: &Index, folder: Option<PathBuf>) -> PyResult<String> {
    run(py, None, |progress| copies::undo(Some(&index.0), folder.as_deref(), progress).map(json))
}

#[pyfunction]
pub fn mark_not_copies(
    py: Python<'_>,
    index: &Index,
    pair: [PathBuf; 2],
    marked: bool,
) -> PyResult<()> {
    run(py, None, |_| match marked {
        true => copies::mark_not_copies(&index.0, &pair[0], &pair[1]),
        false => copies::unmark_not_copies(&index.0, &pair[0], &pair[1]),
    })
}
