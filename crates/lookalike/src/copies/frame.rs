//! Finds the picture inside a border, a frame or a screenshot.
//!
//! Surroundings are mostly flat lines, and meet the picture in a straight step. So we take the
//! busiest block between flat lines, and grow each side outward until it meets such a step. A
//! clear sky or a studio backdrop has no step, and stays part of the picture.

use std::ops::Range;

use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;
use lookalike_picture::Plane;

/// Neighbours that differ by no more than this are flat.
const NOISE: u8 = 2;
/// How far JPEG ringing reaches into the surroundings.
const RINGING: usize = 6;
/// The shortest side of a picture inside a frame.
const SHORTEST: usize = 24;
/// The points at which a line is tested for a step.
const PROBES: usize = 24;

/// Where the picture lies, and how busy it and its surroundings are.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Frame {
    pub columns: Range<usize>,
    pub rows: Range<usize>,
    /// The pixels of the picture that differ from their neighbour on the right.
    pub busy_inside: u16,
    /// The same for its surroundings.
    pub busy_outside: u16,
}

impl Frame {
    pub fn of(luma: &Plane) -> Self {
        dispatch!(lookalike_simd::level(), simd => find(simd, luma))
    }

    /// The left, top, right and bottom.
    pub fn edges(&self) -> [u8; 4] {
        [self.columns.start, self.rows.start, self.columns.end, self.rows.end]
            .map(|edge| edge as u8)
    }

    pub fn area(&self) -> usize {
        self.columns.len() * self.rows.len()
    }

    /// With the surroundings as part of the picture.
    pub fn dropped(&self, luma: &Plane) -> Self {
        let busy_inside = self.busy_inside + self.busy_outside;
        Self { columns: 0..luma.width, rows: 0..luma.height, busy_inside, busy_outside: 0 }
    }
}

#[simd]
pub(super) fn find<S: Simd>(simd: S, luma: &Plane) -> Frame {
    let &Plane { width, height, ref samples } = luma;
    let by_row = busy_by_row(simd, luma, 0..width);
    let busy: u16 = by_row.iter().sum();
    let whole = Frame { columns: 0..width, rows: 0..height, busy_inside: busy, busy_outside: 0 };
    if width.min(height) <= SHORTEST {
        return whole;
    }
    let block_columns = busiest_run(&busy_by_column(simd, luma, busiest_run(&by_row)));
    let block_rows = if block_columns.len() == width {
        busiest_run(&by_row)
    } else {
        busiest_run(&busy_by_row(simd, luma, block_columns.clone()))
    };
    let rows = grown(&block_rows, height, &block_columns, |y, x| samples[y * width + x]);
    let columns = grown(&block_columns, width, &block_rows, |x, y| samples[y * width + x]);
    if rows.len() * columns.len() == samples.len() || rows.len().min(columns.len()) < SHORTEST {
        return whole;
    }
    let inside = &busy_by_row(simd, luma, columns.clone())[rows.clone()];
    let busy_inside: u16 = inside.iter().sum();
    // Many bands with flat rows between them are lines of text, whose ends are no edge to rely on.
    let is_text = inside[busiest_run(inside)].iter().sum::<u16>() < busy_inside / 4;
    if busy_inside < busy / 2 || is_text {
        return whole;
    }
    // The steps at the left and right are busy too, but belong to neither side.
    let busy_outside = (busy - busy_inside).saturating_sub(6 * rows.len() as u16);
    Frame { columns, rows, busy_inside, busy_outside }
}

#[simd]
fn busy_by_row<S: Simd>(_: S, luma: &Plane, columns: Range<usize>) -> Vec<u16> {
    let mut counts = Vec::with_capacity(luma.height);
    for row in luma.samples.chunks_exact(luma.width) {
        let row = &row[columns.clone()];
        let mut count = 0u8;
        for (left, right) in row.iter().zip(&row[1..]) {
            count = count.wrapping_add(u8::from(left.abs_diff(*right) > NOISE));
        }
        counts.push(count.into());
    }
    counts
}

#[simd]
fn busy_by_column<S: Simd>(_: S, luma: &Plane, rows: Range<usize>) -> Vec<u16> {
    let mut counts = vec![0u8; luma.width];
    for y in rows.start..rows.end - 1 {
        let (upper, lower) = luma.samples[y * luma.width..].split_at(luma.width);
        for ((count, upper), lower) in counts.iter_mut().zip(upper).zip(lower) {
            *count = count.wrapping_add(u8::from(upper.abs_diff(*lower) > NOISE));
        }
    }
    counts.into_iter().map(u16::from).collect()
}

/// The run of lines between flat ones that holds the most busy pixels.
fn busiest_run(counts: &[u16]) -> Range<usize> {
    let flat = counts.iter().max().map_or(0, |most| most / 5);
    let (mut best, mut most) = (0..counts.len(), 0);
    let (mut start, mut sum) = (0, 0);
    for (at, &count) in counts.iter().enumerate() {
        (start, sum) = if count > flat { (start, sum + count) } else { (at + 1, 0) };
        if sum > most {
            (best, most) = (start..at + 1, sum);
        }
    }
    best
}

/// Grows a block of lines both ways, up to a step or the end. `sample` takes a line and a place.
fn grown(
    block: &Range<usize>,
    lines: usize,
    along: &Range<usize>,
    sample: impl Fn(usize, usize) -> u8,
) -> Range<usize> {
    let places: [usize; PROBES] =
        std::array::from_fn(|probe| along.start + (2 * probe + 1) * along.len() / (2 * PROBES));
    // The line between `outer` and `inner` may be a blend of both, and is left out.
    let is_step = |outer: usize, inner: usize| {
        let outside = places.map(|place| sample(outer, place));
        let level = (outside.iter().map(|&v| usize::from(v)).sum::<usize>() / PROBES) as u8;
        let roughness: usize = outside.iter().map(|v| usize::from(v.abs_diff(level))).sum();
        if roughness > 4 * PROBES {
            return false;
        }
        let least = 8 + 6 * roughness / PROBES;
        // A line of text is a step too, but paper follows right behind it.
        let deeper = (3 * inner).saturating_sub(2 * outer).min(lines - 1);
        let steps_to = |line: usize| {
            let steps = |&&place: &&usize| usize::from(sample(line, place).abs_diff(level)) > least;
            places.iter().filter(steps).count() * 5 >= PROBES * 3
        };
        steps_to(inner) && steps_to(deeper)
    };
    let overshoot = RINGING.min(block.len() / 2);
    let mut starts = (2..(block.start + overshoot).min(lines)).rev();
    let mut ends = block.end - overshoot..lines - 2;
    let start = starts.find(|&inner| is_step(inner - 2, inner)).unwrap_or(0);
    let end = ends.find(|&inner| is_step(inner + 2, inner)).map_or(lines, |inner| inner + 1);
    start..end
}
