//! Which codes are counted where, and how counts become features.

use std::ops::Range;

use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;
use lookalike_picture::Planes;

use super::codes::{BITMAP_BINS, Code, DOWN, RIGHT};
use super::pyramid::{Grid, LANES, Pyramid};

/// A part of the picture: columns in quarters, and rows in thirds.
type Area = (Range<usize>, Range<usize>);

const WHOLE: Area = (0..4, 0..3);
const CENTRE: Area = (1..3, 1..2);
const STEPS: &[Code] = &[Code::Step(RIGHT), Code::Step(DOWN)];

/// The codes that are counted together, their scale and area, and the histogram's weight.
pub(super) const HISTOGRAMS: [(&[Code], usize, Area, f32); 17] = [
    (&[Code::Colour], 1, WHOLE, 1.8),
    (&[Code::ColourContrast], 2, (0..4, 0..1), 0.55),
    (&[Code::ColourContrast], 2, (0..4, 1..2), 0.55),
    (&[Code::ColourContrast], 2, (0..4, 2..3), 0.55),
    (&[Code::Bitmap], 0, WHOLE, 1.0),
    (&[Code::Bitmap], 1, WHOLE, 1.0),
    (&[Code::Bitmap], 1, CENTRE, 1.0),
    (&[Code::Bitmap], 2, WHOLE, 1.0),
    (&[Code::Bitmap], 3, WHOLE, 1.0),
    (&[Code::Cross], 0, WHOLE, 1.0),
    (&[Code::Curvature], 0, WHOLE, 1.0),
    (&[Code::Curvature], 1, WHOLE, 1.0),
    (&[Code::Tint(1)], 2, WHOLE, 0.7),
    (&[Code::Tint(2)], 2, WHOLE, 0.7),
    (STEPS, 1, WHOLE, 1.0),
    (STEPS, 2, WHOLE, 1.0),
    (STEPS, 3, WHOLE, 1.0),
];

/// A power of two above every code, so that counting needs no bounds check.
const CODES: usize = BITMAP_BINS.len();

/// A bin's feature is `log(1 + GAIN x count / mean count)`: that a colour or pattern occurs says
/// more than how much of the picture it fills.
const GAIN: f32 = 6.0;

pub(super) fn features(level: Level, planes: &Planes) -> Vec<f32> {
    dispatch!(level, simd => all_features(simd, planes))
}

#[simd]
fn all_features<S: Simd>(simd: S, planes: &Planes) -> Vec<f32> {
    let pyramid = Pyramid::of(planes);
    let mut features = vec![0.0; HISTOGRAMS.iter().map(|(codes, ..)| codes[0].bins()).sum()];
    let mut rest = &mut features[..];
    let mut counts = [0; CODES];
    for (codes, scale, area, weight) in &HISTOGRAMS {
        let bins = codes[0].bins();
        counts[..bins].fill(0);
        for &code in *codes {
            // The finest scale has pixels to spare.
            let row_step = if *scale == 0 { 2 } else { 1 };
            count(simd, code, pyramid.scale(*scale), area, row_step, &mut counts);
        }
        let gain = GAIN * bins as f32 / counts[..bins].iter().sum::<i32>().max(1) as f32;
        let weight = weight / (bins as f32).sqrt();
        for (feature, &count) in rest.iter_mut().zip(&counts[..bins]) {
            *feature = weight * log2(1.0 + gain * count as f32);
        }
        rest = &mut rest[bins..];
    }
    features
}

/// Counts the neighbourhoods that lie wholly inside the picture.
#[simd]
pub(super) fn count<S: Simd>(
    simd: S,
    code: Code,
    grids: &[Grid],
    area: &Area,
    row_step: usize,
    counts: &mut [i32; CODES],
) {
    let (width, height) = (grids[0].width - 2, grids[0].height - 2);
    let left = width * area.0.start / 4;
    let length = width - width * (4 - area.0.end) / 4 - left;
    let mut codes = vec![[0; LANES]; length.div_ceil(LANES)];
    for row in (height * area.1.start / 3..height * area.1.end / 3).step_by(row_step) {
        let start = row * grids[0].width + left;
        for (step, codes) in codes.iter_mut().enumerate() {
            code.of(simd, grids, start + step * LANES).store_slice(codes);
        }
        let codes = &codes.as_flattened()[..length];
        if code == Code::Bitmap {
            for &code in codes {
                counts[usize::from(BITMAP_BINS[code as usize % CODES]) % CODES] += 1;
            }
        } else {
            for &code in codes {
                counts[code as usize % CODES] += 1;
            }
        }
    }
}

/// Exact at powers of two and straight between them. Unlike a library's logarithm, it vectorises
/// and is the same on every machine.
#[inline(always)]
fn log2(value: f32) -> f32 {
    (value.to_bits() as i32 - 1_f32.to_bits() as i32) as f32 / (1 << 23) as f32
}
