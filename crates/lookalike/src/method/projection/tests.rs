use proptest::collection::vec;
use proptest::prelude::*;

use super::*;

fn cosine(a: &[f32], b: &[f32]) -> f32 {
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    dot(a, b) / (dot(a, a) * dot(b, b)).sqrt()
}

fn assert_full_length(vector: [i8; DIMENSIONS]) {
    let squares: i32 = vector.iter().map(|&byte| i32::from(byte).pow(2)).sum();
    assert!((0..64).contains(&(LENGTH * LENGTH - squares)), "{squares}");
}

#[test]
fn degenerate_directions_have_the_full_length() {
    assert_full_length(quantize([0.0; DIMENSIONS]));
    assert_full_length(quantize(std::array::from_fn(|at| if at == 5 { -1e30 } else { 0.0 })));
}

proptest! {
    #![proptest_config(lookalike_testkit::seeded(24))]

    #[test]
    fn every_level_gives_the_plain_product(
        (means, features, matrix) in (8..100_usize).prop_flat_map(|count| {
            let values = |count| vec(-1.0..1.0_f32, count);
            (values(count), values(count), values(count * DIMENSIONS))
        })
    ) {
        let plain: Vec<f32> = matrix
            .chunks(means.len())
            .map(|row| (0..row.len()).map(|at| row[at] * (features[at] - means[at])).sum())
            .collect();
        let file = Projection::encode(&means, &matrix);
        let model = Projection::new(&file);
        let vector = model.project(&features);
        assert_full_length(vector);
        prop_assert!(cosine(&vector.map(f32::from), &plain) > 0.999);
        for level in lookalike_simd::levels() {
            prop_assert_eq!(quantize(model.apply(level, &features)), vector);
        }
    }
}
