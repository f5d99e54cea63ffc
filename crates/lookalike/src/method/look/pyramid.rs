//! The picture at one scale after another.

use lookalike_picture::Plane;

/// One channel at one scale.
pub(super) struct Grid {
    pub width: usize,
    pub height: usize,
    pub samples: Vec<i16>,
}

impl Grid {
    #[inline(always)]
    pub fn of(plane: &Plane) -> Self {
        let mut samples = vec![0; plane.samples.len()];
        for (sample, &byte) in samples.iter_mut().zip(&plane.samples) {
            *sample = byte.into();
        }
        Self { width: plane.width, height: plane.height, samples }
    }

    /// The means of 2x2 squares. An odd last row or column stands for two.
    #[inline(always)]
    pub fn halved(&self) -> Self {
        let (width, height) = (self.width.div_ceil(2), self.height.div_ceil(2));
        let mut samples = vec![0; width * height];
        for (row, pair) in samples.chunks_mut(width).zip(self.samples.chunks(2 * self.width)) {
            let (upper, lower) = (&pair[..self.width], &pair[pair.len() - self.width..]);
            row[width - 1] = (upper[self.width - 1] + lower[self.width - 1] + 1) >> 1;
            let squares = upper.as_chunks::<2>().0.iter().zip(lower.as_chunks::<2>().0);
            for (mean, (upper, lower)) in row.iter_mut().zip(squares) {
                *mean = (upper[0] + upper[1] + lower[0] + lower[1] + 2) >> 2;
            }
        }
        Self { width, height, samples }
    }
}
