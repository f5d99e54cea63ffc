//! The dot product of 128-byte vectors, which `look` and `subject` are compared by.

use fearless_simd::{i8x32, i16x16, i32x8, prelude::*};

use crate::method::projection::DIMENSIONS;

/// A vector widened once, to be multiplied with many.
pub struct Widened<S: Simd>([i16x16<S>; DIMENSIONS / 16]);

impl<S: Simd> Widened<S> {
    /// Widens a vector.
    #[inline(always)]
    pub fn new(simd: S, vector: &[i8; DIMENSIONS]) -> Self {
        let mut wide = [i16x16::splat(simd, 0); DIMENSIONS / 16];
        for (pair, bytes) in wide.as_chunks_mut::<2>().0.iter_mut().zip(vector.as_chunks::<32>().0)
        {
            (pair[0], pair[1]) = i8x32::from_slice(simd, bytes).widen();
        }
        Self(wide)
    }

    /// The dot product with another vector.
    #[inline(always)]
    pub fn dot(&self, simd: S, other: &[i8; DIMENSIONS]) -> i32 {
        let other = Self::new(simd, other);
        let mut sum = i32x8::splat(simd, 0);
        for (&ours, &theirs) in self.0.iter().zip(&other.0) {
            sum += ours.pairwise_dot_product(theirs);
        }
        sum.reduce_sum()
    }
}
