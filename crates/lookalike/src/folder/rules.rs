//! What a walk leaves out.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};

use crate::{Error, Result};

/// A folder that holds a file of this name is where spare copies were moved to, and is left out.
pub const HOLDING_JOURNAL: &str = ".lookalike-moves.jsonl";

/// The folder, inside an index, of all that can be rebuilt.
pub(crate) const DERIVED_FOLDER: &str = "lookalike.derived";

/// Trash, snapshots and thumbnails of systems and NAS boxes. Those that start with a dot
/// (`.Trashes`, `.snapshots`, `.@__thumb`) are left out as hidden.
const SYSTEM_FOLDERS: [&str; 14] = [
    "#recycle",
    "#snapshot",
    "$RECYCLE.BIN",
    "@eaDir",
    "@Recently-Snapshot",
    "@Recycle",
    "@__thumb",
    "Network Trash Folder",
    "RECYCLER",
    "System Volume Information",
    "__MACOSX",
    "lost+found",
    "~snapshot",
    DERIVED_FOLDER,
];

/// A pattern that leaves things out below one folder.
pub(crate) struct Exclusion {
    root: PathBuf,
    matcher: GlobMatcher,
    /// Whether the pattern may speak of the folders above `root`.
    reaches_up: bool,
}

impl Exclusion {
    /// The pattern is tried on each tail of the path below `root`, and with a leading `/` on all of
    /// that. One with a `/` is tried on the whole path too, unless `root` alone would satisfy it.
    pub fn new(root: PathBuf, pattern: &str) -> Result<Self> {
        let trimmed = pattern.trim_start_matches("./").trim_end_matches('/');
        let glob = GlobBuilder::new(trimmed).build().map_err(|error| {
            Error::invalid(error.to_string(), "write a pattern like `*.png` or `2019/scans`")
        })?;
        let matcher = glob.compile_matcher();
        let reaches_up = trimmed.contains('/') && !matcher.is_match(root.join("\0"));
        Ok(Self { root, matcher, reaches_up })
    }

    /// A pattern that starts with a path to `root`, as a shell completes it, with `/` in place of
    /// that path. It then holds from any working folder, and after the folder has moved.
    pub fn anchored(root: &Path, pattern: &str) -> String {
        let rests = pattern.match_indices('/').map(|(at, _)| pattern.split_at(at));
        let mut rests = rests.filter(|(start, rest)| {
            *start != "."
                && *rest != "/"
                && super::existing(start.as_ref()).is_ok_and(|p| p == root)
        });
        rests.next_back().map_or(pattern, |(_, rest)| rest).into()
    }

    fn matches(&self, path: &Path) -> bool {
        let Ok(below) = path.strip_prefix(&self.root) else { return false };
        let tails = std::iter::successors(Some(below), |tail| {
            let mut components = tail.components();
            components.next();
            Some(components.as_path()).filter(|rest| !rest.as_os_str().is_empty())
        });
        let anchored = Path::new("/").join(below);
        let mut forms = tails.chain([anchored.as_path()]).chain(self.reaches_up.then_some(path));
        forms.any(|form| self.matcher.is_match(form))
    }
}

/// What a walk leaves out: hidden and system things, and the user's exclusions.
#[derive(Default)]
pub(crate) struct Rules {
    pub exclusions: Vec<Exclusion>,
    /// Folders that the user named. They are walked whatever they are called.
    pub roots: HashSet<PathBuf>,
    /// Folders that the user had the index forget, inside others that it follows.
    pub forgotten: HashSet<PathBuf>,
}

impl Rules {
    pub fn leaves_out_file(&self, folder: &Path, name: &OsStr) -> bool {
        name.as_encoded_bytes().starts_with(b".")
            || self.exclusions.iter().any(|exclusion| exclusion.matches(&folder.join(name)))
    }

    pub fn leaves_out_folder(&self, parent: &Path, name: &OsStr) -> bool {
        let path = parent.join(name);
        !self.roots.contains(&path)
            && (self.leaves_out_file(parent, name)
                || self.forgotten.contains(&path)
                || SYSTEM_FOLDERS.iter().any(|system| name.eq_ignore_ascii_case(system)))
    }

    /// Whether a walk from `start` gets to `target` without following a link.
    pub fn reaches(&self, start: &Path, target: &Path) -> bool {
        let left_out = |path: &Path| match (path.parent(), path.file_name()) {
            (Some(parent), Some(name)) => self.leaves_out_folder(parent, name),
            _ => false,
        };
        target.starts_with(start)
            && !target.ancestors().take_while(|path| *path != start).any(left_out)
    }
}
