//! A buffer that the kernel can copy a file into at full speed.

use std::cell::Cell;
use std::io::{self, Read};
use std::ops::Deref;

/// Large allocations start 16 bytes into a page. AMD's processors copy from the page cache to
/// there three times as slowly as to the start of a cache line.
const ALIGNMENT: usize = 64;
/// Fresh pages are slow to fault in, so a thread keeps its buffer for the next file, up to this.
const MOST_BYTES_KEPT: usize = 32 << 20;

thread_local! {
    static IDLE: Cell<Vec<u8>> = const { Cell::new(Vec::new()) };
}

/// The bytes of a file.
pub(crate) struct FileBytes {
    buffer: Vec<u8>,
    start: usize,
}

impl FileBytes {
    /// The first `size` bytes of a file.
    pub fn read(file: impl Read, size: u64) -> io::Result<Self> {
        let mut buffer = IDLE.take();
        buffer.clear();
        buffer.try_reserve(size as usize + ALIGNMENT)?;
        let start = buffer.as_ptr().addr().wrapping_neg() % ALIGNMENT;
        buffer.resize(start, 0);
        file.take(size).read_to_end(&mut buffer)?;
        Ok(Self { buffer, start })
    }
}

impl Drop for FileBytes {
    fn drop(&mut self) {
        if self.buffer.capacity() <= MOST_BYTES_KEPT {
            IDLE.set(std::mem::take(&mut self.buffer));
        }
    }
}

impl Deref for FileBytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.buffer[self.start..]
    }
}
