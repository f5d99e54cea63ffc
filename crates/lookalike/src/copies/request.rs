//! The whole job of `duplicates`: index, find, and move.

use std::path::PathBuf;

use super::{Group, MoveOptions, MoveReport, Scope};
use crate::{Index, Progress, Report, Result};

/// Which copies to find, and what to do with the spare ones.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// Where to look.
    pub scope: Scope,
    /// Find only the copies of this picture.
    pub of: Option<PathBuf>,
    /// Otherwise, find every pair of copies between the scope and this folder.
    pub against: Option<PathBuf>,
    /// With `against`, find instead the pictures that have no copy there.
    pub unmatched: bool,
    /// Where to move the spare copies.
    pub moving: Option<MoveOptions>,
}

impl Request {
    /// The scope with every folder that must be indexed.
    pub fn to_index(&self) -> Scope {
        let folders = [&self.scope.folders, self.against.as_slice()].concat();
        Scope { folders, keep: self.scope.keep.clone() }
    }

    /// Gives the groups, and what a move did. `updated` gets the report of any indexing, and each
    /// move that fails is noted on `progress`.
    pub fn run(
        &self,
        index: &Index,
        progress: &dyn Progress,
        updated: impl FnOnce(Report),
    ) -> Result<(Vec<Group>, Option<MoveReport>)> {
        let scope = &self.scope;
        self.moving.iter().try_for_each(|options| options.validate(index, scope))?;
        if let Some(report) = super::update(index, &self.to_index(), progress)? {
            updated(report);
        }
        let mut groups = match (&self.of, &self.against) {
            (Some(image), _) => Vec::from_iter(super::of(index, scope, image, progress)?),
            (_, Some(other)) if self.unmatched => super::unmatched(index, scope, other, progress)?,
            (_, Some(other)) => super::against(index, scope, other, progress)?,
            (None, None) => super::groups(index, scope, progress)?,
        };
        let moved = |options| super::move_copies(index, &mut groups, scope, options, progress);
        let report = self.moving.as_ref().map(moved).transpose()?;
        for file in groups.iter().flat_map(|group| &group.files).filter(|file| file.failed) {
            let cause = file.stays.as_deref().unwrap_or_default();
            progress.note(&format!("not moved {}: {cause}", file.path.display()));
        }
        Ok((groups, report))
    }
}
