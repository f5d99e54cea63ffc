//! The groups of copies that are being reviewed.

use std::collections::BTreeMap;
use std::sync::Mutex;

use axum::http::StatusCode;
use lookalike::copies::{self, Group, Scope};
use lookalike::lock;

use crate::App;
use crate::failure::{Answer, Failure};

/// The groups from the last search for copies. No number is given twice under one token, so a
/// request from a page that is out of date cannot reach another group.
///
/// A file that is marked as not a copy, here or by another process, stays in its group until the
/// next search, so that the mark can be taken back. The index is asked whenever it matters.
#[derive(Default)]
pub struct Review {
    pub found: Mutex<Option<Found>>,
}

pub struct Found {
    /// The index's revision when they were found.
    pub revision: i64,
    pub groups: BTreeMap<u32, Group>,
    /// How many searches there have been.
    pub searches: u64,
    next_number: u32,
}

impl Review {
    pub fn group(&self, number: u32) -> Answer<Group> {
        let group = lock(&self.found).as_ref().and_then(|found| found.groups.get(&number).cloned());
        group.ok_or_else(|| {
            Failure::new(StatusCode::NOT_FOUND, format!("there is no group {number}"))
                .with_help("list the groups again")
        })
    }

    pub fn replace(&self, number: u32, group: Group) {
        if let Some(old) =
            lock(&self.found).as_mut().and_then(|found| found.groups.get_mut(&number))
        {
            *old = group;
        }
    }

    /// Our own change to the index does not make the groups out of date.
    pub fn follow_revision(&self, before: i64, after: i64) {
        if let Some(found) = lock(&self.found).as_mut().filter(|found| found.revision == before) {
            found.revision = after;
        }
    }
}

impl App {
    /// The folders that were named to the server; with none, those of the index that are at hand.
    pub(crate) fn scope(&self) -> lookalike::Result<Scope> {
        let named = &self.options.update.folders;
        let mut folders = if named.is_empty() { self.index.folders()? } else { named.clone() };
        folders.retain(|folder| !named.is_empty() || folder.exists());
        Ok(Scope { folders, keep: Vec::new() })
    }

    /// For each file, whether it is marked against any other. The first is the one to keep anyway.
    pub(crate) fn marked(&self, group: &Group) -> lookalike::Result<Vec<bool>> {
        let against = copies::marked_within(&self.index, group)?.into_iter().enumerate();
        Ok(against.map(|(at, others)| at > 0 && !others.is_empty()).collect())
    }

    pub(crate) fn find_copies(&self) -> lookalike::Result<()> {
        copies::update(&self.index, &Scope::default(), &self.finding_copies)?;
        let revision = self.index.revision()?;
        let groups = copies::groups(&self.index, &self.scope()?, &self.finding_copies)?;
        let mut found = lock(&self.review.found);
        let (first, searches) =
            found.as_ref().map_or((1, 1), |found| (found.next_number, found.searches + 1));
        let next_number = first + groups.len() as u32;
        let groups = (first..).zip(groups).collect();
        *found = Some(Found { revision, groups, searches, next_number });
        Ok(())
    }
}
