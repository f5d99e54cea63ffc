//! The record, in the folder that copies are moved to, of where each came from.
//!
//! It is JSON Lines, and only grows. A move is written and synced before it is made, so a line may
//! tell of one that never happened: the files themselves say which did.

use std::collections::HashSet;
use std::fs::{File, TryLockError};
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};

use super::transfer::sync_folder;
use crate::folder::HOLDING_JOURNAL;
use crate::folder::platform::path_from_bytes;
use crate::{Error, Result};

const VERSION: u32 = 1;

/// A move that has not been undone.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Entry {
    /// When the run that made it began, in microseconds since 1970.
    pub run: u64,
    /// The named folder that the file was in.
    pub root: PathBuf,
    pub from: PathBuf,
    /// Below the journal's folder, so that the folder may be renamed.
    pub to: PathBuf,
}

#[derive(Serialize, Deserialize)]
struct Line {
    version: u32,
    run: u64,
    root: Name,
    from: Name,
    to: Name,
    /// Whether this line closes the earlier one that is otherwise the same.
    undone: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Name {
    Text(String),
    Bytes { base64: String },
}

impl Name {
    fn of(path: &Path) -> Self {
        let bytes =
            || Self::Bytes { base64: BASE64_STANDARD.encode(path.as_os_str().as_encoded_bytes()) };
        path.to_str().map_or_else(bytes, |text| Self::Text(text.into()))
    }

    fn path(&self) -> Option<PathBuf> {
        match self {
            Self::Text(text) => Some(text.into()),
            Self::Bytes { base64 } => Some(path_from_bytes(&BASE64_STANDARD.decode(base64).ok()?)),
        }
    }
}

/// The moves into a folder that have not been undone, oldest first.
pub(super) fn entries(folder: &Path) -> Result<Vec<Entry>> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }

    let path = folder.join(HOLDING_JOURNAL);
    let bytes = match std::fs::read(&path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        other => other.map_err(Error::io("open", &path))?,
    };
    let (mut open, mut closed) = (Vec::new(), HashSet::new());
    for text in bytes.split(|&byte| byte == b'\n') {
        if serde_json::from_slice(text).is_ok_and(|line: Versioned| line.version > VERSION) {
            let problem = format!("{} was written by a newer release", path.display());
            return Err(Error::invalid(problem, "upgrade lookalike"));
        }
        // A line that a kill cut short tells of no move.
        let Ok(line) = serde_json::from_slice::<Line>(text) else { continue };
        let [Some(root), Some(from), Some(to)] =
            [line.root, line.from, line.to].map(|name| name.path())
        else {
            continue;
        };
        let stays_inside = to.components().all(|part| matches!(part, Component::Normal(_)));
        let entry = Entry { run: line.run, root, from, to };
        if line.undone {
            closed.insert(entry);
        } else if stays_inside && entry.from.is_absolute() {
            open.push(entry);
        }
    }
    open.retain(|entry| !closed.contains(entry));
    Ok(open)
}

/// The right to move files into a folder and out of it.
pub(super) struct Journal {
    file: File,
    path: PathBuf,
}

impl Journal {
    /// Makes the folder and its journal where they are missing.
    pub fn open(folder: &Path) -> Result<Self> {
        std::fs::create_dir_all(folder).map_err(Error::io("create", folder))?;
        let path = folder.join(HOLDING_JOURNAL);
        let file = File::options()
            .append(true)
            .create(true)
            .open(&path)
            .map_err(Error::io("write", &path))?;
        // Some shares have no locks. Even there, no move can replace a file.
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            let problem = format!("another lookalike is moving files in {}", folder.display());
            return Err(Error::invalid(problem, "wait for it to finish"));
        }
        sync_folder(folder).map_err(Error::io("write", folder))?;
        Ok(Self { file, path })
    }

    /// Returns when the lines are on the disk.
    pub fn record<'a>(
        &mut self,
        entries: impl IntoIterator<Item = &'a Entry>,
        undone: bool,
    ) -> Result<()> {
        let mut text = Vec::new();
        for entry in entries {
            let [root, from, to] = [&entry.root, &entry.from, &entry.to].map(|path| Name::of(path));
            let line = Line { version: VERSION, run: entry.run, root, from, to, undone };
            // The break comes first, to end a line that a kill cut short.
            text.push(b'\n');
            serde_json::to_writer(&mut text, &line).expect("a line is plain data");
        }
        if text.is_empty() {
            return Ok(());
        }
        let written = self.file.write_all(&text).and_then(|()| self.file.sync_all());
        written.map_err(Error::io("write", &self.path))
    }

    /// Removes the journal if it has no move left to undo, so that the folder is ordinary again.
    pub fn close(self) -> Result<()> {
        if entries(self.path.parent().unwrap_or(&self.path))?.is_empty() {
            std::fs::remove_file(&self.path).map_err(Error::io("remove", &self.path))?;
        }
        Ok(())
    }
}
