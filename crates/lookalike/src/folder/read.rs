//! Reads a file only if it may be a picture.

use std::ffi::OsStr;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use lookalike_picture::{HEAD_BYTES, Support, limits, support};

use crate::{Error, Result};

/// Whether a file of this name deserves a reason when it cannot be read.
pub(crate) fn named_like_a_picture(name: &OsStr) -> bool {
    support(&[], name) != Support::Other
}

/// What kind of file it is, from its first bytes and its name.
pub(super) fn judge(path: &Path) -> Result<Support> {
    read_head(path, &mut Vec::new()).map(|(_, support)| support)
}

/// Reads a picture file of about `size` bytes into `bytes`. It gives false for a file that is
/// something else, of which only the start is read.
pub(crate) fn read_picture(path: &Path, size: u64, bytes: &mut Vec<u8>) -> Result<bool> {
    let (file, support) = read_head(path, bytes)?;
    match support {
        Support::Other => return Ok(false),
        Support::Unsupported(kind) => {
            return Err(lookalike_picture::Error::Unsupported(kind).into());
        }
        Support::Picture => limits::check_file_size(size)?,
    }
    let rest = size.saturating_sub(bytes.len() as u64);
    let reserved = bytes.try_reserve(rest as usize + 1).map_err(std::io::Error::from);
    reserved.and_then(|()| file.take(rest).read_to_end(bytes)).map_err(Error::io("read", path))?;
    Ok(true)
}

fn read_head(path: &Path, bytes: &mut Vec<u8>) -> Result<(File, Support)> {
    bytes.clear();
    bytes.reserve(HEAD_BYTES);
    let file = File::open(path).map_err(Error::io("read", path))?;
    (&file).take(HEAD_BYTES as u64).read_to_end(bytes).map_err(Error::io("read", path))?;
    Ok((file, support(bytes, path.file_name().unwrap_or_default())))
}
