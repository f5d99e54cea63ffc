//! WebP, by libwebp: lossy, lossless, and the first frame of an animation.
#![allow(unsafe_code)]

use std::ptr::null_mut;

use libwebp_sys::{
    VP8StatusCode, WEBP_CSP_MODE, WebPBitstreamFeatures, WebPGetFeatures, WebPIDecGetRGB,
    WebPIDelete, WebPINewRGB, WebPIUpdate,
};

use super::{Header, frame_bytes};
use crate::color::Profile;
use crate::layout::Layout;
use crate::rows::{CUT_SHORT, Rows};
use crate::{Error, Result, memory, metadata};

pub fn header(bytes: &[u8]) -> Result<Header<'_>> {
    const LOSSY: i32 = 1;
    let features = features(bytes)?;
    let size = (features.width as u32, features.height as u32);
    let output = if features.has_alpha == 0 { 3 } else { 5 };
    let exif = chunks(bytes, b"EXIF").next();
    Ok(Header {
        size,
        orientation: metadata::orientation(exif),
        alpha: features.has_alpha != 0,
        bit_depth: 8,
        more_frames: chunks(bytes, b"ANMF").nth(1).is_some(),
        profile: chunks(bytes, b"ICCP").next().map(|icc| Profile::Icc(icc.into())),
        exif: exif.map(Into::into),
        memory: frame_bytes(size, output + if features.format == LOSSY { 0 } else { 4 }),
        ..Header::default()
    })
}

pub fn decode(bytes: &[u8], rows: &mut Rows) -> Result<()> {
    // A frame of an animation starts with its place, in pairs of pixels, its size and its timing.
    let (left, top, coded) =
        match chunks(bytes, b"ANMF").next().and_then(<[u8]>::split_first_chunk::<16>) {
            Some((&[x0, x1, x2, y0, y1, y2, ..], coded)) => {
                let place = |bytes| 2 * u32::from_le_bytes(bytes) as usize;
                (place([x0, x1, x2, 0]), place([y0, y1, y2, 0]), coded)
            }
            None => (0, 0, bytes),
        };
    let (frame, (width, height)) = (features(coded)?, rows.size());
    if left + frame.width as usize > width || top + frame.height as usize > height {
        return Err(Error::damaged("the first frame lies outside the picture"));
    }
    let channels = if frame.has_alpha == 0 { 3 } else { 4 };
    let stride = width * channels;
    let mut canvas = memory::zeroed(height * stride)?;
    if (frame.width as usize, frame.height as usize) != (width, height) {
        canvas.fill(255);
    }
    let place = &mut canvas[top * stride + left * channels..];
    let (count, outcome) = decode_into(coded, place, stride, channels == 4);
    let count = if outcome.is_ok() { height } else { top + count };
    rows.push_all(&Layout::of_channels(channels), &canvas[..count * stride], stride);
    outcome
}

/// The content of each chunk of one type. The last may be cut short.
fn chunks<'a>(bytes: &'a [u8], wanted: &[u8; 4]) -> impl Iterator<Item = &'a [u8]> {
    let mut rest = &bytes[12..];
    let all = std::iter::from_fn(move || {
        let (kind, after) = rest.split_first_chunk()?;
        let (length, after) = after.split_first_chunk()?;
        let length = (u32::from_le_bytes(*length) as usize).min(after.len());
        rest = after.get(length.next_multiple_of(2)..).unwrap_or_default();
        Some((kind, &after[..length]))
    });
    all.filter_map(move |(kind, content)| (kind == wanted).then_some(content))
}

fn features(bytes: &[u8]) -> Result<WebPBitstreamFeatures> {
    // SAFETY: the structure holds only integers, and libwebp reads no more than it is told of.
    unsafe {
        let mut features = std::mem::zeroed();
        check(WebPGetFeatures(bytes.as_ptr(), bytes.len(), &mut features)).and(Ok(features))
    }
}

/// Gives the number of rows that were decoded, and how it ended.
fn decode_into(bytes: &[u8], out: &mut [u8], stride: usize, alpha: bool) -> (usize, Result<()>) {
    let mode = if alpha { WEBP_CSP_MODE::MODE_RGBA } else { WEBP_CSP_MODE::MODE_RGB };
    let mut count = 0;
    // SAFETY: libwebp is told both lengths and checks that the picture fits. The slices outlive
    // the decoder. Its functions accept a null decoder, and null for results that are not wanted.
    let status = unsafe {
        let decoder = WebPINewRGB(mode, out.as_mut_ptr(), out.len(), stride as i32);
        let status = WebPIUpdate(decoder, bytes.as_ptr(), bytes.len());
        WebPIDecGetRGB(decoder, &mut count, null_mut(), null_mut(), null_mut());
        WebPIDelete(decoder);
        status
    };
    (count as usize, check(status))
}

fn check(status: VP8StatusCode) -> Result<()> {
    match status {
        VP8StatusCode::VP8_STATUS_OK => Ok(()),
        VP8StatusCode::VP8_STATUS_OUT_OF_MEMORY => Err(Error::OutOfMemory),
        VP8StatusCode::VP8_STATUS_SUSPENDED | VP8StatusCode::VP8_STATUS_NOT_ENOUGH_DATA => {
            Err(Error::damaged(CUT_SHORT))
        }
        _ => Err(Error::damaged("invalid WebP data")),
    }
}
