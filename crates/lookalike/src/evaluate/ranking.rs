//! The ranks of a few rows among many, without sorting the many.
//!
//! Scores are counted into bins that span the wanted rows' scores. Only the rows that share a bin
//! with a wanted one are sorted; the counts give the number of rows ahead of each bin.

use fearless_simd::{Level, dispatch, f32x8, i32x8, prelude::*};
use fearless_simd_macros::simd;

/// Enough that a wanted row has few others in its bin.
const BINS_A_ROW: usize = 64;

/// Buffers that serve one query after another.
#[derive(Default)]
pub(super) struct Ranking {
    bins: Vec<i32>,
    ahead: Vec<u32>,
    shared: Vec<bool>,
    keys: Vec<u64>,
}

impl Ranking {
    /// Each of the rising `wanted` rows as (rank from 1, row), best first. Scores are finite; the
    /// higher comes first, and of equal ones the lower row.
    pub fn ranks(&mut self, level: Level, scores: &[f32], wanted: &[u32]) -> Vec<(u32, u32)> {
        let wanted_scores = || wanted.iter().map(|&row| scores[row as usize]);
        let highest = wanted_scores().fold(f32::MIN, f32::max);
        let lowest = wanted_scores().fold(f32::MAX, f32::min);
        let span = (BINS_A_ROW * wanted.len()).min(scores.len());
        let scale = (span as f32 / (highest - lowest)).min(1e30);
        // The first and the last bin take what lies outside the span.
        let last = span + 3;
        self.bins.resize(scores.len().next_multiple_of(8), 0);
        dispatch!(level, simd => bin(simd, scores, highest, scale, last as f32, &mut self.bins));
        let bins = &self.bins[..scores.len()];

        self.shared.clear();
        self.shared.resize(last + 1, false);
        wanted.iter().for_each(|&row| self.shared[bins[row as usize] as usize] = true);
        self.ahead.clear();
        self.ahead.resize(last + 1, 0);
        self.keys.resize(scores.len(), 0);
        let (ahead, shared, keys) = (&mut self.ahead[..], &self.shared[..], &mut self.keys[..]);
        let mut kept = 0;
        for (row, &bin) in bins.iter().enumerate() {
            ahead[bin as usize] += 1;
            keys[kept] = row as u64;
            kept += usize::from(shared[bin as usize]);
        }
        let mut total = 0;
        ahead.iter_mut().for_each(|count| total += std::mem::replace(count, total));

        let keys = &mut keys[..kept];
        let mut rest = wanted.iter().peekable();
        for key in keys.iter_mut() {
            let is_wanted = rest.next_if_eq(&&(*key as u32)).is_some();
            *key = falling(scores[*key as usize]) << 32 | *key << 1 | u64::from(is_wanted);
        }
        keys.sort_unstable();
        let (mut ranks, mut found) = (vec![(0, 0); wanted.len() + 1], 0);
        for &key in keys.iter() {
            let row = key as u32 >> 1;
            let rank = &mut ahead[bins[row as usize] as usize];
            *rank += 1;
            ranks[found] = (*rank, row);
            found += key as usize & 1;
        }
        ranks.truncate(found);
        ranks
    }
}

/// The `count` best rows, in the order of [`Ranking::ranks`].
pub(crate) fn best(scores: &[f32], count: usize) -> Vec<u32> {
    let mut best: Vec<u32> = Vec::with_capacity(count + 1);
    let mut floor = f32::NEG_INFINITY;
    for (first, run) in (0..).step_by(32).zip(scores.chunks(32)) {
        // With no early exit this is a few vector instructions, and it seldom holds.
        if !run.iter().fold(false, |any, &score| any | (score > floor)) {
            continue;
        }
        for (row, &score) in (first..).zip(run) {
            if score > floor {
                best.insert(best.partition_point(|&kept| scores[kept as usize] >= score), row);
                best.truncate(count);
                floor = best.get(count - 1).map_or(floor, |&kept| scores[kept as usize]);
            }
        }
    }
    best
}

/// A number that falls as the score rises. Adding 0 makes the two zeros one.
fn falling(score: f32) -> u64 {
    let bits = (score + 0.0).to_bits();
    u64::from(if bits >> 31 == 1 { bits } else { bits ^ (u32::MAX >> 1) })
}

/// A bin for each score. It never falls as the score falls, which is all that correctness needs.
#[simd]
fn bin<S: Simd>(simd: S, scores: &[f32], highest: f32, scale: f32, last: f32, bins: &mut [i32]) {
    let (whole, rest) = scores.as_chunks::<8>();
    let mut padded = [highest; 8];
    padded[..rest.len()].copy_from_slice(rest);
    for (scores, bins) in whole.iter().chain([&padded]).zip(bins.as_chunks_mut::<8>().0) {
        let place = (f32x8::splat(simd, highest) - f32x8::from_slice(simd, scores)) * scale + 1.5;
        let place = place.max(f32x8::splat(simd, 0.0)).min(f32x8::splat(simd, last));
        place.to_int::<i32x8<S>>().store_slice(bins);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(lookalike_testkit::seeded(300))]

        #[test]
        fn ranks_equal_those_of_a_full_sort(rows in prop::collection::vec(
            (prop_oneof![-1e30f32..1e30, -1f32..1.0, (-2..3).prop_map(|n| n as f32), Just(-0.0)], 0..4),
            1..200,
        )) {
            let scores: Vec<f32> = rows.iter().map(|row| row.0).collect();
            let mut order: Vec<u32> = (0..rows.len() as u32).collect();
            let is_wanted = |row: u32| row == 0 || rows[row as usize].1 == 0;
            let wanted: Vec<u32> = order.iter().copied().filter(|&row| is_wanted(row)).collect();
            order.sort_by(|&a, &b| scores[b as usize].partial_cmp(&scores[a as usize]).unwrap());
            let expected: Vec<_> = (1..).zip(order.clone()).filter(|&(_, row)| is_wanted(row)).collect();
            for level in lookalike_simd::levels() {
                prop_assert_eq!(&Ranking::default().ranks(level, &scores, &wanted), &expected);
            }
            prop_assert_eq!(best(&scores, 5), &order[..order.len().min(5)]);
        }
    }
}
