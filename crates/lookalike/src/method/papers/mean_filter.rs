//! The mean of a square window around each sample.

use fearless_simd::{Level, dispatch, prelude::*, u16x32};
use fearless_simd_macros::simd;

/// The widest window whose sum fits 16 bits.
pub(super) const MAX_WINDOW: usize = 15;

/// Filters a plane with an odd window, repeating its edges and rounding each mean.
pub(super) fn mean_filter(
    level: Level,
    plane: &[u8],
    width: usize,
    window: usize,
    means: &mut [u8],
) {
    dispatch!(level, simd => filter(simd, plane, width, window, means));
}

#[simd]
fn filter<S: Simd>(simd: S, plane: &[u8], width: usize, window: usize, means: &mut [u8]) {
    let (reach, last) = (window / 2, plane.len() / width - 1);
    let row = |y: usize| &plane[y.min(last) * width..][..width];
    // For sums up to 15² x 255 this product and shift is the exact quotient.
    let reciprocal = (1u32 << 24).div_ceil((window * window) as u32);
    let half = u16x32::splat(simd, (window * window / 2) as u16);
    // The sums down each column of the window, with `reach` copies of the edge on each side.
    let mut columns = vec![0u16; width.next_multiple_of(32) + window];
    let mut sums = vec![[0; 32]; width.div_ceil(32)];
    for y in 0..window {
        for (column, &sample) in columns[reach..].iter_mut().zip(row(y.saturating_sub(reach))) {
            *column += u16::from(sample);
        }
    }
    for (y, means) in means.chunks_mut(width).enumerate() {
        let (left, right) = (columns[reach], columns[reach + width - 1]);
        columns[..reach].fill(left);
        columns[reach + width..][..reach].fill(right);
        for (run, sums) in sums.iter_mut().enumerate() {
            let mut sum = half;
            for columns in columns[32 * run..][..window + 31].windows(32) {
                sum += u16x32::from_slice(simd, columns);
            }
            sum.store_array(sums);
        }
        for (mean, &sum) in means.iter_mut().zip(sums.as_flattened()) {
            *mean = ((u32::from(sum) * reciprocal) >> 24) as u8;
        }
        let rows = row(y + reach + 1).iter().zip(row(y.saturating_sub(reach)));
        for (column, (&entering, &leaving)) in columns[reach..].iter_mut().zip(rows) {
            *column = *column + u16::from(entering) - u16::from(leaving);
        }
    }
}
