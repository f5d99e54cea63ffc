//! What tells, without reading it, whether a file or a drive is the one seen before.

use std::collections::HashMap;
use std::fs::Metadata;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{PoisonError, RwLock};
use std::time::{SystemTime, UNIX_EPOCH};

use super::platform;
use crate::ContentHash;

/// FAT and exFAT keep times to 10 ms at best. They also make up inode numbers at each mount.
const COARSE_NANOSECONDS: i64 = 10_000_000;

/// A file's size, times (in nanoseconds since 1970) and identity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Stamp {
    pub size: i64,
    pub modified: i64,
    pub changed: i64,
    pub volume: i64,
    pub inode: i64,
}

impl Stamp {
    pub fn new(metadata: &Metadata, volume: i64, path: impl FnOnce() -> PathBuf) -> Self {
        let modified = nanoseconds(metadata.modified());
        Self {
            size: metadata.len() as i64,
            modified,
            changed: platform::changed(metadata).unwrap_or(modified),
            volume,
            inode: platform::inode(metadata, path) as i64,
        }
    }

    /// Whether a file that had the `earlier` stamp must still have the same bytes.
    pub fn vouches_for(&self, earlier: &Self) -> bool {
        (self.size, self.modified, self.changed)
            == (earlier.size, earlier.modified, earlier.changed)
            && (self.inode == earlier.inode || self.is_coarse())
    }

    /// Whether the file changed so lately that a further write could leave the same times.
    pub fn is_fresh(&self) -> bool {
        let tick = if self.is_coarse() { 2_000_000_000 } else { COARSE_NANOSECONDS };
        nanoseconds(Ok(SystemTime::now())).abs_diff(self.changed) < tick as u64
    }

    /// Whether the times are too coarse, and the inode too fickle, to tell two files apart.
    pub fn is_coarse(&self) -> bool {
        self.changed % COARSE_NANOSECONDS == 0
    }
}

/// A time as nanoseconds since 1970, or 0 where the file system keeps none.
pub(super) fn nanoseconds(time: io::Result<SystemTime>) -> i64 {
    time.map_or(0, |time| match time.duration_since(UNIX_EPOCH) {
        Ok(after) => after.as_nanos() as i64,
        Err(before) => (before.duration().as_nanos() as i64).wrapping_neg(),
    })
}

/// Names drives in a way that outlasts their device numbers.
#[derive(Default)]
pub(crate) struct Volumes(RwLock<HashMap<u64, i64>>);

impl Volumes {
    /// The drive that a file or folder is on: a hash of the file system's id and of the time at
    /// which its top folder was made.
    pub fn of(&self, path: &Path, metadata: &Metadata) -> i64 {
        let device = platform::device(metadata);
        let known = self.0.read().unwrap_or_else(PoisonError::into_inner).get(&device).copied();
        if let Some(volume) = known.filter(|_| device != 0) {
            return volume;
        }
        let real = dunce::canonicalize(path).unwrap_or_else(|_| path.into());
        let folders = real.ancestors().map_while(|folder| folder.metadata().ok());
        let top = folders.take_while(|folder| platform::device(folder) == device).last();
        let mut name = platform::file_system_id(path, metadata);
        name.extend(
            top.filter(Metadata::is_dir).map_or(0, |top| nanoseconds(top.created())).to_le_bytes(),
        );
        let volume = ContentHash::of(&name).key() as i64;
        self.0.write().unwrap_or_else(PoisonError::into_inner).insert(device, volume);
        volume
    }
}
