//! WebP: lossy, lossless, and the first frame of an animation.

use std::io::Cursor;

use image_webp::{DecodingError, WebPDecoder};

use super::{Header, frame_bytes};
use crate::color::{MAX_PROFILE_BYTES, Profile};
use crate::layout::Layout;
use crate::rows::{CUT_SHORT, Rows};
use crate::{Error, Result, memory, metadata};

pub fn header(bytes: &[u8]) -> Result<Header<'_>> {
    let mut decoder = WebPDecoder::new(Cursor::new(bytes)).map_err(reason)?;
    decoder.set_memory_limit(MAX_PROFILE_BYTES as usize);
    let exif = decoder.exif_metadata().ok().flatten();
    Ok(Header {
        size: decoder.dimensions(),
        orientation: metadata::orientation(exif.as_deref()),
        bit_depth: 8,
        more_frames: decoder.num_frames() > 1,
        profile: decoder.icc_profile().ok().flatten().map(|icc| Profile::Icc(icc.into())),
        exif: exif.map(Into::into),
        memory: frame_bytes(decoder.dimensions(), 7),
        ..Header::default()
    })
}

pub fn decode(bytes: &[u8], rows: &mut Rows) -> Result<()> {
    let mut decoder = WebPDecoder::new(Cursor::new(bytes)).map_err(reason)?;
    let mut frame = memory::zeroed(decoder.output_buffer_size().ok_or(Error::OutOfMemory)?)?;
    decoder.read_image(&mut frame).map_err(reason)?;
    let channels = 3 + usize::from(decoder.has_alpha());
    rows.push_all(&Layout::of_channels(channels), &frame, channels * rows.size().0);
    Ok(())
}

fn reason(error: DecodingError) -> Error {
    match error {
        DecodingError::IoError(_) => Error::damaged(CUT_SHORT),
        error => Error::damaged(error),
    }
}
