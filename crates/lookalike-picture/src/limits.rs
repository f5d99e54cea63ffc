//! How large a picture may be.

use crate::{Error, Result};

/// The largest file that is read.
pub const MAX_FILE_BYTES: u64 = 2 << 30;

/// The longest side of a picture.
pub const MAX_SIDE: u32 = 100_000;

/// The most pixels in a picture.
pub const MAX_PIXELS: u64 = 1_000_000_000;

/// The memory that all running decoders share, and so the most that one may need.
pub const DECODING_BYTES: u64 = 768 << 20;

/// Refuses a file by its length, so that it need not be read.
pub fn check_file_size(bytes: u64) -> Result<()> {
    if bytes > MAX_FILE_BYTES {
        let (size, limit) = (bytes.div_ceil(1 << 20), MAX_FILE_BYTES >> 20);
        return Err(Error::TooLarge(format!("the file has {size} MiB; the limit is {limit} MiB")));
    }
    Ok(())
}

/// Refuses a picture by its size and by the memory that decoding it would take.
pub(crate) fn check_picture(width: u32, height: u32, memory: u64) -> Result<()> {
    let excess = if width == 0 || height == 0 {
        return Err(Error::damaged("the picture has no pixels"));
    } else if width.max(height) > MAX_SIDE {
        format!("the limit is {MAX_SIDE} a side")
    } else if u64::from(width) * u64::from(height) > MAX_PIXELS {
        format!("the limit is {} megapixels", MAX_PIXELS / 1_000_000)
    } else if memory > DECODING_BYTES {
        let (need, limit) = (memory.div_ceil(1 << 20), DECODING_BYTES >> 20);
        format!("decoding them takes {need} MiB and the limit is {limit} MiB")
    } else {
        return Ok(());
    };
    Err(Error::TooLarge(format!("{width}x{height} pixels; {excess}")))
}
