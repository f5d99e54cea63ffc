//! BMP and PNM, which hold little but pixels.

use std::io::Cursor;

use image::codecs::bmp::BmpDecoder;
use image::codecs::pnm::PnmDecoder;
use image::{ImageDecoder, ImageError};

use super::{Header, frame_bytes};
use crate::layout::Layout;
use crate::rows::{CUT_SHORT, Rows};
use crate::{Error, Result, memory};

pub fn header(bytes: &[u8]) -> Result<Header<'_>> {
    let decoder = open(bytes)?;
    let (size, color) = (decoder.dimensions(), decoder.color_type());
    Ok(Header {
        size,
        bit_depth: 8 * color.bytes_per_pixel() / color.channel_count(),
        memory: frame_bytes(size, color.bytes_per_pixel().into()),
        ..Header::default()
    })
}

pub fn decode(bytes: &[u8], rows: &mut Rows) -> Result<()> {
    let decoder = open(bytes)?;
    let channels = usize::from(decoder.color_type().channel_count());
    let (width, height) = rows.size();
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

fn reason(error: ImageError) -> Error {
    match error {
        ImageError::IoError(_) => Error::damaged(CUT_SHORT),
        error => Error::damaged(error),
    }
}
