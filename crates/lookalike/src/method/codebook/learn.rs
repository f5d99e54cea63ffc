//! Vector quantization: k-means and frequency-sensitive competitive learning.
//!
//! Colours and bit patterns are both learnt as real vectors, and rounded at the end. For bit
//! patterns that makes k-means the soft-centroid method.

use std::collections::HashSet;

use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use fearless_simd_macros::simd;
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

const LLOYD_ROUNDS: usize = 12;
const FSCL_PASSES: usize = 3;
const FSCL_FIRST_RATE: f32 = 0.05;
const LANES: usize = 16;

/// A way to fit a codebook.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Learner {
    /// The generalised Lloyd (LBG) algorithm.
    KMeans,
    /// Ahalt et al.: the winner has the least distance times its wins so far.
    Fscl,
}

impl Learner {
    pub const NAMED: [(&str, Self); 4] = [
        ("kmeans", Self::KMeans),
        ("lbg", Self::KMeans),
        ("soft-centroid", Self::KMeans),
        ("fscl", Self::Fscl),
    ];

    /// `size` codewords for at least one point, both end to end.
    pub fn learn(self, points: &[u8], dimensions: usize, size: usize, seed: u64) -> Vec<u8> {
        let points: Vec<&[u8]> = points.chunks_exact(dimensions).collect();
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let mut centres = Centres::new(lookalike_simd::level(), dimensions, size);
        start(&mut centres, &points, &mut random);
        match self {
            Self::KMeans => lloyd(&mut centres, &points),
            Self::Fscl => compete(&mut centres, &points, &mut random),
        }
        let values =
            (0..size * dimensions).map(|at| *centres.value(at / dimensions, at % dimensions));
        values.map(|value| value.round() as u8).collect()
    }
}

/// Real codewords, sixteen side by side in each vector.
struct Centres {
    level: Level,
    dimensions: usize,
    size: usize,
    values: Vec<[f32; LANES]>,
    /// What each codeword's squared distance is multiplied by.
    handicaps: Vec<[f32; LANES]>,
}

impl Centres {
    fn new(level: Level, dimensions: usize, size: usize) -> Self {
        let groups = size.div_ceil(LANES);
        // Spare lanes stay far from every point.
        let values = vec![[1e6; LANES]; groups * dimensions];
        Self { level, dimensions, size, values, handicaps: vec![[1.0; LANES]; groups] }
    }

    fn value(&mut self, codeword: usize, dimension: usize) -> &mut f32 {
        &mut self.values[codeword / LANES * self.dimensions + dimension][codeword % LANES]
    }

    fn winner(&self, point: &[u8]) -> usize {
        dispatch!(self.level, simd => winner(simd, self, point))
    }
}

#[simd]
fn winner<S: Simd>(simd: S, centres: &Centres, point: &[u8]) -> usize {
    let mut numbers = f32x16::from_fn(simd, |lane| lane as f32);
    let (mut least, mut winners) = (f32x16::splat(simd, f32::MAX), numbers);
    for (group, handicaps) in centres.values.chunks_exact(point.len()).zip(&centres.handicaps) {
        let mut distance = f32x16::splat(simd, 0.0);
        for (values, &value) in group.iter().zip(point) {
            let difference = f32x16::load_array_ref(simd, values) - f32::from(value);
            distance += difference * difference;
        }
        distance *= f32x16::load_array_ref(simd, handicaps);
        winners = distance.simd_lt(least).select(numbers, winners);
        least = least.min(distance);
        numbers += LANES as f32;
    }
    least.simd_eq(least.reduce_min()).select(winners, numbers).reduce_min() as usize
}

/// Starts from distinct points drawn at random, so codewords are dense where the points are.
/// k-means++ spends codewords on rare colours, whose nearly empty bins mislead Canberra's distance.
fn start(centres: &mut Centres, points: &[&[u8]], random: &mut ChaCha8Rng) {
    let (mut shuffled, mut seen) = (points.to_vec(), HashSet::new());
    shuffled.shuffle(random);
    let distinct = shuffled.iter().filter(|&point| seen.insert(point));
    // With fewer distinct points than codewords, the rest repeat one and are never nearest.
    let chosen = distinct.chain(std::iter::repeat(&points[0])).take(centres.size);
    for (codeword, point) in chosen.enumerate() {
        for (dimension, &value) in point.iter().enumerate() {
            *centres.value(codeword, dimension) = value.into();
        }
    }
}

fn lloyd(centres: &mut Centres, points: &[&[u8]]) {
    let (dimensions, mut before) = (centres.dimensions, Vec::new());
    for _ in 0..LLOYD_ROUNDS {
        let winners: Vec<usize> = points.par_iter().map(|point| centres.winner(point)).collect();
        if winners == before {
            return;
        }
        let (mut sums, mut counts) =
            (vec![0u32; centres.size * dimensions], vec![0u32; centres.size]);
        for (point, &winner) in points.iter().zip(&winners) {
            counts[winner] += 1;
            let sums = sums[winner * dimensions..].iter_mut();
            sums.zip(*point).for_each(|(sum, &value)| *sum += u32::from(value));
        }
        for (at, &sum) in sums.iter().enumerate().filter(|(at, _)| counts[at / dimensions] > 0) {
            *centres.value(at / dimensions, at % dimensions) =
                sum as f32 / counts[at / dimensions] as f32;
        }
        before = winners;
    }
}

fn compete(centres: &mut Centres, points: &[&[u8]], random: &mut ChaCha8Rng) {
    let steps = FSCL_PASSES * points.len();
    for step in 0..steps {
        let point = points[random.random_range(0..points.len() as u32) as usize];
        let winner = centres.winner(point);
        let rate = FSCL_FIRST_RATE * (1.0 - step as f32 / steps as f32);
        for (dimension, &target) in point.iter().enumerate() {
            let value = centres.value(winner, dimension);
            *value += rate * (f32::from(target) - *value);
        }
        centres.handicaps.as_flattened_mut()[winner] += 1.0;
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::{Centres, Learner};

    #[test]
    fn both_learners_find_clusters() {
        let points: Vec<u8> = (0..3000).map(|at| [20, 230][at % 2] + (at % 5) as u8).collect();
        for learner in [Learner::KMeans, Learner::Fscl] {
            let mut codewords = learner.learn(&points, 1, 2, 1);
            codewords.sort();
            assert_eq!(codewords, [22, 232]);
            assert_eq!(learner.learn(&[7, 9], 2, 3, 1), [7, 9, 7, 9, 7, 9]);
        }
    }

    proptest! {
        #![proptest_config(lookalike_testkit::seeded(50))]

        #[test]
        fn the_winner_is_the_first_of_the_nearest(codewords in vec([0..9u8, 0..9u8], 1..50), point in [0..9u8, 0..9u8]) {
            let distance = |at: &usize| (0..2).map(|c| codewords[*at][c].abs_diff(point[c]).pow(2)).sum::<u8>();
            for level in lookalike_simd::levels() {
                let mut centres = Centres::new(level, 2, codewords.len());
                for (at, &value) in codewords.as_flattened().iter().enumerate() {
                    *centres.value(at / 2, at % 2) = value.into();
                }
                prop_assert_eq!(Some(centres.winner(&point)), (0..codewords.len()).min_by_key(distance));
            }
        }
    }
}
