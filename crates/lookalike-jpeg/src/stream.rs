//! The entropy-coded bits of a file, without stuffed bytes and restart markers (T.81, B.1.1.5).

use fearless_simd::{dispatch, prelude::*, u8x64};
use fearless_simd_macros::simd;

use crate::cache::{Buffer, Pool};
use crate::{Error, Result};

/// Zeros after the last scan, so that no reader needs to look for the end within a block: 64
/// symbols of 31 bits, and the load that follows, stay inside them.
pub(crate) const PADDING: usize = 320;

/// The bits between two restart markers, or of a whole scan that has none.
#[derive(Clone, Copy)]
pub(crate) struct Interval {
    pub start: u32,
    pub end: u32,
    /// Its place in the scan. Until `Scan` has settled that, only the lowest three bits are known.
    pub number: u32,
}

/// The bits of all scans so far. Positions count bits.
pub(crate) struct Stream {
    bytes: Buffer<u8>,
    length: usize,
}

impl Stream {
    /// Room for the scans of a file of this many bytes.
    pub(crate) fn new(file_length: usize) -> Result<Self> {
        thread_local!(static POOL: Pool<u8> = Pool::default());
        if file_length + 2 * PADDING > (u32::MAX / 8) as usize {
            return Err(Error::Unsupported("more than 512 MB of data"));
        }
        Ok(Self { bytes: Buffer::stale(&POOL, file_length + PADDING), length: 0 })
    }

    /// The bits, then [`PADDING`].
    #[inline]
    pub(crate) fn padded(&self) -> &[u8] {
        &self.bytes[..self.length + PADDING]
    }

    /// Moves a scan's data from the front of `rest` into the stream.
    pub(crate) fn take_scan(&mut self, rest: &mut &[u8]) -> Vec<Interval> {
        let mut intervals = Vec::new();
        let (mut start, mut number) = (self.length as u32 * 8, 0);
        loop {
            let output = &mut self.bytes[self.length..];
            self.length += dispatch!(lookalike_simd::level(), simd => unstuff(simd, rest, output));
            let end = self.length as u32 * 8;
            match **rest {
                [_, 0xFF, ..] => *rest = &rest[1..],
                [_, marker @ 0xD0..=0xD7, ..] => {
                    // Empty intervals hold nothing, and a file of them would take much memory.
                    intervals.extend((start < end).then_some(Interval { start, end, number }));
                    (start, number) = (end, u32::from(marker - 0xD0) + 1);
                    *rest = &rest[2..];
                }
                // No such marker follows a scan: the data is corrupt, and may recover.
                [_, ..=0xC3 | 0xC5..=0xCF | 0xDE | 0xDF | 0xF0..=0xFD, ..] => *rest = &rest[2..],
                _ => {
                    intervals.extend((start < end).then_some(Interval { start, end, number }));
                    self.bytes[self.length..][..PADDING].fill(0);
                    return intervals;
                }
            }
        }
    }
}

/// At least 57 bits from `position` on, at the top of the number.
#[inline(always)]
pub(crate) fn peek(padded: &[u8], position: u32) -> u64 {
    let at = position as usize / 8;
    u64::from_be_bytes(padded[at..at + 8].try_into().expect("eight bytes")) << (position % 8)
}

/// Copies up to the next marker, drops the zero after each `0xFF`, and gives the bytes written.
#[simd]
fn unstuff<S: Simd>(simd: S, rest: &mut &[u8], output: &mut [u8]) -> usize {
    let input = *rest;
    let (mut read, mut written) = (0, 0);
    loop {
        if let Some(chunk) = input.get(read..read + 64) {
            let chunk = u8x64::from_slice(simd, chunk);
            chunk.store_slice(&mut output[written..written + 64]);
            let found = chunk.simd_eq(0xFF).to_bitmask();
            if found == 0 {
                (read, written) = (read + 64, written + 64);
                continue;
            }
            let plain = found.trailing_zeros() as usize;
            (read, written) = (read + plain, written + plain);
        }
        match input[read..] {
            [0xFF, 0, ..] => (output[written], read) = (0xFF, read + 2),
            [] | [0xFF, ..] => break,
            [byte, ..] => (output[written], read) = (byte, read + 1),
        }
        written += 1;
    }
    *rest = &input[read..];
    written
}
