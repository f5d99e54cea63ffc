//! Where to look for copies.

use std::path::{Path, PathBuf};

use crate::{Index, Progress, Report, Result, Update, folder};

/// The folders that take part.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    /// The folders to look in; with none, the whole index. A move takes files only from these.
    pub folders: Vec<PathBuf>,
    /// Folders whose files take part too, are preferred, and are never moved.
    pub keep: Vec<PathBuf>,
}

impl Scope {
    /// With the paths as the index has them.
    pub(super) fn resolved(&self) -> Result<Self> {
        let all = |paths: &[PathBuf]| {
            paths.iter().map(|path| folder::resolved(path)).collect::<Result<_>>()
        };
        Ok(Self { folders: all(&self.folders)?, keep: all(&self.keep)? })
    }

    pub(super) fn part(&self) -> Part {
        // Every path starts with the empty one.
        let folders = if self.folders.is_empty() { &[PathBuf::new()][..] } else { &self.folders };
        Part {
            within: [folders, &self.keep].concat(),
            outside: Vec::new(),
            keep: self.keep.clone(),
        }
    }
}

/// Some of an index's files.
pub(crate) struct Part {
    pub within: Vec<PathBuf>,
    pub outside: Vec<PathBuf>,
    pub keep: Vec<PathBuf>,
}

impl Part {
    /// The deepest folder around a file decides.
    pub fn holds(&self, file: &Path) -> bool {
        let depth = |folders: &[PathBuf]| {
            deepest_around(file, folders).map(|folder| folder.as_os_str().len())
        };
        depth(&self.within) > depth(&self.outside)
    }
}

pub(super) fn deepest_around<'a>(file: &Path, folders: &'a [PathBuf]) -> Option<&'a PathBuf> {
    folders
        .iter()
        .filter(|folder| file.starts_with(folder))
        .max_by_key(|folder| folder.as_os_str().len())
}

/// Indexes or updates the scope's folders, and adds what finding copies needs. With no folder
/// named and nothing lacking it reads nothing, and gives `None`.
pub fn update(index: &Index, scope: &Scope, progress: &dyn Progress) -> Result<Option<Report>> {
    let folders = [&scope.folders[..], &scope.keep].concat();
    if folders.is_empty() && index.has_all_fingerprints()? {
        return Ok(None);
    }
    let update = Update { folders, method: Some("look".parse()?), ..Update::default() };
    index.update(&update, progress).map(Some)
}
