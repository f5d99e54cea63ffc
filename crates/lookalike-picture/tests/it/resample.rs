//! Resampling and colour conversion against their definitions, in floating point.

use lookalike_picture::{Picture, Plane, Planes, Source};
use proptest::prelude::*;

pub fn noise(length: usize, seed: u32) -> Vec<u8> {
    let next = |state: &u32| Some(state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223));
    std::iter::successors(Some(seed), next).map(|state| (state >> 24) as u8).take(length).collect()
}

/// The mean over an output sample's stretch of the input, or the line between its two neighbours.
fn plain_line(input: &[f64], count: usize) -> Vec<f64> {
    let ratio = input.len() as f64 / count as f64;
    let sample = |at: usize| {
        let (left, right) = (at as f64 * ratio, (at + 1) as f64 * ratio);
        let centre = ((left + right) / 2.0 - 0.5).clamp(0.0, input.len() as f64 - 1.0);
        let weight = |x: f64| match ratio > 1.0 {
            true => (right.min(x + 1.0) - left.max(x)).max(0.0) / ratio,
            false => (1.0 - (x - centre).abs()).max(0.0),
        };
        input.iter().enumerate().map(|(x, value)| value * weight(x as f64)).sum()
    };
    (0..count).map(sample).collect()
}

fn plain(samples: Vec<f64>, stride: usize, (width, height): (usize, usize)) -> Vec<f64> {
    let rows: Vec<_> = samples.chunks(stride).map(|row| plain_line(row, width)).collect();
    let column = |x: usize| plain_line(&rows.iter().map(|row| row[x]).collect::<Vec<_>>(), height);
    let columns: Vec<_> = (0..width).map(column).collect();
    (0..width * height).map(|at| columns[at % width][at / width]).collect()
}

fn channel(picture: &Picture, value: impl Fn([f64; 3]) -> f64) -> Vec<f64> {
    picture.pixels().iter().map(|pixel| value(pixel.map(f64::from))).collect()
}

fn floats(plane: &Plane) -> Vec<f64> {
    plane.samples.iter().copied().map(f64::from).collect()
}

fn distance(found: &[f64], expected: &[f64]) -> f64 {
    assert_eq!(found.len(), expected.len());
    found.iter().zip(expected).map(|(a, b)| (a - b.clamp(0.0, 255.0)).abs()).fold(0.0, f64::max)
}

fn pictures() -> impl Strategy<Value = Picture> {
    (1..150u32, 1..150u32, any::<u32>()).prop_map(|(width, height, seed)| {
        Picture::new(width, height, noise((3 * width * height) as usize, seed)).unwrap()
    })
}

proptest! {
    #![proptest_config(lookalike_testkit::seeded(60))]

    #[test]
    fn kernels_shrink_rgb_by_area(picture in pictures(), side in 1..150u32) {
        let small = Source::from_picture(picture.clone()).thumbnail(side).unwrap();
        let size = (small.width() as usize, small.height() as usize);
        for at in 0..3 {
            let expected = plain(channel(&picture, |rgb| rgb[at]), picture.width() as usize, size);
            prop_assert!(distance(&channel(&small, |rgb| rgb[at]), &expected) < 1.2);
        }
    }

    #[test]
    fn kernels_stretch_either_way(picture in pictures(), width in 1..200u32, height in 1..200u32, doubles: bool) {
        let width = if doubles { 2 * picture.width() } else { width };
        let mut planes = Planes::of(&picture);
        planes.cb.samples.fill(128);
        planes.cr.samples.fill(128);
        let expected = plain(floats(&planes.y), planes.y.width, (width as usize, height as usize));
        let found = planes.to_picture_sized(width, height);
        prop_assert!(distance(&channel(&found, |rgb| rgb[1]), &expected) < 1.2);
    }

    #[test]
    fn kernels_give_jfif_ycbcr(picture in pictures()) {
        let planes = Planes::of(&picture);
        let luma = |[r, g, b]: [f64; 3]| 0.299 * r + 0.587 * g + 0.114 * b;
        prop_assert!(distance(&floats(&planes.y), &channel(&picture, luma)) < 0.6);
        for (plane, at, range) in [(&planes.cb, 2, 1.772), (&planes.cr, 0, 1.402)] {
            let full = channel(&picture, |rgb| 128.0 + (rgb[at] - luma(rgb)) / range);
            let expected = plain(full, planes.y.width, (plane.width, plane.height));
            prop_assert!(distance(&floats(plane), &expected) < 1.7);
        }
    }

    #[test]
    fn kernels_give_rgb(width in 1..200usize, seed: u32) {
        let [y, cb, cr] = [0, 1, 2].map(|at| Plane { width, height: 1, samples: noise(width, seed ^ at << 20) });
        let planes = Planes { y, cb, cr };
        let found = planes.to_picture();
        let [y, cb, cr] = [&planes.y, &planes.cb, &planes.cr].map(floats);
        for (at, [blue, red]) in [[0.0, 1.402], [-0.344_136, -0.714_136], [1.772, 0.0]].into_iter().enumerate() {
            let value = |x: usize| y[x] + blue * (cb[x] - 128.0) + red * (cr[x] - 128.0);
            let expected: Vec<f64> = (0..width).map(value).collect();
            prop_assert!(distance(&channel(&found, |rgb| rgb[at]), &expected) < 0.75);
        }
    }
}

#[test]
fn every_instruction_set() {
    lookalike_testkit::again_on_older_processors("resample::kernels_");
}
