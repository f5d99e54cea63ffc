//! The small picture that `look`, `subject` and the search for copies start from.

use crate::{Picture, resample, ycbcr};

/// The longest side of the small picture.
pub const SMALL_SIDE: u32 = 192;

/// One channel, in rows with no padding.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Plane {
    /// Samples in a row.
    pub width: usize,
    /// Rows.
    pub height: usize,
    /// `width * height` samples.
    pub samples: Vec<u8>,
}

/// An upright picture in JFIF's full-range YCbCr.
///
/// Chroma covers the same area as luma with half the samples each way, rounded up. Most JPEGs
/// hold no more, so every format gives the same planes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Planes {
    /// Luma.
    pub y: Plane,
    /// Blue difference, 128 for grey.
    pub cb: Plane,
    /// Red difference, 128 for grey.
    pub cr: Plane,
}

impl Planes {
    /// The planes of a picture, at its size.
    pub fn of(picture: &Picture) -> Self {
        let [y, cb, cr] = ycbcr::split(picture);
        let halve = |full| resample::plane(&full, y.width.div_ceil(2), y.height.div_ceil(2));
        Self { cb: halve(cb), cr: halve(cr), y }
    }

    /// The picture in RGB, at the size of its luma.
    pub fn to_picture(&self) -> Picture {
        self.to_picture_sized(self.y.width as u32, self.y.height as u32)
    }

    /// The picture in RGB, stretched to a size of at least one pixel.
    pub fn to_picture_sized(&self, width: u32, height: u32) -> Picture {
        let resize = |plane| resample::plane(plane, width as usize, height as usize);
        ycbcr::join(&resize(&self.y), &resize(&self.cb), &resize(&self.cr))
    }
}
