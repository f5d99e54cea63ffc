//! EDBTC: the bitmap by Floyd-Steinberg error diffusion (Guo and Prasetyo, eq. 4.5 to 4.8).
//!
//! A pixel waits for its left neighbour and for three pixels above it, so a row cannot be spread
//! over a vector. A wavefront can: each lane takes a row, four pixels behind the row above. The
//! bits are those of a raster scan. Each wave waits for the one above, so one thread runs them all.

use fearless_simd::{dispatch, i32x16, prelude::*};
use fearless_simd_macros::simd;

use super::Machine;
use super::extremes::Extremes;

/// Rows in a wave, one a lane.
const LANES: usize = 16;

/// Bits after the point in lightness and error. No error exceeds the range of lightness, 765, so
/// sixteen times an error fits a lane.
const FRACTION: u32 = 16;

/// Four pixels of each row of a wave. They never straddle blocks.
#[derive(Clone, Default)]
#[repr(align(64))]
struct Front {
    /// The lightness of the first two pixels and of the last two, in the halves of a word.
    pairs: [[i32; LANES]; 2],
    /// The block's least and greatest lightness, in the halves of a word.
    extremes: [i32; LANES],
    /// The block's sum of lightness.
    total: [i32; LANES],
    /// Each row's last 32 bits, the newest highest.
    bits: [u32; LANES],
}

pub(super) fn halftone(
    Machine { level, .. }: Machine,
    strips: &[Extremes],
    bits: &mut [&mut [u8]],
) {
    let ((width, _), side) = (strips[0].header.padded(), strips[0].header.side());
    let stride = width.div_ceil(8);
    let mut fronts = vec![Front::default(); width / 4 + LANES + 8];
    // What the row above passes down to each pixel of a wave's first row, in sixteenths.
    let mut inherited = vec![0; 4 * (fronts.len() + LANES)];
    let mean_shift = FRACTION - 2 * side.ilog2();
    let waves = strips.iter().zip(bits).flat_map(|(blocks, bits)| {
        bits.chunks_mut(LANES * stride).enumerate().map(move |(wave, bits)| (blocks, wave, bits))
    });
    for (blocks, wave, bits) in waves {
        for lane in 0..bits.len() / stride {
            lay_out(blocks, wave * LANES + lane, lane, &mut fronts[lane..]);
        }
        dispatch!(level, simd => diffuse(simd, &mut fronts, &mut inherited, width / 4, mean_shift));
        for (lane, row) in bits.chunks_mut(stride).enumerate() {
            let mut words = fronts[lane + 7..].iter().step_by(8).map(|front| front.bits[lane]);
            let (whole, rest) = row.as_chunks_mut();
            whole.iter_mut().zip(&mut words).for_each(|(bytes, word)| *bytes = word.to_le_bytes());
            rest.copy_from_slice(&words.next().unwrap_or(0).to_le_bytes()[..rest.len()]);
        }
    }
}

/// Copies row `y` into one lane of the fronts.
fn lay_out(blocks: &Extremes, y: usize, lane: usize, fronts: &mut [Front]) {
    let ((width, _), side) = (blocks.header.padded(), blocks.header.side());
    let (columns, lane) = (blocks.header.columns(), lane % LANES);
    let row = y / side * columns..(y / side + 1) * columns;
    let (darkest, lightest) = (&blocks.darkest[row.clone()], &blocks.lightest[row.clone()]);
    let total = &blocks.total[row];
    let halves = |low: u16, high: u16| i32::from(low) | i32::from(high) << 16;
    let runs = blocks.lightness[y * width..][..width].as_chunks().0;
    for (run, (front, &[a, b, c, d])) in fronts.iter_mut().zip(runs).enumerate() {
        let block = run >> (side.ilog2() - 2);
        front.pairs[0][lane] = halves(a, b);
        front.pairs[1][lane] = halves(c, d);
        front.extremes[lane] = halves(darkest[block], lightest[block]);
        front.total[lane] = total[block] as i32;
    }
}

#[simd]
fn diffuse<S: Simd>(
    simd: S,
    fronts: &mut [Front],
    inherited: &mut [i32],
    runs: usize,
    mean_shift: u32,
) {
    let zero = i32x16::splat(simd, 0);
    // The errors of each lane's last two pixels, and what its next three pixels get from above.
    let (mut left, mut second_left, mut from_above) = (zero, zero, [zero; 3]);
    let mut bits = zero.cast_unsigned();
    let mut run = i32x16::from_fn(simd, |lane| -(lane as i32));
    // Pixel x has place x + MARGIN in `inherited`, so the last lane may write before it starts.
    const MARGIN: usize = 4 * LANES;
    for x in 0..3 {
        from_above[x][0] = inherited[MARGIN + x];
    }
    for (number, front) in fronts[..runs + LANES + 7].iter_mut().enumerate() {
        let inside = (run.simd_ge(0) & run.simd_lt(runs as i32)).to_vector();
        let extremes = i32x16::load_array_ref(simd, &front.extremes);
        let (min, max) = (extremes << FRACTION, extremes & !0xffff);
        let mean = i32x16::load_array_ref(simd, &front.total) << mean_shift;
        let passed = &mut inherited[4 * number..][..MARGIN + 7];
        for step in 0..4 {
            let pair = i32x16::load_array_ref(simd, &front.pairs[step / 2]);
            let lightness = if step % 2 == 0 { pair << FRACTION } else { pair & !0xffff };
            let value = lightness + (((left << 3) - left + from_above[0]) >> 4);
            let set = value.simd_ge(mean);
            let error = (value - set.select(max, min)) & inside;
            bits = bits >> 1 | set.to_vector().cast_unsigned() << 31;
            // All that reaches the pixel below `left`: 1, 5 and 3 sixteenths.
            let down = second_left + (left << 2) + left + (error << 1) + error;
            passed[step + 3] = down[LANES - 1];
            let arriving = down.shift_elements_right::<1>(passed[MARGIN + step + 3]);
            from_above = [from_above[1], from_above[2], arriving];
            (second_left, left) = (left, error);
        }
        bits.store_array(&mut front.bits);
        run += 1;
    }
}
