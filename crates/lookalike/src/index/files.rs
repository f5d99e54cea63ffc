//! From contents to the files that hold them.

use std::path::{Path, PathBuf};

use rusqlite::{Connection, Row};

use super::catalogue::{all, file_at};
use crate::folder::Stamp;
use crate::{Error, Result};

/// A file's number in its index. It stays while the file's path does, and is never given again.
pub type FileId = i64;

/// An indexed picture file.
#[derive(Clone, Debug)]
pub(crate) struct File {
    pub id: FileId,
    pub path: PathBuf,
    /// Its content's id, which is its row.
    pub content: u32,
    pub width: u32,
    pub height: u32,
    pub stamp: Stamp,
    /// Whether it is a symbolic link.
    pub link: bool,
    /// Whether its folder was offline when last looked at.
    pub folder_offline: bool,
}

const SELECT: &str = "
    SELECT file.size, modified, changed, file.volume, inode, file.id, path, name, content, width,
        height, link, offline IS NOT NULL
    FROM file CROSS JOIN directory ON directory.id = file.directory
    CROSS JOIN content ON content.id = file.content";

/// The stamp in a row's first five columns.
pub(crate) fn stamp_in(row: &Row) -> rusqlite::Result<Stamp> {
    let (size, modified, changed, volume, inode) = row.try_into()?;
    Ok(Stamp { size, modified, changed, volume, inode })
}

impl File {
    /// The files that meet an SQL condition on `file`, `directory` and `content`.
    pub fn matching(
        on: &Connection,
        condition: &str,
        values: impl rusqlite::Params,
    ) -> Result<Vec<Self>> {
        all(on, &format!("{SELECT} WHERE {condition}"), values, |row| {
            Ok(Self {
                stamp: stamp_in(row)?,
                id: row.get(5)?,
                path: file_at(row, 6)?,
                content: row.get(8)?,
                width: row.get(9)?,
                height: row.get(10)?,
                link: row.get(11)?,
                folder_offline: row.get(12)?,
            })
        })
    }

    pub fn by_id(on: &Connection, id: FileId) -> Result<Self> {
        Self::matching(on, "file.id = ?", [id])?.pop().ok_or(Error::NoSuchPicture(id))
    }

    /// A content's files, within a folder if one is given: online ones first, then by path. Of
    /// several links to one file, one stands for all.
    pub fn of_content(on: &Connection, content: u32, within: Option<&Path>) -> Result<Vec<Self>> {
        let mut files = Self::matching(on, "content = ?", [content])?;
        files.retain(|file| within.is_none_or(|folder| file.path.starts_with(folder)));
        files.sort_by(|a, b| (a.identity(), a.preference()).cmp(&(b.identity(), b.preference())));
        files.dedup_by_key(|file| file.identity());
        files.sort_by(|a, b| a.preference().cmp(&b.preference()));
        Ok(files)
    }

    /// The same for all links to one file.
    pub fn identity(&self) -> (i64, i64) {
        (self.stamp.volume, self.stamp.inode)
    }

    /// Whether it cannot be opened now. In a folder that was offline, another drive's file of the
    /// same name does not count.
    pub fn is_offline(&self) -> bool {
        let Ok(metadata) = self.path.metadata() else { return true };
        let now = Stamp::new(&metadata, 0, || self.path.clone());
        self.folder_offline && (now.size, now.modified) != (self.stamp.size, self.stamp.modified)
    }

    fn preference(&self) -> (bool, bool, &Path) {
        (self.folder_offline, self.link, &self.path)
    }
}
