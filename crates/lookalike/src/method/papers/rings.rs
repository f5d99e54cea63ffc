//! Histograms of the eight neighbours of each pixel, as a code.

use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::counts::Tally;

/// When a neighbour's bit is set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Test {
    /// It is at least this much above the centre.
    Above(u8),
    /// It is at least this much below the centre.
    Below(u8),
    /// It is not 0.
    Set,
    /// It is not as the centre is.
    Differs,
}

/// How the 256 codes fall into bins. A code is uniform if it changes at most twice round the ring.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Bins {
    /// One for each of the 58 uniform codes, rising, and one for all others.
    Uniform,
    /// One for the uniform codes with each count of set bits. The others have none.
    RotationInvariant,
}

impl Bins {
    pub fn count(self) -> usize {
        match self {
            Self::Uniform => 59,
            Self::RotationInvariant => 9,
        }
    }

    fn of(self, code: u8) -> usize {
        let uniform = |code: &u8| (code ^ code.rotate_left(1)).count_ones() <= 2;
        match self {
            _ if !uniform(&code) => 58,
            Self::Uniform => (0..code).filter(uniform).count(),
            Self::RotationInvariant => code.count_ones() as usize,
        }
    }
}

/// Each bin's share of the pixels that have eight neighbours. Bit 0 is the upper left neighbour,
/// and the others follow clockwise.
pub(super) fn ring_histogram(
    level: Level,
    plane: &[u8],
    width: usize,
    test: Test,
    bins: Bins,
) -> Vec<f32> {
    let mut tally = Tally::new();
    if width >= 3 {
        dispatch!(level, simd => count(simd, plane, width, test, &mut tally));
    }
    tally.shares(bins.count(), |code| bins.of(code))
}

#[simd]
fn count<S: Simd>(_: S, plane: &[u8], width: usize, test: Test, tally: &mut Tally) {
    let mut codes = vec![0; width - 2];
    for rows in plane.windows(3 * width).step_by(width) {
        match test {
            Test::Above(step) => {
                code(rows, &mut codes, |c, n| (n >= c) & (n.wrapping_sub(c) >= step))
            }
            Test::Below(step) => {
                code(rows, &mut codes, |c, n| (c >= n) & (c.wrapping_sub(n) >= step))
            }
            Test::Set => code(rows, &mut codes, |_, neighbour| neighbour != 0),
            Test::Differs => code(rows, &mut codes, |centre, neighbour| neighbour != centre),
        }
        tally.add(&codes);
    }
}

#[inline(always)]
fn code(rows: &[u8], codes: &mut [u8], test: impl Fn(u8, u8) -> bool) {
    let length = codes.len();
    let from = |y: usize, x: usize| &rows[y * (length + 2) + x..][..length];
    let ring = [
        from(0, 0),
        from(0, 1),
        from(0, 2),
        from(1, 2),
        from(2, 2),
        from(2, 1),
        from(2, 0),
        from(1, 0),
    ];
    let centres = from(1, 1);
    for x in 0..length {
        codes[x] =
            (0..8).fold(0, |code, bit| code | u8::from(test(centres[x], ring[bit][x])) << bit);
    }
}
