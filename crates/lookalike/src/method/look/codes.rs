//! What a pixel is counted as, worked out for sixteen pixels at once.
//!
//! Every code is the same for a pixel and for its mirror image, apart from dither and ties.

use fearless_simd::{i16x16, prelude::*};

use super::pyramid::{Grid, LANES};

/// A way to sort pixels into bins, by their 3x3 neighbourhoods.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Code {
    /// Colour in 8 x 13 x 13 bins.
    Colour,
    /// Colour in 4 x 5 x 5 bins, and contrast.
    ColourContrast,
    /// Block truncation coding's bitmap, that is which pixels are above the mean, and contrast.
    Bitmap,
    /// How much lighter or darker the four nearest neighbours are, in five grades each.
    Cross,
    /// The same in three grades, for the chroma channel with this number.
    Tint(usize),
    /// The sizes of the three second derivatives.
    Curvature,
    /// The change of luma and chroma towards the lighter of a pixel and this neighbour.
    Step(usize),
}

// Places in a neighbourhood, which is in raster order.
const UP: usize = 1;
const LEFT: usize = 3;
const CENTRE: usize = 4;
pub(super) const RIGHT: usize = 5;
pub(super) const DOWN: usize = 7;
/// Clockwise from the top left.
pub(super) const RING: [usize; 8] = [0, UP, 2, RIGHT, 8, DOWN, 6, LEFT];

/// Steps of 1/g, 1/g² and 1/g³ in 16 bits, with g⁴ = g + 1: together they fill a cube evenly.
pub(super) const DITHER: [u16; 3] = [53685, 43977, 36025];

type Window<S> = [i16x16<S>; 9];

impl Code {
    /// How many bins it has.
    pub const fn bins(self) -> usize {
        match self {
            Self::Colour => 8 * 13 * 13,
            Self::ColourContrast => 4 * 5 * 5 * 4,
            Self::Bitmap => BITMAP_BINS[BITMAP_BINS.len() - 1] as usize + 1,
            Self::Cross => 15 * 5 * 5,
            Self::Tint(_) => 6 * 3 * 3,
            Self::Curvature => 7 * 7 * 7,
            Self::Step(_) => 4 * 7 * 7,
        }
    }

    /// The codes of the neighbourhoods whose top left corners are at `at` and after it.
    /// A code is its own bin, except that bitmaps go through [`BITMAP_BINS`].
    #[inline(always)]
    pub fn of<S: Simd>(self, simd: S, grids: &[Grid], at: usize) -> i16x16<S> {
        let y = window(simd, &grids[0], at);
        match self {
            Self::Colour => colour(simd, grids, at, 8, 13),
            Self::ColourContrast => colour(simd, grids, at, 4, 5) * 4 + contrast(&y),
            Self::Bitmap => {
                let sum = y[0] + y[1] + y[2] + y[3] + y[4] + y[5] + y[6] + y[7] + y[8];
                let mut code = contrast(&y) * 2 - (y[CENTRE] * 9).simd_gt(sum).to_vector();
                for place in RING {
                    code = code + code - (y[place] * 9).simd_gt(sum).to_vector();
                }
                code
            }
            Self::Cross => cross(&y, [-13, -3, 2, 12]),
            Self::Tint(channel) => cross(&window(simd, &grids[channel], at), [-2, 1]),
            Self::Curvature => {
                const SIZES: [i16; 6] = [1, 3, 7, 15, 31, 63];
                let across = grade((y[CENTRE] * 2 - y[LEFT] - y[RIGHT]).abs(), SIZES);
                let down = grade((y[CENTRE] * 2 - y[UP] - y[DOWN]).abs(), SIZES);
                (across * 7 + down) * 7 + grade((y[0] + y[8] - y[2] - y[6]).abs(), SIZES)
            }
            Self::Step(to) => {
                let to = at + to / 3 * grids[0].width + to % 3;
                let luma = load(simd, &grids[0], to) - y[CENTRE];
                let mut code = grade(luma.abs(), [3, 11, 31]);
                for grid in &grids[1..3] {
                    let change = load(simd, grid, to) - load(simd, grid, at + grid.width + 1);
                    let change = luma.simd_lt(0).select(-change, change);
                    code = code * 7 + grade(change, [-8, -3, -1, 0, 2, 7]);
                }
                code
            }
        }
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, grid: &Grid, at: usize) -> i16x16<S> {
    i16x16::from_slice(simd, &grid.samples[at..at + LANES])
}

#[inline(always)]
fn window<S: Simd>(simd: S, grid: &Grid, at: usize) -> Window<S> {
    let mut window = [i16x16::splat(simd, 0); 9];
    for row in 0..3 {
        let samples = &grid.samples[at + row * grid.width..][..LANES + 2];
        for column in 0..3 {
            window[3 * row + column] = i16x16::from_slice(simd, &samples[column..][..LANES]);
        }
    }
    window
}

/// How many of the thresholds each value is above.
#[inline(always)]
fn grade<S: Simd, const N: usize>(values: i16x16<S>, thresholds: [i16; N]) -> i16x16<S> {
    let mut grade = i16x16::splat(values.simd, 0);
    for threshold in thresholds {
        grade -= values.simd_gt(threshold).to_vector();
    }
    grade
}

#[inline(always)]
fn contrast<S: Simd>(y: &Window<S>) -> i16x16<S> {
    let (mut low, mut high) = (y[0], y[0]);
    for &sample in y {
        (low, high) = (low.min(sample), high.max(sample));
    }
    grade(high - low, [7, 23, 63])
}

#[inline(always)]
fn cross<S: Simd, const N: usize>(window: &Window<S>, thresholds: [i16; N]) -> i16x16<S> {
    let left = grade(window[LEFT] - window[CENTRE], thresholds);
    let right = grade(window[RIGHT] - window[CENTRE], thresholds);
    let (low, high) = (left.min(right), left.max(right));
    let mut code = ((high * (high + 1)) >> 1) + low;
    for place in [UP, DOWN] {
        code = code * (N as i16 + 1) + grade(window[place] - window[CENTRE], thresholds);
    }
    code
}

/// Dither shares a colour among the bins around it, as interpolation would, at one count a pixel.
#[inline(always)]
fn colour<S: Simd>(simd: S, grids: &[Grid], at: usize, lumas: i16, chromas: i16) -> i16x16<S> {
    const LANE: [i16; LANES] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];
    let places = i16x16::from_slice(simd, &LANE) + at as i16;
    let mut code = i16x16::splat(simd, 0);
    for channel in 0..3 {
        let mut value = load(simd, &grids[channel], at + grids[0].width + 1);
        if channel > 0 {
            // Most colours are near grey, so chroma is stretched there, by a bent line.
            let size = (value - 128).abs();
            let bent = (size * 4).min(size * 2 + 18).min(((size * 7) >> 3) + 52).min(128);
            value = value.simd_lt(128).select(-bent, bent) + 128;
        }
        let levels = if channel == 0 { lumas } else { chromas };
        let dither = ((places * DITHER[channel] as i16) >> 8) + 128;
        code = code * levels + ((value * (levels - 1) + dither) >> 8);
    }
    code
}

/// The bin of each bitmap code, whose low byte is the [`RING`]. A ring shares its bin with its
/// mirror image, and all rings of more than one run of ones share another.
pub(super) static BITMAP_BINS: [u16; 2048] = {
    let mut bins = [0; 2048];
    let (mut code, mut count) = (0, 0);
    while code < bins.len() {
        let ring = code as u8;
        let mirrored = ring.reverse_bits().rotate_right(3);
        let is_one_run = (ring ^ ring.rotate_left(1)).count_ones() <= 2;
        let first = if !is_one_run {
            0b101
        } else if mirrored < ring {
            mirrored
        } else {
            ring
        };
        if first == ring {
            bins[code] = count;
            count += 1;
        } else {
            bins[code] = bins[code & !0xff | first as usize];
        }
        code += 1;
    }
    bins
};
