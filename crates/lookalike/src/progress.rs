//! How a long job tells of its progress and learns that it should stop.

use crate::{Error, Result};

/// What a stage counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// Files, pictures or queries.
    Items,
    /// Bytes.
    Bytes,
}

/// Follows a long job. It is called from many threads. `&()` follows nothing.
pub trait Progress: Sync {
    /// A stage begins, ending the one before. Its total is given where it is known.
    fn start(&self, _stage: &str, _total: Option<u64>, _unit: Unit) {}

    /// So much more of the stage is done.
    fn advance(&self, _steps: u64) {}

    /// Something that the user should know now, such as why the job waits.
    fn note(&self, _message: &str) {}

    /// The job has nothing to do for now, as when it waits for folders to change.
    fn rest(&self) {}

    /// Whether the job should keep what it has done and end with [`Error::Cancelled`].
    fn cancelled(&self) -> bool {
        false
    }

    /// Advances, and fails if the job should stop.
    fn step(&self, steps: u64) -> Result<()> {
        self.advance(steps);
        if self.cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    }
}

impl Progress for () {}
