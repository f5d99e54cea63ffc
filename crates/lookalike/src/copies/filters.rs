//! The kernels behind [`Raster`]'s filters. No multiply is fused with an add, so every processor
//! gives the same bits.

use std::ops::Range;

use fearless_simd::{f32x8, i32x8, prelude::*};
use fearless_simd_macros::simd;

use super::alignment::Alignment;
use super::raster::Raster;

/// How to resample along one axis.
pub(super) struct Axis {
    /// The stretch of the input that the output covers.
    pub span: Range<f32>,
    /// The samples of the output.
    pub count: usize,
}

/// Resamples down the columns, through a tent filter as wide as two output rows.
#[simd]
pub(super) fn blend_rows<S: Simd, T: Copy + Into<f32>>(
    _: S,
    rows: &[T],
    width: usize,
    axis: &Axis,
) -> Raster {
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
pub(super) fn filter_across<S: Simd>(_: S, raster: &Raster, step: usize, taps: [f32; 3]) -> Raster {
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
pub(super) fn filter_down<S: Simd>(_: S, raster: &Raster, step: usize, taps: [f32; 3]) -> Raster {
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
pub(super) fn warp<S: Simd>(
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
