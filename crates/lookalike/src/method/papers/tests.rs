//! Features worked out from the papers' equations, and the kernels against plain code.

use proptest::collection::vec;
use proptest::prelude::*;

use super::correlogram::correlogram;
use super::dbsbtc::{autocorrelogram, chromaticity, legendre_moments};
use super::dct::statistics;
use super::mean_filter::mean_filter;
use super::rings::{Bins, Test, ring_histogram};

#[test]
fn caf_is_the_share_of_pairs_with_one_colour() {
    // 0 0 1
    // 0 1 1: of seven pairs, two are 0-0 and two are 1-1.
    assert_eq!(autocorrelogram(&[0, 0, 1, 0, 1, 1], 3, 3), [2.0 / 7.0, 2.0 / 7.0, 0.0]);
    assert_eq!(autocorrelogram(&[1], 1, 2), [0.0, 0.0]);
}

#[test]
fn lcmf_follows_the_legendre_polynomials() {
    assert_eq!(chromaticity([0, 0, 0]), [0.0, 0.0]);
    assert_eq!(chromaticity([200, 0, 0]), [1.0, 0.5]);
    // P1(0.5) = 0.5, P2(0.5) = -0.125 and Pn(1) = 1, for (m, n) = 01, 02, 10, 11 and 20.
    let moments = legendre_moments([[1.0, 0.5]].into_iter(), 2, 1.0);
    assert_eq!(moments, [0.75 * 0.5, 1.25 * -0.125, 0.75, 2.25 * 0.5, 1.25]);
    assert_eq!(legendre_moments([[0.0, 0.5]].into_iter(), 6, 1.0)[5], 3.25 * 331.0 / 1024.0);
}

#[test]
fn dct_statistics_follow_equations_7_to_13() {
    // P(1) = 3/4 and P(3) = 1/4.
    let expected = [1.5, 0.866_025, 1.154_7, 2.333_333, 0.625, 0.811_278, 0.428_571];
    let found = statistics(&[3, 0, 1]);
    assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-5), "{found:?}");
    assert_eq!(statistics(&[0, 9]), [2.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0]);
}

#[test]
fn a_ring_falls_in_its_bin() {
    let bin = |plane: [u8; 9], test, bins| {
        let shares = ring_histogram(lookalike_simd::level(), &plane, 3, test, bins);
        shares.iter().position(|&share| share == 1.0)
    };
    // The top row is code 7, after the uniform codes 0, 1, 2, 3, 4 and 6.
    let top = [9, 9, 9, 0, 5, 0, 0, 0, 0];
    assert_eq!(bin(top, Test::Above(0), Bins::Uniform), Some(6));
    assert_eq!(bin(top, Test::Above(5), Bins::Uniform), Some(0));
    assert_eq!(bin(top, Test::Below(5), Bins::RotationInvariant), Some(5));
    assert_eq!(bin(top, Test::Differs, Bins::Uniform), Some(57));
    let corners = [1, 0, 1, 0, 1, 0, 1, 0, 1];
    assert_eq!(bin(corners, Test::Set, Bins::Uniform), Some(58));
    assert_eq!(bin(corners, Test::Set, Bins::RotationInvariant), None);
}

fn planes(values: std::ops::RangeInclusive<u8>) -> impl Strategy<Value = (usize, Vec<u8>)> {
    (1..70usize, 1..20usize)
        .prop_flat_map(move |(width, height)| (Just(width), vec(values.clone(), width * height)))
}

/// The places, inside the plane or not, within a chessboard distance of a sample.
fn square(at: usize, width: usize, reach: isize) -> impl Iterator<Item = (isize, isize)> {
    let (x, y) = ((at % width) as isize, (at / width) as isize);
    (y - reach..=y + reach).flat_map(move |y| (x - reach..=x + reach).map(move |x| (x, y)))
}

proptest! {
    #![proptest_config(lookalike_testkit::seeded(40))]

    #[test]
    fn the_mean_filter_is_the_rounded_mean((width, plane) in prop_oneof![planes(0..=255), planes(254..=255)], reach in 0..8isize) {
        let (right, bottom) = (width as isize - 1, (plane.len() / width) as isize - 1);
        let sample = |(x, y): (isize, isize)| f64::from(plane[y.clamp(0, bottom) as usize * width + x.clamp(0, right) as usize]);
        let window = 2 * reach as usize + 1;
        let mean = |at| (square(at, width, reach).map(sample).sum::<f64>() / window.pow(2) as f64).round() as u8;
        let plain: Vec<u8> = (0..plane.len()).map(mean).collect();
        for level in lookalike_simd::levels() {
            let mut means = vec![0; plane.len()];
            mean_filter(level, &plane, width, window, &mut means);
            prop_assert_eq!(&means, &plain);
        }
    }

    #[test]
    fn the_correlogram_counts_each_ring((width, plane) in planes(0..=2)) {
        let sample = |(x, y): (isize, isize)| {
            plane.get(usize::try_from(y).ok()? * width + usize::try_from(x).ok().filter(|&x| x < width)?)
        };
        let alike = |at: usize, reach| square(at, width, reach).filter(|&place| sample(place) == Some(&plane[at])).count();
        let mut plain = Vec::new();
        for (distance, color) in [1, 3, 5, 7].into_iter().flat_map(|distance| (0..3).map(move |color| (distance, color))) {
            let pixels: Vec<usize> = (0..plane.len()).filter(|&at| plane[at] == color).collect();
            let pairs: usize = pixels.iter().map(|&at| alike(at, distance) - alike(at, distance - 1)).sum();
            plain.push((pairs as f64 / (8 * distance as usize * pixels.len()).max(1) as f64) as f32);
        }
        for level in lookalike_simd::levels() {
            prop_assert_eq!(&correlogram(level, &plane, width, 3), &plain);
        }
    }

    #[test]
    fn rings_are_coded_as_plain_code_does((width, plane) in planes(0..=9), step in 0..4u8) {
        let inner = |at: &usize| (1..width - 1).contains(&(at % width)) && (width..plane.len() - width).contains(at);
        let (mut counts, mut total) = ([0.0f64; 9], 0.0f64);
        for at in (0..plane.len()).filter(inner) {
            let ring = [0, 1, 2, width + 2, 2 * width + 2, 2 * width + 1, 2 * width, width];
            let bits = ring.map(|offset| plane[at + offset - width - 1] >= plane[at] + step);
            if (0..8).filter(|&bit| bits[bit] != bits[(bit + 1) % 8]).count() <= 2 {
                counts[bits.iter().filter(|&&set| set).count()] += 1.0;
            }
            total += 1.0;
        }
        for level in lookalike_simd::levels() {
            let found = ring_histogram(level, &plane, width, Test::Above(step), Bins::RotationInvariant);
            prop_assert_eq!(found, counts.map(|count| (count / total.max(1.0)) as f32));
        }
    }
}
