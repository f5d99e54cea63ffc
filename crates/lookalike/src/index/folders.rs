//! The folders that an index follows: their rules, and forgetting or relocating them.

use std::path::{Path, PathBuf};

use rusqlite::{Connection, params};

use super::catalogue::{all, below, folder_at, folder_key, run};
use super::lock::Lock;
use super::presence::holds_known_pictures;
use super::status::count_images;
use super::update::sweep;
use super::{Index, Report, Update};
use crate::folder::{self, Exclusion, Rules};
use crate::{Error, Progress, Result};

/// The folders that the user named, sorted. One may lie inside another.
pub(crate) fn roots(on: &Connection) -> Result<Vec<PathBuf>> {
    all(on, "SELECT path FROM root WHERE NOT forgotten ORDER BY path", [], |row| folder_at(row, 0))
}

pub(super) fn rules(on: &Connection) -> Result<Rules> {
    let sql = "SELECT root, pattern FROM exclusion";
    let patterns: Vec<(PathBuf, String)> =
        all(on, sql, [], |row| Ok((folder_at(row, 0)?, row.get(1)?)))?;
    let exclusions = patterns.into_iter().map(|(root, pattern)| Exclusion::new(root, &pattern));
    Ok(Rules {
        exclusions: exclusions.collect::<Result<_>>()?,
        roots: roots(on)?.into_iter().collect(),
        forgotten: all(on, "SELECT path FROM root WHERE forgotten", [], |row| folder_at(row, 0))?,
    })
}

/// Follows folders from now on. One that a followed folder already reaches needs no row of its
/// own unless it has its own exclusions, and so can later be deleted without seeming offline.
pub(super) fn follow(on: &Connection, folders: &[PathBuf], needs_row: bool) -> Result<()> {
    let mut rules = rules(on)?;
    for folder in folders {
        if rules.forgotten.remove(folder) {
            run(on, "DELETE FROM root WHERE path = ?", [folder_key(folder)])?;
        }
        let reaches = |above: &Path| rules.roots.contains(above) && rules.reaches(above, folder);
        if needs_row || !folder.ancestors().any(reaches) {
            run(on, "INSERT OR IGNORE INTO root (path) VALUES (?)", [folder_key(folder)])?;
            rules.roots.insert(folder.clone());
        }
    }
    Ok(())
}

impl Index {
    /// The folders that the index follows.
    pub fn folders(&self) -> Result<Vec<PathBuf>> {
        roots(&*self.connect()?)
    }

    /// Drops a folder and all below it from the index, and gives the number of pictures dropped.
    /// Inside a folder that is followed, it stays out until it is named again.
    pub fn forget(&self, folder: &Path, progress: &dyn Progress) -> Result<u64> {
        let _lock = Lock::writer(&self.derived(), progress)?;
        let mut connection = self.connect()?;
        let transaction = connection.transaction()?;
        let folder = self.known_folder(&transaction, folder)?;
        let before = count_images(&transaction, None)?;
        drop_folder(&transaction, &folder)?;
        if roots(&transaction)?.iter().any(|root| folder.starts_with(root)) {
            run(&transaction, "INSERT INTO root VALUES (?, 1)", [folder_key(&folder)])?;
        }
        sweep(&transaction)?;
        let dropped = before - count_images(&transaction, None)?;
        transaction.commit()?;
        self.derive(progress)?;
        self.drop_stale_thumbnails()?;
        Ok(dropped)
    }

    /// Follows a folder that now lives elsewhere, and brings it up to date there. No picture is
    /// described again.
    pub fn relocate(&self, old: &Path, new: &Path, progress: &dyn Progress) -> Result<Report> {
        let new = folder::existing(new)?;
        let lock = Lock::writer(&self.derived(), progress)?;
        let mut connection = self.connect()?;
        let transaction = connection.transaction()?;
        let old = self.known_folder(&transaction, old)?;
        if !holds_known_pictures(&transaction, &old, &new)? {
            return Err(Error::invalid(
                format!("{} lacks most of the pictures that {} had", new.display(), old.display()),
                "check the path; or `lookalike index` the new folder, then `lookalike forget` the old",
            ));
        }
        for table in ["root", "directory"] {
            move_paths(&transaction, table, &old, &new)?;
        }
        let sql =
            "UPDATE directory SET volume = NULL, identity = NULL WHERE path >= ? AND path < ?";
        run(&transaction, sql, below(Some(&new)))?;
        transaction.commit()?;
        drop(lock);
        self.update(&Update::folder(new), progress)
    }

    /// The path as the catalogue has it: as typed if it was reached through a link, else resolved.
    fn known_folder(&self, on: &Connection, folder: &Path) -> Result<PathBuf> {
        let sql = "SELECT 1 FROM directory WHERE path >= ?1 AND path < ?2
                   UNION ALL SELECT 1 FROM root WHERE path >= ?1 AND path < ?2";
        let typed = std::path::absolute(folder).map_err(Error::io("find", folder))?;
        for path in [typed, folder::resolved(folder)?] {
            if on.prepare_cached(sql)?.exists(below(Some(&path)))? {
                return Ok(path);
            }
        }
        Err(Error::invalid(
            format!("the index at {} holds nothing in {}", self.folder.display(), folder.display()),
            "`lookalike status` lists its folders",
        ))
    }
}

fn drop_folder(on: &Connection, folder: &Path) -> Result<()> {
    run(on, "DELETE FROM root WHERE path >= ? AND path < ?", below(Some(folder)))?;
    run(on, "DELETE FROM directory WHERE path >= ? AND path < ?", below(Some(folder))).map(drop)
}

/// Renames a table's paths below `old`. A row that is already at a new path gives way.
fn move_paths(on: &Connection, table: &str, old: &Path, new: &Path) -> Result<()> {
    let sql = format!("SELECT path FROM {table} WHERE path >= ? AND path < ?");
    let paths: Vec<Vec<u8>> = all(on, &sql, below(Some(old)), |row| row.get(0))?;
    let (old, new) = (folder_key(old), folder_key(new));
    // By way of names that no path has, since `new` may lie inside `old`.
    let parked = |path: &[u8]| [b"\0", path].concat();
    let rename = format!("UPDATE {table} SET path = ?2 WHERE path = ?1");
    for path in &paths {
        run(on, &rename, params![path, parked(path)])?;
    }
    for path in &paths {
        let moved = [&new, &path[old.len()..]].concat();
        run(on, &format!("DELETE FROM {table} WHERE path = ?"), [&moved])?;
        run(on, &rename, params![parked(path), moved])?;
    }
    Ok(())
}
