//! The kernels against plain versions, on every level of vector instructions.

use fearless_simd::dispatch;
use lookalike_picture::{Picture, Plane, Planes};
use lookalike_simd::levels;
use proptest::prelude::*;

use super::alignment::{Alignment, Orientation};
use super::filters::{Axis, blend_rows, filter_across, filter_down, warp};
use super::raster::Raster;
use super::refine::normal_equations;
use super::screen::Match;
use super::signature::{Signature, describe};
use super::{Fingerprint, frame};

fn raster(width: usize, height: usize) -> impl Strategy<Value = Raster> {
    let samples = prop::collection::vec(0f32..255.0, width * height);
    samples.prop_map(move |samples| Raster { width, height, samples })
}

fn any_raster() -> impl Strategy<Value = Raster> {
    (2usize..24, 2usize..24).prop_flat_map(|(width, height)| raster(width, height))
}

/// The edge repeats.
fn at(raster: &Raster, x: f32, y: f32) -> f32 {
    let (x, y) = ((x as usize).min(raster.width - 1), (y as usize).min(raster.height - 1));
    raster.samples[y * raster.width + x]
}

fn assert_is(found: &Raster, expected: impl Fn(f32, f32) -> f32) {
    for (place, found_here) in found.samples.iter().enumerate() {
        let expected = expected((place % found.width) as f32, (place / found.width) as f32);
        assert!((found_here - expected).abs() < 0.6, "{found_here} for {expected} at {place}");
    }
}

proptest! {
    #![proptest_config(lookalike_testkit::seeded(48))]

    #[test]
    fn filters_are_their_taps(input in any_raster(), step in 1usize..7, count in 1usize..30) {
        let (taps, apart) = ([0.2, 0.5, 0.3], step as f32);
        let axis = Axis { span: 0.0..input.height as f32, count };
        let tent = |x: f32, y: f32| {
            let scale = input.height as f32 / count as f32;
            let centre = ((y + 0.5) * scale - 0.5).clamp(0.0, input.height as f32 - 1.0);
            let weight = |row: f32| (scale.max(1.0) - (row - centre).abs()).max(0.0);
            let rows = || (0..input.height).map(|row| row as f32);
            rows().map(|row| weight(row) * at(&input, x, row)).sum::<f32>() / rows().map(weight).sum::<f32>()
        };
        for level in levels() {
            let across = dispatch!(level, simd => filter_across(simd, &input, step, taps));
            assert_is(&across, |x, y| 0.2 * at(&input, x - apart, y) + 0.5 * at(&input, x, y) + 0.3 * at(&input, x + apart, y));
            let down = dispatch!(level, simd => filter_down(simd, &input, step, taps));
            assert_is(&down, |x, y| 0.2 * at(&input, x, y - apart) + 0.5 * at(&input, x, y) + 0.3 * at(&input, x, y + apart));
            assert_is(&dispatch!(level, simd => blend_rows(simd, &input.samples, input.width, &axis)), tent);
        }
        assert_is(&input.transposed(), |x, y| at(&input, y, x));
    }

    #[test]
    fn warping_is_bilinear(input in any_raster(), grid in raster(16, 5), map in [-2f32..2.0, -2f32..2.0, -2f32..2.0, -2f32..2.0, 0f32..9.0, 0f32..9.0]) {
        for level in levels() {
            assert_is(&dispatch!(level, simd => warp(simd, &input, &grid, Alignment(map), 0.0)).0, |x, y| {
                let [x, y] = Alignment(map).apply([x + 0.5, y + 0.5]).map(|at| (at - 0.5).max(0.0));
                let row = |y: f32| at(&input, x, y) * (1.0 - x.fract()) + at(&input, x + 1.0, y) * x.fract();
                row(y) * (1.0 - y.fract()) + row(y + 1.0) * y.fract()
            });
        }
    }

    #[test]
    fn the_normal_equations_are_sums_of_products(across in raster(16, 3), down in raster(16, 3), errors in raster(16, 3), weights in raster(16, 3)) {
        let term = |number: usize, place: usize| {
            let position = [((place % 16) as f32 + 0.5) / 16.0 - 0.5, ((place / 16) as f32 + 0.5) / 3.0 - 0.5, 1.0];
            [&across, &down, &errors][number / 3].samples[place] * if number == 6 { 1.0 } else { position[number % 3] }
        };
        let slopes = [across.clone(), down.clone()];
        for level in levels() {
            let system = dispatch!(level, simd => normal_equations(simd, &slopes, &errors, &weights));
            for (i, j) in (0..6).flat_map(|i| (0..7).map(move |j| (i, j))) {
                let sum: f32 = (0..48).map(|place| term(i, place) * term(j, place) * weights.samples[place]).sum();
                prop_assert!((system[i][j] - sum).abs() < 1e-5 * system[2][2].max(system[5][5]));
            }
        }
    }

    #[test]
    fn a_signature_turns_with_its_picture(grey in raster(32, 32)) {
        let signature = Signature::of_whole(&grey);
        for level in levels() {
            prop_assert_eq!(dispatch!(level, simd => describe(simd, &grey, &[(0, 0)]))[0], signature);
        }
        for orientation in Orientation::ALL {
            let turned = Signature::of_whole(&grey.warped(&grey, orientation.back(), 0.0).0);
            let expected = signature.oriented(orientation);
            prop_assert!(turned.0.iter().zip(expected.0).all(|(a, b)| a.abs_diff(b) <= 1));
        }
    }

    #[test]
    fn stripes_are_like_themselves(noise in raster(32, 32)) {
        let stripes = (0..32 * 32).map(|place| f32::from(place / 96 % 2 == 0) * 200.0 + noise.samples[place] / 64.0);
        let signature = Signature::of_whole(&Raster { samples: stripes.collect(), ..noise });
        prop_assert!(Signature::cosine(signature.dot(&signature)) > 0.97);
    }

    #[test]
    fn a_frame_is_found_to_the_pixel(inside in raster(60, 40), left in 8usize..100, top in 8usize..70, level in prop::sample::select(vec![0u8, 255])) {
        let sample = |place: usize| match ((place % 192).wrapping_sub(left), (place / 192).wrapping_sub(top)) {
            (x @ 0..60, y @ 0..40) => (inside.samples[y * 60 + x] / 2.0) as u8 + 64,
            _ => level,
        };
        let luma = Plane { width: 192, height: 128, samples: (0..192 * 128).map(sample).collect() };
        for level in levels() {
            let frame = dispatch!(level, simd => frame::find(simd, &luma));
            prop_assert_eq!((frame.columns, frame.rows), (left + 1..left + 59, top + 1..top + 39));
        }
    }

    #[test]
    fn every_shape_has_a_fingerprint_that_is_read_back(short in 1u32..=192, upright: bool, seed in prop::collection::vec(any::<u8>(), 1..400)) {
        let (width, height) = if upright { (short, 192) } else { (192, short) };
        let grey: Vec<u8> = seed.iter().copied().cycle().take((width * height) as usize).collect();
        let print = Fingerprint::of(&Planes::of(&Picture::from_grey(width, height, &grey).unwrap()));
        prop_assert_eq!(Fingerprint::from_bytes(&print.to_bytes()), Some(print));
        prop_assert_eq!(Fingerprint::from_bytes(&print.to_bytes()[1..]), None);
    }

    #[test]
    fn any_stored_bytes_can_be_matched(bytes in prop::collection::vec(any::<u8>(), Fingerprint::BYTES - 10)) {
        let print = Fingerprint::from_bytes(&[&[192, 9, 3, 1, 190, 8, 0, 0, 0, 255], &bytes[..]].concat()).unwrap();
        prop_assert!(Match::between(&print, &print).is_some_and(|found| found.aligned.coincide()));
    }
}
