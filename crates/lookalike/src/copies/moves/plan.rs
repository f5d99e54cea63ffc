//! Decides which files a move may take, and where each goes, without reading any.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::company::{Companions, library_around, link_targets, may_not_last};
use super::journal::Entry;
use super::transfer::is_taken;
use super::{MoveOptions, Stay};
use crate::copies::scope::deepest_around;
use crate::copies::{Group, Member, Relation, Scope};
use crate::folder::{self, platform};

pub(super) struct Planner<'a> {
    scope: &'a Scope,
    options: &'a MoveOptions,
    companions: Companions,
    link_targets: HashSet<PathBuf>,
    /// Files that others were moved for, and files that are to go. None may be both.
    keepers: HashSet<PathBuf>,
    spares: HashSet<PathBuf>,
    /// The places that the journal has given out.
    places: HashSet<PathBuf>,
}

impl<'a> Planner<'a> {
    pub fn new(scope: &'a Scope, options: &'a MoveOptions, earlier: Vec<Entry>) -> Self {
        let places = earlier.into_iter().map(|entry| entry.to).collect();
        let (companions, keepers, spares) = Default::default();
        let link_targets = link_targets(&[&scope.folders[..], &scope.keep].concat());
        Self { scope, options, companions, link_targets, keepers, spares, places }
    }

    /// The place in the group of the keeper that a file may be moved for.
    pub fn keeper_for(&mut self, group: &Group, place: usize) -> Result<usize, Stay> {
        let file = &group.files[place];
        self.is_free_to_go(file)?;
        let counts = |keeper: &Member| {
            self.is_kept(&keeper.path)
                || drive(&keeper.path) == drive(&file.path) && !may_not_last(&keeper.path)
        };
        // Where the first is a backup or may not last, the closest copy that counts stands in for it.
        let unedited = |keeper: &Member| keeper.relation.max(file.relation) < Relation::Edited;
        let first = &group.files[0];
        let keeper = if drive(&first.path).is_none() || counts(first) {
            0
        } else {
            let stand_in =
                group.files[..place].iter().position(|keeper| unedited(keeper) && counts(keeper));
            let reason = if may_not_last(&first.path) {
                "its keeper is in a bin, a holding folder or an application's library"
            } else {
                "its keeper is on another drive"
            };
            stand_in.ok_or_else(|| Stay::precaution(reason))?
        };
        let kept = &group.files[keeper];
        if kept.offline {
            return Err(Stay::precaution("its keeper is offline"));
        }
        if self.spares.contains(&kept.path)
            || self.keepers.contains(&file.path)
            || self.spares.contains(&file.path)
        {
            return Err(Stay::precaution("it belongs to another pair too"));
        }
        let lacking = self.companions.lacking(&kept.path, &file.path);
        if let Some(kind) =
            lacking.map_err(|error| Stay::failure(format!("cannot list its folder: {error}")))?
        {
            return Err(Stay::precaution(format!("it has {kind} that its keeper lacks")));
        }
        self.keepers.insert(kept.path.clone());
        self.spares.insert(file.path.clone());
        Ok(keeper)
    }

    fn is_free_to_go(&self, file: &Member) -> Result<(), Stay> {
        // A link to a folder may lead out of the named ones, or into one to keep.
        let real = folder::resolved(&file.path).unwrap_or_default();
        let paths = [file.path.as_path(), &real];
        let is_named = |path: &&Path| deepest_around(path, &self.scope.folders).is_some();
        let reason = if paths.iter().any(|path| self.is_kept(path)) {
            "it is under a folder to keep".into()
        } else if file.relation == Relation::Edited && !self.options.edited {
            "it is edited".into()
        } else if file.offline {
            "it is offline".into()
        } else if file.linked || self.link_targets.contains(&real) {
            "it is a symbolic link, or one leads to it".into()
        } else if !paths.iter().all(is_named) {
            "it is outside the named folders".into()
        } else if let Some(library) = paths.into_iter().find_map(library_around) {
            format!("it is inside an application's library, {}", library.display())
        } else {
            return Ok(());
        };
        Err(Stay::precaution(reason))
    }

    fn is_kept(&self, path: &Path) -> bool {
        deepest_around(path, &self.scope.keep).is_some()
    }

    /// Gives a file its path below the named folder, under that folder's name, and a number if
    /// that place is taken.
    pub fn entry(&mut self, run: u64, file: &Path) -> Entry {
        let around = self.scope.folders.iter().filter(|folder| file.starts_with(folder));
        let named =
            around.min_by_key(|folder| folder.as_os_str().len()).map_or(file, PathBuf::as_path);
        let root = if named == file { file.parent().unwrap_or(file) } else { named };
        let below = Path::new(root.file_name().unwrap_or_default())
            .join(file.strip_prefix(root).unwrap_or(file));
        let numbered = (2..).map(|number| {
            let mut name = below.file_stem().unwrap_or_default().to_owned();
            name.push(format!(" ({number})"));
            below.with_file_name(name).with_added_extension(below.extension().unwrap_or_default())
        });
        let is_free = |place: &PathBuf| {
            !self.places.contains(place) && !is_taken(&self.options.to.join(place))
        };
        let to = std::iter::once(below.clone())
            .chain(numbered)
            .find(is_free)
            .expect("numbers do not end");
        self.places.insert(to.clone());
        Entry { run, root: root.into(), from: file.into(), to }
    }
}

fn drive(path: &Path) -> Option<u64> {
    path.metadata().ok().map(|metadata| platform::device(&metadata))
}
