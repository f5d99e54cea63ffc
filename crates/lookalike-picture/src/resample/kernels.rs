//! The vector kernels of resampling.

use fearless_simd::{prelude::*, u8x16};
use fearless_simd_macros::simd;

use super::taps::{PRECISION, Taps};

const HALF: i32 = 1 << (PRECISION - 1);

/// Makes each output row of `length` bytes the weighted sum of some input rows.
#[simd]
pub(super) fn mix_rows<S: Simd>(
    simd: S,
    input: &[u8],
    stride: usize,
    taps: &Taps,
    length: usize,
    output: &mut [u8],
) {
    let lanes = S::u8s::LEN;
    for ((first, weights), output) in taps.iter().zip(output.chunks_exact_mut(length)) {
        let input = &input[first * stride..];
        if weights.len() == 1 {
            output.copy_from_slice(&input[..length]);
        } else if length < lanes {
            for (at, output) in output.iter_mut().enumerate() {
                let column = input[at..].iter().step_by(stride).zip(weights);
                let sum: i32 = column.map(|(&a, &weight)| i32::from(a) * i32::from(weight)).sum();
                *output = ((sum + HALF) >> PRECISION) as u8;
            }
        } else {
            // The usual counts get loops of their own, unrolled.
            match weights.len() {
                2 => mix_row(simd, input, stride, &weights[..2], output),
                3 => mix_row(simd, input, stride, &weights[..3], output),
                4 => mix_row(simd, input, stride, &weights[..4], output),
                _ => mix_row(simd, input, stride, weights, output),
            }
        }
    }
}

/// Bytes of two rows are paired by shifts and masks within 32-bit lanes, so nothing is shuffled.
#[inline(always)]
fn mix_row<S: Simd>(simd: S, input: &[u8], stride: usize, weights: &[u16], output: &mut [u8]) {
    let lanes = S::u8s::LEN;
    for chunk in 0..output.len().div_ceil(lanes) {
        // The last vector overlaps the one before.
        let at = (chunk * lanes).min(output.len() - lanes);
        let mut sums = [S::i32s::splat(simd, HALF); 4];
        for (pair, weights) in weights.chunks(2).enumerate() {
            let (upper, lower) = (2 * pair, 2 * pair + weights.len() - 1);
            let a: S::u32s =
                S::u8s::from_slice(simd, &input[upper * stride + at..][..lanes]).bitcast();
            let b: S::u32s =
                S::u8s::from_slice(simd, &input[lower * stride + at..][..lanes]).bitcast();
            let both = u32::from(weights[0]) | u32::from(*weights.get(1).unwrap_or(&0)) << 16;
            let weights: S::i16s = S::u32s::splat(simd, both).bitcast();
            let (low, high) = ((a & 0xFFFF) | (b << 16), (a >> 16) | (b & 0xFFFF_0000));
            for (sum, bytes) in sums.iter_mut().zip([low, low >> 8, high, high >> 8]) {
                *sum += (bytes & 0x00FF_00FF).bitcast::<S::i16s>().pairwise_dot_product(weights);
            }
        }
        let [a, b, c, d] = sums;
        let packed = (a >> PRECISION)
            | (b >> PRECISION << 8)
            | (c >> PRECISION << 16)
            | (d >> PRECISION << 24);
        packed.bitcast::<S::u8s>().store_slice(&mut output[at..at + lanes]);
    }
}

/// Interpolates a row to twice its length, or one less.
#[simd]
pub(super) fn double<S: Simd>(_: S, row: &[u8], output: &mut [u8]) {
    let mix = |near: u8, far: u8| ((3 * u16::from(near) + u16::from(far) + 2) >> 2) as u8;
    output[0] = row[0];
    let (between, last) = output[1..].as_chunks_mut::<2>();
    for ((pair, &left), &right) in between.iter_mut().zip(row).zip(&row[1..]) {
        *pair = [mix(left, right), mix(right, left)];
    }
    last.fill(row[row.len() - 1]);
}

/// Averages a row's samples in pairs.
#[simd]
pub(super) fn halve<S: Simd>(_: S, row: &[u8], output: &mut [u8]) {
    for (mean, &[left, right]) in output.iter_mut().zip(row.as_chunks::<2>().0) {
        *mean = (u16::from(left) + u16::from(right)).div_ceil(2) as u8;
    }
}

/// Writes the columns of `input`, which is `width` by `height` bytes, as rows.
#[simd]
pub(super) fn transpose<S: Simd>(
    simd: S,
    input: &[u8],
    input_stride: usize,
    size: [usize; 2],
    output: &mut [u8],
    output_stride: usize,
) {
    const TILE: usize = 16;
    let [width, height] = size;
    if width < TILE || height < TILE {
        for y in 0..height {
            (0..width).for_each(|x| output[x * output_stride + y] = input[y * input_stride + x]);
        }
        return;
    }
    // The last tiles overlap those before.
    let starts =
        |length: usize| (0..length.div_ceil(TILE)).map(move |at| (at * TILE).min(length - TILE));
    for y in starts(height) {
        for x in starts(width) {
            let mut rows = [u8x16::splat(simd, 0); TILE];
            for (at, row) in rows.iter_mut().enumerate() {
                *row = u8x16::from_slice(simd, &input[(y + at) * input_stride + x..][..TILE]);
            }
            let rows = shuffle(shuffle(shuffle(shuffle(rows))));
            for (at, row) in rows.iter().enumerate() {
                row.store_slice(&mut output[(x + at) * output_stride + y..][..TILE]);
            }
        }
    }
}

/// Rotates the bits of each byte's index by one; four times swap its row and column.
#[inline(always)]
fn shuffle<S: Simd>(rows: [u8x16<S>; 16]) -> [u8x16<S>; 16] {
    let mut shuffled = rows;
    for at in 0..8 {
        (shuffled[2 * at], shuffled[2 * at + 1]) = rows[at].interleave(rows[at + 8]);
    }
    shuffled
}
