//! Pixels in RGB.

use crate::layout::{Layout, grey_to_rgb};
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

impl Region {
    /// Refuses a region that is empty or reaches out of a picture of this size.
    pub(crate) fn check(self, size: (u32, u32)) -> Result<()> {
        let Self { x, y, width, height } = self;
        let fits = |start: u32, length: u32, whole: u32| {
            length > 0 && start.checked_add(length).is_some_and(|end| end <= whole)
        };
        if fits(x, width, size.0) && fits(y, height, size.1) {
            return Ok(());
        }
        Err(Error::Geometry(format!(
            "the region {x},{y},{width},{height} is not a part of the {}x{} picture",
            size.0, size.1
        )))
    }
}

impl std::str::FromStr for Region {
    type Err = Error;

    /// Reads `X,Y,W,H`.
    fn from_str(text: &str) -> Result<Self> {
        let numbers: Option<Vec<u32>> =
            text.split(',').map(|part| part.trim().parse().ok()).collect();
        match numbers.as_deref() {
            Some(&[x, y, width, height]) if width > 0 && height > 0 => {
                Ok(Self { x, y, width, height })
            }
            _ => Err(Error::Geometry(
                "a region is left, top, width and height in pixels, as in 100,50,400,300".into(),
            )),
        }
    }
}

impl Picture {
    /// Wraps rows of red, green and blue bytes.
    pub fn new(width: u32, height: u32, rgb: Vec<u8>) -> Result<Self> {
        check_length(width, height, &rgb, 3)?;
        Ok(Self { width, height, rgb })
    }

    /// Copies rows of grey bytes.
    pub fn from_grey(width: u32, height: u32, grey: &[u8]) -> Result<Self> {
        check_length(width, height, grey, 1)?;
        let mut rgb = vec![0; 3 * grey.len()];
        grey_to_rgb(lookalike_simd::level(), grey, &mut rgb);
        Ok(Self { width, height, rgb })
    }

    /// Lays rows of red, green, blue and alpha bytes over white.
    pub fn from_rgba(width: u32, height: u32, rgba: &[u8]) -> Result<Self> {
        check_length(width, height, rgba, 4)?;
        let mut rgb = vec![0; rgba.len() / 4 * 3];
        Layout::Rgba.convert(lookalike_simd::level(), rgba, &mut rgb);
        Ok(Self { width, height, rgb })
    }

    /// Copies a part of the picture.
    pub fn crop(&self, region: Region) -> Result<Self> {
        region.check(self.size())?;
        let Region { x, y, width, height } = region;
        let rows = self.rgb.chunks_exact(3 * self.width as usize).skip(y as usize);
        let parts =
            rows.take(height as usize).map(|row| &row[3 * x as usize..][..3 * width as usize]);
        Ok(Self { width, height, rgb: parts.collect::<Vec<_>>().concat() })
    }

    /// The width and the height.
    pub fn size(&self) -> (u32, u32) {
        (self.width, self.height)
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

fn check_length(width: u32, height: u32, samples: &[u8], channels: u128) -> Result<()> {
    let bytes = samples.len();
    if bytes == 0 || bytes as u128 != u128::from(width) * u128::from(height) * channels {
        return Err(Error::Geometry(format!("{bytes} bytes are no {width}x{height} picture")));
    }
    Ok(())
}

/// The size of the same shape whose longest side is `side`.
pub(crate) fn fit(width: u32, height: u32, side: u32) -> (u32, u32) {
    let longest = u64::from(width.max(height));
    let scale = |length| ((u64::from(length) * u64::from(side) + longest / 2) / longest).max(1);
    (scale(width) as u32, scale(height) as u32)
}
