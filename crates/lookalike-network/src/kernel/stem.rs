//! The first layer: a 3x3 convolution of stride 2 on the picture itself.

use fearless_simd::{i32x16, prelude::*};
use fearless_simd_macros::simd;

use super::quantized::Pair;
use super::{Activation, Filters, Padded, Pointwise, TILE};
use crate::SIDE;

/// The channel means and deviations that the network was trained with, for samples from 0 to 1.
const MEAN: [f32; 3] = [0.485, 0.456, 0.406];
const DEVIATION: [f32; 3] = [0.229, 0.224, 0.225];

/// Units to one level of a byte, so that the mean is subtracted to a fraction of a level.
const UNITS: i16 = 64;

/// The pairs under one filter row: three RGB pixels, and one more sample whose weight is zero.
const WINDOW: usize = 5;
/// The pairs from one output's window to the next: two RGB pixels.
const ADVANCE: usize = 3;
/// The pairs in a row of the picture, after one pixel of padding.
const ROW: usize = (SIDE / 2 - 1) * ADVANCE + WINDOW;

/// As a matrix product over the three rows of a window.
pub struct Stem(Pointwise);

impl Stem {
    pub fn new(filters: &Filters) -> Self {
        let mut weights = vec![0.0; filters.biases.len() * 3 * WINDOW * 2];
        for (packed, row) in weights.chunks_exact_mut(3 * WINDOW * 2).zip(filters.rows()) {
            for (at, weight) in row.iter().enumerate() {
                let (color, y, x) = (at / 9, at / 3 % 3, at % 3);
                packed[y * WINDOW * 2 + x * 3 + color] = weight / DEVIATION[color];
            }
        }
        Self(Pointwise::new(&Filters { weights, biases: filters.biases.clone() }))
    }

    #[simd]
    pub fn run<S: Simd>(&self, simd: S, rgb: &[u8], output: &mut Padded) {
        let means = [MEAN.map(|mean| (mean * 255.0 * f32::from(UNITS)).round() as i16); SIDE];
        let mut rows: [[Pair; ROW]; 3] = [[0; ROW]; 3];
        for (y, lines) in rgb.chunks_exact(2 * 3 * SIDE).enumerate() {
            rows[0] = rows[2];
            for (row, line) in rows[1..].iter_mut().zip(lines.chunks_exact(3 * SIDE)) {
                let samples = &mut bytemuck::cast_slice_mut::<Pair, i16>(row)[3..];
                for ((sample, &byte), mean) in
                    samples.iter_mut().zip(line).zip(means.as_flattened())
                {
                    *sample = i16::from(byte) * UNITS - mean;
                }
            }
            for (x, tile) in output.row(y).iter_mut().enumerate() {
                let mut sums = [i32x16::splat(simd, 0); TILE];
                for (dy, row) in rows.iter().enumerate() {
                    let row = &row[x * TILE * ADVANCE..][..(TILE - 1) * ADVANCE + WINDOW];
                    let windows = std::array::from_fn(|at| &row[at * ADVANCE..]);
                    self.0.accumulate(simd, 0, dy * WINDOW..(dy + 1) * WINDOW, windows, &mut sums);
                }
                let step = 1.0 / (255.0 * f32::from(UNITS));
                Activation::HardSwish.store(self.0.finish(simd, 0, sums, step), tile);
            }
        }
    }
}
