//! Adds what other indexes hold to this one. No picture is read, and the others are not written to.

use std::path::Path;
use std::time::Instant;

use rusqlite::{Connection, params_from_iter};

use super::catalogue::{Lent, State, all, count, folder_at, folder_key, run};
use super::check::{CHECKSUMMED, damaged_rows};
use super::folders::roots;
use super::lock::Lock;
use super::methods::{Held, hold};
use super::status::{count_images, count_offline};
use super::update::sweep;
use super::{Index, Report, Troubles};
use crate::{Error, Progress, Result, Unit};

/// Ids differ between catalogues, so rows are matched by hash, path and spec. Each pair here reads
/// a row from the other catalogue and writes it to this one.
type Transfer = [&'static str; 2];

const CONTENTS: Transfer = [
    "SELECT hash, size, format, width, height, metadata, damage FROM content ORDER BY id",
    // An ignored insert would use up an id, and so leave a gap in the vector files.
    "INSERT INTO content SELECT NULL, ?1, ?2, ?3, ?4, ?5, ?6, ?7
     WHERE NOT EXISTS (SELECT 1 FROM content WHERE hash = ?1)",
];
const VECTORS: Transfer = [
    "SELECT checksum, bytes, hash, spec FROM vector CROSS JOIN content ON content.id = content
     CROSS JOIN descriptor ON descriptor.id = descriptor",
    "INSERT OR IGNORE INTO vector VALUES (NULL, (SELECT id FROM content WHERE hash = ?3),
     (SELECT id FROM descriptor WHERE spec = ?4), ?1, ?2)",
];
const FINGERPRINTS: Transfer = [
    "SELECT hash, checksum, bytes FROM fingerprint CROSS JOIN content ON content.id = content",
    "INSERT OR IGNORE INTO fingerprint VALUES ((SELECT id FROM content WHERE hash = ?), ?, ?)",
];
const DIRECTORIES: Transfer = [
    "SELECT path, volume, identity, offline FROM directory",
    "INSERT OR IGNORE INTO directory VALUES (NULL, ?, ?, ?, ?)",
];
/// Where both have a path, the file that changed later is the one that is there.
const FILES: Transfer = [
    "SELECT path, name, file.size, modified, changed, file.volume, inode, link, listed, retry, hash,
        reason, kind
     FROM file CROSS JOIN directory ON directory.id = directory
     LEFT JOIN content ON content.id = content",
    "INSERT INTO file VALUES (NULL, (SELECT id FROM directory WHERE path = ?1), ?2, ?3, ?4, ?5, ?6,
        ?7, ?8, ?9, ?10, (SELECT id FROM content WHERE hash = ?11), ?12, ?13)
     ON CONFLICT (directory, name) DO UPDATE
     SET (size, modified, changed, volume, inode, link, retry, content, reason, kind)
       = (?3, ?4, ?5, ?6, ?7, ?8, ?10, excluded.content, ?12, ?13)
     WHERE ?5 > changed AND excluded.content IS NOT content",
];
const SETTINGS: Transfer =
    ["SELECT name, value FROM setting", "INSERT OR IGNORE INTO setting VALUES (?, ?)"];
const NOT_COPIES: Transfer =
    ["SELECT first, second FROM not_copies", "INSERT OR IGNORE INTO not_copies VALUES (?, ?)"];

/// An index as it is at one moment.
struct Part<'a> {
    folder: &'a Path,
    connection: Lent<'a>,
    held: Vec<Held>,
}

impl Index {
    /// Adds the pictures and folders of other indexes: of all of them, or on any failure of none.
    ///
    /// They must hold the same methods as this one, with the same models. A new index takes theirs.
    pub fn merge(&self, others: &[Index], progress: &dyn Progress) -> Result<Report> {
        let started = Instant::now();
        let _lock = Lock::writer(&self.derived(), progress)?;
        let own = self.part()?;
        let others = others.iter().filter(|other| other.folder != self.folder);
        let others = others.map(Index::part).collect::<Result<Vec<_>>>()?;
        let models = common_models([&own].into_iter().chain(&others))?;
        others.iter().try_for_each(Part::verify)?;
        let is_ready = |new: &Held| own.find(new).is_some_and(|old| !old.descriptor.needs_model());
        let adopted: Vec<&Held> = models.into_iter().filter(|new| !is_ready(new)).collect();

        let mut connection = self.connect()?;
        let transaction = connection.transaction()?;
        adopted.iter().try_for_each(|new| hold(&transaction, &new.descriptor, new.fitted_on))?;
        let (before, mut changed) = (count_images(&transaction, None)?, 0);
        for other in &others {
            changed += other.add_to(&transaction, progress)?;
        }
        State::advance(&transaction, false)?;
        sweep(&transaction)?;
        let images = count_images(&transaction, None)?;
        transaction.commit()?;
        drop(own);
        self.derive(progress)?;
        self.drop_stale_thumbnails()?;
        Ok(Report {
            images,
            added: images.saturating_sub(before),
            changed: changed.min(before),
            removed: before.saturating_sub(images),
            unchanged: before.saturating_sub(changed),
            offline: count_offline(&connection)?,
            troubles: Troubles::within(&connection, |_| true)?,
            seconds: started.elapsed().as_secs_f64(),
            ..Report::default()
        })
    }

    fn part(&self) -> Result<Part<'_>> {
        let connection = self.connect()?;
        connection.freeze()?;
        Ok(Part { folder: &self.folder, held: self.held(&connection)?, connection })
    }
}

/// Each descriptor that the parts hold, with its model if any part has fitted one.
fn common_models<'a>(parts: impl Iterator<Item = &'a Part<'a>>) -> Result<Vec<&'a Held>> {
    let parts: Vec<&Part> = parts.filter(|part| !part.held.is_empty()).collect();
    let mut common: Vec<&Held> = Vec::new();
    for (part, held) in parts.iter().flat_map(|&part| part.held.iter().map(move |h| (part, h))) {
        parts.iter().try_for_each(|other| other.agrees_with(part, held))?;
        match common.iter_mut().find(|known| known.descriptor.id() == held.descriptor.id()) {
            Some(known) if known.descriptor.needs_model() => *known = held,
            Some(_) => {}
            None => common.push(held),
        }
    }
    Ok(common)
}

impl Part<'_> {
    fn find(&self, like: &Held) -> Option<&Held> {
        self.held.iter().find(|held| held.descriptor.id() == like.descriptor.id())
    }

    /// Fails unless its vectors can be compared with those of a descriptor of another part.
    fn agrees_with(&self, other: &Part, theirs: &Held) -> Result<()> {
        let (method, here, there) =
            (theirs.descriptor.id(), self.folder.display(), other.folder.display());
        let Some(ours) = self.find(theirs) else {
            return Err(Error::invalid(
                format!("the index at {there} holds `{method}` vectors, and {here} does not"),
                format!("add them with `lookalike index --index {here} --method {method}`"),
            ));
        };
        if !ours.is_current() {
            return Err(Error::invalid(
                format!("the index at {here} holds `{method}` vectors from an earlier model"),
                format!("renew them with `lookalike index --index {here}`"),
            ));
        }
        match (ours.descriptor.model(), theirs.descriptor.model()) {
            (Some(ours), Some(theirs)) if ours != theirs => Err(Error::invalid(
                format!("the indexes at {there} and {here} have different models for `{method}`"),
                "fit one with `lookalike train`, and give it to both with `lookalike index --model`",
            )),
            _ => Ok(()),
        }
    }

    /// Keeps its damage out of a sound index.
    fn verify(&self) -> Result<()> {
        let folder = self.folder.display();
        for table in CHECKSUMMED {
            if !damaged_rows(&self.connection, table)?.is_empty() {
                return Err(Error::invalid(
                    format!("the index at {folder} holds damaged {table}s"),
                    format!("run `lookalike check --repair --index {folder}`"),
                ));
            }
        }
        Ok(())
    }

    /// Gives the number of files that it replaced.
    fn add_to(&self, to: &Connection, progress: &dyn Progress) -> Result<u64> {
        let from = &*self.connection;
        let rows = |on, table: &str| count(on, &format!("SELECT count(*) FROM {table}"), []);
        let total =
            ["content", "vector", "fingerprint", "directory", "file"].map(|t| rows(from, t));
        progress.start("merging", Some(total.into_iter().sum::<Result<u64>>()?), Unit::Items);
        for transfer in [SETTINGS, NOT_COPIES] {
            copy(from, to, transfer, &())?;
        }
        for transfer in [CONTENTS, VECTORS, DIRECTORIES] {
            copy(from, to, transfer, progress)?;
        }
        let version = "SELECT value FROM setting WHERE name = 'fingerprint'";
        let version = |on| all::<String, Vec<_>>(on, version, [], |row| row.get(0));
        if version(from)? == version(to)? {
            copy(from, to, FINGERPRINTS, progress)?;
        }
        self.add_folders(to)?;
        let files = rows(to, "file")?;
        let written = copy(from, to, FILES, progress)?;
        Ok(written - (rows(to, "file")? - files))
    }

    /// What it leaves out of a folder stays out, unless the folder is followed here already.
    fn add_folders(&self, to: &Connection) -> Result<()> {
        let followed = roots(to)?;
        let sql = "SELECT path, forgotten FROM root";
        let theirs: Vec<_> =
            all(&self.connection, sql, [], |row| Ok((folder_at(row, 0)?, row.get::<_, bool>(1)?)))?;
        for (root, forgotten) in theirs {
            let (key, ours) = (folder_key(&root), followed.iter().any(|f| root.starts_with(f)));
            if !(forgotten && ours) {
                let sql =
                    "INSERT INTO root VALUES (?1, ?2) ON CONFLICT DO UPDATE SET forgotten = ?2";
                run(to, sql, (&key, forgotten))?;
            }
            let sql = "SELECT pattern FROM exclusion WHERE root = ?";
            let patterns: Vec<String> = all(&self.connection, sql, [&key], |row| row.get(0))?;
            for pattern in patterns.iter().filter(|_| !ours) {
                run(to, "INSERT OR IGNORE INTO exclusion VALUES (?, ?)", (&key, pattern))?;
            }
        }
        Ok(())
    }
}

/// Gives the number of rows written.
fn copy(from: &Connection, to: &Connection, sql: Transfer, progress: &dyn Progress) -> Result<u64> {
    let (mut read, mut write) = (from.prepare(sql[0])?, to.prepare(sql[1])?);
    let (columns, mut written) = (read.column_count(), 0);
    let mut rows = read.query([])?;
    while let Some(row) = rows.next()? {
        let values = (0..columns).map(|at| row.get_ref_unwrap(at));
        written += write.execute(params_from_iter(values))? as u64;
        progress.step(1)?;
    }
    Ok(written)
}
