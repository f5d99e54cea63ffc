//! One row of blocks at a time, in planes.

use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;

use crate::{Color, Header, Space};

/// A row of blocks in the stream's colour space, padded with the picture's last column and row.
pub(super) struct Band<'a> {
    pub header: Header,
    pixels: &'a [Color],
    /// Samples in a padded row.
    pub width: usize,
    pub channels: [Vec<u8>; 3],
    /// As [`Space::lightness`] defines it.
    pub lightness: Vec<u16>,
}

impl<'a> Band<'a> {
    pub fn new(pixels: &'a [Color], header: Header) -> Self {
        let (width, _) = header.padded();
        let samples = width * header.side();
        let channels = [(); 3].map(|()| vec![0; samples]);
        Self { header, pixels, width, channels, lightness: vec![0; samples] }
    }

    /// Moves to a row of blocks.
    pub fn load(&mut self, level: Level, row: usize) {
        dispatch!(level, simd => load(simd, self, row));
    }
}

#[simd]
fn load<S: Simd>(_: S, band: &mut Band, row: usize) {
    let Header { width, height, format } = band.header;
    let (width, side) = (width as usize, band.header.side());
    for y in 0..side {
        let line = &band.pixels[(row * side + y).min(height as usize - 1) * width..][..width];
        let [first, second, third] =
            band.channels.each_mut().map(|plane| &mut plane[y * band.width..][..band.width]);
        // A loop for each space, so that each is compiled to vector code of its own.
        match format.space {
            Space::Rgb => split(Space::Rgb, line, first, second, third),
            Space::YCbCr => split(Space::YCbCr, line, first, second, third),
            Space::Lab => split(Space::Lab, line, first, second, third),
        }
        for plane in [first, second, third] {
            let edge = plane[width - 1];
            plane[width..].fill(edge);
        }
    }
    let [first, second, third] = &band.channels;
    for (((light, &a), &b), &c) in band.lightness.iter_mut().zip(first).zip(second).zip(third) {
        *light = format.space.lightness([a, b, c]);
    }
}

#[inline(always)]
fn split(space: Space, line: &[Color], first: &mut [u8], second: &mut [u8], third: &mut [u8]) {
    for (((pixel, a), b), c) in line.iter().zip(first).zip(second).zip(third) {
        [*a, *b, *c] = space.convert([pixel[0], pixel[1], pixel[2]]);
    }
}

/// Folds each block of a band's plane to one value: down the columns, then across.
#[inline(always)]
pub(super) fn fold_blocks<const SIDE: usize, Sample: Copy, Total: Copy + From<Sample>>(
    plane: &[Sample],
    join: impl Fn(Total, Total) -> Total,
) -> Vec<Total> {
    let (first, others) = plane.split_at(plane.len() / SIDE);
    let mut columns = vec![Total::from(first[0]); first.len()];
    for (total, &sample) in columns.iter_mut().zip(first) {
        *total = sample.into();
    }
    for row in others.chunks_exact(first.len()) {
        for (total, &sample) in columns.iter_mut().zip(row) {
            *total = join(*total, sample.into());
        }
    }
    let mut totals = vec![columns[0]; first.len() / SIDE];
    for (total, block) in totals.iter_mut().zip(columns.as_chunks::<SIDE>().0) {
        *total = block[0];
        for &column in &block[1..] {
            *total = join(*total, column);
        }
    }
    totals
}
