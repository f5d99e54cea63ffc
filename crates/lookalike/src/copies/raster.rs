//! One channel in floating point, and the filters that work on it.
//!
//! Coordinates are continuous: sample `i` covers `i..i + 1`.

use std::ops::Range;

use fearless_simd::{dispatch, f32x8, i32x8, prelude::*};
use fearless_simd_macros::simd;
use lookalike_picture::Plane;

use super::alignment::{Alignment, Rectangle};

/// Rows of samples.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Raster {
    pub width: usize,
    pub height: usize,
    pub samples: Vec<f32>,
}

/// How to resample along one axis.
struct Axis {
    /// The stretch of the input that the output covers.
    span: Range<f32>,
    /// The samples of the output.
    count: usize,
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
        let mut samples = Vec::with_capacity(self.samples.len());
        for x in 0..self.width {
            samples.extend(self.samples.chunks_exact(self.width).map(|row| row[x]));
        }
        Self { width: self.height, height: self.width, samples }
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

/// Three taps along rows; the edge sample repeats.
#[simd]
fn filter_across<S: Simd>(_: S, raster: &Raster, step: usize, taps: [f32; 3]) -> Raster {
    let (input, width) = (&raster.samples[..], raster.width);
    let filter = |a: f32, b: f32, c: f32| taps[0] * a + taps[1] * b + taps[2] * c;
    let mut samples = vec![0.0; input.len()];
    if width > 2 * step {
        // One long run over all rows; the samples at their ends are put right below.
        let triples = input.iter().zip(&input[step..]).zip(&input[2 * step..]);
        for (out, ((&a, &b), &c)) in samples[step..].iter_mut().zip(triples) {
            *out = filter(a, b, c);
        }
    }
    for (out, row) in samples.chunks_exact_mut(width).zip(input.chunks_exact(width)) {
        for left in 0..step.min(width) {
            let right = width - 1 - left;
            out[left] = filter(row[0], row[left], row[(left + step).min(width - 1)]);
            out[right] = filter(row[right.saturating_sub(step)], row[right], row[width - 1]);
        }
    }
    Raster { samples, ..*raster }
}

/// Three taps along columns; the edge row repeats.
#[simd]
fn filter_down<S: Simd>(_: S, raster: &Raster, step: usize, taps: [f32; 3]) -> Raster {
    let row = |y: usize| &raster.samples[y.min(raster.height - 1) * raster.width..][..raster.width];
    let mut samples = vec![0.0; raster.samples.len()];
    for (y, out) in samples.chunks_exact_mut(raster.width).enumerate() {
        let triples = row(y.saturating_sub(step)).iter().zip(row(y)).zip(row(y + step));
        for (out, ((a, b), c)) in out.iter_mut().zip(triples) {
            *out = taps[0] * a + taps[1] * b + taps[2] * c;
        }
    }
    Raster { samples, ..*raster }
}

/// Bilinear sampling, in the samples of both rasters. `source` has at least two each way.
#[simd]
fn warp<S: Simd>(
    simd: S,
    source: &Raster,
    grid: &Raster,
    to_source: Alignment,
    margin: f32,
) -> (Raster, Raster) {
    let (last_x, last_y) = ((source.width - 1) as f32, (source.height - 1) as f32);
    let [step_x, step_y, ..] = to_source.0;
    let (mut samples, mut inside) = (vec![0.0; grid.samples.len()], vec![0.0; grid.samples.len()]);
    let rows = samples.chunks_exact_mut(grid.width).zip(inside.chunks_exact_mut(grid.width));
    for (row, (samples, inside)) in rows.enumerate() {
        let [start_x, start_y] = to_source.apply([0.5, row as f32 + 0.5]);
        let chunks = samples.as_chunks_mut::<8>().0.iter_mut().zip(inside.as_chunks_mut::<8>().0);
        for (chunk, (samples, inside)) in chunks.enumerate() {
            let column = f32x8::from_fn(simd, |lane| lane as f32) + (8 * chunk) as f32;
            let (x, y) = (column * step_x + (start_x - 0.5), column * step_y + (start_y - 0.5));
            let depth = x.min(-x + last_x).min(y.min(-y + last_y)) + 0.5;
            let (one, zero) = (f32x8::splat(simd, 1.0), f32x8::splat(simd, 0.0));
            depth.simd_ge(margin).select(one, zero).store_slice(inside);
            let (x, y) = (x.max(0.0).min(last_x - 0.001), y.max(0.0).min(last_y - 0.001));
            let (left, top) = (x.floor(), y.floor());
            let places: i32x8<S> = (top * source.width as f32 + left).to_int();
            let mut corners = [[0.0; 8]; 4];
            for (lane, place) in places.to_array().into_iter().enumerate() {
                let around = &source.samples[place as usize..][..source.width + 2];
                for (corner, at) in corners.iter_mut().zip([0, 1, source.width, source.width + 1]) {
                    corner[lane] = around[at];
                }
            }
            let corner = |at: usize| f32x8::from_slice(simd, &corners[at]);
            let upper = corner(0) + (corner(1) - corner(0)) * (x - left);
            let lower = corner(2) + (corner(3) - corner(2)) * (x - left);
            (upper + (lower - upper) * (y - top)).store_slice(samples);
        }
    }
    (Raster { samples, ..*grid }, Raster { samples: inside, ..*grid })
}
