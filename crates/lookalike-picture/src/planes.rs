//! The small picture that `look`, `subject` and the search for copies start from.

use crate::Picture;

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
    pub(crate) fn of(picture: &Picture) -> Self {
        let (width, height) = (picture.width(), picture.height());
        let plane = |weights: [f32; 3], offset: f32, step: u32| {
            let samples = picture.pixels().iter().map(|pixel| {
                (0..3).fold(offset + 0.5, |sum, at| sum + weights[at] * f32::from(pixel[at])) as u8
            });
            let full = image::GrayImage::from_vec(width, height, samples.collect()).expect("sized");
            let (width, height) = (width.div_ceil(step), height.div_ceil(step));
            let samples = image::imageops::thumbnail(&full, width, height).into_vec();
            Plane { width: width as usize, height: height as usize, samples }
        };
        Self {
            y: plane([0.299, 0.587, 0.114], 0.0, 1),
            cb: plane([-0.168_736, -0.331_264, 0.5], 128.0, 2),
            cr: plane([0.5, -0.418_688, -0.081_312], 128.0, 2),
        }
    }
}
