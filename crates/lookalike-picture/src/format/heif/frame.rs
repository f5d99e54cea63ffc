//! A video codec's frame, and its conversion to RGB.

use fearless_simd::{Level, dispatch};

/// Decoded planes of luma and chroma.
pub trait Frame {
    fn coding(&self) -> Coding;
    /// A row of plane 0, 1 or 2, counted in that plane's own rows.
    fn row(&self, plane: usize, y: usize) -> Samples<'_>;
}

pub enum Samples<'a> {
    Narrow(&'a [u8]),
    Wide(&'a [u16]),
}

/// What a frame's samples mean.
#[derive(Clone, Copy, Debug)]
pub struct Coding {
    pub size: (u32, u32),
    /// 0 for grey, then 4:2:0, 4:2:2 and 4:4:4.
    pub chroma_format: u8,
    /// Of luma and of chroma.
    pub bit_depth: [u8; 2],
    /// The matrix coefficients' code point in ITU-T H.273.
    pub matrix: u16,
    pub full_range: bool,
}

/// Bits of fraction in a [`Painter`]'s weights.
const FRACTION: u32 = 20;

/// Turns rows of one coding into RGB. Chroma is repeated, not interpolated.
pub struct Painter {
    chroma_format: u8,
    /// For red, green and blue: the weights of the three planes, and a constant.
    weights: [[i32; 4]; 3],
    planes: [Vec<u16>; 3],
}

impl Painter {
    pub fn new(coding: Coding) -> Self {
        let grey = coding.chroma_format == 0;
        let matrix = if grey { [[1.0, 0.0, 0.0]; 3] } else { matrix(coding.matrix) };
        // H.273, section 8.3: the zero and the extent of each plane's values.
        let ranges = [0, 1, 2].map(|plane| {
            let step = f64::from(1 << (coding.bit_depth[plane.min(1)].clamp(8, 16) - 8));
            let is_difference = plane > 0 && coding.matrix != 0;
            match (is_difference, coding.full_range) {
                (false, true) => (0.0, 256.0 * step - 1.0),
                (false, false) => (16.0 * step, 219.0 * step),
                (true, true) => (128.0 * step, 256.0 * step - 1.0),
                (true, false) => (128.0 * step, 224.0 * step),
            }
        });
        let weights = matrix.map(|row| {
            let one = f64::from(1 << FRACTION);
            let [a, b, c] = [0, 1, 2].map(|at| (row[at] * 255.0 / ranges[at].1 * one).round());
            let constant = one / 2.0 - a * ranges[0].0 - b * ranges[1].0 - c * ranges[2].0;
            [a, b, c, constant].map(|weight| weight as i32)
        });
        Self { chroma_format: coding.chroma_format, weights, planes: Default::default() }
    }

    /// Fills `out` from the start of the frame's row `y`.
    pub fn paint(&mut self, level: Level, frame: &dyn Frame, y: usize, out: &mut [[u8; 3]]) {
        for (index, plane) in self.planes.iter_mut().enumerate() {
            plane.resize(out.len().next_multiple_of(2), 0);
            let (y, repeat) = match (index, self.chroma_format) {
                (0, _) | (_, 3) => (y, false),
                (_, 0) => continue,
                (_, 1) => (y / 2, true),
                _ => (y, true),
            };
            match frame.row(index, y) {
                Samples::Narrow(samples) => widen(level, samples, repeat, plane),
                Samples::Wide(samples) => widen(level, samples, repeat, plane),
            }
        }
        let ([luma, cb, cr], weights) = (&self.planes, self.weights);
        dispatch!(level, _simd => {
            for (((pixel, &luma), &cb), &cr) in out.iter_mut().zip(luma).zip(cb).zip(cr) {
                for (channel, [a, b, c, constant]) in pixel.iter_mut().zip(weights) {
                    let sum = constant + a * i32::from(luma) + b * i32::from(cb) + c * i32::from(cr);
                    *channel = (sum >> FRACTION).clamp(0, 255) as u8;
                }
            }
        });
    }
}

fn widen<T: Copy + Into<u16>>(level: Level, samples: &[T], repeat: bool, out: &mut [u16]) {
    dispatch!(level, _simd => {
        if repeat {
            for (pair, &sample) in out.as_chunks_mut().0.iter_mut().zip(samples) {
                *pair = [sample.into(); 2];
            }
        } else {
            for (wide, &sample) in out.iter_mut().zip(samples) {
                *wide = sample.into();
            }
        }
    });
}

/// From the three planes to red, green and blue (H.273, table 4). The default is BT.601's.
fn matrix(code: u16) -> [[f64; 3]; 3] {
    let (red, blue) = match code {
        0 => return [[0.0, 0.0, 1.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]],
        8 => return [[1.0, -1.0, 1.0], [1.0, 1.0, 0.0], [1.0, -1.0, -1.0]],
        1 => (0.2126, 0.0722),
        4 => (0.30, 0.11),
        7 => (0.212, 0.087),
        9 | 10 => (0.2627, 0.0593),
        _ => (0.299, 0.114),
    };
    let (cr, cb, green) = (2.0 * (1.0 - red), 2.0 * (1.0 - blue), 1.0 - red - blue);
    [[1.0, 0.0, cr], [1.0, -cb * blue / green, -cr * red / green], [1.0, cb, 0.0]]
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::{Coding, Frame, Painter, Samples};

    /// Ten-bit 4:2:0 in BT.709's limited range.
    struct Row([Vec<u16>; 3]);

    impl Frame for Row {
        fn coding(&self) -> Coding {
            Coding {
                size: (99, 1),
                chroma_format: 1,
                bit_depth: [10; 2],
                matrix: 1,
                full_range: false,
            }
        }

        fn row(&self, plane: usize, _: usize) -> Samples<'_> {
            Samples::Wide(&self.0[plane])
        }
    }

    proptest! {
        #![proptest_config(lookalike_testkit::seeded(16))]
        #[test]
        fn painting_follows_bt709(planes in prop::array::uniform3(prop::collection::vec(0..1024u16, 99))) {
            let frame = Row(planes);
            for level in lookalike_simd::levels() {
                let mut out = [[0; 3]; 99];
                Painter::new(frame.coding()).paint(level, &frame, 0, &mut out);
                for (x, pixel) in out.iter().enumerate() {
                    let y = (f32::from(frame.0[0][x]) - 64.0) / 876.0;
                    let [cb, cr] = [1, 2].map(|at| (f32::from(frame.0[at][x / 2]) - 512.0) / 896.0);
                    let rgb = [y + 1.5748 * cr, y - 0.1873 * cb - 0.4681 * cr, y + 1.8556 * cb];
                    for (&found, exact) in pixel.iter().zip(rgb) {
                        prop_assert!((f32::from(found) - 255.0 * exact.clamp(0.0, 1.0)).abs() < 0.52);
                    }
                }
            }
        }
    }
}
