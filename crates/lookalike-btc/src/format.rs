//! How a picture is coded, and its size.

use crate::{Error, Result, Space};

/// The most pixels in a picture, once its sides are rounded up to whole blocks.
pub const MAX_PIXELS: u64 = 1 << 30;

/// The way that a block's two colours and its bitmap are chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Codec {
    /// The means above and below the block's mean, from a palette of 256 colours (Qiu).
    Btc = 0,
    /// The least and greatest colour, with Floyd-Steinberg error diffusion (Guo and Prasetyo).
    Edbtc = 1,
    /// The least and greatest colour, with a Bayer matrix.
    Odbtc = 2,
    /// The least and greatest colour, with direct binary search.
    Dbsbtc = 3,
}

impl Codec {
    /// Every codec, by the name that users type.
    pub const NAMED: [(&'static str, Self); 4] = [
        ("btc", Self::Btc),
        ("edbtc", Self::Edbtc),
        ("odbtc", Self::Odbtc),
        ("dbsbtc", Self::Dbsbtc),
    ];
}

/// The side of a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockSize {
    /// 4 x 4 pixels.
    Four = 4,
    /// 8 x 8 pixels.
    Eight = 8,
    /// 16 x 16 pixels.
    Sixteen = 16,
}

impl BlockSize {
    /// Every size, by the name that users type.
    pub const NAMED: [(&'static str, Self); 3] =
        [("4", Self::Four), ("8", Self::Eight), ("16", Self::Sixteen)];

    /// The side in pixels.
    pub fn side(self) -> usize {
        self as usize
    }
}

/// How a picture is coded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    /// The codec.
    pub codec: Codec,
    /// The side of a block.
    pub block: BlockSize,
    /// The space of the stored colours.
    pub space: Space,
}

/// A coded picture's size and format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header {
    /// The width in pixels.
    pub width: u32,
    /// The height in pixels.
    pub height: u32,
    /// How it is coded.
    pub format: Format,
}

impl Header {
    pub(crate) fn new(width: u32, height: u32, format: Format) -> Result<Self> {
        let header = Self { width, height, format };
        let pixels =
            header.columns() as u128 * header.rows() as u128 * header.side().pow(2) as u128;
        if (1..=u128::from(MAX_PIXELS)).contains(&pixels) {
            Ok(header)
        } else {
            Err(Error::Size { width, height })
        }
    }

    /// Blocks across.
    pub fn columns(&self) -> usize {
        (self.width as usize).div_ceil(self.side())
    }

    /// Blocks down.
    pub fn rows(&self) -> usize {
        (self.height as usize).div_ceil(self.side())
    }

    pub(crate) fn side(&self) -> usize {
        self.format.block.side()
    }

    /// The width and height in pixels, rounded up to whole blocks.
    pub(crate) fn padded(&self) -> (usize, usize) {
        (self.columns() * self.side(), self.rows() * self.side())
    }
}
