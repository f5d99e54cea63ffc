//! What a scan found to do, file by file.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rusqlite::{Connection, params};

use crate::Result;
use crate::folder::{Found, Listing, Skipped, Stamp};
use crate::index::catalogue::{all, run};
use crate::index::files::{FileId, stamp_in};

/// A file as the catalogue has it.
#[derive(Clone, Copy)]
pub(in crate::index) struct Known {
    pub id: FileId,
    pub content: Option<u32>,
    stamp: Stamp,
    link: bool,
    listed: bool,
    retry: bool,
}

/// A file that must be read.
pub(in crate::index) struct Task {
    pub directory: i64,
    folder: Arc<Path>,
    pub file: Found,
    pub listed: bool,
    /// The picture that was at this path before.
    pub earlier_content: Option<u32>,
    is_new: bool,
}

impl Task {
    pub fn path(&self) -> PathBuf {
        self.folder.join(&self.file.name)
    }
}

#[derive(Default)]
pub(in crate::index) struct Plan {
    pub tasks: Vec<Task>,
    /// Files that are no longer where they were.
    pub lost: Vec<Known>,
    pub lost_directories: Vec<i64>,
    pub skipped: Vec<Skipped>,
    /// Pipes, dead links and the like, with their directory and whether the user named them.
    pub(super) unusable: Vec<(i64, bool, Skipped)>,
    /// The content, volume and inode of each picture that is as it was.
    pub unchanged: Vec<(u32, i64, i64)>,
    pub moved: u64,
    /// Whether any file's row has been, or will be, written.
    pub altered: bool,
    /// Unchanged files of which something else is new, such as the inode after a remount.
    restamped: Vec<(FileId, Task)>,
}

impl Plan {
    /// Sorts a directory's files into unchanged, to be read, and lost.
    pub(super) fn compare(
        &mut self,
        on: &Connection,
        (directory, path): (i64, &Path),
        listing: &mut Listing,
        listed_names: Option<&BTreeSet<OsString>>,
        whole: bool,
    ) -> Result<()> {
        let mut known = known_files(on, directory)?;
        if !whole {
            let names: BTreeSet<_> =
                listed_names.into_iter().flatten().map(|name| name.as_encoded_bytes()).collect();
            known.retain(|name, _| names.contains(&name[..]));
        }
        for (name, _) in &listing.troubles {
            known.remove(name.as_encoded_bytes());
        }
        let folder: Arc<Path> = path.into();
        for file in listing.files.drain(..) {
            let old = known.remove(file.name.as_encoded_bytes());
            let listed = listed_names.is_some_and(|names| names.contains(&file.name));
            let earlier_content = old.and_then(|old| old.content);
            let task = Task {
                directory,
                folder: folder.clone(),
                file,
                listed,
                earlier_content,
                is_new: old.is_none(),
            };
            let stamp = task.file.stamp;
            let Some(old) = old.filter(|old| !old.retry && stamp.vouches_for(&old.stamp)) else {
                self.tasks.push(task);
                continue;
            };
            self.unchanged.extend(old.content.map(|content| (content, stamp.volume, stamp.inode)));
            if (old.stamp, old.link, old.listed) != (stamp, task.file.link, listed) {
                self.restamped.push((old.id, task));
            }
        }
        self.lost.extend(known.into_values());
        Ok(())
    }

    pub(super) fn lose_directory(&mut self, on: &Connection, directory: i64) -> Result<()> {
        self.lost.extend(known_files(on, directory)?.into_values());
        self.lost_directories.push(directory);
        Ok(())
    }

    /// Writes what needs no reading: new stamps, and files that kept theirs under another path,
    /// as all in a renamed folder do.
    pub(super) fn store_without_reading(&mut self, on: &Connection) -> Result<()> {
        self.altered =
            !(self.tasks.is_empty() && self.lost.is_empty() && self.restamped.is_empty());
        let sql = "INSERT INTO file VALUES (NULL, ?1, ?2, 0, 0, 0, 0, 0, 0, ?3, 1, NULL, ?4, NULL)
                   ON CONFLICT (directory, name) DO UPDATE SET reason = ?4, retry = 1, kind = NULL";
        for (directory, listed, Skipped { path, reason }) in self.unusable.drain(..) {
            let name = path.file_name().unwrap_or_default().as_encoded_bytes();
            run(on, sql, params![directory, name, listed, reason])?;
        }
        let provable = |file: &mut Known| {
            file.content.is_some() && !file.retry && !file.link && !file.stamp.is_coarse()
        };
        let mut by_stamp: HashMap<Stamp, Vec<Known>> = HashMap::new();
        for file in self.lost.extract_if(.., provable) {
            by_stamp.entry(file.stamp).or_default().push(file);
        }
        let mut origins = Vec::new();
        let moved = self.tasks.extract_if(.., |task| {
            let origin =
                by_stamp.get_mut(&task.file.stamp).filter(|_| task.is_new).and_then(Vec::pop);
            origins.extend(origin.map(|origin| origin.id));
            origin.is_some()
        });
        let moved: Vec<Task> = moved.collect();
        self.moved = moved.len() as u64;
        self.lost.extend(by_stamp.into_values().flatten());
        let sql = "UPDATE file SET directory = ?, name = ?, volume = ?, inode = ?, link = ?, listed = ? WHERE id = ?";
        for (id, Task { directory, file, listed, .. }) in
            self.restamped.drain(..).chain(origins.into_iter().zip(moved))
        {
            let Found { name, stamp, link } = file;
            run(
                on,
                sql,
                params![
                    directory,
                    name.as_encoded_bytes(),
                    stamp.volume,
                    stamp.inode,
                    link,
                    listed,
                    id
                ],
            )?;
        }
        Ok(())
    }
}

fn known_files(on: &Connection, directory: i64) -> Result<HashMap<Vec<u8>, Known>> {
    let sql =
        "SELECT size, modified, changed, volume, inode, name, id, content, link, listed, retry
               FROM file WHERE directory = ?";
    let files: Vec<(Vec<u8>, Known)> = all(on, sql, [directory], |row| {
        let known = Known {
            stamp: stamp_in(row)?,
            id: row.get(6)?,
            content: row.get(7)?,
            link: row.get(8)?,
            listed: row.get(9)?,
            retry: row.get(10)?,
        };
        Ok((row.get(5)?, known))
    })?;
    Ok(files.into_iter().collect())
}
