//! The ways that decoders lay out a row, and their conversion to opaque grey or RGB.

use fearless_simd::{Level, dispatch};

/// What a row's bytes hold. Samples have eight bits unless indexed.
pub(crate) enum Layout {
    Grey,
    GreyAlpha,
    Rgb,
    Bgr,
    Rgba,
    /// RGBA whose colours are already multiplied by their alpha.
    Premultiplied,
    /// Amounts of ink.
    Cmyk,
    Indexed(Palette),
}

/// The opaque pixels that each possible byte of an indexed row stands for.
pub(crate) struct Palette {
    channels: usize,
    bytes_per_index: usize,
    pixels: Vec<u8>,
}

impl Palette {
    /// For indices of 1, 2, 4 or 8 bits, the first in a byte's high bits. `color` gives RGBA.
    pub fn new(bits: u8, color: impl Fn(usize) -> [u8; 4]) -> Self {
        let colors: Vec<[u8; 3]> = (0..1 << bits).map(|index| over_white(color(index))).collect();
        let channels = if colors.iter().all(|[r, g, b]| r == g && g == b) { 1 } else { 3 };
        let mut pixels = Vec::new();
        for byte in 0..256 {
            for shift in (0..8).step_by(bits.into()).rev() {
                pixels.extend_from_slice(&colors[byte >> shift & (colors.len() - 1)][..channels]);
            }
        }
        Self { channels, bytes_per_index: pixels.len() / 256, pixels }
    }

    fn look_up(&self, row: &[u8], out: &mut [u8]) {
        fn copy<const N: usize>(pixels: &[u8], row: &[u8], out: &mut [u8]) {
            let table: &[[u8; N]; 256] = pixels.as_chunks().0.try_into().expect("one for a byte");
            let (whole, rest) = out.as_chunks_mut::<N>();
            whole.iter_mut().zip(row).for_each(|(out, &byte)| *out = table[usize::from(byte)]);
            if !rest.is_empty() {
                rest.copy_from_slice(&table[usize::from(row[whole.len()])][..rest.len()]);
            }
        }
        let copy = match self.bytes_per_index {
            1 => copy::<1>,
            2 => copy::<2>,
            3 => copy::<3>,
            4 => copy::<4>,
            6 => copy::<6>,
            8 => copy::<8>,
            12 => copy::<12>,
            _ => copy::<24>,
        };
        copy(&self.pixels, row, out);
    }
}

impl Layout {
    /// The layout of grey or RGB, with or without alpha.
    pub fn of_channels(channels: usize) -> Self {
        match channels {
            1 => Self::Grey,
            2 => Self::GreyAlpha,
            3 => Self::Rgb,
            _ => Self::Rgba,
        }
    }

    /// Channels after conversion: 1 or 3.
    pub fn opaque_channels(&self) -> usize {
        match self {
            Self::Grey | Self::GreyAlpha => 1,
            Self::Indexed(palette) => palette.channels,
            _ => 3,
        }
    }

    /// As many opaque pixels as fit in `out`: there, or in `row` if it needs no conversion.
    pub fn convert<'a>(&self, level: Level, row: &'a [u8], out: &'a mut [u8]) -> &'a [u8] {
        match self {
            Self::Grey | Self::Rgb => return &row[..out.len()],
            Self::Indexed(palette) => palette.look_up(row, out),
            Self::GreyAlpha => {
                map_pixels(level, row, out, |[grey, alpha]| [!multiply(!grey, alpha)]);
            }
            Self::Bgr => map_pixels(level, row, out, |[b, g, r]| [r, g, b]),
            Self::Rgba => map_pixels(level, row, out, over_white),
            Self::Premultiplied => map_pixels(level, row, out, |[r, g, b, alpha]: [u8; 4]| {
                [r.saturating_add(!alpha), g.saturating_add(!alpha), b.saturating_add(!alpha)]
            }),
            Self::Cmyk => map_pixels(level, row, out, |[c, m, y, k]: [u8; 4]| {
                [multiply(!c, !k), multiply(!m, !k), multiply(!y, !k)]
            }),
        }
        out
    }
}

/// Repeats each grey level three times.
pub(crate) fn grey_to_rgb(level: Level, grey: &[u8], rgb: &mut [u8]) {
    map_pixels(level, grey, rgb, |[grey]| [grey; 3]);
}

/// The compiler vectorises this loop, with its shuffles, for the instructions of `level`.
pub(crate) fn map_pixels<const FROM: usize, const TO: usize>(
    level: Level,
    from: &[u8],
    to: &mut [u8],
    map: impl Fn([u8; FROM]) -> [u8; TO],
) {
    dispatch!(level, _simd => {
        for (to, from) in to.as_chunks_mut().0.iter_mut().zip(from.as_chunks().0) {
            *to = map(*from);
        }
    });
}

#[inline(always)]
fn over_white([r, g, b, alpha]: [u8; 4]) -> [u8; 3] {
    [!multiply(!r, alpha), !multiply(!g, alpha), !multiply(!b, alpha)]
}

/// `a * b / 255`, rounded.
#[inline(always)]
fn multiply(a: u8, b: u8) -> u8 {
    let product = u16::from(a) * u16::from(b) + 128;
    ((product + (product >> 8)) >> 8) as u8
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::Layout;

    proptest! {
        #![proptest_config(lookalike_testkit::seeded(32))]
        #[test]
        fn conversions_match_plain_arithmetic(pixels in prop::collection::vec(any::<[u8; 4]>(), 1..200)) {
            type Formula = fn(f32, f32) -> f32;
            let formulas: [(Layout, Formula); 3] = [
                (Layout::Rgba, |color, alpha| color * alpha / 255.0 + 255.0 - alpha),
                (Layout::Premultiplied, |color, alpha| color + 255.0 - alpha),
                (Layout::Cmyk, |ink, black| (255.0 - ink) * (255.0 - black) / 255.0),
            ];
            for (layout, formula) in formulas {
                let plain = |p: &[u8; 4]| [0, 1, 2].map(|c| formula(p[c].into(), p[3].into()).round() as u8);
                let expected: Vec<u8> = pixels.iter().flat_map(plain).collect();
                for level in lookalike_simd::levels() {
                    let mut out = vec![0; expected.len()];
                    prop_assert_eq!(layout.convert(level, pixels.as_flattened(), &mut out), &expected);
                }
            }
        }
    }
}
