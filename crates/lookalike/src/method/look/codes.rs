//! What a pixel is counted as.

/// A pixel's 3x3 neighbourhood in raster order.
pub(super) type Window = [i16; 9];

/// How many of the thresholds `value` is above.
#[inline(always)]
fn rank<const N: usize>(value: i16, thresholds: [i16; N]) -> i16 {
    let mut rank = 0;
    for threshold in thresholds {
        rank += i16::from(value > threshold);
    }
    rank
}

#[inline(always)]
fn contrast(y: Window) -> i16 {
    let (mut low, mut high) = (y[0], y[0]);
    for sample in y {
        (low, high) = (low.min(sample), high.max(sample));
    }
    rank(high - low, [7, 23, 63])
}

/// Colour in 8 x 11 x 11 bins, finer near grey.
#[inline(always)]
pub(super) fn colour(y: Window, cb: Window, cr: Window) -> i16 {
    const EDGES: [i16; 10] = [75, 97, 111, 120, 125, 130, 135, 144, 158, 180];
    ((y[4] >> 5) * 11 + rank(cb[4], EDGES)) * 11 + rank(cr[4], EDGES)
}

/// Which of the cross's five pixels are above the block's mean, and the block's contrast.
#[inline(always)]
pub(super) fn bitmap(y: Window, _: Window, _: Window) -> i16 {
    let sum = y[0] + y[1] + y[2] + y[3] + y[4] + y[5] + y[6] + y[7] + y[8];
    let mut code = contrast(y);
    for at in [1, 3, 4, 5, 7] {
        code = 2 * code + i16::from(9 * y[at] > sum);
    }
    code
}

/// The sizes of the three second derivatives.
#[inline(always)]
pub(super) fn curvature(y: Window, _: Window, _: Window) -> i16 {
    let size = |value: i16| rank(value.abs(), [1, 3, 7, 15, 31, 63]);
    (size(2 * y[4] - y[3] - y[5]) * 7 + size(2 * y[4] - y[1] - y[7])) * 7
        + size(y[0] + y[8] - y[2] - y[6])
}

/// How chroma changes towards the lighter of a pixel and the one below.
#[inline(always)]
pub(super) fn step(y: Window, cb: Window, cr: Window) -> i16 {
    let sign = if y[7] < y[4] { -1 } else { 1 };
    let change = |c: Window| rank((c[7] - c[4]) * sign, [-8, -3, -1, 0, 2, 7]);
    (rank((y[7] - y[4]).abs(), [3, 11, 31]) * 7 + change(cb)) * 7 + change(cr)
}
