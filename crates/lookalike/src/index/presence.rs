//! Tells a folder that is really there from a mount point or another drive in its place.

use std::path::Path;

use rusqlite::Connection;

use super::catalogue::{all, below, file_at};
use crate::folder::{Stamp, platform};
use crate::{ContentHash, Input, Result};

const SAMPLE: usize = 32;

/// Whether at least half of a sample of the pictures known below `known` lie at the same places
/// below `found`. It holds if none are known.
pub(super) fn holds_known_pictures(on: &Connection, known: &Path, found: &Path) -> Result<bool> {
    let sql = format!(
        "SELECT path, name, file.size, modified, hash FROM directory
         JOIN file ON file.directory = directory.id JOIN content ON content.id = file.content
         WHERE path >= ? AND path < ? ORDER BY hash LIMIT {SAMPLE}"
    );
    let present: Vec<bool> = all(on, &sql, below(Some(known)), |row| {
        let old = file_at(row, 0)?;
        let path = found.join(old.strip_prefix(known).unwrap_or(&old));
        let (size, modified, hash): (i64, i64, _) =
            (row.get(2)?, row.get(3)?, ContentHash(row.get(4)?));
        let Ok(metadata) = path.metadata() else { return Ok(false) };
        let stamp = Stamp::new(&metadata, 0, || path.clone());
        let same_bytes = || Input::from(&path).hash().is_ok_and(|now| now == hash);
        Ok(stamp.size == size && (stamp.modified == modified || same_bytes()))
    })?;
    Ok(2 * present.iter().filter(|&&present| present).count() >= present.len())
}

/// Whether any picture is known below a folder.
pub(super) fn has_known_pictures(on: &Connection, folder: &Path) -> Result<bool> {
    let sql = "SELECT 1 FROM directory CROSS JOIN file ON file.directory = directory.id
               WHERE path >= ? AND path < ? AND content IS NOT NULL";
    Ok(on.prepare_cached(sql)?.exists(below(Some(folder)))?)
}

pub(super) fn is_mount_point(folder: &Path) -> bool {
    let device = |path: &Path| path.metadata().ok().map(|metadata| platform::device(&metadata));
    folder.parent().is_some_and(|parent| device(parent) != device(folder))
}
