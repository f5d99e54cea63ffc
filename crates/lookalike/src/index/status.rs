//! What an index holds, and what it could not take.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rusqlite::Connection;
use serde::Serialize;

use super::Index;
use super::catalogue::{self, all, below, count, file_at, folder_at, folder_key};
use super::folders::roots;
use crate::{Result, Skipped, output};

/// What an index holds.
#[derive(Clone, Debug, Serialize)]
pub struct Status {
    /// The index's folder.
    #[serde(flatten, serialize_with = "output::path_fields")]
    pub path: PathBuf,
    /// Picture files, offline ones included.
    pub images: u64,
    /// Pictures in folders that were offline at the last update.
    pub offline: u64,
    /// The catalogue and the vector files on disk.
    pub bytes: u64,
    /// The folders that it follows.
    pub folders: Vec<FolderStatus>,
    /// The methods that it holds.
    pub methods: Vec<MethodStatus>,
    /// What it could not take.
    #[serde(flatten)]
    pub troubles: Troubles,
}

/// A folder that an index follows.
#[derive(Clone, Debug, Serialize)]
pub struct FolderStatus {
    /// Where it is.
    #[serde(flatten, serialize_with = "output::path_fields")]
    pub path: PathBuf,
    /// Picture files below it.
    pub images: u64,
    /// Whether it was offline at the last update.
    pub offline: bool,
    /// The patterns that are left out below it.
    pub exclude: Vec<String>,
}

/// A method that an index holds.
#[derive(Clone, Debug, Serialize)]
pub struct MethodStatus {
    /// Its name and extraction keys.
    pub method: String,
    /// How many distinct pictures have a vector.
    pub vectors: u64,
}

/// The files and folders that are not, or not wholly, in an index.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Troubles {
    /// What could not be read, with the kinds that are not read at all.
    pub skipped: Vec<Skipped>,
    /// How many of those skipped are of each such kind: camera RAW, video.
    pub unsupported: BTreeMap<String, u64>,
    /// Pictures that were read only as far as they go.
    pub damaged: Vec<Skipped>,
    /// Folders whose entries are kept until they come back.
    pub offline_folders: Vec<Skipped>,
}

impl Troubles {
    /// Those skipped for a reason of their own, not for their kind.
    pub fn unreadable(&self) -> impl Iterator<Item = &Skipped> {
        let by_kind =
            |file: &Skipped| self.unsupported.keys().any(|kind| file.reason.starts_with(kind));
        self.skipped.iter().filter(move |file| !by_kind(file))
    }

    pub(super) fn of(on: &Connection) -> Result<Self> {
        Self::within(on, |_| true)
    }

    /// Those whose path is wanted.
    pub(super) fn within(on: &Connection, wanted: impl Fn(&Path) -> bool) -> Result<Self> {
        let listed = |sql: &str| -> Result<Vec<(Skipped, Option<String>)>> {
            let mut rows: Vec<(Skipped, _)> = all(on, sql, [], |row| {
                Ok((Skipped { path: file_at(row, 0)?, reason: row.get(2)? }, row.get(3)?))
            })?;
            rows.retain(|(file, _)| wanted(&file.path));
            rows.sort();
            Ok(rows)
        };
        let mut troubles = Self::default();
        for (file, kind) in listed(
            "SELECT path, name, reason, kind FROM file INDEXED BY file_skipped
             JOIN directory ON directory.id = file.directory WHERE reason IS NOT NULL",
        )? {
            troubles.skipped.push(file);
            kind.into_iter().for_each(|kind| *troubles.unsupported.entry(kind).or_default() += 1);
        }
        let damaged = listed(
            "SELECT path, name, damage, NULL FROM content CROSS JOIN file ON file.content = content.id
             JOIN directory ON directory.id = file.directory WHERE damage IS NOT NULL",
        )?;
        troubles.damaged = damaged.into_iter().map(|(file, _)| file).collect();
        let sql = "SELECT path, offline FROM directory WHERE offline != '' ORDER BY path";
        troubles.offline_folders =
            all(on, sql, [], |row| Ok(Skipped { path: folder_at(row, 0)?, reason: row.get(1)? }))?;
        troubles.offline_folders.retain(|folder| wanted(&folder.path));
        Ok(troubles)
    }
}

/// Picture files below a folder, or in the whole index. Links to one file count once.
pub(crate) fn count_images(on: &Connection, folder: Option<&Path>) -> Result<u64> {
    if folder.is_some() {
        return count_images_where(on, "path >= ? AND path < ?", below(folder));
    }
    let sql = "SELECT count(*) FROM (SELECT DISTINCT content, volume, inode FROM file WHERE content IS NOT NULL)";
    count(on, sql, [])
}

pub(super) fn count_offline(on: &Connection) -> Result<u64> {
    count_images_where(on, "offline IS NOT NULL", [])
}

fn count_images_where(
    on: &Connection,
    directory: &str,
    values: impl rusqlite::Params,
) -> Result<u64> {
    let sql = format!(
        "SELECT count(*) FROM (SELECT DISTINCT content, file.volume, inode FROM directory
         CROSS JOIN file ON file.directory = directory.id WHERE {directory} AND content IS NOT NULL)"
    );
    count(on, &sql, values)
}

impl Index {
    /// What the index holds, as of its last update.
    pub fn status(&self) -> Result<Status> {
        let on = self.connect()?;
        on.freeze()?;
        let folder = |path: PathBuf| {
            let key = [folder_key(&path)];
            let offline = "SELECT count(*) FROM directory WHERE path = ? AND offline IS NOT NULL";
            Ok(FolderStatus {
                images: count_images(&on, Some(&path))?,
                offline: count(&on, offline, key.clone())? > 0,
                exclude: all(&on, "SELECT pattern FROM exclusion WHERE root = ?", key, |row| {
                    row.get(0)
                })?,
                path,
            })
        };
        let methods = "SELECT spec, (SELECT count(*) FROM vector WHERE descriptor = descriptor.id)
                       FROM descriptor ORDER BY place";
        let derived =
            self.derived().read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        let catalogue = self.folder.join(catalogue::FILE_NAME);
        let files = derived.chain([catalogue.with_extension("sqlite-wal"), catalogue]);
        Ok(Status {
            path: self.folder.clone(),
            images: count_images(&on, None)?,
            offline: count_offline(&on)?,
            bytes: files.filter_map(|path| path.metadata().ok()).map(|file| file.len()).sum(),
            folders: roots(&on)?.into_iter().map(folder).collect::<Result<_>>()?,
            methods: all(&on, methods, [], |row| {
                Ok(MethodStatus { method: row.get(0)?, vectors: row.get::<_, u32>(1)?.into() })
            })?,
            troubles: Troubles::of(&on)?,
        })
    }
}
