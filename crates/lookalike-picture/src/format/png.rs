//! PNG. Rows are passed on as they are inflated, unless the file is interlaced.

use std::io::Cursor;

use flate2::bufread::ZlibDecoder;
use png::{ColorType, Decoder, DecodingError, Info, Limits, Transformations};

use super::{Header, frame_bytes, unpack};
use crate::color::Profile;
use crate::layout::{Layout, Palette};
use crate::rows::{CUT_SHORT, Rows};
use crate::{Error, Result, memory, metadata};

/// Walks the chunks itself: EXIF may follow the pixels, where the library would not see it
/// without decoding them.
pub fn header(bytes: &[u8]) -> Result<Header<'_>> {
    let number = |bytes: &[u8]| bytes.first_chunk().map_or(0, |&four| u32::from_be_bytes(four));
    let Some((b"IHDR", fields @ &[_, _, _, _, _, _, _, _, bits, color, _, _, interlaced])) =
        chunks(bytes).next()
    else {
        return Err(Error::damaged("the PNG header is missing"));
    };
    let size = (number(fields), number(&fields[4..]));
    let grey = color & 2 == 0;
    let bit_depth = if color == 3 { 8 } else { bits };
    let mut header = Header { size, grey, bit_depth, ..Header::default() };
    let (mut coded, mut transparent) = (None, color & 4 != 0);
    for chunk in chunks(bytes) {
        match chunk {
            (b"eXIf", exif) => header.exif = Some(exif.into()),
            (b"tRNS", _) => transparent = true,
            (b"acTL", frames) => header.more_frames = number(frames) > 1,
            (b"cICP", &[primaries, transfer, ..]) => {
                coded = Some(Profile::Coded { primaries, transfer });
            }
            (b"iCCP", named) if header.profile.is_none() => {
                let packed = memchr::memchr(0, named).and_then(|end| named.get(end + 2..));
                header.profile = packed.map(ZlibDecoder::new).and_then(unpack).map(Profile::Icc);
            }
            _ => {}
        }
    }
    header.alpha = transparent;
    header.profile = coded.or(header.profile);
    header.orientation = metadata::orientation(header.exif.as_deref());
    if interlaced != 0 {
        header.memory = frame_bytes(size, if grey { 1 } else { 3 } + usize::from(transparent));
    }
    Ok(header)
}

pub fn decode(bytes: &[u8], rows: &mut Rows) -> Result<()> {
    let mut decoder = Decoder::new_with_limits(Cursor::new(bytes), Limits { bytes: 256 << 20 });
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let info = decoder.read_header_info().map_err(reason)?;
    let interlaced = info.interlaced;
    let indexed =
        !interlaced && (info.color_type == ColorType::Indexed || (info.bit_depth as u8) < 8);
    if !indexed {
        decoder.set_transformations(Transformations::normalize_to_color8());
    }
    let mut reader = decoder.read_info().map_err(reason)?;
    let channels = reader.output_color_type().0.samples();
    let layout = if indexed {
        Layout::Indexed(palette(reader.info()))
    } else {
        Layout::of_channels(channels)
    };
    if interlaced {
        let mut frame = memory::zeroed(reader.output_buffer_size().ok_or(Error::OutOfMemory)?)?;
        let stride = reader.next_frame(&mut frame).map_err(reason)?.line_size;
        rows.push_all(&layout, &frame, stride);
    } else {
        for _ in 0..rows.size().1 {
            let Some(row) = reader.next_row().map_err(reason)? else { break };
            rows.push(&layout, row.data());
        }
    }
    Ok(())
}

/// The type and content of each whole chunk.
fn chunks(bytes: &[u8]) -> impl Iterator<Item = (&[u8; 4], &[u8])> {
    let mut rest = &bytes[8..];
    let chunks = std::iter::from_fn(move || {
        let (length, after) = rest.split_first_chunk()?;
        let (kind, after) = after.split_first_chunk()?;
        let (content, after) = after.split_at_checked(u32::from_be_bytes(*length) as usize)?;
        rest = after.get(4..).unwrap_or_default();
        Some((kind, content))
    });
    chunks.take_while(|(kind, _)| *kind != b"IEND")
}

/// The file's palette, or the few levels of shallow grey.
fn palette(info: &Info) -> Palette {
    let bits = info.bit_depth as u8;
    let (colors, _) = info.palette.as_deref().unwrap_or_default().as_chunks();
    let transparency = info.trns.as_deref().unwrap_or_default();
    Palette::new(bits, |index| {
        if info.color_type == ColorType::Indexed {
            let [r, g, b] = colors.get(index).copied().unwrap_or_default();
            [r, g, b, transparency.get(index).copied().unwrap_or(255)]
        } else {
            let grey = (index * 255 / ((1 << bits) - 1)) as u8;
            [grey, grey, grey, if transparency.last() == Some(&(index as u8)) { 0 } else { 255 }]
        }
    })
}

fn reason(error: DecodingError) -> Error {
    match error {
        DecodingError::IoError(_) => Error::damaged(CUT_SHORT),
        error => Error::damaged(error),
    }
}
