//! The dot product of 128-byte vectors, which `look` and `subject` are compared by.
#![allow(unsafe_code)]

use fearless_simd::{i8x32, i16x16, i32x8, prelude::*};

use crate::method::projection::{DIMENSIONS, LENGTH};

/// How many rows before its turn a row is asked of the memory.
const AHEAD: usize = 24;
const CACHE_LINE: usize = 64;

/// A vector widened once, to be multiplied with many: its even and its odd values, by turns.
pub struct Widened<S: Simd>([[i16x16<S>; 2]; DIMENSIONS / 32]);

impl<S: Simd> Widened<S> {
    /// Widens a vector.
    #[inline(always)]
    pub fn new(simd: S, vector: &[i8; DIMENSIONS]) -> Self {
        let mut wide = [[i16x16::splat(simd, 0); 2]; DIMENSIONS / 32];
        for (wide, bytes) in wide.iter_mut().zip(vector.as_chunks().0) {
            let pairs: i16x16<S> = i8x32::load_array_ref(simd, bytes).bitcast();
            *wide = [(pairs << 8) >> 8, pairs >> 8];
        }
        Self(wide)
    }

    /// The dot product with another vector.
    #[inline(always)]
    pub fn dot(&self, simd: S, other: &[i8; DIMENSIONS]) -> i32 {
        // A byte in the high half of a word is 256 times its value, and gets there with no shuffle.
        let mut sum = i32x8::splat(simd, 0);
        for (&[even, odd], bytes) in self.0.iter().zip(other.as_chunks().0) {
            let pairs: i16x16<S> = i8x32::load_array_ref(simd, bytes).bitcast();
            sum += even.pairwise_dot_product(pairs << 8) + odd.pairwise_dot_product(pairs & !0xff);
        }
        sum.reduce_sum() >> 8
    }

    /// Adds `share` times the cosine with each of `which` vectors to `totals`.
    #[inline(always)]
    pub fn add_cosines(
        &self,
        simd: S,
        vectors: &[[i8; DIMENSIONS]],
        which: &[u32],
        share: f32,
        totals: &mut [f32],
    ) {
        let weight = weight(share);
        which.iter().take(AHEAD).for_each(|&row| prefetch(&vectors[row as usize]));
        for (at, (total, &row)) in totals.iter_mut().zip(which).enumerate() {
            if let Some(&later) = which.get(at + AHEAD) {
                prefetch(&vectors[later as usize]);
            }
            *total += weight * self.dot(simd, &vectors[row as usize]) as f32;
        }
    }
}

/// What turns a dot product into `share` times a cosine.
#[inline(always)]
pub fn weight(share: f32) -> f32 {
    share / (LENGTH as f32).powi(2)
}

/// Starts to load values into the cache. x86 does not look ahead across pages by itself.
#[inline(always)]
pub fn prefetch<T>(values: &[T]) {
    let start = values.as_ptr().cast::<i8>();
    for _line in (0..size_of_val(values)).step_by(CACHE_LINE).map(|at| start.wrapping_add(at)) {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: every x86-64 processor has the instruction, and it cannot fault.
        unsafe {
            std::arch::x86_64::_mm_prefetch(_line, std::arch::x86_64::_MM_HINT_T0);
        }
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;
    use proptest::prelude::*;

    use super::Widened;

    proptest! {
        #![proptest_config(lookalike_testkit::seeded(64))]

        #[test]
        fn it_agrees_with_plain_code(
            [a, b] in [(); 2].map(|()| prop_oneof![any::<[i8; 128]>(), Just([-128; 128])]),
        ) {
            let plain: i32 = a.iter().zip(b).map(|(&a, b)| i32::from(a) * i32::from(b)).sum();
            for level in lookalike_simd::levels() {
                let dot = dispatch!(level, simd => Widened::new(simd, &a).dot(simd, &b));
                prop_assert_eq!(dot, plain);
            }
        }
    }
}
