use super::*;
use crate::Weights;

/// timm's features of `pattern()`, a line a layer, as `bench/network.py --reference` prints them.
const REFERENCE: &str = include_str!("timm.txt");

fn pattern() -> [[u8; 3]; SIDE * SIDE] {
    std::array::from_fn(|at| {
        let (x, y) = (at % SIDE, at / SIDE);
        [(x * x + y * y) / 64, x + y / 2, (x / 20 + y / 12) % 2 * 200].map(|value| value as u8)
    })
}

/// Only CI downloads the weights for a test.
fn network() -> Option<Network> {
    let mut weights = Weights::from_env();
    weights.endpoint.take_if(|_| std::env::var_os("CI").is_none());
    weights.load(&|_, _| true).map_err(|error| lookalike_testkit::skip(&error.to_string())).ok()
}

#[test]
fn every_layer_matches_timm_at_every_level() {
    let Some(network) = network() else { return };
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    for level in lookalike_simd::levels() {
        let Features { mut blocks, pooled } = network.features_at(level, &pattern());
        blocks.push(pooled);
        assert_eq!(blocks.len(), REFERENCE.lines().count());
        for (got, line) in blocks.iter().zip(REFERENCE.lines()) {
            let expected: Vec<f32> = line.split(' ').map(|value| value.parse().unwrap()).collect();
            assert_eq!(got.len(), expected.len());
            let error: Vec<f32> = got.iter().zip(&expected).map(|(a, b)| a - b).collect();
            // An error of 1% of the length means a cosine over 0.9999.
            let share = (dot(&error, &error) / dot(&expected, &expected)).sqrt();
            assert!(share < 0.01, "off by {share} in {} channels at {level:?}", got.len());
        }
    }
}

#[test]
fn a_picture_leaves_nothing_behind_for_the_next() {
    let Some(network) = network() else { return };
    let first = network.features(&pattern());
    for level in [0, 255] {
        let flat = network.features(&[[level; 3]; SIDE * SIDE]);
        assert!(flat.pooled.iter().all(|value| value.is_finite()));
    }
    assert_eq!(network.features(&pattern()), first);
}
