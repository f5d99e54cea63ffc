//! The vector kernels, and the layout that they share.
//!
//! A feature map is a list of channel groups. A group holds 16 channels of every pixel, in raster
//! order, and channels past the last are zero. Kernels work on tiles of 5 pixels of one group:
//! that fills 10 of AVX2's 16 registers, and every map's side is a multiple of 5.

mod depthwise;
mod pointwise;
mod quantized;
mod stem;
#[cfg(test)]
mod tests;

use fearless_simd::{f32x16, prelude::*};

pub use depthwise::{Depthwise, Padded};
pub use pointwise::Pointwise;
pub use quantized::Quantized;
pub use stem::Stem;

/// Channels in a group.
pub const LANES: usize = 16;
/// Pixels in a tile.
pub const TILE: usize = 5;

/// One group's channels at one pixel: a cache line.
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub struct Lanes(pub [f32; LANES]);

impl Lanes {
    /// One value a channel, in groups.
    pub fn groups(values: &[f32]) -> Vec<Self> {
        let mut groups = vec![Self::default(); values.len().div_ceil(LANES)];
        bytemuck::cast_slice_mut(&mut groups)[..values.len()].copy_from_slice(values);
        groups
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> f32x16<S> {
        f32x16::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, value: f32x16<S>) {
        value.store_array(&mut self.0);
    }
}

/// A convolution with its batch norm folded in.
pub struct Filters {
    /// For each output channel, its weights in PyTorch's order: input channel, row, column.
    pub weights: Vec<f32>,
    pub biases: Vec<f32>,
}

impl Filters {
    fn rows(&self) -> std::slice::ChunksExact<'_, f32> {
        self.weights.chunks_exact(self.weights.len() / self.biases.len())
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Activation {
    Relu,
    HardSwish,
}

impl Activation {
    /// Activates a tile and stores it.
    #[inline(always)]
    pub fn store<S: Simd, const N: usize>(self, tile: [f32x16<S>; N], output: &mut [Lanes; N]) {
        match self {
            Self::Relu => {
                for at in 0..N {
                    output[at].store(tile[at].max(0.0));
                }
            }
            Self::HardSwish => {
                for at in 0..N {
                    output[at].store(tile[at] * hard_sigmoid(tile[at]));
                }
            }
        }
    }
}

#[inline(always)]
pub fn hard_sigmoid<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    x.mul_add(1.0 / 6.0, 0.5).max(0.0).min(1.0)
}

/// The mean of a group's pixels.
#[inline(always)]
pub fn mean<S: Simd>(simd: S, group: &[Lanes]) -> Lanes {
    let mut sums = [f32x16::splat(simd, 0.0); TILE];
    for tile in group.as_chunks::<TILE>().0 {
        for at in 0..TILE {
            sums[at] += tile[at].load(simd);
        }
    }
    let [a, b, c, d, e] = sums;
    Lanes(((a + b + c + d + e) * (1.0 / group.len() as f32)).to_array())
}

/// The start of a buffer that only grows. It holds stale values: the caller writes every one.
pub fn scratch<T: bytemuck::Zeroable + Clone>(buffer: &mut Vec<T>, length: usize) -> &mut [T] {
    if buffer.len() < length {
        buffer.resize(length, T::zeroed());
    }
    &mut buffer[..length]
}
