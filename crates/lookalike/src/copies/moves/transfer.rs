//! Moves one file, without ever replacing another.

use std::fs::{self, File, FileTimes};
use std::io::{self, ErrorKind};
use std::path::Path;

use crate::ContentHash;

/// Whatever happens, the bytes are whole at `from`, at `to` or at both.
pub(super) fn transfer(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir_all(parent(to))?;
    match rename_to_new(from, to) {
        Err(error) if error.kind() == ErrorKind::CrossesDevices => copy_then_remove(from, to),
        other => other,
    }
}

pub(super) fn hash_of(path: &Path) -> io::Result<ContentHash> {
    Ok(ContentHash::of(&fs::read(path)?))
}

/// Whether anything has this name, even a broken link.
pub(super) fn is_taken(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// Makes a folder's list of names outlast a power cut, where the system offers that.
pub(super) fn sync_folder(folder: &Path) -> io::Result<()> {
    match File::open(folder).and_then(|folder| folder.sync_all()) {
        Err(error) if cfg!(unix) && !is_not_offered(&error) => Err(error),
        _ => Ok(()),
    }
}

fn is_not_offered(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::InvalidInput | ErrorKind::Unsupported)
}

fn parent(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

fn rename_to_new(from: &Path, to: &Path) -> io::Result<()> {
    #[cfg(any(target_os = "linux", target_vendor = "apple"))]
    {
        use rustix::fs::{CWD, RenameFlags, renameat_with};
        match renameat_with(CWD, from, CWD, to, RenameFlags::NOREPLACE).map_err(io::Error::from) {
            // Network file systems cannot refuse in the same step.
            Err(error) if is_not_offered(&error) => {}
            other => return other,
        }
    }
    if is_taken(to) { Err(ErrorKind::AlreadyExists.into()) } else { fs::rename(from, to) }
}

/// The copy gets its name only when it is whole, synced and read back.
fn copy_then_remove(from: &Path, to: &Path) -> io::Result<()> {
    let mut original = File::open(from)?;
    let before = original.metadata()?;
    let mut draft = tempfile::Builder::new().prefix(".lookalike-").tempfile_in(parent(to))?;
    io::copy(&mut original, draft.as_file_mut())?;
    // Not every file system keeps these, and the picture is whole without them.
    keep_attributes(&original, &before, draft.as_file());
    let _ = draft.as_file().set_permissions(before.permissions());
    let _ = draft.as_file().set_times(FileTimes::new().set_modified(before.modified()?));
    draft.as_file().sync_all()?;
    let mut draft = draft.into_temp_path();
    if hash_of(&draft)? != hash_of(from)? {
        return Err(io::Error::other("its copy did not read back the same"));
    }
    rename_to_new(&draft, to)?;
    draft.disable_cleanup(true);
    // Any of the folders above it may be new.
    let folders = to.ancestors().skip(2);
    let synced =
        sync_folder(parent(to)).inspect(|()| folders.for_each(|folder| drop(sync_folder(folder))));
    synced.and_then(|()| fs::remove_file(from)).inspect_err(|_| {
        if from.metadata().is_ok_and(|now| now.len() == before.len()) {
            let _ = fs::remove_file(to);
        }
    })
}

/// Copies the owner, and the extended attributes in which tags and ratings are kept.
#[cfg(any(target_os = "linux", target_vendor = "apple"))]
fn keep_attributes(original: &File, metadata: &fs::Metadata, copy: &File) {
    use std::os::unix::fs::{MetadataExt, fchown};

    use rustix::fs::{XattrFlags, fgetxattr, flistxattr, fsetxattr};

    let _ = fchown(copy, Some(metadata.uid()), Some(metadata.gid()));
    let (mut names, mut value) = (vec![0u8; 1 << 16], vec![0u8; 1 << 16]);
    let listed = flistxattr(original, &mut names[..]).unwrap_or(0);
    for name in names[..listed].split(|&byte| byte == 0).filter(|name| !name.is_empty()) {
        if let Ok(length) = fgetxattr(original, name, &mut value[..]) {
            let _ = fsetxattr(copy, name, &value[..length], XattrFlags::empty());
        }
    }
}

#[cfg(not(any(target_os = "linux", target_vendor = "apple")))]
fn keep_attributes(_: &File, _: &fs::Metadata, _: &File) {}
