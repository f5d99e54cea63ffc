//! Verifies an index, and rebuilds what can be rebuilt.

use std::path::Path;

use rusqlite::Connection;
use serde::Serialize;

use super::catalogue::{State, all, checksum, run};
use super::lock::Lock;
use super::vector_file::VectorFile;
use super::{Index, Update};
use crate::{ContentHash, Error, Progress, Result, Unit};

pub(super) const CHECKSUMMED: [&str; 2] = ["vector", "fingerprint"];

/// What `check` found.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Check {
    /// Whether the index is sound now.
    pub ok: bool,
    /// What is wrong.
    pub problems: Vec<String>,
    /// What was wrong, and was put right.
    pub repaired: Vec<String>,
    /// Whether repairing would put the problems right.
    pub repairable: bool,
}

impl Index {
    /// Reads all of the index in a folder. With `repair`, damaged vectors are made again from the
    /// pictures, and derived files from the catalogue. A damaged catalogue is never written to.
    pub fn check(folder: &Path, repair: bool, progress: &dyn Progress) -> Result<Check> {
        let checked = Self::open(folder).and_then(|index| {
            let mut check = index.inspect(progress)?;
            if repair && check.repairable {
                index.repair(progress)?;
                check = Check { repaired: check.problems, ..index.inspect(progress)? };
            }
            Ok(check)
        });
        match checked {
            Err(error @ Error::DamagedIndex(_)) => {
                Ok(Check { problems: vec![error.to_string()], ..Check::default() })
            }
            other => other,
        }
    }

    fn inspect(&self, progress: &dyn Progress) -> Result<Check> {
        progress.start("checking", None, Unit::Items);
        let on = self.connect()?;
        let first: String = on.query_row("PRAGMA integrity_check(1)", [], |row| row.get(0))?;
        if first != "ok" {
            return Err(Error::DamagedIndex(
                first.split_whitespace().collect::<Vec<_>>().join(" "),
            ));
        }
        if on.prepare("PRAGMA foreign_key_check")?.exists([])? {
            return Err(Error::DamagedIndex("a row refers to one that is gone".into()));
        }
        let mut problems = Vec::new();
        for table in CHECKSUMMED {
            progress.step(0)?;
            match damaged_rows(&on, table)?.len() {
                0 => {}
                rows => problems.push(format!("{rows} stored {table}s fail their checksums")),
            }
        }
        problems.extend(self.inspect_derived(progress)?);
        problems.extend(self.inspect_neighbours());
        Ok(Check {
            ok: problems.is_empty(),
            repairable: !problems.is_empty(),
            problems,
            repaired: Vec::new(),
        })
    }

    fn inspect_derived(&self, progress: &dyn Progress) -> Result<Vec<String>> {
        let (folder, on) = (self.derived(), self.connect()?);
        let lock = Lock::files(&folder)?;
        on.freeze()?;
        let mut columns = Vec::new();
        for held in self.held(&on)? {
            let file = VectorFile {
                folder: &folder,
                descriptor: held.id,
                layout: held.descriptor.layout(),
            };
            let column = if file.is_damaged() { None } else { Some(self.column(&on, &held)?) };
            columns.push((held, column));
        }
        drop(lock);
        let mut problems = Vec::new();
        for (held, column) in columns {
            progress.step(0)?;
            let sql = "SELECT content, bytes, hash FROM vector JOIN content ON content.id = content WHERE descriptor = ?";
            let agrees = |column: super::vector_file::Column| -> Result<bool> {
                let same: Vec<bool> = all(&on, sql, [held.id], |stored| {
                    let row = stored.get(0)?;
                    Ok(column.live.contains(row)
                        && bytemuck::cast_slice::<_, u8>(column.rows.row(row))
                            == stored.get_ref(1)?.as_blob()?
                        && column.rows.key(row) == ContentHash(stored.get(2)?).key())
                })?;
                Ok(same.len() == column.live.count() && !same.contains(&false))
            };
            if column.map(agrees).transpose()? != Some(true) {
                problems.push(format!(
                    "the vector file of `{}` differs from the catalogue",
                    held.descriptor.id()
                ));
            }
        }
        Ok(problems)
    }

    fn repair(&self, progress: &dyn Progress) -> Result<()> {
        let lock = Lock::writer(&self.derived(), progress)?;
        let mut connection = self.connect()?;
        let transaction = connection.transaction()?;
        let mut dropped = 0;
        for table in CHECKSUMMED {
            for row in damaged_rows(&transaction, table)? {
                dropped +=
                    run(&transaction, &format!("DELETE FROM {table} WHERE rowid = ?"), [row])?;
            }
        }
        State::start_over(&transaction)?;
        transaction.commit()?;
        if dropped > 0 {
            drop(lock);
            self.update(&Update::default(), progress).map(drop)
        } else {
            self.derive(progress)
        }
    }
}

pub(super) fn damaged_rows(on: &Connection, table: &str) -> Result<Vec<i64>> {
    let rows: Vec<Option<i64>> =
        all(on, &format!("SELECT rowid, checksum, bytes FROM {table}"), [], |row| {
            let sound = row
                .get_ref(2)?
                .as_blob()
                .ok()
                .map(checksum)
                .is_some_and(|sum| row.get(1) == Ok(sum));
            if sound { Ok(None) } else { row.get(0) }
        })?;
    Ok(rows.into_iter().flatten().collect())
}
