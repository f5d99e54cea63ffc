//! Counts the codes over the pyramid.

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;
use lookalike_picture::Planes;

use super::codes::{self, Window};
use super::pyramid::Grid;

pub(super) fn features(level: Level, planes: &Planes) -> Vec<f32> {
    dispatch!(level, simd => all(simd, planes))
}

#[simd]
fn all<S: Simd>(simd: S, planes: &Planes) -> Vec<f32> {
    let mut features = Vec::new();
    let y = Grid::of(&planes.y);
    count(simd, [&y; 3], 128, codes::bitmap, &mut features);
    count(simd, [&y; 3], 343, codes::curvature, &mut features);
    let mut scale = [y.halved(), Grid::of(&planes.cb), Grid::of(&planes.cr)];
    for _ in 0..2 {
        count(simd, scale.each_ref(), 968, codes::colour, &mut features);
        count(simd, scale.each_ref(), 128, codes::bitmap, &mut features);
        count(simd, scale.each_ref(), 343, codes::curvature, &mut features);
        count(simd, scale.each_ref(), 196, codes::step, &mut features);
        scale = [scale[0].halved(), scale[1].halved(), scale[2].halved()];
    }
    features
}

#[simd]
fn count<S: Simd>(
    _: S,
    grids: [&Grid; 3],
    bins: usize,
    code: impl Fn(Window, Window, Window) -> i16,
    features: &mut Vec<f32>,
) {
    let Grid { width, height, .. } = *grids[0];
    let mut counts = [0_u16; 1024];
    if width > 2 && height > 2 {
        let length = width * (height - 2) - 2;
        let [y, cb, cr] = grids.map(|grid| -> [&[i16]; 9] {
            std::array::from_fn(|at| &grid.samples[at / 3 * width + at % 3..][..length])
        });
        let mut codes = vec![0; length];
        for (at, slot) in codes.iter_mut().enumerate() {
            *slot = code(y.map(|y| y[at]), cb.map(|cb| cb[at]), cr.map(|cr| cr[at]));
        }
        for row in codes.chunks(width) {
            for &code in &row[..width - 2] {
                counts[code as usize % 1024] += 1;
            }
        }
    }
    let start = features.len();
    features.extend(counts[..bins].iter().map(|&count| {
        let root = f32::from(count).sqrt().sqrt();
        root * root.sqrt()
    }));
    let length = features[start..].iter().map(|value| value * value).sum::<f32>().sqrt().max(1.0);
    features[start..].iter_mut().for_each(|value| *value /= length);
}
