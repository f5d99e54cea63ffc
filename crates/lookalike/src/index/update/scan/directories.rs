//! The catalogue's directories during a scan: which were seen, and which are offline.

use std::collections::{BTreeMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};

use rusqlite::{Connection, params};

use crate::Result;
use crate::folder::Listing;
use crate::index::catalogue::{all, folder_at, folder_key, run};
use crate::index::presence::{has_known_pictures, holds_known_pictures, is_mount_point};

const ABSENT: &str = "it is not there; is its drive connected?";

#[derive(Clone, Default, PartialEq)]
struct Row {
    volume: Option<i64>,
    identity: Option<i64>,
    offline: Option<String>,
}

impl Row {
    fn was_mounted(&self) -> bool {
        self.identity.is_some_and(|identity| identity & 1 == 1)
    }
}

struct Directory {
    id: i64,
    /// As the catalogue has it.
    stored: Option<Row>,
    /// As this scan found it.
    found: Option<Row>,
}

pub(super) struct Directories {
    by_path: BTreeMap<PathBuf, Directory>,
    next_id: i64,
    /// Drives whose name changed, from and to, and that proved to be the same.
    renamed_volumes: HashSet<(i64, i64)>,
}

impl Directories {
    pub fn load(on: &Connection) -> Result<Self> {
        let sql = "SELECT path, id, volume, identity, offline FROM directory";
        let by_path: BTreeMap<_, _> = all(on, sql, [], |row| {
            let stored = Row { volume: row.get(2)?, identity: row.get(3)?, offline: row.get(4)? };
            Ok((
                folder_at(row, 0)?,
                Directory { id: row.get(1)?, stored: Some(stored), found: None },
            ))
        })?;
        let next_id = by_path.values().map(|directory| directory.id).max().unwrap_or(0) + 1;
        Ok(Self { by_path, next_id, renamed_volumes: HashSet::new() })
    }

    pub fn is_known(&self, path: &Path) -> bool {
        self.by_path.contains_key(path)
    }

    /// Whether this scan has listed it, or found it offline.
    pub fn is_done(&self, path: &Path) -> bool {
        self.by_path.get(path).is_some_and(|directory| directory.found.is_some())
    }

    /// Records a listing. It gives the directory's id, or `None` if what was listed only stands in
    /// for the known folder, which is then offline.
    pub fn arrive(
        &mut self,
        on: &Connection,
        path: &Path,
        listing: &Listing,
        named: bool,
    ) -> Result<Option<i64>> {
        let stored = self.directory(path).stored.clone().unwrap_or_default();
        let Row { volume, identity, .. } = stored;
        let other_volume = volume.filter(|&old| {
            old != listing.volume && !self.renamed_volumes.contains(&(old, listing.volume))
        });
        if listing.empty && identity.is_some() {
            let replaced = (named || stored.was_mounted()) && identity != Some(listing.identity);
            if (other_volume.is_some() || replaced || is_mount_point(path))
                && has_known_pictures(on, path)?
            {
                self.go_offline(path, "it is empty, like a mount point without its drive");
                return Ok(None);
            }
        } else if let Some(old) = other_volume {
            if !holds_known_pictures(on, path, path)? {
                self.go_offline(
                    path,
                    "a different drive is there; connect the right one, or `lookalike forget` the \
                     folder and index it afresh",
                );
                return Ok(None);
            }
            if has_known_pictures(on, path)? {
                self.renamed_volumes.insert((old, listing.volume));
            }
        }
        let directory = self.directory(path);
        directory.found = Some(Row {
            volume: Some(listing.volume),
            identity: Some(listing.identity),
            offline: None,
        });
        Ok(Some(directory.id))
    }

    /// Records that a folder could not be listed.
    pub fn fail(&mut self, path: &Path, error: &io::Error) {
        match error.kind() {
            io::ErrorKind::NotFound => self.go_offline(path, ABSENT),
            _ => self.go_offline(path, &format!("it cannot be listed: {error}")),
        }
    }

    /// Keeps a folder and all below it as they are.
    pub fn go_offline(&mut self, path: &Path, reason: &str) {
        self.directory(path);
        let below = self
            .by_path
            .range_mut(path.to_owned()..)
            .take_while(|(other, _)| other.starts_with(path));
        for (other, directory) in below {
            let offline = Some(if other == path { reason.into() } else { String::new() });
            directory.found = Some(Row { offline, ..directory.stored.clone().unwrap_or_default() });
        }
    }

    /// The known directories below `start` that the scan did not come to. One that has vanished,
    /// and was mounted or on another drive than its parent, is offline instead.
    pub fn gone(&mut self, start: &Path) -> Vec<i64> {
        let below =
            self.by_path.range(start.to_owned()..).take_while(|(path, _)| path.starts_with(start));
        let unseen: Vec<PathBuf> =
            below.filter(|(_, d)| d.found.is_none()).map(|(path, _)| path.clone()).collect();
        let volume = |all: &Self, path: &Path| all.by_path.get(path)?.stored.as_ref()?.volume;
        for path in &unseen {
            let mounted =
                path.parent().and_then(|parent| volume(self, parent)).zip(volume(self, path));
            let bound = self.by_path[path].stored.as_ref().is_some_and(Row::was_mounted);
            let unplugged =
                (bound || mounted.is_some_and(|(outer, own)| outer != own)) && !path.exists();
            if unplugged && !self.is_done(path) {
                self.go_offline(path, ABSENT);
            }
        }
        unseen.iter().filter(|path| !self.is_done(path)).map(|path| self.by_path[path].id).collect()
    }

    /// Writes what the scan found.
    pub fn store(&self, on: &Connection) -> Result<()> {
        let sql = "INSERT INTO directory VALUES (?1, ?2, ?3, ?4, ?5)
                   ON CONFLICT (id) DO UPDATE SET volume = ?3, identity = ?4, offline = ?5";
        for (path, Directory { id, stored, found }) in &self.by_path {
            if let Some(row) = found.as_ref().filter(|_| found != stored) {
                run(on, sql, params![id, folder_key(path), row.volume, row.identity, row.offline])?;
            }
        }
        Ok(())
    }

    fn directory(&mut self, path: &Path) -> &mut Directory {
        self.by_path.entry(path.into()).or_insert_with(|| {
            self.next_id += 1;
            Directory { id: self.next_id - 1, stored: None, found: None }
        })
    }
}
