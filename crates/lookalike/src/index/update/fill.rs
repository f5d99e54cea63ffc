//! Fits the models that are due, and makes whatever a content lacks.

use std::collections::BTreeMap;
use std::path::PathBuf;

use rusqlite::{Connection, params};

use super::analysis::{Analysis, is_passing, ready};
use super::batch::in_batches;
use super::sweep;
use crate::folder::{Skipped, read_picture};
use crate::index::Index;
use crate::index::catalogue::{all, count, one, run};
use crate::index::files::File;
use crate::index::methods::{Held, hold};
use crate::method::{self, SAMPLE_BOUND};
use crate::{ContentHash, Error, Input, Progress, Result, Unit};

#[derive(Default)]
pub(super) struct Filled {
    /// Files that had only had their headers read, and turned out to be unreadable.
    pub refused: u64,
    pub skipped: Vec<Skipped>,
}

impl Filled {
    /// Reports a content that gave no vector. Unless that may pass, or it has other vectors, its
    /// files are no longer counted as pictures.
    fn refuse(&mut self, on: &Connection, content: u32, path: PathBuf, why: &Error) -> Result<()> {
        if !is_passing(why) {
            let sql = "UPDATE file SET content = NULL, reason = ?1 WHERE content = ?2
                       AND NOT EXISTS (SELECT 1 FROM vector WHERE content = ?2)";
            self.refused += run(on, sql, params![why.reason(), content])? as u64;
        }
        self.skipped.push(Skipped { path, reason: why.reason() });
        Ok(())
    }
}

/// Whether a descriptor has no model, or one fitted on a sample that was short of its bound and
/// on at most half of this many pictures.
pub(super) fn is_due_for_fitting(held: &Held, contents: u64) -> bool {
    let outgrown = |fitted_on: u32| {
        (fitted_on as usize) < SAMPLE_BOUND && contents >= 2 * u64::from(fitted_on)
    };
    held.descriptor.needs_model() || held.fitted_on.is_some_and(outgrown)
}

pub(super) fn fill(
    index: &Index,
    described: &mut Vec<ContentHash>,
    progress: &dyn Progress,
) -> Result<Filled> {
    let mut connection = index.connect()?;
    let mut filled = Filled::default();
    fit_models(index, &mut connection, &mut filled, progress)?;
    let held = index.held(&connection)?;
    let mut gaps = gaps(&connection, &held)?;
    if gaps.is_empty() {
        return Ok(filled);
    }
    let ready = ready(
        held.iter().filter(|held| gaps.values().any(|ids| ids.contains(&held.id))),
        progress,
        |note| progress.note(note),
    )?;
    gaps.retain(|_, ids| ready.iter().any(|held| ids.contains(&held.id)));
    let gaps: Vec<(u32, Vec<i64>)> = gaps.into_iter().collect();
    let work = |(content, ids): &(u32, Vec<i64>)| {
        let (file, hash) = match at_hand(&*index.connect()?, *content)? {
            Some(found) => found,
            None => return Ok(None),
        };
        let wanted: Vec<&Held> =
            ready.iter().copied().filter(|held| ids.contains(&held.id)).collect();
        let analysis = read_picture(&file.path, file.stamp.size as u64).and_then(|bytes| {
            let changed = || Error::invalid("it changed while it was being indexed", "index again");
            let bytes = bytes.filter(|bytes| ContentHash::of(bytes) == hash).ok_or_else(changed)?;
            Analysis::of(&bytes, &wanted, |_| ())
        });
        Ok(Some((file.path, hash, analysis)))
    };
    progress.start("describing", Some(gaps.len() as u64), Unit::Items);
    in_batches(
        index,
        &gaps,
        progress,
        work,
        |_| (),
        |on, &(content, _), result| match result {
            None => Ok(()),
            Some((path, hash, Ok(analysis))) => {
                analysis.store(on, content)?;
                described.push(hash);
                let skipped = |error: Error| Skipped { path, reason: error.reason() };
                filled.skipped.extend(analysis.failure.map(skipped));
                Ok(())
            }
            Some((path, _, Err(error))) => filled.refuse(on, content, path, &error),
        },
    )?;
    if filled.refused > 0 {
        let transaction = connection.transaction()?;
        sweep(&transaction)?;
        transaction.commit()?;
    }
    Ok(filled)
}

/// For each content that lacks something, the descriptors to run on it.
fn gaps(on: &Connection, held: &[Held]) -> Result<BTreeMap<u32, Vec<i64>>> {
    let rows = |table: &str| count(on, &format!("SELECT count(*) FROM {table}"), []);
    let contents = rows("content")?;
    let (all_vectors, all_fingerprints) =
        (rows("vector")? == contents * held.len() as u64, rows("fingerprint")? == contents);
    let sql = "SELECT id FROM content
               WHERE NOT EXISTS (SELECT 1 FROM vector WHERE content = content.id AND descriptor = ?)
               OR ? AND NOT EXISTS (SELECT 1 FROM fingerprint WHERE content = content.id)";
    let mut gaps: BTreeMap<u32, Vec<i64>> = BTreeMap::new();
    for held in held.iter().filter(|held| !all_vectors || held.is_look() && !all_fingerprints) {
        for content in
            all::<u32, Vec<_>>(on, sql, params![held.id, held.is_look()], |row| row.get(0))?
        {
            gaps.entry(content).or_default().push(held.id);
        }
    }
    Ok(gaps)
}

/// A file that holds a content and can be opened now, with the hash that it should have.
fn at_hand(on: &Connection, content: u32) -> Result<Option<(File, ContentHash)>> {
    let file = File::of_content(on, content, None)?.into_iter().find(|file| !file.is_offline());
    let hash = one(on, "SELECT hash FROM content WHERE id = ?", [content], |row| row.get(0))?;
    Ok(file.map(|file| (file, ContentHash(hash))))
}

/// A new model replaces the old one and its vectors, so it is fitted only while every picture is
/// at hand to be described again.
fn fit_models(
    index: &Index,
    connection: &mut Connection,
    filled: &mut Filled,
    progress: &dyn Progress,
) -> Result<()> {
    let contents = count(connection, "SELECT count(*) FROM content", [])?;
    let mut due = index.held(connection)?;
    due.retain(|held| is_due_for_fitting(held, contents));
    if due.is_empty() {
        return Ok(());
    }
    let ids: Vec<u32> =
        all(connection, "SELECT id FROM content ORDER BY hash", [], |row| row.get(0))?;
    let (mut sample, mut all_at_hand) = (Vec::new(), true);
    for content in ids {
        match at_hand(connection, content)? {
            Some((file, _)) if sample.len() < SAMPLE_BOUND => sample.push((content, file.path)),
            Some(_) if due.iter().all(|held| held.descriptor.needs_model()) => break,
            Some(_) => progress.step(0)?,
            None => all_at_hand = false,
        }
    }
    due.retain(|held| !sample.is_empty() && (all_at_hand || held.descriptor.needs_model()));
    let mut descriptors: Vec<_> = due.iter().map(|held| held.descriptor.unfitted()).collect();
    let pictures: Vec<Input> = sample.iter().map(|(_, path)| path.into()).collect();
    if let Err(error) = method::fit(&mut descriptors, &pictures, progress) {
        // If that is because no picture can be read, they are skipped, and the run goes on.
        for ((content, path), picture) in sample.into_iter().zip(pictures) {
            progress.step(0)?;
            match picture.read(|source| Ok(source.picture().map(drop)?)) {
                Ok(()) => return Err(error),
                Err(why) => filled.refuse(connection, content, path, &why)?,
            }
        }
        return Ok(());
    }
    let transaction = connection.transaction()?;
    let fitted_on = if all_at_hand { contents as u32 } else { sample.len() as u32 };
    descriptors
        .iter()
        .try_for_each(|descriptor| hold(&transaction, descriptor, Some(fitted_on)))?;
    Ok(transaction.commit()?)
}
