//! Locks between processes. The system frees them when their holder dies.

use std::fs::{File, TryLockError};
use std::io::Write;
use std::path::Path;
use std::time::Duration;

use crate::{Error, Progress, Result};

/// A lock, held until it is dropped.
pub(crate) struct Lock(#[expect(dead_code, reason = "closing the file frees the lock")] File);

impl Lock {
    /// Waits for the right to change the catalogue's pictures, saying who has it.
    pub fn writer(derived: &Path, progress: &dyn Progress) -> Result<Self> {
        let path = derived.join("writer.lock");
        let mut file = open(derived, &path)?;
        for attempt in 0.. {
            match file.try_lock() {
                Ok(()) => break,
                Err(TryLockError::Error(error)) => return Err(Error::io("lock", &path)(error)),
                Err(TryLockError::WouldBlock) if attempt == 2 => {
                    let holder = holder(&path);
                    progress.note(&format!("waiting for {holder}, which is writing to the index"));
                }
                Err(TryLockError::WouldBlock) => {}
            }
            progress.step(0)?;
            std::thread::sleep(Duration::from_millis(25));
        }
        // Only a courtesy to those who wait, so a full disk must not stop `forget` here.
        let _ = file.set_len(0).and_then(|()| write!(file, "{}", std::process::id()));
        Ok(Self(file))
    }

    /// Waits for the right to make or replace files, which nobody holds for long.
    pub fn files(derived: &Path) -> Result<Self> {
        let path = derived.join("files.lock");
        // On a read-only drive the files that are there can still be used.
        let file = open(derived, &path).or_else(|error| File::open(&path).map_err(|_| error))?;
        file.lock().map_err(Error::io("lock", &path))?;
        Ok(Self(file))
    }
}

/// Who holds the writer's lock. They may not have written their id yet, or had no room to.
fn holder(path: &Path) -> String {
    match std::fs::read_to_string(path).ok().and_then(|text| text.parse::<u32>().ok()) {
        Some(id) if id != std::process::id() => format!("process {id}"),
        _ => "another job".into(),
    }
}

fn open(derived: &Path, path: &Path) -> Result<File> {
    std::fs::create_dir_all(derived).map_err(Error::io("create", derived))?;
    let file = File::options().write(true).create(true).truncate(false).open(path);
    file.map_err(Error::io("write", path))
}
