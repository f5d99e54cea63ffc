//! The last step of `look` and `subject`: from many features to 128 signed bytes.
//!
//! Sums are taken in integers, and floats only pass through operations that IEEE 754 fixes, so
//! the same features give the same bytes on every machine.

use fearless_simd::{Level, dispatch, i8x32, i16x16, i32x8, prelude::*};
use fearless_simd_macros::simd;

/// The bytes in a vector.
pub const DIMENSIONS: usize = 128;

/// The Euclidean length of every vector, so a cosine is a dot product over `LENGTH²`.
pub const LENGTH: i32 = 384;

/// Starts a model file; the last byte is the format's version.
const MAGIC: &[u8; 8] = b"LKPROJ\0\x01";

/// Features are rounded to this range: with at most [`MAX_FEATURES`], sums fit in 31 bits.
const FEATURE_RANGE: f32 = 2047.0;
const MAX_FEATURES: usize = 8192;

/// The features that the kernel takes in one step.
const STEP: usize = 32;

/// A fitted linear map, used in place from the bytes of its file.
///
/// After [`MAGIC`] the file holds, for `n` features: `n` means, `n` feature scales and 128 output
/// scales as little-endian `f32`, then 128 rows of `n` weights as `i8`.
#[derive(Clone, Copy, Debug)]
pub struct Projection<'a> {
    means: &'a [[u8; 4]],
    feature_scales: &'a [[u8; 4]],
    output_scales: &'a [[u8; 4]],
    weights: &'a [u8],
}

impl<'a> Projection<'a> {
    /// Views a model file.
    ///
    /// # Panics
    /// If [`Projection::encode`] did not write it. For a constant, the build fails instead.
    pub const fn new(file: &'a [u8]) -> Self {
        let (magic, rest) = file.split_first_chunk().expect("a model file");
        assert!(u64::from_le_bytes(*magic) == u64::from_le_bytes(*MAGIC), "a model file");
        let (features, per_feature) = (rest.len() - 4 * DIMENSIONS, 8 + DIMENSIONS);
        assert!(features % (per_feature * STEP) == 0, "a whole model file");
        let (means, rest) = rest.split_at(4 * (features / per_feature));
        let (feature_scales, rest) = rest.split_at(means.len());
        let (output_scales, weights) = rest.split_at(4 * DIMENSIONS);
        Self {
            means: means.as_chunks().0,
            feature_scales: feature_scales.as_chunks().0,
            output_scales: output_scales.as_chunks().0,
            weights,
        }
    }

    /// The file of the map `x -> matrix (x - means)`; `matrix` is 128 rows, one after another.
    ///
    /// # Panics
    /// If the sizes disagree, or there are more than 8,192 features.
    pub fn encode(means: &[f32], matrix: &[f32]) -> Vec<u8> {
        let features = means.len();
        assert!(features <= MAX_FEATURES && matrix.len() == features * DIMENSIONS);
        let rows = || matrix.chunks(features);
        let feature_scales: Vec<f32> =
            (0..features).map(|at| largest(rows().map(|row| row[at]))).collect();
        let scaled = |row: &[f32]| -> Vec<f32> {
            row.iter().zip(&feature_scales).map(|(weight, scale)| weight / scale).collect()
        };
        let output_scales: Vec<f32> = rows().map(|row| largest(scaled(row))).collect();

        let padding = || std::iter::repeat_n(0.0, features.next_multiple_of(STEP) - features);
        let mut file = MAGIC.to_vec();
        for values in [means, &feature_scales] {
            file.extend(values.iter().copied().chain(padding()).flat_map(f32::to_le_bytes));
        }
        file.extend(output_scales.iter().flat_map(|scale| scale.to_le_bytes()));
        for (row, scale) in rows().zip(&output_scales) {
            let weights = scaled(row).into_iter().chain(padding());
            file.extend(weights.map(|weight| (weight / scale * 127.0).round() as i8 as u8));
        }
        file
    }

    /// The vector of these features, of length [`LENGTH`].
    ///
    /// # Panics
    /// If the model was fitted to another number of features.
    pub fn project(&self, features: &[f32]) -> [i8; DIMENSIONS] {
        assert_eq!(features.len().next_multiple_of(STEP), self.means.len(), "refit the model");
        quantize(self.apply(lookalike_simd::level(), features))
    }

    /// The map's result, up to a positive factor.
    fn apply(&self, level: Level, features: &[f32]) -> [f32; DIMENSIONS] {
        dispatch!(level, simd => apply(simd, self, features))
    }
}

#[simd]
fn apply<S: Simd>(simd: S, model: &Projection, features: &[f32]) -> [f32; DIMENSIONS] {
    let mut centred = vec![0.0; model.means.len()];
    let fitted = model.means.iter().zip(model.feature_scales);
    for ((centred, feature), (mean, scale)) in centred.iter_mut().zip(features).zip(fitted) {
        *centred = (feature - f32::from_le_bytes(*mean)) * f32::from_le_bytes(*scale);
    }
    let factor = FEATURE_RANGE / largest(centred.iter().copied());
    let mut rounded = vec![0; centred.len()];
    for (rounded, centred) in rounded.iter_mut().zip(&centred) {
        *rounded = round(centred * factor);
    }

    // Four rows at a time share each load of the features.
    let steps = rounded.as_chunks::<STEP>().0;
    let weights = bytemuck::cast_slice::<u8, i8>(model.weights).as_chunks::<STEP>().0;
    let mut outputs = [0.0; DIMENSIONS];
    for (outputs, rows) in outputs.chunks_mut(4).zip(weights.chunks(4 * steps.len())) {
        let rows: [_; 4] = std::array::from_fn(|row| &rows[row * steps.len()..][..steps.len()]);
        let mut sums = [i32x8::splat(simd, 0); 4];
        for (at, step) in steps.iter().enumerate() {
            let low = i16x16::from_slice(simd, &step[..16]);
            let high = i16x16::from_slice(simd, &step[16..]);
            for (sum, row) in sums.iter_mut().zip(rows) {
                let weights = i8x32::from_slice(simd, &row[at]).widen();
                *sum += weights.0.pairwise_dot_product(low) + weights.1.pairwise_dot_product(high);
            }
        }
        for (output, sum) in outputs.iter_mut().zip(sums) {
            *output = sum.reduce_sum() as f32;
        }
    }
    for (output, scale) in outputs.iter_mut().zip(model.output_scales) {
        *output *= f32::from_le_bytes(*scale);
    }
    outputs
}

/// The largest magnitude, or a tiny number that is safe to divide by.
#[inline(always)]
fn largest(values: impl IntoIterator<Item = f32>) -> f32 {
    // Magnitudes order as their bits do, and an integer maximum vectorises.
    let bits = values.into_iter().map(|value| value.abs().to_bits());
    f32::from_bits(bits.fold(1e-20_f32.to_bits(), u32::max))
}

/// The nearest integer. Unlike `as`, which saturates, this vectorises: after adding 1.5 x 2^23,
/// the integer stands in the low bits of the mantissa.
#[inline(always)]
fn round(value: f32) -> i16 {
    (value + 12_582_912.0).to_bits() as i16
}

/// The bytes of length [`LENGTH`] that point most nearly in `direction`.
///
/// The squared length is never above `LENGTH²` and within a few units of it, so no stored vector
/// is nearer to a query than its own copy. No direction at all gives the diagonal.
pub fn quantize(direction: [f32; DIMENSIONS]) -> [i8; DIMENSIONS] {
    // The floor keeps room to reach the length when a few values are cut off at 127.
    let top = largest(direction);
    let mut sizes = direction.map(|value| (value.abs() / top).max(1e-4));
    loop {
        let free = sizes.iter().filter(|&&size| size < 127.0);
        let (count, squares) = free.fold((0, 0.0), |(n, sum), size| (n + 1, sum + size * size));
        let wanted = LENGTH * LENGTH - (DIMENSIONS as i32 - count) * 127 * 127;
        let factor = (wanted as f32 / squares).sqrt();
        let mut cut = false;
        for size in sizes.iter_mut().filter(|size| **size < 127.0) {
            *size = (*size * factor).min(127.0);
            cut |= *size == 127.0;
        }
        if !cut {
            break;
        }
    }

    // Round down, then up again while the length allows, the nearest to their next integer first.
    let mut bytes = sizes.map(|size| size as i32);
    let mut spare = LENGTH * LENGTH - bytes.iter().map(|byte| byte * byte).sum::<i32>();
    let mut order: [u32; DIMENSIONS] = std::array::from_fn(|at| {
        (((sizes[at] - bytes[at] as f32) * 65536.0) as u32) << 8 | at as u32
    });
    order.sort_unstable();
    for at in order.iter().rev().map(|key| (key & 0xff) as usize) {
        let cost = 2 * bytes[at] + 1;
        if cost <= spare && bytes[at] < 127 {
            bytes[at] += 1;
            spare -= cost;
        }
    }
    std::array::from_fn(|at| if direction[at] < 0.0 { -bytes[at] } else { bytes[at] } as i8)
}

#[cfg(test)]
mod tests;
