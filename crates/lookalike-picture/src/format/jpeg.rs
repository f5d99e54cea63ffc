//! What any JPEG says about itself, and the pixels of the kinds that our own reader leaves to a
//! library: CMYK, YCCK, RGB and arithmetic coding.

use std::borrow::Cow;

use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;
use zune_jpeg::{JpegDecoder, ScanlineReadStatus};

use super::{Header, frame_bytes};
use crate::color::Profile;
use crate::ifd::Directory;
use crate::layout::Layout;
use crate::rows::{CUT_SHORT, Rows};
use crate::{Error, Result, metadata};

pub fn header(bytes: &[u8]) -> Result<Header<'_>> {
    let (mut header, mut frame, mut profile) = (Header::default(), None, Vec::new());
    for segment in lookalike_jpeg::segments(bytes) {
        let after = |prefix: &[u8]| segment.data.strip_prefix(prefix);
        match segment.marker {
            0xC4 | 0xC8 | 0xCC => {}
            0xC0..=0xCF => frame = frame.or(Some((segment.marker, segment.data))),
            0xE1 => {
                let exif = after(b"Exif\0").and_then(|padded| padded.get(1..));
                header.exif = header.exif.or(exif.map(Cow::from));
                header.xmp = header.xmp.or(after(b"http://ns.adobe.com/xap/1.0/\0").map(Cow::from));
            }
            0xE2 => {
                profile.extend(after(b"ICC_PROFILE\0").and_then(<[u8]>::split_first_chunk::<2>));
                header.more_frames |= after(b"MPF\0").is_some_and(lists_more_frames);
            }
            _ => {}
        }
    }
    let Some((marker, &[bits, h0, h1, w0, w1, components, ..])) = frame else {
        return Err(Error::damaged("the file ends before the picture starts"));
    };
    match (marker, bits) {
        (0xC0..=0xC2 | 0xC9 | 0xCA, 8) => {}
        (0xC1 | 0xC2 | 0xC9 | 0xCA, 12) => return Err(Error::Unsupported("12-bit JPEG")),
        (0xC0..=0xC2 | 0xC9 | 0xCA, _) => return Err(Error::damaged("an impossible bit depth")),
        _ => return Err(Error::Unsupported("lossless or hierarchical JPEG")),
    }
    // A profile comes in numbered pieces.
    profile.sort_by_key(|([number, _], _)| *number);
    header.profile = match profile[..] {
        [] => None,
        [(_, whole)] => Some(Profile::Icc(whole.into())),
        _ => Some(Profile::Icc(profile.iter().flat_map(|(_, piece)| *piece).copied().collect())),
    };
    header.size = (u16::from_be_bytes([w0, w1]).into(), u16::from_be_bytes([h0, h1]).into());
    header.orientation = metadata::orientation(header.exif.as_deref());
    (header.grey, header.bit_depth) = (components == 1, bits);
    if matches!(marker, 0xC2 | 0xCA) {
        header.memory = frame_bytes(header.size, 2 * usize::from(components));
    }
    Ok(header)
}

/// Whether a multi-picture index (CIPA DC-007) lists further views, as of a stereo pair. Previews
/// and gain maps are of other classes.
fn lists_more_frames(index: &[u8]) -> bool {
    const ENTRIES: u16 = 0xB002;
    const MULTI_FRAME: u64 = 2;
    Directory::first(index).is_some_and(|index| {
        let mut entries = index.bytes(ENTRIES).unwrap_or_default().chunks_exact(16).skip(1);
        entries.any(|entry| index.number(&entry[..4]) >> 16 & 0xFF == MULTI_FRAME)
    })
}

pub fn decode(bytes: &[u8], rows: &mut Rows) -> Result<()> {
    // The library shows what there is of a picture only once it has met the end marker.
    const END: &[u8] = b"\xFF\xD9";
    let last = lookalike_jpeg::segments(bytes).last();
    let scans = last.map_or(0, |segment| segment.data.as_ptr().addr() - bytes.as_ptr().addr());
    let is_whole = memchr::memmem::rfind(&bytes[scans..], END).is_some();
    let bytes: Cow<[u8]> = if is_whole { bytes.into() } else { [bytes, END].concat().into() };
    let (mut decoder, channels) = open(&bytes, true)?;
    let layout = if channels == 4 { Layout::Cmyk } else { Layout::of_channels(channels) };
    let stride = rows.size().0 * channels;
    let mut band = vec![0; 32 * stride];
    let mut session = decoder.scanline_output();
    while let ScanlineReadStatus::RowsProcessed { rows: count @ 1.. } =
        session.read_scanlines(&mut band, stride).map_err(Error::damaged)?
    {
        let band = &mut band[..count * stride];
        if channels == 4 {
            // Adobe stores inks inverted, and everyone has followed.
            band.iter_mut().for_each(|ink| *ink = !*ink);
        }
        rows.push_all(&layout, band, stride);
    }
    if is_whole { Ok(()) } else { Err(Error::damaged(CUT_SHORT)) }
}

/// A decoder and its channels: grey, RGB or CMYK if it is to `convert`, else as they are coded.
pub(super) fn open(bytes: &[u8], convert: bool) -> Result<(JpegDecoder<ZCursor<&[u8]>>, usize)> {
    let side = u16::MAX.into();
    let options = DecoderOptions::default().set_max_width(side).set_max_height(side);
    let options = options.set_strict_mode(false);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(bytes), options);
    decoder.decode_headers().map_err(Error::damaged)?;
    let space = match decoder.input_colorspace().unwrap_or(ColorSpace::Unknown) {
        ColorSpace::YCbCr if convert => ColorSpace::RGB,
        ColorSpace::YCCK if convert => ColorSpace::CMYK,
        space => space,
    };
    decoder.set_options(options.jpeg_set_out_colorspace(space));
    Ok((decoder, space.num_components()))
}
