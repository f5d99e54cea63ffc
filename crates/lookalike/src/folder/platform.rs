//! What differs between operating systems.

pub(crate) use system::*;

/// Whether something is mounted at a folder, even a part of the drive that its parent is on.
#[cfg(target_os = "linux")]
pub(crate) fn is_mounted(folder: &std::path::Path) -> bool {
    use rustix::fs::{AtFlags, CWD, StatxAttributes, StatxFlags, statx};
    statx(CWD, folder, AtFlags::empty(), StatxFlags::empty())
        .is_ok_and(|status| status.stx_attributes.contains(StatxAttributes::MOUNT_ROOT))
}

/// Other systems mount only whole drives, which their device numbers give away.
#[cfg(not(target_os = "linux"))]
pub(crate) fn is_mounted(_folder: &std::path::Path) -> bool {
    false
}

#[cfg(unix)]
mod system {
    use std::ffi::OsStr;
    use std::fs::Metadata;
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::fs::MetadataExt;
    use std::path::{Path, PathBuf};

    /// The path that `as_encoded_bytes` gave these bytes for.
    pub(crate) fn path_from_bytes(bytes: &[u8]) -> PathBuf {
        OsStr::from_bytes(bytes).into()
    }

    /// The number that the file's drive has until it is next unplugged.
    pub(crate) fn device(metadata: &Metadata) -> u64 {
        metadata.dev()
    }

    /// The file's number on its drive.
    pub(crate) fn inode(metadata: &Metadata, _path: impl FnOnce() -> PathBuf) -> u64 {
        metadata.ino()
    }

    /// When anything about the file last changed, in nanoseconds. No program can set it back.
    pub(crate) fn changed(metadata: &Metadata) -> Option<i64> {
        Some(metadata.ctime().saturating_mul(1_000_000_000).saturating_add(metadata.ctime_nsec()))
    }

    /// The file system's own name for itself. For FAT and XFS `statvfs` only repeats the device
    /// number, which the next card in the slot inherits, so the UUID comes first.
    pub(crate) fn file_system_id(path: &Path, metadata: &Metadata) -> Vec<u8> {
        let mut by_uuid = std::fs::read_dir("/dev/disk/by-uuid").into_iter().flatten().flatten();
        let holds_it =
            |link: &Path| link.metadata().is_ok_and(|disk| disk.rdev() == metadata.dev());
        match by_uuid.find(|link| holds_it(&link.path())) {
            Some(link) => link.file_name().into_encoded_bytes(),
            None => rustix::fs::statvfs(path).map_or(0, |fs| fs.f_fsid).to_le_bytes().into(),
        }
    }
}

/// The standard library gives no device, inode or change time here. A path stands in for the
/// inode, so hard links count as separate files.
#[cfg(not(unix))]
mod system {
    use std::fs::Metadata;
    use std::path::{Path, PathBuf};

    use crate::ContentHash;

    pub(crate) fn path_from_bytes(bytes: &[u8]) -> PathBuf {
        String::from_utf8_lossy(bytes).into_owned().into()
    }

    pub(crate) fn device(_metadata: &Metadata) -> u64 {
        0
    }

    pub(crate) fn inode(metadata: &Metadata, path: impl FnOnce() -> PathBuf) -> u64 {
        let path = path();
        let real =
            if metadata.is_dir() { dunce::canonicalize(&path).unwrap_or(path) } else { path };
        ContentHash::of(real.as_os_str().as_encoded_bytes()).key()
    }

    pub(crate) fn changed(_metadata: &Metadata) -> Option<i64> {
        None
    }

    pub(crate) fn file_system_id(_path: &Path, _metadata: &Metadata) -> Vec<u8> {
        Vec::new()
    }
}
