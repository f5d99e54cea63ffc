//! Lists an index's pictures and folders, for showing them.

use std::path::{Path, PathBuf};

use lookalike_picture::Metadata;
use rusqlite::{Connection, OptionalExtension, params};

use super::catalogue::{State, all, below, count, folder_at, folder_key, one};
use super::files::File;
use super::{FileId, Index};
use crate::{ContentHash, Error, Result};

/// An indexed picture file.
#[derive(Clone, Debug)]
pub struct Entry {
    /// Its number in this index.
    pub id: FileId,
    /// Where it is.
    pub path: PathBuf,
    /// The hash of its bytes.
    pub hash: ContentHash,
    /// Its width as displayed.
    pub width: u32,
    /// Its height as displayed.
    pub height: u32,
    /// The file's length.
    pub bytes: u64,
    /// When the file was last written, in seconds since 1970.
    pub modified: i64,
    /// Its format, such as `jpeg`.
    pub format: String,
    /// What it says of itself.
    pub metadata: Metadata,
    /// Whether it cannot be opened now.
    pub offline: bool,
}

/// A folder with pictures in or below it.
#[derive(Clone, Debug)]
pub struct Directory {
    /// Its number in this index.
    pub id: i64,
    /// Where it is.
    pub path: PathBuf,
    /// Picture files in and below it.
    pub images: u64,
    /// Whether it was offline at the last update.
    pub offline: bool,
}

impl Index {
    /// Every picture file below a folder, or in the index, the last written first.
    pub fn picture_ids(&self, within: Option<&Path>) -> Result<Vec<FileId>> {
        let sql = "SELECT content, file.volume, inode, link, file.id, modified FROM directory
                   CROSS JOIN file ON file.directory = directory.id
                   WHERE path >= ? AND path < ? AND content IS NOT NULL";
        let mut files: Vec<(u32, i64, i64, bool, FileId, i64)> =
            all(&*self.connect()?, sql, below(within), |row| row.try_into())?;
        files.sort_unstable();
        files.dedup_by_key(|&mut (content, volume, inode, ..)| (content, volume, inode));
        files.sort_unstable_by_key(|&(.., id, modified)| (std::cmp::Reverse(modified), id));
        Ok(files.into_iter().map(|(.., id, _)| id).collect())
    }

    /// The picture with this number.
    pub fn entry(&self, id: FileId) -> Result<Entry> {
        let on = self.connect()?;
        on.freeze()?;
        entry(&on, File::by_id(&on, id)?)
    }

    /// The picture at a path as the index has it, if there is one.
    pub fn entry_at(&self, path: &Path) -> Result<Option<Entry>> {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { return Ok(None) };
        let on = self.connect()?;
        on.freeze()?;
        let condition = "directory = (SELECT id FROM directory WHERE path = ?) AND name = ?";
        let file =
            File::matching(&on, condition, params![folder_key(folder), name.as_encoded_bytes()])?
                .pop();
        file.map(|file| entry(&on, file)).transpose()
    }

    /// The folders that have pictures in or below them, parents first.
    pub fn directories(&self) -> Result<Vec<Directory>> {
        let sql = "SELECT path, id, offline IS NOT NULL,
                       (SELECT count(content) FROM file WHERE directory = directory.id)
                   FROM directory ORDER BY path";
        let mut directories: Vec<Directory> = all(&*self.connect()?, sql, [], |row| {
            let images = row.get::<_, u32>(3)?.into();
            Ok(Directory {
                path: folder_at(row, 0)?,
                id: row.get(1)?,
                offline: row.get(2)?,
                images,
            })
        })?;
        let mut above: Vec<usize> = Vec::new();
        for at in 0..directories.len() {
            above.retain(|&outer| directories[at].path.starts_with(&directories[outer].path));
            let own = directories[at].images;
            above.iter().for_each(|&outer| directories[outer].images += own);
            above.push(at);
        }
        directories.retain(|directory| directory.images > 0);
        Ok(directories)
    }

    /// The path of the folder with this number.
    pub fn directory(&self, id: i64) -> Result<PathBuf> {
        let on = self.connect()?;
        let path = on
            .prepare_cached("SELECT path FROM directory WHERE id = ?")?
            .query_row([id], |row| folder_at(row, 0));
        path.optional()?.ok_or_else(|| {
            Error::invalid(format!("the index holds no folder {id}"), "choose another")
        })
    }

    /// A number that changes whenever pictures or vectors come or go, in any process.
    pub fn revision(&self) -> Result<i64> {
        Ok(State::latest(&*self.connect()?)?.id)
    }

    /// How many pairs of pictures are marked as not copies.
    pub fn marked_pairs(&self) -> Result<u64> {
        count(&*self.connect()?, "SELECT count(*) FROM not_copies", [])
    }

    /// Fails if writing `output` would replace a picture that the index holds.
    pub fn keep_pictures(&self, output: &Path) -> Result<()> {
        let Ok(real) = crate::folder::existing(output) else { return Ok(()) };
        crate::output::keep_inputs(output, self.entry_at(&real)?.map(|entry| entry.path))
    }
}

fn entry(on: &Connection, file: File) -> Result<Entry> {
    let sql = "SELECT hash, format, metadata FROM content WHERE id = ?";
    let (hash, format, metadata): (_, _, String) =
        one(on, sql, [file.content], |row| row.try_into())?;
    Ok(Entry {
        id: file.id,
        hash: ContentHash(hash),
        width: file.width,
        height: file.height,
        bytes: file.stamp.size as u64,
        modified: file.stamp.modified.div_euclid(1_000_000_000),
        format,
        metadata: serde_json::from_str(&metadata)
            .map_err(|error| Error::DamagedIndex(error.to_string()))?,
        offline: file.is_offline(),
        path: file.path,
    })
}
