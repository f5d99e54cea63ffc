//! Reads a file only if it may be a picture.

use std::ffi::OsStr;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use lookalike_picture::{HEAD_BYTES, Support, limits, support};

use super::FileBytes;
use crate::{Error, Result};

/// Whether a file of this name deserves a reason when it cannot be read.
pub(crate) fn named_like_a_picture(name: &OsStr) -> bool {
    support(&[], name) != Support::Other
}

/// What kind of file it is, from its first bytes and its name.
pub(super) fn judge(path: &Path) -> Result<Support> {
    read_head(path).map(|(_, _, support)| support)
}

/// Reads a picture file of `size` bytes. It gives `None` for a file that is something else, of
/// which only the start is read.
pub(crate) fn read_picture(path: &Path, size: u64) -> Result<Option<FileBytes>> {
    let (head, rest, support) = read_head(path)?;
    match support {
        Support::Other => return Ok(None),
        Support::Unsupported(kind) => {
            return Err(lookalike_picture::Error::Unsupported(kind).into());
        }
        Support::Picture => limits::check_file_size(size)?,
    }
    FileBytes::read(head.chain(rest), size).map(Some).map_err(Error::io("read", path))
}

fn read_head(path: &Path) -> Result<(Vec<u8>, File, Support)> {
    let mut head = Vec::with_capacity(HEAD_BYTES);
    let file = File::open(path).map_err(Error::io("read", path))?;
    (&file).take(HEAD_BYTES as u64).read_to_end(&mut head).map_err(Error::io("read", path))?;
    let support = support(&head, path.file_name().unwrap_or_default());
    Ok((head, file, support))
}
