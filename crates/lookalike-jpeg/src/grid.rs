//! One value for each block of a component.

use std::ops::Range;

use crate::Header;
use crate::scan::{Part, Scan};

/// Rows of values, wide and high enough for whole MCUs.
#[derive(Default)]
pub(crate) struct Grid<T> {
    pub stride: usize,
    pub values: Vec<T>,
}

impl<T: Copy + Default> Grid<T> {
    /// Zeros, or no values at all for a component that is not `wanted`.
    pub(crate) fn new(header: &Header, component: usize, wanted: bool) -> Self {
        let Some(component) = header.components().get(component).filter(|_| wanted) else {
            return Self::default();
        };
        let [stride, rows] = [0, 1].map(|axis| header.mcus[axis] * component.sampling()[axis]);
        Self { stride, values: vec![T::default(); stride * rows] }
    }

    pub(crate) fn is_wanted(&self) -> bool {
        !self.values.is_empty()
    }

    #[inline]
    pub(crate) fn row(&self, row: usize) -> &[T] {
        &self.values[row * self.stride..][..self.stride]
    }

    /// Zeroes the blocks of some MCUs.
    pub(crate) fn clear(&mut self, scan: &Scan, part: &Part, lost: &[Range<usize>]) {
        let [across, down] = part.shape;
        let lost = if self.is_wanted() { lost } else { &[] };
        for mcu in lost.iter().cloned().flatten() {
            let (column, row) = (mcu % scan.mcus[0], mcu / scan.mcus[0]);
            for row in row * down..(row + 1) * down {
                self.values[row * self.stride + column * across..][..across].fill(T::default());
            }
        }
    }
}
