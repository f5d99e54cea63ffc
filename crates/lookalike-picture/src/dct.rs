//! The lowest DCT coefficients of a picture that is no JPEG, as a JPEG of it would hold them.

use std::f32::consts::{PI, SQRT_2};

use crate::{Picture, ycbcr};

/// For each 8x8 block of luma, the DC (0 to 2040) and the first three AC in zigzag order.
/// Blocks at the edges are filled by repeating the last pixels, as encoders do.
pub(crate) fn luma_coefficients(picture: &Picture) -> Vec<[f32; 4]> {
    let [luma, ..] = ycbcr::split(picture);
    let [first, second] = [1.0, 2.0].map(|frequency| -> [f32; 8] {
        std::array::from_fn(|at| ((at as f32 + 0.5) * frequency * PI / 8.0).cos() / (4.0 * SQRT_2))
    });
    let across = luma.width.div_ceil(8);
    let mut blocks = Vec::with_capacity(across * luma.height.div_ceil(8));
    // Each column of a row of blocks, transformed downwards at frequencies 0, 1 and 2.
    let mut columns = [(); 3].map(|()| vec![0.0; across * 8]);
    for top in (0..luma.height).step_by(8) {
        for (sums, basis) in columns.iter_mut().zip([[1.0; 8], first, second]) {
            sums.fill(0.0);
            for (row, weight) in (top..).zip(basis) {
                let row = &luma.samples[row.min(luma.height - 1) * luma.width..][..luma.width];
                sums.iter_mut().zip(row).for_each(|(sum, &y)| *sum += weight * f32::from(y));
            }
            let last = sums[luma.width - 1];
            sums[luma.width..].fill(last);
        }
        blocks.extend((0..across).map(|block| {
            let [flat, once, twice] = columns.each_ref().map(|sums| sums.as_chunks::<8>().0[block]);
            let ac1 = flat.iter().zip(first).map(|(sum, weight)| sum * weight).sum();
            [flat.iter().sum::<f32>() / 8.0, ac1, once.iter().sum(), twice.iter().sum()]
        }));
    }
    blocks
}
