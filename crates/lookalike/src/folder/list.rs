//! A list of paths, as `find`, an editor or a file manager writes it.

use std::path::PathBuf;

use super::platform::path_from_bytes;
use crate::{Error, Result};

/// The paths in a list: separated by NUL if it has any, else one a line.
///
/// Lines may end as on any system. A line that names nothing as it stands is taken without the
/// spaces or the double quotes around it, which "Copy as path" adds.
pub fn paths_in_list(bytes: &[u8]) -> Result<Vec<PathBuf>> {
    if bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff") {
        return Err(Error::invalid("the list of files is in UTF-16", "save it as UTF-8"));
    }
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let separators: &[u8] = if bytes.contains(&0) { b"\0" } else { b"\r\n" };
    let lines = bytes.split(|byte| separators.contains(byte));
    let path = |line: &[u8]| {
        let trimmed = line.trim_ascii();
        let bare = trimmed
            .strip_prefix(b"\"")
            .and_then(|rest| rest.strip_suffix(b"\""))
            .unwrap_or(trimmed);
        path_from_bytes(if bare == line || path_from_bytes(line).exists() { line } else { bare })
    };
    Ok(lines.filter(|line| !line.trim_ascii().is_empty()).map(path).collect())
}
