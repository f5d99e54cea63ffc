//! 1x1 convolutions: matrix products in 16-bit integers, and three quarters of the arithmetic.

use std::ops::Range;

use fearless_simd::{f32x16, i16x32, i32x16, prelude::*};

use super::quantized::{ACTIVATION_LIMIT, Pair, ROUNDER};
use super::{Filters, LANES, Lanes, Quantized};

/// The weights of two input channels, for each output channel of a group.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct WeightPairs([[i16; 2]; LANES]);

pub struct Pointwise {
    /// By output group, then by pair of input channels.
    weights: Vec<WeightPairs>,
    pairs: usize,
    /// What one unit of each output channel's weights stands for.
    steps: Vec<Lanes>,
    biases: Vec<Lanes>,
}

impl Pointwise {
    /// The number of input channels must be even.
    pub fn new(filters: &Filters) -> Self {
        let biases = Lanes::groups(&filters.biases);
        let pairs = filters.weights.len() / filters.biases.len() / 2;
        let mut weights = vec![WeightPairs::default(); biases.len() * pairs];
        let mut steps = Vec::new();
        for (channel, row) in filters.rows().enumerate() {
            let scale = weight_scale(row);
            steps.push(scale.recip());
            let group = &mut weights[channel / LANES * pairs..];
            for (packed, pair) in group.iter_mut().zip(row.as_chunks::<2>().0) {
                packed.0[channel % LANES] = pair.map(|weight| round(weight * scale));
            }
        }
        Self { weights, pairs, steps: Lanes::groups(&steps), biases }
    }

    /// Output groups.
    pub fn groups(&self) -> usize {
        self.biases.len()
    }

    /// One output group at `N` pixels, from `first` on.
    #[inline(always)]
    pub fn tile<S: Simd, const N: usize>(
        &self,
        simd: S,
        input: &Quantized,
        group: usize,
        first: usize,
    ) -> [f32x16<S>; N] {
        let mut sums = [i32x16::splat(simd, 0); N];
        self.accumulate(simd, group, 0..self.pairs, input.pixels(first), &mut sums);
        self.finish(simd, group, sums, input.step)
    }

    /// Adds the products of some of a group's weights with the first pairs of each pixel.
    #[inline(always)]
    pub(super) fn accumulate<S: Simd, const N: usize>(
        &self,
        simd: S,
        group: usize,
        pairs: Range<usize>,
        mut pixels: [&[Pair]; N],
        sums: &mut [i32x16<S>; N],
    ) {
        let weights = &self.weights[group * self.pairs..][pairs];
        for pixel in &mut pixels {
            *pixel = &pixel[..weights.len()];
        }
        // One index into slices of one length lets the compiler drop the bounds checks.
        for pair in 0..weights.len() {
            let weights = i16x32::from_slice(simd, weights[pair].0.as_flattened());
            for at in 0..N {
                let inputs: i16x32<S> = i32x16::splat(simd, pixels[at][pair]).bitcast();
                sums[at] += weights.pairwise_dot_product(inputs);
            }
        }
    }

    /// Turns sums into floats and adds the biases. `step` is what a unit of the input stood for.
    #[inline(always)]
    pub(super) fn finish<S: Simd, const N: usize>(
        &self,
        simd: S,
        group: usize,
        sums: [i32x16<S>; N],
        step: f32,
    ) -> [f32x16<S>; N] {
        let steps = self.steps[group].load(simd) * step;
        let mut tile = [self.biases[group].load(simd); N];
        for at in 0..N {
            tile[at] = sums[at].to_float::<f32x16<S>>().mul_add(steps, tile[at]);
        }
        tile
    }
}

/// The largest factor at which each weight fits 16 bits and no input can overflow the sum.
///
/// Both reductions are over integers, because the compiler may not vectorize those over floats.
fn weight_scale(row: &[f32]) -> f32 {
    let peak = row.iter().map(|weight| weight.abs().to_bits().cast_signed()).fold(0, i32::max);
    let fitting = f32::from(i16::MAX) / f32::from_bits(peak.cast_unsigned()).max(1e-12);
    let total: i32 = row.iter().map(|weight| i32::from(round(weight.abs() * fitting))).sum();
    // Each of the two roundings may add half a unit a weight.
    let allowed = i32::MAX / ACTIVATION_LIMIT - row.len() as i32;
    fitting * (allowed as f32 / total as f32).min(1.0)
}

fn round(value: f32) -> i16 {
    (value + ROUNDER).to_bits() as i16
}
