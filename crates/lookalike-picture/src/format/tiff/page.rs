//! How one picture of a TIFF is laid out.

use crate::ifd::Directory;
use crate::layout::{Layout, Palette};
use crate::{Error, Result, limits};

/// Tags of TIFF 6.0 and its technical notes.
pub mod tag {
    pub const SUBFILE_TYPE: u16 = 254;
    pub const WIDTH: u16 = 256;
    pub const HEIGHT: u16 = 257;
    pub const BITS_PER_SAMPLE: u16 = 258;
    pub const COMPRESSION: u16 = 259;
    pub const PHOTOMETRIC: u16 = 262;
    pub const FILL_ORDER: u16 = 266;
    pub const STRIP_OFFSETS: u16 = 273;
    pub const SAMPLES_PER_PIXEL: u16 = 277;
    pub const ROWS_PER_STRIP: u16 = 278;
    pub const STRIP_BYTES: u16 = 279;
    pub const PLANAR: u16 = 284;
    pub const T4_OPTIONS: u16 = 292;
    pub const PREDICTOR: u16 = 317;
    pub const COLOR_MAP: u16 = 320;
    pub const TILE_WIDTH: u16 = 322;
    pub const TILE_HEIGHT: u16 = 323;
    pub const TILE_OFFSETS: u16 = 324;
    pub const TILE_BYTES: u16 = 325;
    pub const SUB_DIRECTORIES: u16 = 330;
    pub const EXTRA_SAMPLES: u16 = 338;
    pub const SAMPLE_FORMAT: u16 = 339;
    pub const JPEG_TABLES: u16 = 347;
    pub const ICC_PROFILE: u16 = 34675;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Compression {
    None,
    /// The runs of a Group 3 fax with no line ends.
    Runs,
    Group3,
    Group4,
    Lzw,
    Jpeg,
    Deflate,
    PackBits,
}

/// A picture made of chunks: strips or tiles, each of all samples or of one plane.
pub struct Page<'a> {
    pub directory: Directory<'a>,
    pub size: (u32, u32),
    pub compression: Compression,
    pub photometric: u32,
    pub bits: usize,
    pub planes: usize,
    /// Samples of a pixel that lie together in a chunk.
    pub interleaved: usize,
    pub chunk_width: usize,
    pub chunk_height: usize,
}

impl<'a> Page<'a> {
    pub fn new(directory: Directory<'a>) -> Result<Self> {
        let get = |tag, default| directory.integer(tag).unwrap_or(default);
        let size = (get(tag::WIDTH, 0), get(tag::HEIGHT, 0));
        limits::check_picture(size.0, size.1, 0)?;
        let compression = match get(tag::COMPRESSION, 1) {
            1 => Compression::None,
            2 => Compression::Runs,
            3 => Compression::Group3,
            4 => Compression::Group4,
            5 => Compression::Lzw,
            7 => Compression::Jpeg,
            8 | 32946 => Compression::Deflate,
            32773 => Compression::PackBits,
            6 => return Err(Error::Unsupported("old-style JPEG TIFF")),
            _ => return Err(Error::Unsupported("unusually compressed TIFF")),
        };
        let (samples, bits) = (get(tag::SAMPLES_PER_PIXEL, 1), get(tag::BITS_PER_SAMPLE, 1));
        let chunk_width = get(tag::TILE_WIDTH, size.0);
        let chunk_height = get(tag::TILE_HEIGHT, get(tag::ROWS_PER_STRIP, size.1).min(size.1));
        limits::check_picture(chunk_width, chunk_height, 0)?;
        if !matches!((samples, bits), (1..=1024, 1..=16 | 24 | 32 | 64)) {
            return Err(Error::damaged(format!("{samples} samples of {bits} bits")));
        }
        let planes = if get(tag::PLANAR, 1) == 2 { samples } else { 1 };
        let page = Self {
            directory,
            size,
            compression,
            photometric: get(tag::PHOTOMETRIC, if samples < 3 { u32::from(bits > 1) } else { 2 }),
            bits: bits as usize,
            planes: planes as usize,
            interleaved: (samples / planes) as usize,
            chunk_width: chunk_width as usize,
            chunk_height: chunk_height as usize,
        };
        page.color_channels().and(Ok(page))
    }

    /// Bytes in one row of a chunk.
    pub fn stride(&self) -> usize {
        (self.chunk_width * self.interleaved * self.bits).div_ceil(8)
    }

    /// Bytes in the unpacked chunks that lie side by side.
    pub fn band_bytes(&self) -> u64 {
        let chunks = (self.size.0 as usize).div_ceil(self.chunk_width) * self.planes;
        let rows = if self.compression == Compression::None { 1 } else { self.chunk_height };
        (self.stride() as u64).saturating_mul(chunks as u64 * rows as u64)
    }

    /// What the file holds of each chunk: by plane, then row, then column.
    pub fn chunks(&self, bytes: &'a [u8]) -> Vec<&'a [u8]> {
        let either = |tile, strip| if self.directory.has(tile) { tile } else { strip };
        let offsets = self.directory.integers(either(tag::TILE_OFFSETS, tag::STRIP_OFFSETS));
        let mut lengths = self.directory.integers(either(tag::TILE_BYTES, tag::STRIP_BYTES));
        let chunk = |offset: u64| {
            let rest = &bytes[offset.min(bytes.len() as u64) as usize..];
            &rest[..lengths.next().unwrap_or(u64::MAX).min(rest.len() as u64) as usize]
        };
        offsets.map(chunk).collect()
    }

    /// The layout of assembled rows, and how many of each pixel's samples go into them.
    pub fn layout(&self) -> Result<(Layout, usize)> {
        let (colors, samples) = (self.color_channels()?, self.planes * self.interleaved);
        // 1 is premultiplied alpha and 2 is plain alpha; 0 is some other channel.
        let extra = self.directory.integer(tag::EXTRA_SAMPLES).unwrap_or(2);
        let alpha = samples > colors && extra != 0;
        Ok(match (self.photometric, alpha) {
            (0 | 1 | 3, _) if samples == 1 && matches!(self.bits, 1 | 2 | 4) => self.indexed(),
            (3, _) => self.indexed(),
            (5, _) => (Layout::Cmyk, 4),
            (2, true) if extra == 1 => (Layout::Premultiplied, 4),
            _ => (Layout::of_channels(colors + usize::from(alpha)), colors + usize::from(alpha)),
        })
    }

    fn color_channels(&self) -> Result<usize> {
        let samples = self.planes * self.interleaved;
        match self.photometric {
            0 | 1 => Ok(1),
            2 if samples >= 3 => Ok(3),
            3 if self.bits == 8 || samples == 1 && matches!(self.bits, 1 | 2 | 4) => Ok(1),
            5 if samples >= 4 => Ok(4),
            6 if self.compression == Compression::Jpeg && self.interleaved == 3 => Ok(3),
            6 => Err(Error::Unsupported("YCbCr TIFF")),
            8..=10 => Err(Error::Unsupported("Lab TIFF")),
            _ => Err(Error::Unsupported("unusually coloured TIFF")),
        }
    }

    fn indexed(&self) -> (Layout, usize) {
        let count = 1 << self.bits;
        let map: Vec<u64> = self.directory.integers(tag::COLOR_MAP).take(3 * count).collect();
        // The map should have 16 bits, but some writers put in 8.
        let shift = if map.iter().any(|&value| value > 255) { 8 } else { 0 };
        let palette = Palette::new(self.bits as u8, |index| {
            let grey = (index * 255 / (count - 1)) as u8;
            let [r, g, b] = [0, 1, 2].map(|channel| match self.photometric {
                0 => !grey,
                1 => grey,
                _ => map.get(channel * count + index).map_or(0, |value| (value >> shift) as u8),
            });
            [r, g, b, 255]
        });
        (Layout::Indexed(palette), 1)
    }
}
