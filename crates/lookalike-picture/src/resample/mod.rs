//! Changes a picture's size: shrinks by area and enlarges by linear interpolation.
//!
//! Rows are mixed with whole vectors. Columns are mixed as the rows of the transposed picture.

mod kernels;
mod taps;

use fearless_simd::dispatch;

use crate::{Picture, Plane, Planes};
use taps::Taps;

/// Rows of samples that may run past the picture, as whole JPEG blocks do.
pub(crate) struct Raster<'a> {
    pub samples: &'a [u8],
    /// Bytes from one row to the next.
    pub stride: usize,
    /// Interleaved channels.
    pub channels: usize,
    /// The picture's width and height in samples. The last sample may lie only partly in it.
    pub extent: [f64; 2],
}

/// The picture at another size.
pub(crate) fn picture(picture: &Picture, width: u32, height: u32) -> Picture {
    let extent = [picture.width(), picture.height()].map(f64::from);
    let stride = picture.width() as usize * 3;
    let raster = Raster { samples: picture.rgb(), stride, channels: 3, extent };
    let rgb = raster.resized(width as usize, height as usize);
    Picture::new(width, height, rgb).expect("the size asked for")
}

/// The picture at another size, in YCbCr.
pub(crate) fn planes(source: &Picture, width: u32, height: u32) -> Planes {
    if (source.width(), source.height()) == (width, height) {
        Planes::of(source)
    } else {
        Planes::of(&picture(source, width, height))
    }
}

/// The plane at another size.
pub(crate) fn plane(plane: &Plane, width: usize, height: usize) -> Plane {
    let extent = [plane.width as f64, plane.height as f64];
    let raster = Raster { samples: &plane.samples, stride: plane.width, channels: 1, extent };
    Plane { width, height, samples: raster.resized(width, height) }
}

/// The rows mixed across at a time, so that their transposes stay in the nearest caches.
const BAND: usize = 64;

impl Raster<'_> {
    /// Rows of `width` pixels, with no padding.
    pub(crate) fn resized(&self, width: usize, height: usize) -> Vec<u8> {
        // Mixing across costs two transposes, so it is done where there are fewer rows.
        if (height as f64) < self.extent[1] {
            let samples = self.with_height(height);
            let extent = [self.extent[0], height as f64];
            let lower = Raster { samples: &samples, stride: self.row_length(), extent, ..*self };
            lower.with_width(width).unwrap_or(samples)
        } else {
            let Some(samples) = self.with_width(width) else { return self.with_height(height) };
            let (stride, extent) = (width * self.channels, [width as f64, self.extent[1]]);
            Raster { samples: &samples, stride, extent, ..*self }.with_height(height)
        }
    }

    fn row_length(&self) -> usize {
        self.extent[0].ceil() as usize * self.channels
    }

    fn with_height(&self, height: usize) -> Vec<u8> {
        let length = self.row_length();
        let mut output = vec![0; height * length];
        let taps = Taps::new(self.extent[1], height);
        dispatch!(lookalike_simd::level(), simd => {
            kernels::mix_rows(simd, self.samples, self.stride, &taps, length, &mut output)
        });
        output
    }

    /// `None` if it has that width already.
    fn with_width(&self, width: usize) -> Option<Vec<u8>> {
        if self.extent[0] == width as f64 {
            return None;
        }
        let (before, after) = (self.row_length(), width * self.channels);
        let mut output = vec![0; self.extent[1].ceil() as usize * after];
        // Chroma is usually doubled or halved, which needs no transposing.
        let ratio = width as f64 / self.extent[0];
        if self.channels == 1 && (ratio == 2.0 || ratio == 0.5) {
            let rows = self.samples.chunks(self.stride).zip(output.chunks_exact_mut(after));
            for (row, output) in rows {
                dispatch!(lookalike_simd::level(), simd => if ratio == 2.0 {
                    kernels::double(simd, &row[..before], output);
                } else {
                    kernels::halve(simd, row, output);
                });
            }
            return Some(output);
        }
        let taps = Taps::new(self.extent[0], width);
        let (mut columns, mut mixed) = (vec![0; before * BAND], vec![0; after * BAND]);
        let pixel = self.channels * BAND;
        for (band, output) in output.chunks_mut(after * BAND).enumerate() {
            let (input, rows) = (&self.samples[band * BAND * self.stride..], output.len() / after);
            dispatch!(lookalike_simd::level(), simd => {
                kernels::transpose(simd, input, self.stride, [before, rows], &mut columns, BAND);
                kernels::mix_rows(simd, &columns, pixel, &taps, pixel, &mut mixed);
                kernels::transpose(simd, &mixed, BAND, [rows, after], output, after);
            });
        }
        Some(output)
    }
}
