//! Pixels in RGB.

use crate::{Error, Result};

/// An upright, opaque sRGB picture of at least one pixel.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Picture {
    width: u32,
    height: u32,
    rgb: Vec<u8>,
}

/// A rectangle in a picture as displayed, in pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    /// The left edge.
    pub x: u32,
    /// The top edge.
    pub y: u32,
    /// The width.
    pub width: u32,
    /// The height.
    pub height: u32,
}

impl Picture {
    /// Wraps rows of red, green and blue bytes.
    pub fn new(width: u32, height: u32, rgb: Vec<u8>) -> Result<Self> {
        if rgb.is_empty() || rgb.len() as u128 != u128::from(width) * u128::from(height) * 3 {
            let bytes = rgb.len();
            return Err(Error::Geometry(format!("{bytes} bytes are no {width}x{height} picture")));
        }
        Ok(Self { width, height, rgb })
    }

    /// The width in pixels.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// The height in pixels.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// The rows, three bytes a pixel.
    pub fn rgb(&self) -> &[u8] {
        &self.rgb
    }

    /// The pixels in raster order.
    pub fn pixels(&self) -> &[[u8; 3]] {
        self.rgb.as_chunks().0
    }

    /// Gives up the rows.
    pub fn into_rgb(self) -> Vec<u8> {
        self.rgb
    }
}

/// The size of the same shape whose longest side is `side`.
pub(crate) fn fit(width: u32, height: u32, side: u32) -> (u32, u32) {
    let longest = u64::from(width.max(height));
    let scale = |length| ((u64::from(length) * u64::from(side) + longest / 2) / longest).max(1);
    (scale(width) as u32, scale(height) as u32)
}
