//! The picture at one scale after another.

use lookalike_picture::{Plane, Planes};

/// The samples that a kernel reads at once. A grid has as many to spare at its end.
pub(super) const LANES: usize = 16;

/// The shortest side that leaves a 3x3 neighbourhood at the last scale.
const LEAST_SIDE: usize = 24;

/// One channel at one scale.
pub(super) struct Grid {
    pub width: usize,
    pub height: usize,
    pub samples: Vec<i16>,
}

/// Luma at scales 0 to 3, each half the one before, and chroma from scale 1.
pub(super) struct Pyramid {
    finest: Grid,
    coloured: [[Grid; 3]; 3],
}

impl Pyramid {
    #[inline(always)]
    pub fn of(planes: &Planes) -> Self {
        let finest = Grid::of(&planes.y, LEAST_SIDE);
        let (cb, cr) = (Grid::of(&planes.cb, LEAST_SIDE / 2), Grid::of(&planes.cr, LEAST_SIDE / 2));
        let first = [finest.halved(), cb, cr];
        let second = [first[0].halved(), first[1].halved(), first[2].halved()];
        let third = [second[0].halved(), second[1].halved(), second[2].halved()];
        Self { finest, coloured: [first, second, third] }
    }

    /// Y, Cb and Cr. Scale 0 has luma alone.
    pub fn scale(&self, scale: usize) -> &[Grid] {
        if scale == 0 { std::slice::from_ref(&self.finest) } else { &self.coloured[scale - 1] }
    }
}

impl Grid {
    #[inline(always)]
    fn blank(width: usize, height: usize) -> Self {
        Self { width, height, samples: vec![0; width * height + LANES] }
    }

    /// The plane, stretched where a side is shorter than `least`.
    #[inline(always)]
    fn of(plane: &Plane, least: usize) -> Self {
        let (width, height) = (plane.width.max(least), plane.height.max(least));
        let mut grid = Self::blank(width, height);
        for (at, row) in grid.samples.chunks_mut(width).take(height).enumerate() {
            let bytes = &plane.samples[at * plane.height / height * plane.width..][..plane.width];
            if width == plane.width {
                for (sample, &byte) in row.iter_mut().zip(bytes) {
                    *sample = byte.into();
                }
            } else {
                for (at, sample) in row.iter_mut().enumerate() {
                    *sample = bytes[at * plane.width / width].into();
                }
            }
        }
        grid
    }

    /// The means of 2x2 squares. An odd last row or column stands for two.
    #[inline(always)]
    fn halved(&self) -> Self {
        let mut half = Self::blank(self.width.div_ceil(2), self.height.div_ceil(2));
        let pairs = self.samples[..self.width * self.height].chunks(2 * self.width);
        for (row, pair) in half.samples.chunks_mut(half.width).zip(pairs) {
            let (upper, lower) = (&pair[..self.width], &pair[pair.len() - self.width..]);
            row[half.width - 1] = (upper[self.width - 1] + lower[self.width - 1] + 1) >> 1;
            let squares = upper.as_chunks::<2>().0.iter().zip(lower.as_chunks::<2>().0);
            for (mean, (upper, lower)) in row.iter_mut().zip(squares) {
                *mean = (upper[0] + upper[1] + lower[0] + lower[1] + 2) >> 2;
            }
        }
        half
    }
}
