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
                    let holder = std::fs::read_to_string(&path).unwrap_or_default();
                    progress.note(&format!(
                        "waiting for process {holder}, which is writing to the index"
                    ));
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
        let file = open(derived, &path)?;
        file.lock().map_err(Error::io("lock", &path))?;
        Ok(Self(file))
    }
}

fn open(derived: &Path, path: &Path) -> Result<File> {
    std::fs::create_dir_all(derived).map_err(Error::io("create", derived))?;
    let file = File::options().write(true).create(true).truncate(false).open(path);
    file.map_err(Error::io("open", path))
}
