//! The Gaussian kernel between one point and many.

use fearless_simd::{Level, dispatch, f32x8, prelude::*};
use fearless_simd_macros::simd;

/// Points side by side in a panel: four registers, so that no sum waits for the one before.
const WIDTH: usize = 32;

/// Points in panels, each of which holds [`WIDTH`] points dimension by dimension. A lane then sums
/// one distance, and nothing is added across lanes.
pub(super) struct Kernel {
    level: Level,
    gamma: f32,
    dimensions: usize,
    panels: Vec<[f32; WIDTH]>,
}

impl Kernel {
    pub fn new<'a>(
        level: Level,
        gamma: f32,
        dimensions: usize,
        points: impl ExactSizeIterator<Item = &'a [f32]>,
    ) -> Self {
        let mut panels = vec![[0.0; WIDTH]; points.len().div_ceil(WIDTH) * dimensions];
        for (at, point) in points.enumerate() {
            let panel = &mut panels[at / WIDTH * dimensions..];
            panel.iter_mut().zip(point).for_each(|(lanes, &value)| lanes[at % WIDTH] = value);
        }
        Self { level, gamma, dimensions, panels }
    }

    /// exp(-gamma * |point - other|²) for as many of the first points as `to` has room for.
    pub fn values(&self, point: &[f32], to: &mut [f32]) {
        dispatch!(self.level, simd => squared_distances(simd, &self.panels, point, to));
        to.iter_mut().for_each(|square| *square = (-self.gamma * *square).exp());
    }

    /// Exchanges two points.
    pub fn swap(&mut self, first: usize, second: usize) {
        let start = |at: usize| at / WIDTH * self.dimensions * WIDTH + at % WIDTH;
        let (first, second, values) = (start(first), start(second), self.panels.as_flattened_mut());
        (0..self.dimensions).for_each(|at| values.swap(first + at * WIDTH, second + at * WIDTH));
    }
}

#[simd]
fn squared_distances<S: Simd>(simd: S, panels: &[[f32; WIDTH]], point: &[f32], to: &mut [f32]) {
    for (panel, to) in panels.chunks_exact(point.len()).zip(to.chunks_mut(WIDTH)) {
        let mut sums = [f32x8::splat(simd, 0.0); WIDTH / 8];
        for (lanes, &value) in panel.iter().zip(point) {
            for (sum, lanes) in sums.iter_mut().zip(lanes.as_chunks::<8>().0) {
                let difference = f32x8::from_slice(simd, lanes) - value;
                *sum += difference * difference;
            }
        }
        let mut all = [0.0; WIDTH];
        for (sum, lanes) in sums.iter().zip(all.as_chunks_mut::<8>().0) {
            sum.store_slice(lanes);
        }
        to.copy_from_slice(&all[..to.len()]);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::Kernel;

    proptest! {
        #![proptest_config(lookalike_testkit::seeded(50))]

        #[test]
        fn every_level_equals_the_plain_sum(
            mut points in prop::collection::vec(prop::array::uniform5(-2f32..2.0), 1..80),
        ) {
            for level in lookalike_simd::levels() {
                let mut kernel = Kernel::new(level, 0.3, 5, points.iter().map(|point| &point[..]));
                let last = points.len() - 1;
                kernel.swap(0, last);
                points.swap(0, last);
                let mut values = vec![0.0; points.len()];
                kernel.values(&points[0], &mut values);
                for (other, value) in points.iter().zip(values) {
                    let square: f32 = other.iter().zip(points[0]).map(|(a, b)| (a - b) * (a - b)).sum();
                    prop_assert_eq!(value, (-0.3 * square).exp());
                }
            }
        }
    }
}
