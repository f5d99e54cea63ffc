//! The nearest bit pattern by Hamming distance.

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use lookalike_btc::BlockSize;

/// Finds each block's nearest codeword; the first, where several are as near.
pub(crate) enum PatternCodebook {
    /// The answer for each of the 65,536 bitmaps of a 4x4 block.
    Table(Vec<u16>),
    /// 8x8 codewords.
    Eight(Vec<[u64; 1]>),
    /// 16x16 codewords.
    Sixteen(Vec<[u64; 4]>),
}

impl PatternCodebook {
    /// Takes codewords as [`Stream::patterns`](lookalike_btc::Stream::patterns) gives blocks.
    pub fn new(codewords: &[u16], block: BlockSize) -> Self {
        match block {
            BlockSize::Four => Self::Table(table(codewords)),
            BlockSize::Eight => Self::Eight(bytemuck::pod_collect_to_vec(codewords)),
            BlockSize::Sixteen => Self::Sixteen(bytemuck::pod_collect_to_vec(codewords)),
        }
    }

    pub fn nearest(&self, patterns: &[u16]) -> Vec<u16> {
        let level = lookalike_simd::level();
        match self {
            Self::Table(table) => patterns.iter().map(|&bits| table[usize::from(bits)]).collect(),
            Self::Eight(codewords) => dispatch!(level, simd => scan(simd, codewords, patterns)),
            Self::Sixteen(codewords) => dispatch!(level, simd => scan(simd, codewords, patterns)),
        }
    }
}

/// Hamming distance is a sum over bits, so it spreads from the codewords one bit at a time. An
/// entry holds the distance above the codeword's number, and the lesser entry is the better.
fn table(codewords: &[u16]) -> Vec<u16> {
    const STEP: i32 = 1 << 16;
    let mut entries = vec![17 * STEP; 1 << 16];
    for (number, &codeword) in codewords.iter().enumerate().rev() {
        entries[usize::from(codeword)] = number as i32;
    }
    for bit in 0..16 {
        for run in entries.chunks_exact_mut(2 << bit) {
            let (clear, set) = run.split_at_mut(1 << bit);
            for (clear, set) in clear.iter_mut().zip(set) {
                (*clear, *set) = ((*clear).min(*set + STEP), (*set).min(*clear + STEP));
            }
        }
    }
    entries.into_iter().map(|entry| entry as u16).collect()
}

#[simd]
fn scan<S: Simd, const WORDS: usize>(
    _: S,
    codewords: &[[u64; WORDS]],
    patterns: &[u16],
) -> Vec<u16> {
    let mut nearest = Vec::with_capacity(patterns.len() / (4 * WORDS));
    for pattern in bytemuck::pod_collect_to_vec::<_, [u64; WORDS]>(patterns) {
        let mut best = u32::MAX;
        for (codeword, number) in codewords.iter().zip(0..) {
            let distance: u32 =
                (0..WORDS).map(|at| (codeword[at] ^ pattern[at]).count_ones()).sum();
            best = best.min(distance << 16 | number);
        }
        nearest.push(best as u16);
    }
    nearest
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::{BlockSize, PatternCodebook};

    proptest! {
        #![proptest_config(lookalike_testkit::seeded(10))]

        #[test]
        fn the_nearest_is_that_of_a_plain_search(codewords in vec(any::<u16>(), 160), patterns in vec(any::<u16>(), 320)) {
            for (_, block) in BlockSize::NAMED {
                let words = block.side().pow(2) / 16;
                let plain = patterns.chunks(words).map(|pattern| {
                    let distance = |codeword: &[u16]| codeword.iter().zip(pattern).map(|(a, b)| (a ^ b).count_ones()).sum::<u32>();
                    codewords.chunks(words).map(distance).zip(0..).min().unwrap().1
                });
                prop_assert_eq!(PatternCodebook::new(&codewords, block).nearest(&patterns), plain.collect::<Vec<u16>>());
            }
        }
    }
}
