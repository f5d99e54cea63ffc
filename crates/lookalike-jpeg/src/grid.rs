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

    #[inline]
    pub(crate) fn row_mut(&mut self, row: usize) -> &mut [T] {
        &mut self.values[row * self.stride..][..self.stride]
    }

    /// Zeroes the blocks of some MCUs.
    pub(crate) fn clear(&mut self, scan: &Scan, part: &Part, lost: &[Range<usize>]) {
        let [across, down] = part.shape;
        for mcu in lost.iter().cloned().flatten().take(self.values.len()) {
            let (column, row) = (mcu % scan.mcus[0], mcu / scan.mcus[0]);
            for row in row * down..(row + 1) * down {
                self.row_mut(row)[column * across..][..across].fill(T::default());
            }
        }
    }
}

impl Grid<i16> {
    /// Turns DC differences into values, by summing in coding order from each restart.
    pub(crate) fn integrate(&mut self, scan: &Scan, part: &Part) {
        // The usual shapes get loops of their own, unrolled.
        match part.shape {
            [1, 1] => self.integrate_shape(scan, [1, 1]),
            [2, 1] => self.integrate_shape(scan, [2, 1]),
            [2, 2] => self.integrate_shape(scan, [2, 2]),
            shape => self.integrate_shape(scan, shape),
        }
    }

    #[inline(always)]
    fn integrate_shape(&mut self, scan: &Scan, [across, down]: [usize; 2]) {
        let (mut sum, mut until_restart) = (0i16, scan.restart);
        for rows in self.values.chunks_exact_mut(self.stride * down).take(scan.mcus[1]) {
            for mcu in 0..scan.mcus[0] {
                if until_restart == 0 {
                    (sum, until_restart) = (0, scan.restart);
                }
                until_restart -= 1;
                for row in 0..down {
                    for value in &mut rows[row * self.stride + mcu * across..][..across] {
                        sum = sum.wrapping_add(*value);
                        *value = sum;
                    }
                }
            }
        }
    }
}
