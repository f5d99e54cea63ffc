//! One file a format: each reads a header, and decodes rows.

mod btc;
mod gif;
mod heif;
mod jpeg;
mod jxl;
mod lzw;
mod plain;
mod png;
mod tiff;
mod webp;

use std::borrow::Cow;
use std::io::Read;
use std::panic::{AssertUnwindSafe, catch_unwind};

pub(crate) use self::tiff::is_raw;
use crate::color::{MAX_PROFILE_BYTES, Profile};
use crate::orientation::Orientation;
use crate::rows::Rows;
use crate::{Error, Result};

/// A file format that we read.
pub(crate) struct Format {
    pub name: &'static str,
    /// Decodes no pixels, and allocates nothing by the picture's size.
    pub header: fn(&[u8]) -> Result<Header<'_>>,
    /// Pushes the first picture's rows, as stored. Rows pushed before an error still count.
    pub decode: fn(&[u8], &mut Rows) -> Result<()>,
}

pub(crate) static AVIF: Format =
    Format { name: "avif", header: heif::header, decode: heif::decode };
pub(crate) static BMP: Format =
    Format { name: "bmp", header: plain::header, decode: plain::decode };
pub(crate) static BTC: Format = Format { name: "btc", header: btc::header, decode: btc::decode };
pub(crate) static GIF: Format = Format { name: "gif", header: gif::header, decode: gif::decode };
pub(crate) static HEIC: Format = Format { name: "heic", ..AVIF };
pub(crate) static JPEG: Format =
    Format { name: "jpeg", header: jpeg::header, decode: jpeg::decode };
pub(crate) static JXL: Format = Format { name: "jxl", header: jxl::header, decode: jxl::decode };
pub(crate) static PNG: Format = Format { name: "png", header: png::header, decode: png::decode };
pub(crate) static PNM: Format = Format { name: "pnm", ..BMP };
pub(crate) static TIFF: Format =
    Format { name: "tiff", header: tiff::header, decode: tiff::decode };
pub(crate) static WEBP: Format =
    Format { name: "webp", header: webp::header, decode: webp::decode };

/// What a file says before its pixels.
#[derive(Default)]
pub(crate) struct Header<'a> {
    /// Width and height as stored.
    pub size: (u32, u32),
    pub orientation: Orientation,
    /// Whether pixels are stored without colour.
    pub grey: bool,
    /// Whether pixels are stored with their opacity.
    pub alpha: bool,
    pub bit_depth: u8,
    pub more_frames: bool,
    pub profile: Option<Profile<'a>>,
    pub exif: Option<Cow<'a, [u8]>>,
    pub xmp: Option<Cow<'a, [u8]>>,
    /// The bytes that the decoder works in.
    pub memory: u64,
    /// Whether decoding again costs no more than keeping a copy would.
    pub uncompressed: bool,
}

/// Runs a decoder on bytes that nobody vouches for: its panic is one bad file.
pub(crate) fn guarded<T>(decoder: impl FnOnce() -> Result<T>) -> Result<T> {
    let outcome = catch_unwind(AssertUnwindSafe(decoder));
    outcome.unwrap_or_else(|_| Err(Error::damaged("the decoder failed on this file")))
}

/// The memory of a picture held whole.
fn frame_bytes((width, height): (u32, u32), bytes_per_pixel: usize) -> u64 {
    (u64::from(width) * u64::from(height)).saturating_mul(bytes_per_pixel as u64)
}

/// Unpacks a compressed profile or EXIF block.
fn unpack(reader: impl Read) -> Option<Cow<'static, [u8]>> {
    let mut bytes = Vec::new();
    reader.take(MAX_PROFILE_BYTES).read_to_end(&mut bytes).ok()?;
    Some(bytes.into())
}
