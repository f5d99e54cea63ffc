//! Short vectors that propose copies, whatever their tone.
//!
//! A signature is the lowest 4x4 cosine coefficients of four maps of a thumbnail's edges: their
//! direction as (cos t, sin t), and their slant as (cos 2t, sin 2t). Edges pooled so coarsely bear a
//! shift of a tenth of the picture, so a few windows of a picture stand for all of its crops.

use std::f32::consts::PI;
use std::ops::Range;
use std::sync::LazyLock;

use fearless_simd::{dispatch, f32x16, i32x16, prelude::*};
use fearless_simd_macros::simd;

use super::alignment::{Orientation, Rectangle};
use super::fingerprint::SIDE;
use super::raster::Raster;

const ORDERS: usize = 4;
const MAPS: usize = 4;
/// The bytes of a signature.
pub(super) const LENGTH: usize = ORDERS * ORDERS * MAPS;
/// The Euclidean length of a signature.
const NORM: f32 = 200.0;

/// The stretches of an axis that windows are made of.
const SPANS: [(f32, f32); 9] = [
    (0.0, 1.0),
    (0.02, 0.89),
    (0.11, 0.98),
    (0.025, 0.755),
    (0.135, 0.865),
    (0.245, 0.975),
    (0.04, 0.61),
    (0.215, 0.785),
    (0.39, 0.96),
];

/// The windows, as places in [`SPANS`] across and down. The first is the whole picture.
#[rustfmt::skip]
const WINDOWS: [(usize, usize); 26] = [
    (0, 0), (3, 0), (4, 0), (5, 0), (6, 0), (7, 0), (8, 0),
    (1, 1), (2, 1), (1, 2), (2, 2),
    (0, 3), (3, 3), (4, 3), (5, 3), (0, 4), (3, 4), (4, 4), (5, 4), (0, 5), (3, 5), (4, 5), (5, 5),
    (0, 6), (0, 7), (0, 8),
];

/// The part of a thumbnail that a window covers.
pub(super) fn window(number: usize) -> Rectangle {
    let ((left, right), (top, bottom)) = (SPANS[WINDOWS[number].0], SPANS[WINDOWS[number].1]);
    Rectangle { left, top, right, bottom }
}

/// Coefficients by order across, order down and map.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Signature(pub [i8; LENGTH]);

impl Signature {
    pub fn of_whole(grey: &Raster) -> Self {
        dispatch!(lookalike_simd::level(), simd => describe(simd, grey, &WINDOWS[..1]))[0]
    }

    pub fn of_windows(grey: &Raster) -> Vec<Self> {
        dispatch!(lookalike_simd::level(), simd => describe(simd, grey, &WINDOWS))
    }

    /// The cosine that a dot product of signatures stands for.
    pub fn cosine(dot: i32) -> f32 {
        dot as f32 / (NORM * NORM)
    }

    pub fn dot(&self, other: &Self) -> i32 {
        self.0.iter().zip(other.0).map(|(&a, b)| i32::from(a) * i32::from(b)).sum()
    }

    /// The signature of the picture in another orientation: the same numbers, moved and negated.
    pub fn oriented(&self, to: Orientation) -> Self {
        const MOVES: [[[i8; LENGTH]; 2]; 8] = moves();
        let row =
            usize::from(to.flip_x) + 2 * usize::from(to.flip_y) + 4 * usize::from(to.transpose);
        let [places, signs] = &MOVES[row];
        Self(std::array::from_fn(|at| self.0[places[at] as usize % LENGTH] * signs[at]))
    }

    /// The orientations to store or ask in, the likeliest first.
    ///
    /// A picture and its turned or mirrored copy look alike when each has its first three
    /// coefficients positive. Those within `doubt` of 0 may have the other sign in the copy.
    pub fn likely_orientations(&self, doubt: i32) -> impl Iterator<Item = Orientation> + use<> {
        let [x, y, slant] = [0, 1, 2].map(|at| i32::from(self.0[at]));
        let shortfall = |to: Orientation| {
            let (x, y) = if to.transpose { (y, x) } else { (x, y) };
            let short =
                |value: i32, negated: bool| if negated { value.max(0) } else { -value.min(0) };
            short(x, to.flip_x) + short(y, to.flip_y) + short(slant, to.transpose)
        };
        let mut all = Orientation::ALL.map(|to| (shortfall(to), to));
        all.sort_by_key(|entry| entry.0);
        all.into_iter().take(4).take_while(move |entry| entry.0 <= doubt).map(|entry| entry.1)
    }
}

/// For each orientation, the place that each coefficient comes from, and its sign.
const fn moves() -> [[[i8; LENGTH]; 2]; 8] {
    let mut table = [[[0; LENGTH]; 2]; 8];
    let mut entry = 0;
    while entry < 8 * LENGTH {
        let (bits, at) = (entry / LENGTH, entry % LENGTH);
        let (across, down, map) = (at / (ORDERS * MAPS), at / MAPS % ORDERS, at % MAPS);
        let mut negations = (bits & 1) * (across + [1, 0, 0, 1][map]);
        negations += (bits >> 1 & 1) * (down + [0, 1, 0, 1][map]) + (bits >> 2) * [0, 0, 1, 0][map];
        let transposed = (down * ORDERS + across) * MAPS + [1, 0, 2, 3][map];
        table[bits][0][at] = if bits > 3 { transposed } else { at } as i8;
        table[bits][1][at] = if negations % 2 == 0 { 1 } else { -1 };
        entry += 1;
    }
    table
}

/// Cosines over a span, tapered so that what a crop or a tilt does at the rim counts little.
struct Basis {
    samples: Range<usize>,
    weights: [[f32; ORDERS]; SIDE],
}

static BASES: LazyLock<[Basis; SPANS.len()]> = LazyLock::new(|| {
    SPANS.map(|(start, end)| {
        let value = |order: usize, at: f32| {
            let t = (at / SIDE as f32 - start) / (end - start);
            let taper = if (0.0..1.0).contains(&t) { (PI * t).sin().abs().sqrt() } else { 0.0 };
            taper * (PI * order as f32 * t).cos() * (1.0 + order as f32).powf(0.3)
        };
        let over_sample = |order, sample: usize| {
            (0..8).map(|part| value(order, sample as f32 + (part as f32 + 0.5) / 8.0)).sum()
        };
        Basis {
            samples: (start * SIDE as f32) as usize..(end * SIDE as f32).ceil() as usize,
            weights: std::array::from_fn(|at| std::array::from_fn(|order| over_sample(order, at))),
        }
    })
});

#[simd]
pub(super) fn describe<S: Simd>(
    simd: S,
    grey: &Raster,
    windows: &[(usize, usize)],
) -> Vec<Signature> {
    let maps = edge_maps(simd, grey);
    let (maps, bases) = (maps.as_flattened().as_chunks::<16>().0, &*BASES);
    let mut signatures = Vec::with_capacity(windows.len());
    let mut columns = [[0.0; ORDERS * MAPS]; SIDE];
    for band in windows.chunk_by(|a, b| a.1 == b.1) {
        for (at, four_columns) in columns.as_chunks_mut::<4>().0.iter_mut().enumerate() {
            let sums = project(simd, &bases[band[0].1], &maps[at..], SIDE / 4);
            for (order, sums) in sums.iter().enumerate() {
                for (column, sums) in four_columns.iter_mut().zip(sums.as_chunks::<MAPS>().0) {
                    column[order * MAPS..][..MAPS].copy_from_slice(sums);
                }
            }
        }
        for &(across, _) in band {
            signatures.push(quantize(simd, &project(simd, &bases[across], &columns, 1)));
        }
    }
    signatures
}

/// Strong edges count hardly more than middling ones, so a change of tone changes little.
#[simd]
fn edge_maps<S: Simd>(_: S, grey: &Raster) -> Vec<[f32; MAPS]> {
    let [across, down] = grey.gradients();
    let slopes = across.zip(&down, |x, y| (x * x + y * y).sqrt() + 1e-3);
    let middling = slopes.mean();
    let mut maps = vec![[0.0; MAPS]; SIDE * SIDE];
    let gradients = across.samples.iter().zip(&down.samples).zip(&slopes.samples);
    for (maps, ((x, y), slope)) in maps.iter_mut().zip(gradients) {
        let scale = 1.0 / (slope * (slope + middling));
        *maps =
            [x * slope * scale, y * slope * scale, (x * x - y * y) * scale, 2.0 * x * y * scale];
    }
    maps
}

/// Each order of the basis against every `stride`th row.
#[simd]
fn project<S: Simd>(
    simd: S,
    basis: &Basis,
    rows: &[[f32; 16]],
    stride: usize,
) -> [[f32; 16]; ORDERS] {
    let mut sums = [f32x16::splat(simd, 0.0); ORDERS];
    for at in basis.samples.clone() {
        let row = f32x16::from_slice(simd, &rows[at * stride]);
        for (sum, weight) in sums.iter_mut().zip(basis.weights[at]) {
            *sum += row * weight;
        }
    }
    sums.map(|sum| sum.to_array())
}

#[simd]
fn quantize<S: Simd>(simd: S, coefficients: &[[f32; 16]; ORDERS]) -> Signature {
    let mut rows = [f32x16::splat(simd, 0.0); ORDERS];
    for (row, coefficients) in rows.iter_mut().zip(coefficients) {
        *row = f32x16::from_slice(simd, coefficients);
    }
    // In stripes or lines of text one coefficient outgrows its byte. The others then take its share.
    for _ in 0..12 {
        let squares = rows[0] * rows[0] + rows[1] * rows[1] + rows[2] * rows[2] + rows[3] * rows[3];
        let scale = NORM / (squares.to_array().iter().sum::<f32>() + 1e-9).sqrt();
        let mut largest = f32x16::splat(simd, 0.0);
        for row in &mut rows {
            largest = largest.max((*row * scale).abs());
            *row = (*row * scale).max(-127.0).min(127.0);
        }
        if largest.reduce_max() < 128.0 {
            break;
        }
    }
    let mut bytes = [0; LENGTH];
    for (bytes, row) in bytes.as_chunks_mut::<16>().0.iter_mut().zip(rows) {
        *bytes = row.round_ties_even().to_int::<i32x16<S>>().to_array().map(|value| value as i8);
    }
    Signature(bytes)
}
