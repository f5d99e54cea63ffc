//! What the three halftoning codecs start from.

use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::band::{Band, fold_blocks};
use crate::{Color, Header};

/// A strip's lightness, and each block's extremes (Guo and Prasetyo, eq. 4.2 to 4.4, 4.9, 4.10).
pub(super) struct Extremes {
    pub header: Header,
    /// The padded strip, in raster order.
    pub lightness: Vec<u16>,
    /// Each block's least value of each channel.
    pub low: Vec<Color>,
    /// Each block's greatest value of each channel.
    pub high: Vec<Color>,
    pub darkest: Vec<u16>,
    pub lightest: Vec<u16>,
    /// Each block's sum of lightness.
    pub total: Vec<u32>,
}

impl Extremes {
    pub fn of<const SIDE: usize>(level: Level, mut band: Band) -> Self {
        let header = band.header;
        let blocks = header.columns() * header.rows();
        let mut extremes = Self {
            header,
            lightness: Vec::with_capacity(blocks * SIDE * SIDE),
            low: Vec::with_capacity(blocks),
            high: Vec::with_capacity(blocks),
            darkest: Vec::with_capacity(blocks),
            lightest: Vec::with_capacity(blocks),
            total: Vec::with_capacity(blocks),
        };
        for row in 0..header.rows() {
            band.load(level, row);
            dispatch!(level, simd => append::<_, SIDE>(simd, &mut extremes, &band));
        }
        extremes
    }
}

#[simd]
fn append<S: Simd, const SIDE: usize>(_: S, extremes: &mut Extremes, band: &Band) {
    extremes.lightness.extend(&band.lightness);
    extremes.darkest.extend(fold_blocks::<SIDE, _, u16>(&band.lightness, Ord::min));
    extremes.lightest.extend(fold_blocks::<SIDE, _, u16>(&band.lightness, Ord::max));
    extremes.total.extend(fold_blocks::<SIDE, _, u32>(&band.lightness, |a, b| a + b));
    append_colors::<SIDE>(&mut extremes.low, band, Ord::min);
    append_colors::<SIDE>(&mut extremes.high, band, Ord::max);
}

#[inline(always)]
fn append_colors<const SIDE: usize>(
    colors: &mut Vec<Color>,
    band: &Band,
    pick: impl Fn(u8, u8) -> u8,
) {
    let first = fold_blocks::<SIDE, _, u8>(&band.channels[0], &pick);
    let second = fold_blocks::<SIDE, _, u8>(&band.channels[1], &pick);
    let third = fold_blocks::<SIDE, _, u8>(&band.channels[2], &pick);
    colors.extend(first.iter().zip(&second).zip(&third).map(|((&a, &b), &c)| [a, b, c]));
}
