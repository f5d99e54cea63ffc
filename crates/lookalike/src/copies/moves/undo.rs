//! Puts moved files back.

use std::io;
use std::path::{Path, PathBuf};

use serde::{Serialize, Serializer};

use super::journal::{Entry, Journal, entries};
use super::transfer::{hash_of, is_taken, transfer};
use crate::folder::{self, HOLDING_JOURNAL};
use crate::{Error, Index, Progress, Result, Unit, output};

/// A file that was put back, or could not be.
#[derive(Clone, Debug, Serialize)]
pub struct Restored {
    /// Its place in the holding folder.
    #[serde(flatten, serialize_with = "from_fields")]
    pub from: PathBuf,
    /// Where it came from.
    #[serde(flatten, serialize_with = "to_fields")]
    pub to: PathBuf,
    /// Why it was not put back.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

/// Undoes all moves into `folder`, which needs no index, or with none the index's last move that
/// is not yet undone. No file is ever replaced.
pub fn undo(
    index: Option<&Index>,
    folder: Option<&Path>,
    progress: &dyn Progress,
) -> Result<Vec<Restored>> {
    let (folder, run) = match (folder, index) {
        (Some(folder), _) => (folder::existing(folder)?, None),
        (None, Some(index)) => match last_run(index)? {
            Some((run, folder)) => (folder, Some(run)),
            None => return Ok(Vec::new()),
        },
        (None, None) => {
            return Err(Error::invalid(
                "there is no index to tell the last move",
                "name the folder that it went to",
            ));
        }
    };
    if !is_taken(&folder.join(HOLDING_JOURNAL)) {
        return Ok(Vec::new());
    }
    let (mut journal, mut moves) = (Journal::open(&folder)?, entries(&folder)?);
    moves.retain(|entry| run.is_none_or(|run| entry.run == run));
    progress.start("putting back", Some(moves.len() as u64), Unit::Items);
    let (mut restored, mut settled) = (Vec::new(), Vec::new());
    for entry in moves.iter().rev() {
        let from = folder.join(&entry.to);
        let outcome = is_due(&folder, entry).then(|| put_back(&from, entry));
        if !is_taken(&from) {
            settled.push(entry);
            let mut emptied = from.ancestors().skip(1).take_while(|above| *above != folder);
            let _ = emptied.try_for_each(std::fs::remove_dir);
        }
        let error = |outcome: io::Result<()>| outcome.err().map(|error| error.to_string());
        restored.extend(outcome.map(|outcome| Restored {
            from,
            to: entry.from.clone(),
            error: error(outcome),
        }));
        progress.step(1)?;
    }
    journal.record(settled, true)?;
    journal.close()?;
    if let Some(index) = index {
        let mut roots: Vec<_> = moves.into_iter().map(|entry| entry.root).collect();
        roots.sort();
        roots.dedup();
        index.notice_moves(roots, progress)?;
    }
    restored.reverse();
    Ok(restored)
}

/// The latest run that has a file still in its holding folder.
fn last_run(index: &Index) -> Result<Option<(u64, PathBuf)>> {
    let mut last = None;
    for folder in index.holding_folders()? {
        let held = entries(&folder)?.into_iter().rfind(|entry| is_taken(&folder.join(&entry.to)));
        last = last.max(held.map(|entry| (entry.run, folder)));
    }
    Ok(last)
}

/// False if the move never happened, or was undone just before a kill.
fn is_due(folder: &Path, entry: &Entry) -> bool {
    is_taken(&folder.join(&entry.to)) || !is_taken(&entry.from)
}

fn put_back(held: &Path, entry: &Entry) -> io::Result<()> {
    if !is_taken(held) {
        Err(io::Error::other("it is no longer in the holding folder"))
    } else if !entry.root.is_dir() {
        Err(io::Error::other(format!(
            "{} is not there; connect its drive, or make it again",
            entry.root.display()
        )))
    } else if !is_taken(&entry.from) {
        transfer(held, &entry.from)
    } else if is_separate_twin(held, &entry.from)? {
        // A move between drives was killed after the copy, so this is its last step.
        std::fs::remove_file(held)
    } else {
        Err(io::Error::other("another file now has its name"))
    }
}

/// Whether `original` has the same bytes, and is not a link to `held` that would lose them.
fn is_separate_twin(held: &Path, original: &Path) -> io::Result<bool> {
    let device = |path: &Path| path.metadata().map(|metadata| folder::platform::device(&metadata));
    Ok(original.symlink_metadata()?.is_file()
        && device(held)? != device(original)?
        && hash_of(held)? == hash_of(original)?)
}

fn from_fields<S: Serializer>(path: &Path, to: S) -> std::result::Result<S::Ok, S::Error> {
    output::named_path_fields("from", path, to)
}

fn to_fields<S: Serializer>(path: &Path, to: S) -> std::result::Result<S::Ok, S::Error> {
    output::named_path_fields("to", path, to)
}
