//! Depthwise convolutions, one channel group at a time, so that their input never leaves the cache.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::{Activation, Filters, LANES, Lanes, TILE, scratch};

/// One channel group inside a border of zeros.
pub struct Padded<'a> {
    pixels: &'a mut [Lanes],
    side: usize,
    border: usize,
}

impl Padded<'_> {
    /// A row inside the border, in tiles.
    #[inline(always)]
    pub fn row(&mut self, y: usize) -> &mut [[Lanes; TILE]] {
        let start = (y + self.border) * self.stride() + self.border;
        self.pixels[start..][..self.side].as_chunks_mut().0
    }

    #[inline(always)]
    fn stride(&self) -> usize {
        self.side + 2 * self.border
    }
}

pub struct Depthwise {
    /// By group, row and column.
    weights: Vec<Lanes>,
    biases: Vec<Lanes>,
    size: usize,
    pub stride: usize,
}

impl Depthwise {
    /// The filters are 3x3 or 5x5, and the stride is 1 or 2.
    pub fn new(filters: &Filters, stride: usize) -> Self {
        let biases = Lanes::groups(&filters.biases);
        let taps = filters.weights.len() / filters.biases.len();
        let mut weights = vec![Lanes::default(); biases.len() * taps];
        for (channel, row) in filters.rows().enumerate() {
            for (packed, &weight) in weights[channel / LANES * taps..].iter_mut().zip(row) {
                packed.0[channel % LANES] = weight;
            }
        }
        Self { weights, biases, size: taps.isqrt(), stride }
    }

    pub fn groups(&self) -> usize {
        self.biases.len()
    }

    /// Lays out room for an input of this side. The caller writes every row.
    pub fn input<'a>(&self, buffer: &'a mut Vec<Lanes>, side: usize) -> Padded<'a> {
        let border = self.size / 2;
        let stride = side + 2 * border;
        let pixels = scratch(buffer, stride * stride);
        let (top, rest) = pixels.split_at_mut(border * stride + border);
        top.fill(Lanes::default());
        let (rows, bottom) = rest.split_at_mut(side * stride);
        rows.chunks_exact_mut(stride).for_each(|row| row[side..].fill(Lanes::default()));
        bottom.fill(Lanes::default());
        Padded { pixels, side, border }
    }

    #[inline(always)]
    pub fn run<S: Simd>(
        &self,
        simd: S,
        group: usize,
        input: &Padded,
        activation: Activation,
        output: &mut [Lanes],
    ) {
        match (self.size, self.stride) {
            (3, 1) => self.convolve::<S, 3, 1>(simd, group, input, activation, output),
            (3, _) => self.convolve::<S, 3, 2>(simd, group, input, activation, output),
            (_, 1) => self.convolve::<S, 5, 1>(simd, group, input, activation, output),
            (_, _) => self.convolve::<S, 5, 2>(simd, group, input, activation, output),
        }
    }

    #[simd]
    fn convolve<S: Simd, const SIZE: usize, const STRIDE: usize>(
        &self,
        simd: S,
        group: usize,
        input: &Padded,
        activation: Activation,
        output: &mut [Lanes],
    ) {
        let weights = &self.weights.as_chunks::<SIZE>().0[group * SIZE..][..SIZE];
        let bias = self.biases[group].load(simd);
        for (y, row) in output.chunks_exact_mut(input.side / STRIDE).enumerate() {
            let top = y * STRIDE;
            // Filter rows that fall on the border add nothing.
            let first = input.border.saturating_sub(top);
            let end = SIZE.min(input.side + input.border - top);
            for (x, tile) in row.as_chunks_mut::<TILE>().0.iter_mut().enumerate() {
                let mut sums = [bias; TILE];
                for (dy, taps) in (first..end).zip(&weights[first..end]) {
                    let start = (top + dy) * input.stride() + x * TILE * STRIDE;
                    let window = &input.pixels[start..][..(TILE - 1) * STRIDE + SIZE];
                    for dx in 0..SIZE {
                        let weight = taps[dx].load(simd);
                        for at in 0..TILE {
                            sums[at] =
                                window[at * STRIDE + dx].load(simd).mul_add(weight, sums[at]);
                        }
                    }
                }
                activation.store(sums, tile);
            }
        }
    }
}
