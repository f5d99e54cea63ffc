//! Shrinks a picture row by row, so that it never has to be in memory whole.

use fearless_simd::{Level, dispatch};

use crate::Picture;

/// Averages boxes of whole pixels. That is exact only to a pixel of the source, so it serves as
/// a first step, to at least twice the size that is wanted.
pub(crate) struct Reducer {
    level: Level,
    source_height: u32,
    size: (u32, u32),
    /// Where each column of boxes starts, and where the last ends.
    edges: Vec<usize>,
    /// The rows of the current boxes, added up. No box is over 257 rows high.
    sums: Vec<u16>,
    rows_read: u32,
    boxes_done: u32,
    rgb: Vec<u8>,
}

impl Reducer {
    /// Neither side may grow, nor the height shrink more than 257 times.
    pub fn new(level: Level, source: (u32, u32), size: (u32, u32)) -> Self {
        let edges = (0..=size.0).map(|x| edge(x, size.0, source.0) as usize).collect();
        let rgb = Vec::with_capacity(3 * size.0 as usize * size.1 as usize);
        let (source_height, sums) = (source.1, Vec::new());
        Self { level, source_height, size, edges, sums, rows_read: 0, boxes_done: 0, rgb }
    }

    /// Takes the next row. All are grey, or all RGB.
    pub fn push(&mut self, row: &[u8]) {
        self.sums.resize(row.len(), 0);
        let sums = &mut self.sums[..];
        dispatch!(self.level, _simd => {
            for (sum, &sample) in sums.iter_mut().zip(row) {
                *sum += u16::from(sample);
            }
        });
        self.rows_read += 1;
        let top_of = |y| edge(y, self.size.1, self.source_height);
        if self.rows_read == top_of(self.boxes_done + 1) {
            let rows = self.rows_read - top_of(self.boxes_done);
            if self.edges.last() == Some(&row.len()) {
                self.average::<1>(rows);
            } else {
                self.average::<3>(rows);
            }
            self.sums.fill(0);
            self.boxes_done += 1;
        }
    }

    /// The picture, once every row is in.
    pub fn finish(self) -> Picture {
        Picture::new(self.size.0, self.size.1, self.rgb).expect("every row was pushed")
    }

    fn average<const CHANNELS: usize>(&mut self, rows: u32) {
        let (columns, _) = self.sums.as_chunks::<CHANNELS>();
        // Boxes have one of two widths. The scales are 1 / area, with 40 bits of fraction.
        let narrow = columns.len() / self.size.0 as usize;
        let scales = [narrow, narrow + 1].map(|width| (1 << 40) / (width as u64 * u64::from(rows)));
        let start = self.rgb.len();
        self.rgb.resize(start + 3 * self.size.0 as usize, 0);
        let (pixels, _) = self.rgb[start..].as_chunks_mut::<3>();
        for (pixel, edges) in pixels.iter_mut().zip(self.edges.windows(2)) {
            let mut total = [0u64; CHANNELS];
            for column in &columns[edges[0]..edges[1]] {
                total = std::array::from_fn(|channel| total[channel] + u64::from(column[channel]));
            }
            let scale = scales[edges[1] - edges[0] - narrow];
            *pixel =
                std::array::from_fn(|c| ((total[c % CHANNELS] * scale + (1 << 39)) >> 40) as u8);
        }
    }
}

/// Where box `index` of `boxes` starts along `length` pixels.
fn edge(index: u32, boxes: u32, length: u32) -> u32 {
    ((u64::from(index) * u64::from(length) + u64::from(boxes / 2)) / u64::from(boxes)) as u32
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::{Reducer, edge};

    proptest! {
        #![proptest_config(lookalike_testkit::seeded(32))]
        #[test]
        fn each_pixel_is_the_mean_of_its_box(
            (width, height) in (9..80u32, 9..40u32), size in (1..9u32, 1..9u32), grey: bool,
            samples in prop::collection::vec(any::<u8>(), 80 * 40 * 3),
        ) {
            let channels = if grey { 1 } else { 3 };
            for level in lookalike_simd::levels() {
                let mut reducer = Reducer::new(level, (width, height), size);
                let rows = samples.chunks((width * channels) as usize).take(height as usize);
                rows.for_each(|row| reducer.push(row));
                for (at, &found) in (0..).zip(reducer.finish().rgb()) {
                    let (x, y, channel) = (at / 3 % size.0, at / 3 / size.0, at % 3 % channels);
                    let xs = edge(x, size.0, width)..edge(x + 1, size.0, width);
                    let ys = edge(y, size.1, height)..edge(y + 1, size.1, height);
                    let area = (xs.len() * ys.len()) as f32;
                    let pixels = ys.flat_map(|y| xs.clone().map(move |x| y * width + x));
                    let values = pixels.map(|at| f32::from(samples[(at * channels + channel) as usize]));
                    prop_assert!((values.sum::<f32>() / area - f32::from(found)).abs() < 0.501);
                }
            }
        }
    }
}
