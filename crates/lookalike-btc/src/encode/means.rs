//! BTC: one bitmap and two mean colours a block, from the picture's own palette (Qiu, eq. 1 to 5).

use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;
use quantette::PaletteSize;
use quantette::deps::palette::{Srgb, cast};
use quantette::wu::{BinnerU8x3, WuU8x3};

use super::Machine;
use super::band::{Band, fold_blocks};
use crate::{Codewords, Color, Quantizers, Space};

/// The means that one thread matches with the palette at a time.
const RUN: usize = 1 << 14;

/// Writes a strip's bitmap, and gives the low and the high mean of each block.
pub(super) fn split<const SIDE: usize>(
    level: Level,
    mut band: Band,
    bits: &mut [u8],
) -> [Vec<Color>; 2] {
    let header = band.header;
    let [mut low, mut high] = [(); 2].map(|()| vec![[0; 3]; header.columns() * header.rows()]);
    let rows = low.chunks_mut(header.columns()).zip(high.chunks_mut(header.columns()));
    let mut flags = vec![0; band.lightness.len()];
    for (row, ((low, high), bits)) in
        rows.zip(bits.chunks_mut(bits.len() / header.rows())).enumerate()
    {
        band.load(level, row);
        dispatch!(level, simd => split_at_mean::<_, SIDE>(simd, &band, &mut flags, low, high));
        super::pack(level, &flags, band.width, bits);
    }
    [low, high]
}

/// The means of all the strips, as places in a palette that is made for them.
pub(super) fn indexed(machine: Machine, strips: &[[Vec<Color>; 2]], space: Space) -> Quantizers {
    let lows = strips.iter().map(|[low, _]| &low[..]);
    let means = lows.chain(strips.iter().map(|[_, high]| &high[..])).collect::<Vec<_>>().concat();
    let palette = palette(&means, space);
    let codewords = Codewords::new(&palette);
    let places = machine.threads.map(means.chunks(RUN), |means| -> Vec<u8> {
        codewords.nearest_on(machine.level, means).into_iter().map(|place| place as u8).collect()
    });
    let mut low = places.concat();
    let high = low.split_off(means.len() / 2);
    Quantizers::Indexed { palette, low, high }
}

/// Flags the pixels that are no darker than their block's mean, and averages each kind.
#[simd]
fn split_at_mean<S: Simd, const SIDE: usize>(
    _: S,
    band: &Band,
    flags: &mut [u8],
    low: &mut [Color],
    high: &mut [Color],
) {
    let area = (SIDE * SIDE) as u32;
    let totals = fold_blocks::<SIDE, _, u32>(&band.lightness, |a, b| a + b);
    let means: Vec<_> = totals.iter().map(|total| [total.div_ceil(area) as u16; SIDE]).collect();
    for (flags, lightness) in flags.chunks_mut(band.width).zip(band.lightness.chunks(band.width)) {
        for ((flag, light), mean) in flags.iter_mut().zip(lightness).zip(means.as_flattened()) {
            *flag = u8::from(light >= mean);
        }
    }
    let counts = fold_blocks::<SIDE, _, u16>(flags, |a, b| a + b);
    let mut flagged = vec![0; flags.len()];
    for (channel, plane) in band.channels.iter().enumerate() {
        for ((flagged, &sample), &flag) in flagged.iter_mut().zip(plane).zip(&*flags) {
            *flagged = sample & flag.wrapping_neg();
        }
        let mut below = fold_blocks::<SIDE, _, u16>(plane, |a, b| a + b);
        let mut above = fold_blocks::<SIDE, _, u16>(&flagged, |a, b| a + b);
        for ((below, above), &count) in below.iter_mut().zip(&mut above).zip(&counts) {
            let (sum, others) = (*below - *above, area as u16 - count);
            *above = rounded_mean(*above, count);
            // A flat block has no pixel below its mean.
            *below = if others == 0 { *above } else { rounded_mean(sum, others) };
        }
        for (((low, high), below), above) in low.iter_mut().zip(&mut *high).zip(below).zip(above) {
            (low[channel], high[channel]) = (below as u8, above as u8);
        }
    }
}

/// In floats, which divide in vectors. Adding 2^23 leaves the rounded mean in the lowest bits;
/// a quarter more in the sum sends halves up and moves nothing else.
#[inline(always)]
fn rounded_mean(sum: u16, count: u16) -> u16 {
    ((f32::from(sum) + 0.25) / f32::from(count) + 8_388_608.0).to_bits() as u16
}

/// Up to 256 colours for the means, by Wu's quantizer. Greys all fit as they are.
fn palette(means: &[Color], space: Space) -> Vec<Color> {
    if means.iter().all(|&mean| space.is_grey(mean)) {
        let mut used = [false; 256];
        means.iter().for_each(|mean| used[usize::from(mean[0])] = true);
        return (0..=255)
            .filter(|&level| used[usize::from(level)])
            .map(|level| space.grey(level))
            .collect();
    }
    let means: &[Srgb<u8>] = cast::from_array_slice(means);
    let moments = WuU8x3::run_slice(means, BinnerU8x3::<32, 32, 32>::new());
    let palette = moments.expect("fewer than 2^32 means").palette(PaletteSize::MAX);
    cast::into_array_slice(&palette).to_vec()
}
