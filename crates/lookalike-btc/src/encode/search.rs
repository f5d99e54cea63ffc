//! DBSBTC: the bitmap by direct binary search.
//!
//! The search lowers the squared error of the decoded lightness as seen through a Gaussian. With
//! `c` the filter's autocorrelation and `seen` the error correlated with `c`, changing pixel m by
//! a and pixel n by b changes that sum by
//! `a (a c[0] + 2 seen[m]) + b (b c[0] + 2 seen[n]) + 2 a b c[n - m]`.
//!
//! A sweep reaches only a few rows, so each follows two strips behind the one before, on a thread
//! of its own. The bits are those of one whole sweep after another.

use fearless_simd::{dispatch, f32x8, prelude::*};
use fearless_simd_macros::simd;

use super::extremes::Extremes;
use super::{Machine, STRIP};

const SWEEPS: usize = 4;

/// The autocorrelation of a 7-tap Gaussian of sigma 0.55, as a share of its peak. The terms left
/// out are under 0.0005.
const CORRELATION: [f32; 5] = [0.036_67, 0.357_30, 1.0, 0.357_30, 0.036_67];
const REACH: usize = CORRELATION.len() / 2;

/// A change must gain this much, so that rounding cannot make a tie look like a gain.
const LEAST_GAIN: f32 = 0.5;

/// The eight neighbours in raster order, as rows and columns of the 3x3 window around a pixel.
const NEIGHBOURS: [(usize, usize); 8] =
    [(0, 0), (0, 1), (0, 2), (1, 0), (1, 2), (2, 0), (2, 1), (2, 2)];

/// The rows above and below a strip that its sweep can change: a swap's partner, and its reach.
const MARGIN: usize = REACH + 1;

/// A strip of two planes, after [`MARGIN`] rows and before as many. Around the picture the planes
/// have a border that is never toggled, wide enough for any load or store.
struct Search<'a> {
    width: usize,
    height: usize,
    stride: usize,
    /// What toggling a pixel would add to it: positive where its bit is clear. Zero in the border.
    toggle: &'a mut [f32],
    /// Twice the error, correlated with the filter's autocorrelation.
    seen: &'a mut [f32],
}

impl Search<'_> {
    fn at(&self, x: usize, y: usize) -> usize {
        (y + MARGIN) * self.stride + x + REACH
    }
}

pub(super) fn halftone(
    Machine { level, threads }: Machine,
    strips: &[Extremes],
    bits: &mut [&mut [u8]],
) {
    let (width, _) = strips[0].header.padded();
    let stride = width + 2 * REACH + 8;
    let [mut toggle, mut seen] =
        [(); 2].map(|()| vec![0.0; stride * (strips.len() * STRIP + 2 * MARGIN)]);
    // Strip n is started at time n, and swept at n + 2, n + 4 and so on.
    for time in 0..strips.len() + 2 * SWEEPS {
        let first = time.checked_sub(2 * SWEEPS).unwrap_or(time % 2);
        let [toggles, seen] = [&mut toggle, &mut seen]
            .map(|plane| plane[first * STRIP * stride..].chunks_mut(2 * STRIP * stride));
        let due = (first..strips.len().min(time + 1)).step_by(2).zip(toggles.zip(seen));
        threads.map(due, |(number, (toggle, seen))| {
            let (_, height) = strips[number].header.padded();
            let search = &mut Search { width, height, stride, toggle, seen };
            if number == time {
                dispatch!(level, simd => start(simd, search, &strips[number]));
            } else {
                dispatch!(level, simd => sweep(simd, search));
            }
        });
    }
    threads.map(toggle[MARGIN * stride..].chunks(STRIP * stride).zip(bits), |(toggles, bits)| {
        let mut flags = vec![0; width];
        for (toggles, bits) in toggles.chunks(stride).zip(bits.chunks_mut(width.div_ceil(8))) {
            for (flag, &toggle) in flags.iter_mut().zip(&toggles[REACH..]) {
                *flag = u8::from(toggle <= 0.0);
            }
            super::pack(level, &flags, width, bits);
        }
    });
}

/// Starts from the bitmap that thresholds each block at its mean.
#[simd]
fn start<S: Simd>(_: S, search: &mut Search, blocks: &Extremes) {
    let (width, side, space) = (search.width, blocks.header.side(), blocks.header.format.space);
    let [mut low, mut high, mut mean, mut across] = [(); 4].map(|()| vec![0.0f32; width]);
    let mut errors = vec![0.0; width + 2 * REACH];
    for (y, lightness) in blocks.lightness.chunks(width).enumerate() {
        if y % side == 0 {
            for (x, block) in (0..width).step_by(side).zip(y / side * blocks.header.columns()..) {
                low[x..x + side].fill(space.lightness(blocks.low[block]).into());
                high[x..x + side].fill(space.lightness(blocks.high[block]).into());
                mean[x..x + side].fill(blocks.total[block] as f32 / (side * side) as f32);
            }
        }
        let first = search.at(0, y);
        let pixels = search.toggle[first..].iter_mut().zip(&mut errors[REACH..]).zip(lightness);
        for (((toggle, error), &light), ((&low, &high), &mean)) in
            pixels.zip(low.iter().zip(&high).zip(&mean))
        {
            let light = f32::from(light);
            let (shown, other) = if light >= mean { (high, low) } else { (low, high) };
            (*toggle, *error) = (other - shown, 2.0 * (shown - light));
        }
        across.fill(0.0);
        for (tap, weight) in CORRELATION.into_iter().enumerate() {
            add_scaled(&mut across, &errors[tap..], weight);
        }
        for (tap, weight) in CORRELATION.into_iter().enumerate() {
            let row = first + tap * search.stride - REACH * search.stride;
            add_scaled(&mut search.seen[row..], &across, weight);
        }
    }
}

#[inline(always)]
fn add_scaled(sums: &mut [f32], values: &[f32], weight: f32) {
    for (sum, value) in sums.iter_mut().zip(values) {
        *sum += weight * value;
    }
}

/// Visits the pixels in raster order and makes at each the best toggle or swap, if any gains.
/// Most pixels have none, so eight are tried at once and the scan jumps to the first that has.
#[simd]
fn sweep<S: Simd>(simd: S, search: &mut Search) {
    let stride = search.stride;
    let offsets = NEIGHBOURS.map(|(row, column)| row * stride + column);
    let couplings = NEIGHBOURS
        .map(|(row, column)| 2.0 * CORRELATION[REACH - 1 + row] * CORRELATION[REACH - 1 + column]);
    for y in 0..search.height {
        let (mut at, end) = (search.at(0, y), search.at(search.width, y));
        while at < end {
            let window = at - stride - 1..at + stride + 9;
            let (toggles, seen) = (&search.toggle[window.clone()], &search.seen[window]);
            let load =
                |plane: &[f32], offset: usize| f32x8::from_slice(simd, &plane[offset..offset + 8]);
            let own = load(toggles, stride + 1);
            // What a swap adds to the toggle alone, and with whom. The toggle itself adds nothing.
            let (mut extra, mut partner) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, 8.0));
            for neighbour in 0..8 {
                let other = load(toggles, offsets[neighbour]);
                let change =
                    other * (other + load(seen, offsets[neighbour]) + own * couplings[neighbour]);
                let better = (own * other).simd_lt(0.0) & change.simd_lt(extra);
                extra = better.select(change, extra);
                partner = better.select(f32x8::splat(simd, neighbour as f32), partner);
            }
            let change = own * (own + load(seen, stride + 1)) + extra;
            let gains = change.simd_lt(-LEAST_GAIN).to_bitmask();
            if gains == 0 {
                at += 8;
                continue;
            }
            let lane = gains.trailing_zeros() as usize;
            at += lane;
            flip(simd, search, at);
            if let Some(offset) = offsets.get(partner[lane] as usize) {
                flip(simd, search, at + offset - stride - 1);
            }
            at += 1;
        }
    }
}

#[inline(always)]
fn flip<S: Simd>(simd: S, search: &mut Search, at: usize) {
    let change = search.toggle[at];
    search.toggle[at] = -change;
    let across =
        f32x8::from_fn(simd, |tap| CORRELATION.get(tap).map_or(0.0, |weight| 2.0 * weight))
            * change;
    for (tap, weight) in CORRELATION.into_iter().enumerate() {
        let seen = &mut search.seen[at + tap * search.stride - REACH * (search.stride + 1)..][..8];
        (f32x8::from_slice(simd, seen) + across * weight).store_slice(seen);
    }
}
