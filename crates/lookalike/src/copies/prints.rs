//! The fingerprints of one run, where any can be fetched at once.

use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::sync::Mutex;

use bytemuck::Zeroable;
use tempfile::SpooledTempFile;

use super::Fingerprint;
use crate::{Error, Result};

/// Beyond this many bytes they go to a temporary file: a million would fill a gigabyte.
const IN_MEMORY: usize = 128 << 20;

/// A fingerprint's place in [`Prints`].
pub(super) type Slot = u32;

pub(super) struct Prints {
    file: Mutex<SpooledTempFile>,
    folder: PathBuf,
    count: Slot,
}

impl Prints {
    /// `folder` is for the temporary file.
    pub fn new(folder: PathBuf) -> Self {
        Self { file: tempfile::spooled_tempfile_in(IN_MEMORY, &folder).into(), folder, count: 0 }
    }

    /// Adds fingerprints, and gives the slot of the first.
    pub fn extend(&mut self, prints: &[Fingerprint]) -> Result<Slot> {
        let first = self.count;
        self.at(first, |file| file.write_all(bytemuck::cast_slice(prints)))?;
        self.count += prints.len() as Slot;
        Ok(first)
    }

    pub fn get(&self, slot: Slot) -> Result<Fingerprint> {
        let mut print = Fingerprint::zeroed();
        self.at(slot, |file| file.read_exact(bytemuck::bytes_of_mut(&mut print)))?;
        Ok(print)
    }

    fn at(
        &self,
        slot: Slot,
        work: impl FnOnce(&mut SpooledTempFile) -> io::Result<()>,
    ) -> Result<()> {
        let mut file = crate::lock(&self.file);
        let place = SeekFrom::Start(u64::from(slot) * Fingerprint::BYTES as u64);
        let done = file.seek(place).and_then(|_| work(&mut file));
        done.map_err(Error::io("use a temporary file in", &self.folder))
    }
}
