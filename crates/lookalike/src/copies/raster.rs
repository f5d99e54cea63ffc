//! One channel in floating point, and the filters that work on it.
//!
//! Coordinates are continuous: sample `i` covers `i..i + 1`.

use fearless_simd::dispatch;
use lookalike_picture::Plane;

use super::alignment::{Alignment, Rectangle};
use super::filters::{Axis, blend_rows, filter_across, filter_down, warp};

/// Rows of samples.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Raster {
    pub width: usize,
    pub height: usize,
    pub samples: Vec<f32>,
}

impl Raster {
    /// A part of a plane, in its pixels, through a tent filter as wide as two output samples.
    pub fn of(plane: &Plane, part: Rectangle, width: usize, height: usize) -> Self {
        resample(&plane.samples, plane.width, part, width, height)
    }

    pub fn resized(&self, width: usize, height: usize) -> Self {
        let whole = Rectangle::sized(self.width as f32, self.height as f32);
        resample(&self.samples, self.width, whole, width, height)
    }

    pub fn transposed(&self) -> Self {
        let Self { width, height, .. } = *self;
        let mut samples = vec![0.0; self.samples.len()];
        // Four rows at a time, so that each store is a whole vector.
        let bands = self.samples.chunks_exact(4 * width);
        let (rest, done) = (bands.remainder(), height / 4 * 4);
        for (band, rows) in bands.enumerate() {
            let rows: [&[f32]; 4] = std::array::from_fn(|row| &rows[row * width..][..width]);
            for (x, column) in (0..width).zip(samples.chunks_exact_mut(height)) {
                column[4 * band..][..4]
                    .copy_from_slice(&[rows[0][x], rows[1][x], rows[2][x], rows[3][x]]);
            }
        }
        for (at, &sample) in rest.iter().enumerate() {
            samples[at % width * height + done + at / width] = sample;
        }
        Self { width: height, height: width, samples }
    }

    pub fn map(&self, change: impl Fn(f32) -> f32) -> Self {
        Self { samples: self.samples.iter().map(|&sample| change(sample)).collect(), ..*self }
    }

    pub fn zip(&self, other: &Self, join: impl Fn(f32, f32) -> f32) -> Self {
        let pairs = self.samples.iter().zip(&other.samples);
        Self { samples: pairs.map(|(&a, &b)| join(a, b)).collect(), ..*self }
    }

    pub fn times(&self, other: &Self) -> Self {
        self.zip(other, |a, b| a * b)
    }

    /// Sums in eight lanes on every processor, so the result is the same on all.
    pub fn sum(&self) -> f32 {
        let (chunks, rest) = self.samples.as_chunks::<8>();
        let add = |sums: [f32; 8], chunk: &[f32; 8]| std::array::from_fn(|at| sums[at] + chunk[at]);
        chunks.iter().fold([0.0; 8], add).iter().chain(rest).sum()
    }

    pub fn mean(&self) -> f32 {
        self.sum() / self.samples.len() as f32
    }

    pub fn weighted_mean(&self, weights: &Self) -> f32 {
        self.times(weights).sum() / weights.sum().max(f32::EPSILON)
    }

    /// Filters both ways by 1 2 1, with the taps `step` apart.
    pub fn blurred(&self, step: usize) -> Self {
        let taps = [0.25, 0.5, 0.25];
        dispatch!(lookalike_simd::level(), simd => {
            filter_down(simd, &filter_across(simd, self, step, taps), step, taps)
        })
    }

    /// Filters by three taps that have these variances, across and down.
    pub fn blurred_by(&self, variances: [f32; 2]) -> Self {
        let [across, down] =
            variances.map(|variance| [variance / 2.0, 1.0 - variance, variance / 2.0]);
        dispatch!(lookalike_simd::level(), simd => {
            filter_down(simd, &filter_across(simd, self, 1, across), 1, down)
        })
    }

    /// The mean around each sample, over about five samples each way.
    pub fn local_mean(&self) -> Self {
        self.blurred(1).blurred(2)
    }

    /// Central differences across and down.
    pub fn gradients(&self) -> [Self; 2] {
        let taps = [-0.5, 0.0, 0.5];
        dispatch!(lookalike_simd::level(), simd => {
            [filter_across(simd, self, 1, taps), filter_down(simd, self, 1, taps)]
        })
    }

    /// The lengths of gradients.
    pub fn slopes([across, down]: &[Self; 2]) -> Self {
        across.zip(down, |x, y| (x * x + y * y).sqrt())
    }

    /// This raster as seen on another grid, and 1 where the grid lies `margin` samples inside it.
    /// The grid's width is a multiple of 8.
    pub fn warped(&self, grid: &Self, to_self: Alignment, margin: f32) -> (Self, Self) {
        let unit = |of: &Self| Alignment::onto(Rectangle::sized(of.width as f32, of.height as f32));
        let to_self = unit(grid).inverse().then(to_self).then(unit(self));
        dispatch!(lookalike_simd::level(), simd => warp(simd, self, grid, to_self, margin))
    }
}

fn resample<T: Copy + Into<f32>>(
    rows: &[T],
    stride: usize,
    part: Rectangle,
    width: usize,
    height: usize,
) -> Raster {
    let x = Axis { span: part.left..part.right, count: width };
    let y = Axis { span: part.top..part.bottom, count: height };
    let level = lookalike_simd::level();
    let columns = dispatch!(level, simd => blend_rows(simd, rows, stride, &y)).transposed();
    dispatch!(level, simd => blend_rows(simd, &columns.samples, columns.width, &x)).transposed()
}
