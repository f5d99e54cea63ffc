//! Finding copies, and moving them.

use std::path::PathBuf;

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
    let request =
        copies::Request { scope: Scope { folders, keep }, of, against, unmatched, moving };
    run(py, progress, |progress| {
        let mut report = None;
        let (groups, _) = request.run(&index.0, progress, |updated| report = Some(updated))?;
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
