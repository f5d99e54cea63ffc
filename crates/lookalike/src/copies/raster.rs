//! One channel in floating point, and the filter that resamples it.
//!
//! Coordinates are continuous: sample `i` covers `i..i + 1`.

use std::ops::Range;

use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;

/// Rows of samples.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Raster {
    pub width: usize,
    pub height: usize,
    pub samples: Vec<f32>,
}

/// How to resample along one axis.
#[derive(Clone, Debug)]
pub(super) struct Axis {
    /// The stretch of the input that the output covers.
    pub span: Range<f32>,
    /// The samples of the output.
    pub count: usize,
}

impl Raster {
    /// Resamples rows of `width` samples through a tent filter as wide as two output samples.
    pub fn resampled<T: Copy + Into<f32>>(rows: &[T], width: usize, x: &Axis, y: &Axis) -> Self {
        let level = lookalike_simd::level();
        let columns = dispatch!(level, simd => blend_rows(simd, rows, width, y)).transposed();
        dispatch!(level, simd => blend_rows(simd, &columns.samples, columns.width, x)).transposed()
    }

    pub fn transposed(&self) -> Self {
        let mut samples = Vec::with_capacity(self.samples.len());
        for x in 0..self.width {
            samples.extend(self.samples.chunks_exact(self.width).map(|row| row[x]));
        }
        Self { width: self.height, height: self.width, samples }
    }
}

/// No multiply is fused with an add, so every processor gives the same bits.
#[simd]
fn blend_rows<S: Simd, T: Copy + Into<f32>>(_: S, rows: &[T], width: usize, axis: &Axis) -> Raster {
    let step = (axis.span.end - axis.span.start) / axis.count as f32;
    let reach = step.max(1.0);
    let first = axis.span.start.max(0.0) as usize;
    let last = (axis.span.end.ceil() as usize).clamp(1, rows.len() / width) - 1;
    let mut samples = vec![0.0; width * axis.count];
    for (at, sums) in samples.chunks_exact_mut(width).enumerate() {
        let centre = axis.span.start + (at as f32 + 0.5) * step - 0.5;
        let centre = centre.min(last as f32).max(first.min(last) as f32);
        let taps = ((centre - reach + 1.0) as usize).max(first.min(last))
            ..((centre + reach) as usize).min(last) + 1;
        let weight = |tap: usize| (reach - (tap as f32 - centre).abs()).max(0.0);
        let scale = taps.clone().map(weight).sum::<f32>().recip();
        for tap in taps {
            let weight = weight(tap) * scale;
            for (sum, &sample) in sums.iter_mut().zip(&rows[tap * width..][..width]) {
                *sum += weight * sample.into();
            }
        }
    }
    Raster { width, height: axis.count, samples }
}
