//! A feature map in 16-bit integers, which x86 multiplies twice as fast as floats.

use fearless_simd::{f32x16, i32x16, prelude::*};
use fearless_simd_macros::simd;

use super::{LANES, Lanes, scratch};

/// No quantized activation is larger in magnitude. Weights are scaled so that no sum of products
/// with such activations leaves 32 bits.
pub const ACTIVATION_LIMIT: i32 = (1 << 14) - 1;

/// Adding this to a small float rounds it, and leaves the integer in the low bits of the sum.
pub const ROUNDER: f32 = (3 << 22) as f32;

/// Two neighbouring channels, as the halves of one word.
pub type Pair = i32;

/// A feature map with each pixel's channels side by side, scaled to its own largest value.
#[derive(Default)]
pub struct Quantized {
    values: Vec<[Pair; LANES / 2]>,
    groups: usize,
    /// What one unit stands for.
    pub step: f32,
}

impl Quantized {
    /// Takes a map of `pixels` pixels. `gates`, none of them negative, multiply its channels.
    #[simd]
    pub fn fill<S: Simd>(
        &mut self,
        simd: S,
        map: &[Lanes],
        pixels: usize,
        gates: Option<&[Lanes]>,
    ) {
        let gate = |group: usize| gates.map_or(Lanes([1.0; LANES]), |gates| gates[group]);
        let mut peaks = f32x16::splat(simd, 1e-6);
        for (group, values) in map.chunks_exact(pixels).enumerate() {
            let mut peak = f32x16::splat(simd, 0.0);
            for value in values {
                peak = peak.max(value.load(simd).abs());
            }
            peaks = peaks.max(peak * gate(group).load(simd));
        }
        self.step = peaks.reduce_max() / ACTIVATION_LIMIT as f32;
        self.groups = map.len() / pixels;

        let rows = scratch(&mut self.values, map.len());
        for (group, values) in map.chunks_exact(pixels).enumerate() {
            let scale = gate(group).load(simd) * self.step.recip();
            for (value, row) in values.iter().zip(rows.chunks_exact_mut(self.groups)) {
                let rounded: i32x16<S> = value.load(simd).mul_add(scale, ROUNDER).bitcast();
                let (low, high) = (rounded - ROUNDER.to_bits().cast_signed()).split();
                row[group] = bytemuck::cast(low.saturating_narrow(high).to_array());
            }
        }
    }

    /// The channels of `N` pixels, from `first` on.
    #[inline(always)]
    pub fn pixels<const N: usize>(&self, first: usize) -> [&[Pair]; N] {
        let mut pixels: [&[Pair]; N] = [&[]; N];
        let mut rest = &self.values[first * self.groups..];
        for pixel in &mut pixels {
            let row;
            (row, rest) = rest.split_at(self.groups);
            *pixel = row.as_flattened();
        }
        pixels
    }
}
