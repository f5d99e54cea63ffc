//! The first frame of a GIF, on a transparent screen.

use gif::{DecodeOptions, Decoder, DecodingError, Frame};

use super::{Header, frame_bytes};
use crate::layout::{Layout, Palette};
use crate::rows::{CUT_SHORT, Rows};
use crate::{Error, Result, memory};

pub fn header(bytes: &[u8]) -> Result<Header<'_>> {
    let mut options = DecodeOptions::new();
    options.skip_frame_decoding(true);
    let (mut decoder, frame) = open(bytes, options)?;
    // Browsers enlarge a screen that is too small for its first frame.
    let reach = |start: u16, length: u16| u32::from(start) + u32::from(length);
    let width = reach(frame.left, frame.width).max(decoder.width().into());
    let height = reach(frame.top, frame.height).max(decoder.height().into());
    Ok(Header {
        size: (width, height),
        bit_depth: 8,
        more_frames: matches!(decoder.next_frame_info(), Ok(Some(_))),
        memory: frame_bytes((frame.width.into(), frame.height.into()), 1),
        ..Header::default()
    })
}

pub fn decode(bytes: &[u8], rows: &mut Rows) -> Result<()> {
    let (mut decoder, frame) = open(bytes, DecodeOptions::new())?;
    let (colors, _) = decoder.palette().map_err(reason)?.as_chunks();
    let color = |index: usize| {
        let [r, g, b] = colors.get(index).copied().unwrap_or_default();
        [r, g, b, if frame.transparent == Some(index as u8) { 0 } else { 255 }]
    };
    let palette = Layout::Indexed(Palette::new(8, color));
    let (channels, (width, height)) = (palette.opaque_channels(), rows.size());
    let (left, top, frame_width) = (frame.left.into(), frame.top.into(), frame.width.into());

    let mut indices = memory::zeroed(decoder.buffer_size())?;
    if frame.interlaced {
        decoder.read_into_buffer(&mut indices).map_err(reason)?;
    }
    let mut lines = indices.chunks_exact_mut(usize::max(frame_width, 1));
    let mut row = vec![255; width * channels];
    for y in 0..height {
        let inside = &mut row[usize::min(left, width) * channels..][..frame_width * channels];
        match (y >= top).then(|| lines.next()).flatten() {
            Some(line) => {
                if !frame.interlaced && !decoder.fill_buffer(line).map_err(reason)? {
                    break;
                }
                palette.convert(lookalike_simd::level(), line, inside);
            }
            None => inside.fill(255),
        }
        rows.push(&Layout::of_channels(channels), &row);
    }
    Ok(())
}

fn open(bytes: &[u8], mut options: DecodeOptions) -> Result<(Decoder<&[u8]>, Frame<'static>)> {
    options.allow_unknown_blocks(true);
    let mut decoder = options.read_info(bytes).map_err(reason)?;
    let frame = decoder.next_frame_info().map_err(reason)?.cloned();
    Ok((decoder, frame.ok_or_else(|| Error::damaged("the GIF has no frame"))?))
}

fn reason(error: DecodingError) -> Error {
    match error {
        DecodingError::Io(_) | DecodingError::UnexpectedEof => Error::damaged(CUT_SHORT),
        error => Error::damaged(error),
    }
}
