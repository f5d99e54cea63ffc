//! The nearest of a few colours, for many colours.

use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;

/// The most codewords that a search can tell apart.
pub const MAX_CODEWORDS: usize = 1 << 12;

/// Points searched at once: several vectors, which share the load of each codeword.
const BATCH: usize = 32;

/// Points of up to six bytes, laid out for finding the nearest by Euclidean distance.
///
/// The nearest codeword c to a point x has the least |c|² - 2 x·c. That is scored times 4,096,
/// with the codeword's number in the twelve bits freed, so one running minimum finds both.
#[derive(Clone, Debug)]
pub struct Codewords<const CHANNELS: usize>(Vec<Codeword>);

#[derive(Clone, Debug)]
struct Codeword {
    /// 4096 |c|² plus the number.
    bias: i32,
    /// -64 c. Points are scaled by 128.
    factors: [i32; 3],
}

/// Channels 2 `pair` and 2 `pair` + 1, scaled, as the halves of a word.
#[inline(always)]
fn scaled_pair(point: &[u8], pair: usize, scale: i32) -> i32 {
    let channel = |at: usize| point.get(at).map_or(0, |&value| i32::from(value) * scale);
    channel(2 * pair) & 0xffff | channel(2 * pair + 1) << 16
}

impl<const CHANNELS: usize> Codewords<CHANNELS> {
    /// Lays out 1 to [`MAX_CODEWORDS`] codewords.
    pub fn new(codewords: &[[u8; CHANNELS]]) -> Self {
        const { assert!(CHANNELS <= 6) };
        assert!((1..=MAX_CODEWORDS).contains(&codewords.len()));
        let laid_out = codewords.iter().zip(0..).map(|(codeword, number)| Codeword {
            bias: codeword.iter().map(|&value| i32::from(value).pow(2) << 12).sum::<i32>() + number,
            factors: [0, 1, 2].map(|pair| scaled_pair(codeword, pair, -64)),
        });
        Self(laid_out.collect())
    }

    /// The number of each point's nearest codeword; of the first, where several are as near.
    pub fn nearest(&self, points: &[[u8; CHANNELS]]) -> Vec<u16> {
        self.nearest_on(lookalike_simd::level(), points)
    }

    /// [`Self::nearest`] on the given vector instructions, which never change the result.
    pub fn nearest_on(&self, level: Level, points: &[[u8; CHANNELS]]) -> Vec<u16> {
        let mut numbers = vec![[0; BATCH]; points.len().div_ceil(BATCH)];
        dispatch!(level, simd => search(simd, &self.0, points, &mut numbers));
        let mut numbers = numbers.into_flattened();
        numbers.truncate(points.len());
        numbers
    }
}

#[simd]
fn search<S: Simd, const CHANNELS: usize>(
    simd: S,
    codewords: &[Codeword],
    points: &[[u8; CHANNELS]],
    numbers: &mut [[u16; BATCH]],
) {
    use fearless_simd::{i16x32, i32x16};
    let pairs = CHANNELS.div_ceil(2);
    let (whole, rest) = points.as_chunks::<BATCH>();
    let mut last = [[0; CHANNELS]; BATCH];
    last[..rest.len()].copy_from_slice(rest);
    for (batch, numbers) in whole.iter().chain([&last]).zip(numbers) {
        let mut words = [[0; BATCH]; 3];
        for (at, point) in batch.iter().enumerate() {
            for (pair, words) in words.iter_mut().enumerate().take(pairs) {
                words[at] = scaled_pair(point, pair, 128);
            }
        }
        let mut best = [i32x16::splat(simd, i32::MAX); 2];
        for codeword in codewords {
            for (half, best) in best.iter_mut().enumerate() {
                let mut score = i32x16::splat(simd, codeword.bias);
                for (words, &factors) in words.iter().zip(&codeword.factors).take(pairs) {
                    let point: i16x32<S> =
                        i32x16::from_slice(simd, &words[16 * half..][..16]).bitcast();
                    let factors: i16x32<S> = i32x16::splat(simd, factors).bitcast();
                    score += point.pairwise_dot_product(factors);
                }
                *best = best.min(score);
            }
        }
        let found = (best[0] & 0xfff).saturating_narrow(best[1] & 0xfff);
        found.cast_unsigned().store_array(numbers);
    }
}
