//! The first frame of a JPEG XL file.

use std::borrow::Cow;

use brotli_decompressor::Decompressor;
use heifer_isobmff::BoxIter;
use jxl::api::{
    AlphaMode, Event, ExtraChannel, JxlBasicInfo, JxlColorEncoding, JxlColorProfile, JxlDecoder,
    JxlDecoderOptions, JxlOutputBuffer, JxlPixelFormat, ProfileLevel,
};

use super::{Header, frame_bytes, unpack};
use crate::color::Profile;
use crate::layout::Layout;
use crate::limits::DECODING_BYTES;
use crate::orientation::Orientation;
use crate::rows::{CUT_SHORT, Rows};
use crate::{Error, Result, memory};

pub fn header(bytes: &[u8]) -> Result<Header<'_>> {
    let (decoder, info, channels) = open(&mut &*bytes)?;
    let side = |length: usize| length.try_into().unwrap_or(u32::MAX);
    let size = (side(info.size.0), side(info.size.1));
    let profile = decoder.output_color_profile().filter(|profile| match profile {
        JxlColorProfile::Simple(encoding) => *encoding != JxlColorEncoding::srgb(channels < 3),
        JxlColorProfile::Icc(_) => true,
    });
    Ok(Header {
        size,
        orientation: Orientation::from_exif(info.orientation as u32),
        grey: channels < 3,
        alpha: matches!(channels, 2 | 4),
        bit_depth: info.bit_depth.bits_per_sample() as u8,
        more_frames: info.animation.is_some(),
        profile: profile.and_then(|p| Some(Profile::Icc(p.try_as_icc()?.into_owned().into()))),
        exif: exif(bytes),
        memory: frame_bytes(size, 2 * channels),
        ..Header::default()
    })
}

pub fn decode(mut bytes: &[u8], rows: &mut Rows) -> Result<()> {
    let (mut decoder, _, channels) = open(&mut bytes)?;
    let (width, height) = rows.size();
    let mut frame = memory::zeroed(width * height * channels)?;
    let mut buffers = [JxlOutputBuffer::new(&mut frame, height, width * channels)];
    let outcome = loop {
        match decoder.process(&mut bytes, Some(&mut buffers), None).map_err(Error::damaged)? {
            Event::FrameComplete { .. } | Event::Complete => break Ok(()),
            Event::NeedMoreInput { .. } => {
                let drawn = decoder.flush_pixels(&mut buffers, None).map_err(Error::damaged)?;
                if !drawn {
                    return Err(Error::damaged(CUT_SHORT));
                }
                break Err(Error::damaged(CUT_SHORT));
            }
            Event::BasicInfo | Event::FrameHeader => {}
        }
    };
    rows.push_all(&Layout::of_channels(channels), &frame, width * channels);
    outcome
}

/// Reads up to the first frame, and asks for 8-bit pixels with this many channels.
fn open(bytes: &mut &[u8]) -> Result<(JxlDecoder, JxlBasicInfo, usize)> {
    use jxl::api::JxlColorType::{Grayscale, GrayscaleAlpha, Rgb, Rgba};
    let mut options = JxlDecoderOptions::default();
    options.adjust_orientation = false;
    options.alpha_mode = AlphaMode::Unpremultiplied;
    options.max_profile_level = ProfileLevel::Main10;
    options.sample_limit = Some(DECODING_BYTES as usize);
    let mut decoder = JxlDecoder::new(options);
    decoder.process(bytes, None, None).map_err(Error::damaged)?;
    let info = decoder.basic_info().ok_or_else(|| Error::damaged(CUT_SHORT))?.clone();
    let has = |kind| info.extra_channels.iter().any(|channel| channel.ec_type == kind);
    if has(ExtraChannel::Black) {
        return Err(Error::Unsupported("CMYK JPEG XL"));
    }
    let grey = decoder.embedded_color_profile().is_some_and(|profile| profile.channels() == 1);
    let color_type = match (grey, has(ExtraChannel::Alpha)) {
        (true, false) => Grayscale,
        (true, true) => GrayscaleAlpha,
        (false, false) => Rgb,
        (false, true) => Rgba,
    };
    let format = JxlPixelFormat { color_type, ..JxlPixelFormat::rgb8(info.extra_channels.len()) };
    decoder.set_pixel_format(format).map_err(Error::damaged)?;
    Ok((decoder, info, color_type.samples_per_pixel()))
}

/// The `Exif` box, plain or compressed, starts with the offset of its TIFF header.
fn exif(bytes: &[u8]) -> Option<Cow<'static, [u8]>> {
    let mut boxes = BoxIter::new(bytes).map_while(|found| found.ok());
    let content = boxes.find_map(|found| match &found.header.box_type.0 {
        b"Exif" => Some(found.content.into()),
        b"brob" => unpack(Decompressor::new(found.content.strip_prefix(b"Exif")?, 4096)),
        _ => None,
    })?;
    let (offset, rest) = content.split_first_chunk()?;
    Some(rest.get(u32::from_be_bytes(*offset) as usize..)?.to_vec().into())
}
