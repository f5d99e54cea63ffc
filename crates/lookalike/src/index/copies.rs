//! What the search for copies reads from the catalogue, and what it keeps there.

use std::path::{Path, PathBuf};

use rusqlite::params;

use super::catalogue::{Lent, all, content_of, count, file_at, folder_at, folder_key, one, run};
use super::{Index, files};
use crate::copies::{Content, File, Fingerprint, Marks, Part, among_equals};
use crate::{ContentHash, Progress, Result};

/// The catalogue as it was at one moment.
pub(crate) struct Catalogue<'a>(Lent<'a>);

impl<'a> Catalogue<'a> {
    pub fn of(index: &'a Index) -> Result<Self> {
        let connection = index.connect()?;
        connection.freeze()?;
        Ok(Self(connection))
    }

    /// The content of each picture file in a part of the index.
    pub fn contents_of_files(&self, part: &Part) -> Result<Vec<u32>> {
        let directories: Vec<(i64, PathBuf)> =
            all(&self.0, "SELECT id, path FROM directory", [], |row| {
                Ok((row.get(0)?, folder_at(row, 1)?))
            })?;
        let mut contents = Vec::new();
        for (id, path) in directories {
            // What was named may be a single file.
            if part
                .within
                .iter()
                .any(|named| path.starts_with(named) || named.parent() == Some(&path))
            {
                let sql = "SELECT ?2, name, content FROM file WHERE directory = ?1 AND content IS NOT NULL";
                let files: Vec<(PathBuf, u32)> =
                    all(&self.0, sql, params![id, folder_key(&path)], |row| {
                        Ok((file_at(row, 0)?, row.get(2)?))
                    })?;
                contents.extend(files.iter().filter(|file| part.holds(&file.0)).map(|file| file.1));
            }
        }
        Ok(contents)
    }

    pub fn fingerprint(&self, id: u32) -> Result<Option<(ContentHash, Fingerprint)>> {
        let sql = "SELECT hash, bytes FROM content JOIN fingerprint ON content = id WHERE id = ?";
        let found: Vec<_> = all(&self.0, sql, [id], |row| {
            let (hash, print) = (ContentHash(row.get(0)?), row.get_ref(1)?.as_blob()?);
            Ok(Fingerprint::from_bytes(print).map(|print| (hash, print)))
        })?;
        Ok(found.into_iter().flatten().next())
    }

    pub fn id_of(&self, hash: ContentHash) -> Result<Option<u32>> {
        content_of(&self.0, hash)
    }

    /// A content, with those of its files that are `wanted`.
    pub fn content(
        &self,
        id: u32,
        wanted: impl Fn(&Path) -> bool,
        keep: &[PathBuf],
    ) -> Result<Content> {
        let mut names = files::File::matching(&self.0, "content = ?", [id])?;
        names.sort_by_key(files::File::identity);
        let mut files = Vec::new();
        for links in names.chunk_by(|a, b| a.identity() == b.identity()) {
            let is_kept =
                |name: &files::File| keep.iter().any(|folder| name.path.starts_with(folder));
            let names = links.iter().filter(|name| wanted(&name.path));
            let best = names
                .min_by_key(|name| (!is_kept(name), name.folder_offline, name.link, &name.path));
            files.extend(best.map(|name| File {
                path: name.path.clone(),
                identity: name.identity(),
                modified: name.stamp.modified,
                offline: name.is_offline(),
                kept: is_kept(name),
                linked: links.iter().any(|name| name.link),
            }));
        }
        files.sort_by(|a, b| among_equals(b, a).0);
        let fingerprint = self.fingerprint(id)?.map(|found| found.1);
        let sql = "SELECT hash, width, height, size, format, damage IS NOT NULL, metadata FROM content WHERE id = ?";
        one(&self.0, sql, [id], |row| {
            Ok(Content {
                hash: ContentHash(row.get(0)?),
                width: row.get(1)?,
                height: row.get(2)?,
                bytes: row.get::<_, i64>(3)? as u64,
                format: row.get(4)?,
                damaged: row.get(5)?,
                metadata: serde_json::from_str(row.get_ref(6)?.as_str()?).unwrap_or_default(),
                fingerprint,
                files,
            })
        })
    }

    pub fn marks(&self) -> Result<Marks> {
        let pair = |row: &rusqlite::Row| Ok((ContentHash(row.get(0)?), ContentHash(row.get(1)?)));
        all(&self.0, "SELECT first, second FROM not_copies", [], pair).map(Marks::new)
    }
}

impl Index {
    /// Whether every content has a fingerprint of this release's kind.
    pub(crate) fn has_all_fingerprints(&self) -> Result<bool> {
        let sql = "SELECT (SELECT count(*) FROM content) = (SELECT count(*) FROM fingerprint)
                   AND EXISTS (SELECT 1 FROM setting WHERE name = 'fingerprint' AND value = ?)";
        Ok(count(&*self.connect()?, sql, [Fingerprint::VERSION.to_string()])? == 1)
    }

    pub(crate) fn hash_at(&self, file: &Path) -> Result<Option<ContentHash>> {
        let (Some(folder), Some(name)) = (file.parent(), file.file_name()) else { return Ok(None) };
        let sql = "SELECT hash FROM directory JOIN file ON file.directory = directory.id
                   JOIN content ON content.id = file.content WHERE path = ? AND name = ?";
        let values = params![folder_key(folder), name.as_encoded_bytes()];
        let hashes: Vec<_> =
            all(&*self.connect()?, sql, values, |row| row.get(0).map(ContentHash))?;
        Ok(hashes.first().copied())
    }

    pub(crate) fn set_not_copies(&self, mut pair: [ContentHash; 2], marked: bool) -> Result<()> {
        pair.sort();
        let sql = match marked {
            true => "INSERT OR IGNORE INTO not_copies VALUES (?, ?)",
            false => "DELETE FROM not_copies WHERE first = ? AND second = ?",
        };
        run(&*self.connect()?, sql, pair.map(|hash| hash.0)).map(drop)
    }

    /// Whether any picture is indexed below a folder.
    pub(crate) fn has_pictures_in(&self, folder: &Path) -> Result<bool> {
        super::presence::has_known_pictures(&*self.connect()?, folder)
    }

    /// The folders that copies were moved to.
    pub(crate) fn holding_folders(&self) -> Result<Vec<PathBuf>> {
        all(&*self.connect()?, "SELECT path FROM holding", [], |row| folder_at(row, 0))
    }

    pub(crate) fn add_holding_folder(&self, folder: &Path) -> Result<()> {
        run(&*self.connect()?, "INSERT OR IGNORE INTO holding VALUES (?)", [folder_key(folder)])
            .map(drop)
    }

    /// Looks again at those of the folders that it follows, after files left or came back.
    pub(crate) fn notice_moves(
        &self,
        mut folders: Vec<PathBuf>,
        progress: &dyn Progress,
    ) -> Result<()> {
        let roots = self.folders()?;
        folders
            .retain(|folder| folder.is_dir() && roots.iter().any(|root| folder.starts_with(root)));
        if folders.is_empty() { Ok(()) } else { self.refresh(&folders, progress).map(drop) }
    }
}
