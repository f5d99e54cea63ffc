//! A buffer that the kernel can copy a file into at full speed.

use std::io::{self, Read};
use std::ops::Deref;

/// Large allocations start 16 bytes into a page. AMD's processors copy from the page cache to
/// there three times as slowly as to the start of a cache line.
const ALIGNMENT: usize = 64;

/// The bytes of the file that was last read into it.
#[derive(Default)]
pub(crate) struct FileBytes {
    buffer: Vec<u8>,
    start: usize,
}

impl FileBytes {
    /// Replaces the bytes with the first `size` of a file.
    pub fn read(&mut self, file: impl Read, size: u64) -> io::Result<()> {
        self.start = 0;
        self.buffer.clear();
        self.buffer.try_reserve(size as usize + ALIGNMENT)?;
        self.start = self.buffer.as_ptr().addr().wrapping_neg() % ALIGNMENT;
        self.buffer.resize(self.start, 0);
        file.take(size).read_to_end(&mut self.buffer).map(drop)
    }

    /// The memory that it holds.
    pub fn capacity(&self) -> usize {
        self.buffer.capacity()
    }
}

impl Deref for FileBytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.buffer[self.start..]
    }
}
