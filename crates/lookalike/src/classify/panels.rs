//! Euclidean distances between a few points and many, for the SVM and for k-NN.

use bytemuck::{Pod, Zeroable};
use fearless_simd::{Level, dispatch, f32x8, prelude::*};
use fearless_simd_macros::simd;

use crate::evaluate::ranker::FARTHEST;

/// Points side by side in a panel: four registers, so that no sum waits for the one before.
const WIDTH: usize = 32;

/// One dimension of a panel, in whole cache lines.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Lanes([f32; WIDTH]);

/// Points in panels, each of which holds [`WIDTH`] points dimension by dimension. A lane then sums
/// one distance, and nothing is added across lanes.
pub(super) struct Panels {
    level: Level,
    dimensions: usize,
    lanes: Vec<Lanes>,
}

impl Panels {
    pub fn new<'a>(
        level: Level,
        dimensions: usize,
        points: impl ExactSizeIterator<Item = &'a [f32]>,
    ) -> Self {
        let mut lanes = vec![Lanes::zeroed(); points.len().div_ceil(WIDTH) * dimensions];
        for (at, point) in points.enumerate() {
            let panel = &mut lanes[at / WIDTH * dimensions..];
            panel.iter_mut().zip(point).for_each(|(lanes, &value)| lanes.0[at % WIDTH] = value);
        }
        Self { level, dimensions, lanes }
    }

    /// exp(-gamma * |point - other|²) for as many of the first points as `to` has room for.
    pub fn gaussians(&self, gamma: f32, point: &[f32], to: &mut [f32]) {
        dispatch!(self.level, simd => squares_from_one(simd, &self.lanes, point, to));
        to.iter_mut().for_each(|square| *square = (-gamma * *square).exp());
    }

    /// Fills a row of `to` for each query with its negated distances to the points. All the queries
    /// meet a panel while it is in the first-level cache.
    pub fn negated_distances(&self, queries: &[&[f32]], to: &mut [f32]) {
        dispatch!(self.level, simd => negated_distances(simd, self, queries, to));
    }

    /// Exchanges two points.
    pub fn swap(&mut self, first: usize, second: usize) {
        let start = |at: usize| at / WIDTH * self.dimensions * WIDTH + at % WIDTH;
        let (first, second) = (start(first), start(second));
        let values: &mut [f32] = bytemuck::cast_slice_mut(&mut self.lanes);
        (0..self.dimensions).for_each(|at| values.swap(first + at * WIDTH, second + at * WIDTH));
    }
}

/// The SVM's solver magnifies rounding, so nothing is fused, and every processor gives the same.
#[simd]
fn squares_from_one<S: Simd>(simd: S, lanes: &[Lanes], point: &[f32], to: &mut [f32]) {
    for (panel, to) in lanes.chunks_exact(point.len()).zip(to.chunks_mut(WIDTH)) {
        let [squares] = squares::<S, 1, false>(simd, panel, [point]);
        store(squares, to);
    }
}

#[simd]
fn negated_distances<S: Simd>(simd: S, panels: &Panels, queries: &[&[f32]], to: &mut [f32]) {
    let count = to.len() / queries.len();
    for (number, panel) in panels.lanes.chunks_exact(panels.dimensions).enumerate() {
        let places = number * WIDTH..count.min((number + 1) * WIDTH);
        for (pair, rows) in queries.chunks(2).zip(to.chunks_mut(2 * count)) {
            let both = squares::<S, 2, true>(simd, panel, [pair[0], pair[pair.len() - 1]]);
            for (mut values, row) in both.into_iter().zip(rows.chunks_mut(count)) {
                for value in &mut values {
                    *value = -value.sqrt().min(FARTHEST);
                }
                store(values, &mut row[places.clone()]);
            }
        }
    }
}

/// The squared distance from each query to each point of a panel.
#[inline(always)]
fn squares<S: Simd, const QUERIES: usize, const FUSED: bool>(
    simd: S,
    panel: &[Lanes],
    mut queries: [&[f32]; QUERIES],
) -> [[f32x8<S>; WIDTH / 8]; QUERIES] {
    for query in &mut queries {
        *query = &query[..panel.len()];
    }
    let mut sums = [[f32x8::splat(simd, 0.0); WIDTH / 8]; QUERIES];
    for (dimension, lanes) in panel.iter().enumerate() {
        for (sums, query) in sums.iter_mut().zip(&queries) {
            for (sum, lanes) in sums.iter_mut().zip(lanes.0.as_chunks::<8>().0) {
                let step = f32x8::from_slice(simd, lanes) - query[dimension];
                *sum = if FUSED { step.mul_add(step, *sum) } else { step * step + *sum };
            }
        }
    }
    sums
}

/// Stores as many of a panel's values as there is room for.
#[inline(always)]
fn store<S: Simd>(values: [f32x8<S>; WIDTH / 8], to: &mut [f32]) {
    let mut all = [0.0; WIDTH];
    for (values, lanes) in values.iter().zip(all.as_chunks_mut::<8>().0) {
        values.store_slice(lanes);
    }
    match to.first_chunk_mut() {
        Some(whole) => *whole = all,
        None => to.copy_from_slice(&all[..to.len()]),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::Panels;

    fn square(a: &[f32], b: &[f32]) -> f32 {
        a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum()
    }

    proptest! {
        #![proptest_config(lookalike_testkit::seeded(50))]

        #[test]
        fn every_level_equals_the_plain_sum(
            mut points in prop::collection::vec(prop::array::uniform5(-2f32..2.0), 1..80),
            queries in prop::collection::vec(prop::array::uniform5(-2f32..2.0), 1..6),
        ) {
            let queries: Vec<_> = queries.iter().map(|query| &query[..]).collect();
            for level in lookalike_simd::levels() {
                let mut panels = Panels::new(level, 5, points.iter().map(|point| &point[..]));
                let last = points.len() - 1;
                panels.swap(0, last);
                points.swap(0, last);
                let mut values = vec![0.0; points.len()];
                panels.gaussians(0.3, queries[0], &mut values);
                for (point, value) in points.iter().zip(values) {
                    prop_assert_eq!(value, (-0.3 * square(point, queries[0])).exp());
                }
                let mut values = vec![0.0; queries.len() * points.len()];
                panels.negated_distances(&queries, &mut values);
                for (at, value) in values.into_iter().enumerate() {
                    let plain = square(&points[at % points.len()], queries[at / points.len()]).sqrt();
                    prop_assert!((value + plain).abs() < 1e-5);
                }
            }
        }
    }
}
