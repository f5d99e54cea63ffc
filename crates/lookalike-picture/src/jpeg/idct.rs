//! The inverse DCT at 1/8, 1/4, 1/2 or full size, with one vector lane for each block.
//!
//! A reduced sample is the mean of the pixels that it stands for. Averaging `m = 8 / n` pixels of
//! the cosine of frequency `u` gives the same frequency over `n` samples, times
//! `sin(m u π / 16) / (m sin(u π / 16))`. Frequencies past `n` alias to lower ones, so the 64
//! coefficients fold into `n` by `n`, and the transform is then only that large.

use std::f32::consts::{FRAC_1_SQRT_2, PI};
use std::sync::LazyLock;

use fearless_simd::{dispatch, f32x8, i16x8, i32x8, prelude::*, u8x16, u8x32, u16x16};
use fearless_simd_macros::simd;
use lookalike_jpeg::{Coefficients, GROUP, Group, ZIGZAG};
use lookalike_simd::unrolled;

use super::scale::Scale;

/// `cos(k π / 16)` for `k` from 0 to 8.
const COSINES: [f32; 9] = [
    1.0,
    0.980_785_25,
    0.923_879_5,
    0.831_469_6,
    FRAC_1_SQRT_2,
    0.555_570_24,
    0.382_683_43,
    0.195_090_32,
    0.0,
];

/// The zigzag place of each coefficient, by vertical and horizontal frequency.
const PLACES: [[usize; 8]; 8] = {
    let (mut places, mut place) = ([[0; 8]; 8], 0);
    while place < 64 {
        places[ZIGZAG[place] as usize / 8][ZIGZAG[place] as usize % 8] = place;
        place += 1;
    }
    places
};

/// For 2, 4 and 8 samples, what each frequency is multiplied by on its way to [`alias`].
static GAINS: LazyLock<[[f32; 8]; 3]> = LazyLock::new(|| {
    [2, 4, 8].map(|side| {
        std::array::from_fn(|frequency| {
            let (angle, merged) = (frequency as f32 * PI / 16.0, (8 / side) as f32);
            let mean = (merged * angle).sin() / (merged * angle.sin());
            let sign = if (side..3 * side).contains(&frequency) { -1.0 } else { 1.0 };
            0.5 * if frequency == 0 { FRAC_1_SQRT_2 } else { sign * mean }
        })
    })
});

/// The frequency over `side` samples that `frequency` looks like, unless averaging cancels it.
#[inline(always)]
fn alias(frequency: usize, side: usize) -> Option<usize> {
    let folded = frequency % (2 * side);
    (frequency == 0 || !frequency.is_multiple_of(side)).then_some(folded.min(2 * side - folded))
}

/// A component's samples, and the distance between their rows.
pub(super) fn samples(
    coefficients: &Coefficients,
    component: usize,
    blocks: [usize; 2],
    scale: Scale,
) -> (Vec<u8>, usize) {
    let stride =
        if scale.side == 1 { blocks[0] } else { blocks[0].next_multiple_of(GROUP) * scale.side };
    let mut samples = vec![0; stride * blocks[1] * scale.side];
    let quantizers = coefficients.quantizers(component);
    let factors = factors(quantizers, scale);
    let mut group = Group::default();
    for (row, output) in samples.chunks_exact_mut(stride * scale.side).enumerate() {
        if scale.side == 1 {
            let dc = coefficients.dc_row(component, row);
            dispatch!(lookalike_simd::level(), simd => means(simd, dc, quantizers[0], output));
            continue;
        }
        for index in 0..blocks[0].div_ceil(GROUP) {
            coefficients.read_group(component, row, index, &mut group);
            let output = &mut output[index * GROUP * scale.side..];
            dispatch!(lookalike_simd::level(), simd => match scale.side {
                2 => transform::<_, 2>(simd, &group, &factors, output, stride),
                4 => transform::<_, 4>(simd, &group, &factors, output, stride),
                _ => transform::<_, 8>(simd, &group, &factors, output, stride),
            });
        }
    }
    (samples, stride)
}

/// What each quantized coefficient is multiplied by, in zigzag order; 0 for those not read.
fn factors(quantizers: &[u16; 64], scale: Scale) -> [f32; 64] {
    let gains = GAINS[scale.side.ilog2().saturating_sub(1) as usize];
    std::array::from_fn(|place| {
        let (down, across) = (usize::from(ZIGZAG[place] / 8), usize::from(ZIGZAG[place] % 8));
        let factor = f32::from(quantizers[place]) * gains[down] * gains[across];
        if place < scale.coefficients { factor } else { 0.0 }
    })
}

#[simd]
fn means<S: Simd>(_: S, dc: &[i16], quantizer: u16, output: &mut [u8]) {
    for (sample, &dc) in output.iter_mut().zip(dc) {
        *sample = (((i32::from(dc) * i32::from(quantizer) + 4) >> 3) + 128).clamp(0, 255) as u8;
    }
}

/// Writes `N` rows of `N` samples for each block of a group.
#[simd]
fn transform<S: Simd, const N: usize>(
    simd: S,
    group: &Group,
    factors: &[f32; 64],
    output: &mut [u8],
    stride: usize,
) {
    // Adding to -0 changes nothing, so the compiler drops the first addition.
    let nothing = [f32x8::splat(simd, -0.0); 8];
    let mut columns = [nothing; 8];
    unrolled!(across in ..8 => {
        if let Some(column) = alias(across, N) {
            unrolled!(down in ..8 => {
                if let Some(row) = alias(down, N) {
                    let place = PLACES[down][across];
                    let (low, high) = i16x8::load_array_ref(simd, group.coefficient(place)).widen();
                    let value: f32x8<S> = low.combine(high).to_float();
                    columns[column][row] = value.mul_add(factors[place], columns[column][row]);
                }
            });
        }
    });
    // The level shift, and a half so that truncating rounds.
    columns[0][0] += 128.5;
    unrolled!(column in ..N => { columns[column] = inverse::<S, N>(simd, columns[column]); });
    for row in 0..N {
        let mut line = nothing;
        unrolled!(column in ..N => { line[column] = columns[column][row]; });
        let line = inverse::<S, N>(simd, line);
        // Each block's samples are packed four to a lane, which puts them in raster order.
        let mut words = [i32x8::splat(simd, 0); 2];
        unrolled!(x in ..N => {
            words[x / 4] |= line[x].to_int::<i32x8<S>>().max(0).min(255) << (x as u32 % 4 * 8);
        });
        let output = &mut output[row * stride..][..N * GROUP];
        if N == 8 {
            let (left, right) = words[0].interleave(words[1]);
            left.bitcast::<u8x32<S>>().store_slice(&mut output[..32]);
            right.bitcast::<u8x32<S>>().store_slice(&mut output[32..]);
        } else if N == 4 {
            words[0].bitcast::<u8x32<S>>().store_slice(output);
        } else {
            let (left, right) = words[0].bitcast::<u16x16<S>>().split();
            left.unzip_low(right).bitcast::<u8x16<S>>().store_slice(output);
        }
    }
}

/// Sums the first `N` cosines at `N` places. Odd ones change sign between mirrored places.
#[inline(always)]
fn inverse<S: Simd, const N: usize>(simd: S, weights: [f32x8<S>; 8]) -> [f32x8<S>; 8] {
    let mut samples = weights;
    unrolled!(x in ..N / 2 => {
        let mut sums = [weights[0], f32x8::splat(simd, -0.0)];
        unrolled!(frequency in ..N => {
            if frequency > 0 {
                let basis = cosine((2 * x + 1) * frequency * (8 / N));
                sums[frequency % 2] = weights[frequency].mul_add(basis, sums[frequency % 2]);
            }
        });
        (samples[x], samples[(N - 1).wrapping_sub(x) % 8]) = (sums[0] + sums[1], sums[0] - sums[1]);
    });
    samples
}

/// `cos(sixteenths π / 16)`.
#[inline(always)]
fn cosine(sixteenths: usize) -> f32 {
    let angle = (sixteenths % 32).min(32 - sixteenths % 32);
    if angle <= 8 { COSINES[angle] } else { -COSINES[16 - angle] }
}
