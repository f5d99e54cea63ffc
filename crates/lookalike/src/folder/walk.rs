//! Lists a tree of folders, several at a time, in a fixed order.

use std::collections::{HashSet, VecDeque};
use std::ffi::OsString;
use std::fs::{DirEntry, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::stamp::nanoseconds;
use super::{HOLDING_JOURNAL, Rules, Skipped, Stamp, Volumes, named_like_a_picture, platform};
use crate::{Progress, Result};

const FOLDERS_AT_ONCE: usize = 64;

/// A regular file, or a link to one.
pub(crate) struct Found {
    pub name: OsString,
    /// For a link, its target's.
    pub stamp: Stamp,
    pub link: bool,
}

/// What one folder holds, less what the rules leave out.
pub(crate) struct Listing {
    pub volume: i64,
    /// Differs when another folder takes this one's place. It is odd if the folder is mounted.
    pub identity: i64,
    /// Whether it holds nothing at all, not even hidden things.
    pub empty: bool,
    /// Sorted by name.
    pub files: Vec<Found>,
    /// Names that are there but cannot be used, with the reason.
    pub troubles: Vec<(OsString, String)>,
    folders: Vec<OsString>,
    place: (u64, u64),
    holding: bool,
}

enum Entry {
    File(Found),
    Folder(OsString),
    Trouble(OsString, String),
}

/// Calls `visit` for `start` and each folder below it, parents first, and goes into those for
/// which it returns true.
///
/// A link is followed unless the walk gets to its target anyway, or the target is above it.
pub(crate) fn walk(
    start: &Path,
    rules: &Rules,
    volumes: &Volumes,
    progress: &dyn Progress,
    mut visit: impl FnMut(&Path, io::Result<&mut Listing>) -> Result<bool>,
) -> Result<()> {
    let lister = Lister { start, rules, volumes };
    let mut waiting = VecDeque::from([start.to_owned()]);
    let mut seen = HashSet::new();
    while !waiting.is_empty() {
        let paths: Vec<PathBuf> = waiting.drain(..waiting.len().min(FOLDERS_AT_ONCE)).collect();
        let listings: Vec<_> = paths.par_iter().map(|path| lister.list(path)).collect();
        for (path, listing) in paths.iter().zip(listings) {
            match listing {
                Ok(listing) if listing.holding && path != start => {}
                Ok(listing) if !seen.insert(listing.place) => {}
                Ok(mut listing) => {
                    progress.step(listing.files.len() as u64)?;
                    if visit(path, Ok(&mut listing))? {
                        waiting.extend(listing.folders.iter().map(|name| path.join(name)));
                    }
                }
                Err(error) => drop(visit(path, Err(error))?),
            }
        }
    }
    Ok(())
}

impl Listing {
    fn empty(path: &Path, metadata: &Metadata, volumes: &Volumes) -> Self {
        let inode = platform::inode(metadata, || path.into());
        Self {
            volume: volumes.of(path, metadata),
            identity: (inode as i64 ^ nanoseconds(metadata.created())) << 1
                | i64::from(platform::is_mounted(path)),
            empty: true,
            files: Vec::new(),
            troubles: Vec::new(),
            folders: Vec::new(),
            place: (platform::device(metadata), inode),
            holding: false,
        }
    }

    /// Looks at only the named files of a folder, whatever the rules say of them.
    pub fn of_names(path: &Path, names: &[OsString], volumes: &Volumes) -> io::Result<Self> {
        let mut listing = Self::empty(path, &path.metadata()?, volumes);
        listing.empty = path.read_dir().is_ok_and(|mut entries| entries.next().is_none());
        for name in names {
            let file = path.join(name);
            listing.add(match file.metadata() {
                Ok(metadata) => {
                    Entry::new(name.clone(), &file, &metadata, file.is_symlink(), volumes)
                }
                Err(error) if error.kind() == io::ErrorKind::NotFound && !file.is_symlink() => {
                    continue;
                }
                Err(error) => Entry::Trouble(name.clone(), error.to_string()),
            });
        }
        Ok(listing)
    }

    /// The troubles that may be pictures.
    pub fn reportable(&self, folder: &Path) -> impl Iterator<Item = Skipped> {
        let troubles = self.troubles.iter();
        let pictures = troubles.filter(|(name, _)| {
            named_like_a_picture(name) || Path::new(name).extension().is_none()
        });
        pictures.map(|(name, reason)| Skipped { path: folder.join(name), reason: reason.clone() })
    }

    fn add(&mut self, entry: Entry) {
        match entry {
            Entry::File(file) => self.files.push(file),
            Entry::Folder(name) => self.folders.push(name),
            Entry::Trouble(name, reason) => self.troubles.push((name, reason)),
        }
    }
}

impl Entry {
    fn new(
        name: OsString,
        path: &Path,
        metadata: &Metadata,
        link: bool,
        volumes: &Volumes,
    ) -> Self {
        if metadata.is_dir() {
            Self::Folder(name)
        } else if metadata.is_file() {
            let stamp = Stamp::new(metadata, volumes.of(path, metadata), || path.into());
            Self::File(Found { name, stamp, link })
        } else {
            Self::Trouble(name, "it is a pipe, a socket or a device".into())
        }
    }
}

struct Lister<'a> {
    start: &'a Path,
    rules: &'a Rules,
    volumes: &'a Volumes,
}

impl Lister<'_> {
    fn list(&self, path: &Path) -> io::Result<Listing> {
        let mut listing = Listing::empty(path, &path.metadata()?, self.volumes);
        let named = path.read_dir()?.map(|entry| entry.map(|entry| (entry.file_name(), entry)));
        let entries = named.collect::<io::Result<Vec<_>>>()?;
        listing.empty = entries.is_empty();
        listing.holding = entries.iter().any(|(name, _)| name == HOLDING_JOURNAL);
        let look = |(name, entry): (OsString, DirEntry)| self.look(path, &listing, name, &entry);
        let entries: Vec<_> = entries.into_par_iter().with_min_len(256).filter_map(look).collect();
        entries.into_iter().for_each(|entry| listing.add(entry));
        listing.files.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        listing.folders.sort_unstable();
        Ok(listing)
    }

    fn look(&self, folder: &Path, of: &Listing, name: OsString, entry: &DirEntry) -> Option<Entry> {
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            return (!self.rules.leaves_out_folder(folder, &name)).then_some(Entry::Folder(name));
        }
        if self.rules.leaves_out_file(folder, &name) {
            return None;
        }
        match entry.metadata() {
            Ok(metadata) if metadata.is_file() && platform::device(&metadata) == of.place.0 => {
                let stamp = Stamp::new(&metadata, of.volume, || entry.path());
                Some(Entry::File(Found { name, stamp, link: false }))
            }
            Ok(metadata) if metadata.is_symlink() => self.follow(folder, name),
            Ok(metadata) => Some(Entry::new(name, &entry.path(), &metadata, false, self.volumes)),
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            Err(error) => Some(Entry::Trouble(name, error.to_string())),
        }
    }

    fn follow(&self, folder: &Path, name: OsString) -> Option<Entry> {
        let path = folder.join(&name);
        let (metadata, target) =
            match path.metadata().and_then(|m| Ok((m, dunce::canonicalize(&path)?))) {
                Ok(found) => found,
                Err(error) => {
                    return Some(Entry::Trouble(name, format!("its link leads nowhere: {error}")));
                }
            };
        let above = || {
            self.start.starts_with(&target)
                || dunce::canonicalize(folder).is_ok_and(|real| real.starts_with(&target))
        };
        let passed_over = self.rules.reaches(self.start, &target)
            || metadata.is_dir() && (above() || self.rules.leaves_out_folder(folder, &name));
        (!passed_over).then(|| Entry::new(name, &path, &metadata, true, self.volumes))
    }
}
