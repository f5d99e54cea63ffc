use fearless_simd::dispatch;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::*;

/// Lays out values that run by channel, then by pixel.
fn map_of(values: &[f32], pixels: usize) -> Vec<Lanes> {
    let mut map = vec![Lanes::default(); (values.len() / pixels).div_ceil(LANES) * pixels];
    for (at, &value) in values.iter().enumerate() {
        let (channel, pixel) = (at / pixels, at % pixels);
        map[channel / LANES * pixels + pixel].0[channel % LANES] = value;
    }
    map
}

fn floats(count: usize) -> impl Strategy<Value = Vec<f32>> {
    vec(-4.0..4.0_f32, count)
}

fn activate(activation: Activation, x: f32) -> f32 {
    match activation {
        Activation::Relu => x.max(0.0),
        Activation::HardSwish => x * (x + 3.0).clamp(0.0, 6.0) / 6.0,
    }
}

fn check_pointwise(filters: &Filters, input: &[f32], gates: &[f32]) {
    let layer = Pointwise::new(filters);
    for level in lookalike_simd::levels() {
        let mut quantized = Quantized::default();
        let (map, grouped) = (map_of(input, TILE), Lanes::groups(gates));
        dispatch!(level, simd => quantized.fill(simd, &map, TILE, Some(&grouped)));
        for (channel, row) in filters.rows().enumerate() {
            let tile = dispatch!(level, simd => {
                layer.tile::<_, TILE>(simd, &quantized, channel / LANES, 0).map(|v| v[channel % LANES])
            });
            for (pixel, got) in tile.into_iter().enumerate() {
                let products =
                    (0..row.len()).map(|at| row[at] * gates[at] * input[at * TILE + pixel]);
                let expected = filters.biases[channel] + products.clone().sum::<f32>();
                let tolerance = 2e-3 * (1.0 + products.map(f32::abs).sum::<f32>());
                assert!((got - expected).abs() < tolerance, "{got} for {expected} at {level:?}");
            }
        }
    }
}

#[test]
fn pointwise_sums_do_not_overflow_or_divide_by_zero() {
    for (weight, input) in [(3.0, 900.0), (-3.0, 900.0), (0.0, 1.0), (1.0, 0.0)] {
        for inputs in [8, 16, 576] {
            let filters = Filters { weights: vec![weight; inputs], biases: vec![1.0] };
            check_pointwise(&filters, &vec![input; inputs * TILE], &vec![1.0; inputs]);
        }
    }
}

proptest! {
    #![proptest_config(lookalike_testkit::seeded(24))]

    #[test]
    fn pointwise_matches_a_plain_product(
        (weights, biases, input, gates) in (1..40_usize, 1..40_usize).prop_flat_map(|(pairs, outputs)| {
            let inputs = 2 * pairs;
            (floats(inputs * outputs), floats(outputs), floats(inputs * TILE), vec(0.0..1.0_f32, inputs))
        }),
    ) {
        check_pointwise(&Filters { weights, biases }, &input, &gates);
    }

    #[test]
    fn depthwise_matches_a_plain_convolution(
        (size, stride, tiles) in (select(vec![3, 5]), 1..=2_usize, 1..=2_usize),
        activation in select(vec![Activation::Relu, Activation::HardSwish]),
        (mut weights, biases, input) in (floats(25 * LANES), floats(LANES), floats(400 * LANES)),
    ) {
        let (out, side) = (tiles * TILE, tiles * TILE * stride);
        weights.truncate(size * size * LANES);
        let filters = Filters { weights, biases };
        let layer = Depthwise::new(&filters, stride);
        let map = map_of(&input[..side * side * LANES], side * side);
        let mut stale = vec![Lanes([f32::NAN; LANES]); 600];
        let mut padded = layer.input(&mut stale, side);
        for (y, row) in map.chunks(side).enumerate() {
            padded.row(y).as_flattened_mut().copy_from_slice(row);
        }
        for level in lookalike_simd::levels() {
            let mut output = vec![Lanes::default(); out * out];
            dispatch!(level, simd => layer.run(simd, 0, &padded, activation, &mut output));
            for (channel, taps) in filters.rows().enumerate() {
                for (pixel, got) in output.iter().enumerate() {
                    let products = taps.iter().enumerate().filter_map(|(tap, weight)| {
                        let y = (pixel / out * stride + tap / size).checked_sub(size / 2)?;
                        let x = (pixel % out * stride + tap % size).checked_sub(size / 2)?;
                        (x < side && y < side).then(|| weight * map[y * side + x].0[channel])
                    });
                    let expected = activate(activation, filters.biases[channel] + products.sum::<f32>());
                    prop_assert!((got.0[channel] - expected).abs() < 1e-3);
                }
            }
        }
    }
}
