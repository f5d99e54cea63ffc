//! Turns a rough alignment into an exact one, by Lucas and Kanade's method.

use fearless_simd::{dispatch, f32x8, prelude::*};
use fearless_simd_macros::simd;

use super::alignment::Alignment;
use super::raster::Raster;

/// An alignment from the inner picture to the outer, and how well it does.
#[derive(Clone, Copy, Debug)]
pub(super) struct Fit {
    pub alignment: Alignment,
    /// The correlation of the two pictures' detail, before the last step.
    pub likeness: f32,
}

/// Aligns two thumbnails from coarse to fine, and gives up on strangers as early as it can.
pub(super) fn align_thumbnails(inner: &Raster, outer: &Raster, guess: Alignment) -> Option<Fit> {
    let (small, soft) = (inner.resized(inner.width / 2, inner.height / 2), outer.blurred(1));
    let at_least = |least: f32| move |fit: &Fit| fit.likeness >= least;
    let fit = refine(&small, &soft, guess, 2, 2).filter(at_least(0.4))?;
    let fit = refine(&small, &soft, fit.alignment, 1, 2).filter(at_least(0.45))?;
    refine(&softened(inner, fit.alignment), outer, fit.alignment, 1, 4)
}

/// Blurs a thumbnail as much as enlarging its part of the outer one will blur that.
///
/// The tent filter that made each has a variance of 1/6 of its own samples, and so has bilinear
/// sampling, unless the two grids coincide.
pub(super) fn softened(inner: &Raster, to_outer: Alignment) -> Raster {
    let [a, b, c, d, ..] = to_outer.0.map(f32::abs);
    inner.blurred_by([(a, b), (c, d)].map(|(x, y)| {
        let (scale, drift) = (x.max(y), (1.0 - x.max(y)).abs() + x.min(y));
        (((1.0 + (32.0 * drift).min(1.0)) / (scale * scale) - 1.0) / 6.0).clamp(0.0, 0.7)
    }))
}

/// Takes up to `steps` steps on the grid of `inner`. Detail of a greater `reach` draws from
/// further away. `None` if the alignment runs off.
pub(super) fn refine(
    inner: &Raster,
    outer: &Raster,
    guess: Alignment,
    reach: usize,
    steps: usize,
) -> Option<Fit> {
    let wanted = detail(inner, reach);
    let mut fit = Fit { alignment: guess, likeness: 0.0 };
    for _ in 0..steps {
        let (seen, inside) = outer.warped(inner, fit.alignment, 0.25);
        let seen = detail(&seen, reach);
        let errors = wanted.zip(&seen, |wanted, seen| wanted - seen);
        let squares = errors.times(&errors);
        let energy = wanted.zip(&seen, |a, b| a * a + b * b).times(&inside).sum();
        fit.likeness = 1.0 - squares.times(&inside).sum() / energy.max(f32::EPSILON);
        // A caption or a filled corner must not pull at the alignment.
        let weights = squares.blurred(1).zip(&inside, |square, inside| inside / (0.3 + square));
        let slopes = wanted.zip(&seen, |a, b| 0.5 * (a + b)).gradients();
        let level = lookalike_simd::level();
        let system = dispatch!(level, simd => normal_equations(simd, &slopes, &errors, &weights));
        let [a, c, e, b, d, f] = solve(system);
        let (across, down) = (1.0 / inner.width as f32, 1.0 / inner.height as f32);
        let (e, f) = (e - 0.5 * (a + c), f - 0.5 * (b + d));
        let step = [1.0 + a * across, b * down, c * across, 1.0 + d * down, e * across, f * down];
        fit.alignment = Alignment(step).then(fit.alignment);
        if !(0.25..2.0).contains(&fit.alignment.determinant().abs()) {
            return None;
        }
        if [a, b, c, d, e, f].iter().all(|samples| samples.abs() < 0.04) {
            break;
        }
    }
    Some(fit)
}

/// What is left without the local mean and contrast, which a change of tone alters.
fn detail(grey: &Raster, reach: usize) -> Raster {
    let detail = grey.zip(&grey.blurred(1).blurred(reach), |sample, mean| sample - mean);
    let energy = detail.times(&detail).blurred(2);
    // From the mean size and not the mean square, which a caption would dominate.
    let floor = 0.4 * detail.map(f32::abs).mean().powi(2) + 0.25;
    detail.zip(&energy, |detail, energy| detail / (energy + floor).sqrt())
}

/// Weighted least squares for the shift, in samples, as (x, y, 1) from the middle across, then
/// down. The last column is the right-hand side.
#[simd]
pub(super) fn normal_equations<S: Simd>(
    simd: S,
    [across, down]: &[Raster; 2],
    errors: &Raster,
    weights: &Raster,
) -> [[f32; 7]; 6] {
    let (width, height) = (errors.width, errors.height);
    let mut sums = [[f32x8::splat(simd, 0.0); 7]; 6];
    for row in 0..height {
        let y = (row as f32 + 0.5) / height as f32 - 0.5;
        for column in (0..width).step_by(8) {
            let load =
                |of: &Raster| f32x8::from_slice(simd, &of.samples[row * width + column..][..8]);
            let lanes = f32x8::from_fn(simd, |lane| lane as f32 + 0.5);
            let x = (lanes + column as f32) * (1.0 / width as f32) - 0.5;
            let (across, down, weight) = (load(across), load(down), load(weights));
            let terms = [across * x, across * y, across, down * x, down * y, down, load(errors)];
            for i in 0..6 {
                let weighted = terms[i] * weight;
                for j in i..7 {
                    sums[i][j] += weighted * terms[j];
                }
            }
        }
    }
    let total = |i: usize, j: usize| sums[i.min(j)][i.max(j)].to_array().iter().sum();
    std::array::from_fn(|i| std::array::from_fn(|j| total(i, j)))
}

/// Gauss-Jordan elimination. The damping keeps the matrix positive definite, so it needs no pivots.
fn solve(mut system: [[f32; 7]; 6]) -> [f32; 6] {
    let damping = 1e-3 * (system[2][2] + system[5][5]) + 1e-6;
    for (at, row) in system.iter_mut().enumerate() {
        row[at] += damping;
    }
    for at in 0..6 {
        let pivot = system[at].map(|value| value / system[at][at]);
        for row in &mut system {
            *row = std::array::from_fn(|column| row[column] - row[at] * pivot[column]);
        }
        system[at] = pivot;
    }
    system.map(|row| row[6])
}
