//! ODBTC: the bitmap by ordered dither.

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::Machine;
use super::extremes::Extremes;

/// Sets a bit where lightness ≥ min + D (max - min), with D the Bayer matrix scaled to 0..=1.
pub(super) fn halftone(
    Machine { level, threads }: Machine,
    strips: &[Extremes],
    bits: &mut [&mut [u8]],
) {
    let ((width, _), side) = (strips[0].header.padded(), strips[0].header.side());
    let ranks: Vec<u32> = (0..side * width).map(|at| bayer(side, at % width, at / width)).collect();
    threads.map(strips.iter().zip(bits), |(blocks, bits)| {
        let mut flags = vec![0; ranks.len()];
        for (row, bits) in bits.chunks_mut(side * width.div_ceil(8)).enumerate() {
            dispatch!(level, simd => dither(simd, blocks, row, &ranks, &mut flags));
            super::pack(level, &flags, width, bits);
        }
    });
}

/// The Bayer matrix, repeated: each doubling turns a rank r into 4r + [[0, 2], [3, 1]].
fn bayer(side: usize, x: usize, y: usize) -> u32 {
    (0..side.ilog2()).fold(0, |rank, bit| 4 * rank + [[0, 2], [3, 1]][y >> bit & 1][x >> bit & 1])
}

#[simd]
fn dither<S: Simd>(_: S, blocks: &Extremes, row: usize, ranks: &[u32], flags: &mut [u8]) {
    let ((width, _), side) = (blocks.header.padded(), blocks.header.side());
    let (first, last_rank) = (row * blocks.header.columns(), (side * side - 1) as u32);
    let spread = |levels: &[u16]| -> Vec<u16> {
        (0..width).map(|x| levels[first + (x >> side.ilog2())]).collect()
    };
    let (darkest, lightest) = (spread(&blocks.darkest), spread(&blocks.lightest));
    let lightness = blocks.lightness[row * side * width..].chunks(width);
    for ((flags, ranks), lightness) in
        flags.chunks_mut(width).zip(ranks.chunks(width)).zip(lightness)
    {
        let levels = lightness.iter().zip(&darkest).zip(&lightest);
        for ((flag, rank), ((light, min), max)) in flags.iter_mut().zip(ranks).zip(levels) {
            *flag = u8::from(u32::from(light - min) * last_rank >= rank * u32::from(max - min));
        }
    }
}
