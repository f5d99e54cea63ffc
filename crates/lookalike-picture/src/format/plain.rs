//! BMP and PNM, which hold little but pixels.

use std::io::Cursor;

use image::codecs::bmp::BmpDecoder;
use image::codecs::pnm::PnmDecoder;
use image::{ImageDecoder, ImageError};

use super::{Header, frame_bytes};
use crate::layout::Layout;
use crate::rows::{CUT_SHORT, MISSING_GREY, Rows};
use crate::{Error, Result, memory};

/// Rows that can be used where they lie in the file, as in the commonest kinds.
struct Bare<'a> {
    layout: Layout,
    samples: &'a [u8],
    stride: usize,
    bottom_up: bool,
}

pub fn header(bytes: &[u8]) -> Result<Header<'_>> {
    let decoder = open(bytes)?;
    let (size, color) = (decoder.dimensions(), decoder.color_type());
    let uncompressed = bare(bytes, size).is_some();
    Ok(Header {
        size,
        alpha: color.has_alpha(),
        bit_depth: 8 * color.bytes_per_pixel() / color.channel_count(),
        memory: if uncompressed { 0 } else { frame_bytes(size, color.bytes_per_pixel().into()) },
        uncompressed,
        ..Header::default()
    })
}

pub fn decode(bytes: &[u8], rows: &mut Rows) -> Result<()> {
    let decoder = open(bytes)?;
    let (width, height) = rows.size();
    if let Some(Bare { layout, samples, stride, bottom_up }) = bare(bytes, decoder.dimensions()) {
        let stored = samples.chunks_exact(stride).take(height);
        if !bottom_up {
            stored.for_each(|row| rows.push(&layout, row));
            return Ok(());
        }
        // A file that is cut short lacks its top.
        let (missing, grey) = (height - stored.len(), vec![MISSING_GREY; stride]);
        if missing < height {
            (0..missing).for_each(|_| rows.push(&layout, &grey));
            stored.rev().for_each(|row| rows.push(&layout, row));
        }
        return if missing == 0 { Ok(()) } else { Err(Error::damaged(CUT_SHORT)) };
    }
    let channels = usize::from(decoder.color_type().channel_count());
    let mut samples = memory::zeroed(decoder.total_bytes() as usize)?;
    decoder.read_image(&mut samples).map_err(reason)?;
    if samples.len() > width * height * channels {
        let high_byte = usize::from(cfg!(target_endian = "little"));
        (0..samples.len() / 2).for_each(|at| samples[at] = samples[2 * at + high_byte]);
    }
    rows.push_all(&Layout::of_channels(channels), &samples, width * channels);
    Ok(())
}

fn open(bytes: &[u8]) -> Result<Box<dyn ImageDecoder + '_>> {
    Ok(if bytes.starts_with(b"BM") {
        Box::new(BmpDecoder::new(Cursor::new(bytes)).map_err(reason)?)
    } else {
        Box::new(PnmDecoder::new(bytes).map_err(reason)?)
    })
}

fn bare(bytes: &[u8], (width, _): (u32, u32)) -> Option<Bare<'_>> {
    let field = |at: usize| bytes.get(at..)?.first_chunk().map(|&four| i32::from_le_bytes(four));
    match *bytes.first_chunk()? {
        // A BITMAPINFOHEADER or later, with one plane of 24 bits and no compression.
        [b'B', b'M'] if field(14)? >= 40 && field(26)? == 24 << 16 | 1 && field(30)? == 0 => {
            Some(Bare {
                layout: Layout::Bgr,
                samples: bytes.get(usize::try_from(field(10)?).ok()?..)?,
                stride: (3 * width as usize).next_multiple_of(4),
                bottom_up: field(22)? > 0,
            })
        }
        [b'P', kind @ (b'5' | b'6')] => {
            let (samples, header) = PnmDecoder::new(bytes).ok()?.into_inner();
            let channels = if kind == b'5' { 1 } else { 3 };
            let (layout, stride) = (Layout::of_channels(channels), channels * width as usize);
            let bare = Bare { layout, samples, stride, bottom_up: false };
            (header.maximal_sample() == 255).then_some(bare)
        }
        _ => None,
    }
}

fn reason(error: ImageError) -> Error {
    match error {
        ImageError::IoError(_) => Error::damaged(CUT_SHORT),
        error => Error::damaged(error),
    }
}
