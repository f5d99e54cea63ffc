//! What one update looks at.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use rusqlite::Connection;

use crate::folder::{self, Skipped};
use crate::index::Update;
use crate::index::catalogue::{all, file_at};
use crate::index::folders::roots;
use crate::{Error, Result};

/// The folders and single files that one update looks at, by their resolved paths.
#[derive(Default)]
pub(in crate::index) struct Scope {
    /// Whether it is all that the index knows.
    pub everything: bool,
    /// Sorted.
    pub folders: Vec<PathBuf>,
    /// Single files, by folder.
    pub files: BTreeMap<PathBuf, BTreeSet<OsString>>,
    /// Listed paths that could not be found.
    pub missing: Vec<Skipped>,
}

impl Scope {
    pub fn of(update: &Update) -> Result<Self> {
        let everything = update.folders.is_empty() && update.listed.is_none();
        let mut scope = Self { everything, ..Self::default() };
        for path in &update.folders {
            scope.add(folder::existing(path)?);
        }
        for path in update.listed.iter().flatten() {
            match folder::existing(path) {
                Ok(path) => scope.add(path),
                Err(error) => {
                    let path = std::path::absolute(path).map_err(Error::io("find", path))?;
                    scope.missing.push(Skipped { path, reason: error.reason() });
                }
            }
        }
        scope.folders.sort();
        Ok(scope)
    }

    /// Resolved paths that may be gone by now; with none, everything.
    pub fn known(paths: &[PathBuf]) -> Self {
        let mut scope = Self { everything: paths.is_empty(), ..Self::default() };
        for path in paths {
            if path.is_file() { scope.add_file(path) } else { scope.folders.push(path.clone()) }
        }
        scope.folders.sort();
        scope
    }

    /// Adds what the catalogue knows within the scope: followed folders and single files.
    pub(super) fn complete(&mut self, on: &Connection) -> Result<()> {
        let mut known = roots(on)?;
        known.retain(|root| self.covers(root));
        let sql = "SELECT path, name FROM file INDEXED BY file_listed
                   JOIN directory ON directory.id = file.directory WHERE listed";
        for path in all::<_, Vec<_>>(on, sql, [], |row| file_at(row, 0))? {
            if self.covers(&path) {
                self.add_file(&path);
            }
        }
        self.folders.extend(known);
        self.folders.sort();
        self.folders.dedup();
        Ok(())
    }

    pub fn covers(&self, path: &Path) -> bool {
        let names = path.parent().and_then(|folder| self.files.get(folder));
        self.everything
            || names.zip(path.file_name()).is_some_and(|(names, name)| names.contains(name))
            || self.files.contains_key(path)
            || path.ancestors().any(|above| self.names(above))
    }

    /// Whether a folder is one of its own, and not only inside one.
    pub fn names(&self, folder: &Path) -> bool {
        self.folders.binary_search_by(|own| own.as_path().cmp(folder)).is_ok()
    }

    fn add(&mut self, path: PathBuf) {
        if path.is_dir() { self.folders.push(path) } else { self.add_file(&path) }
    }

    fn add_file(&mut self, path: &Path) {
        if let (Some(folder), Some(name)) = (path.parent(), path.file_name()) {
            self.files.entry(folder.into()).or_default().insert(name.into());
        }
    }
}
