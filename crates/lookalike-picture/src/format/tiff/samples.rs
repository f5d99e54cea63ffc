//! Puts one row together from unpacked chunks, with eight bits a sample.

use super::page::{Compression, Page, tag};
use crate::layout::{Layout, map_pixels};

const SIGNED: u32 = 2;
const FLOAT: u32 = 3;
const HORIZONTAL_PREDICTOR: u32 = 2;
const FLOAT_PREDICTOR: u32 = 3;

pub struct Assembler<'a> {
    page: &'a Page<'a>,
    channels: usize,
    across: usize,
    /// Whether samples are narrower than a byte and stay so, for a palette to look up.
    packed: bool,
    inverted: bool,
    format: u32,
    predictor: u32,
    /// One chunk's row, before and after it is narrowed.
    wide: Vec<u8>,
    narrow: Vec<u8>,
    row: Vec<u8>,
}

impl<'a> Assembler<'a> {
    /// For rows of `channels` samples a pixel, from `across` chunks in each plane.
    pub fn new(page: &'a Page, layout: &Layout, channels: usize, across: usize) -> Self {
        let indexed = matches!(layout, Layout::Indexed(_));
        let predicts = matches!(page.compression, Compression::Lzw | Compression::Deflate);
        Self {
            page,
            channels,
            across,
            packed: indexed && page.bits < 8,
            inverted: !indexed && page.photometric == 0,
            format: page.directory.integer(tag::SAMPLE_FORMAT).unwrap_or(1),
            predictor: page.directory.integer(tag::PREDICTOR).filter(|_| predicts).unwrap_or(1),
            wide: Vec::new(),
            narrow: vec![0; page.chunk_width * page.interleaved],
            row: vec![0; across * page.chunk_width * channels],
        }
    }

    /// Row `y` of a band whose chunks are listed by plane, then column.
    pub fn row<'b>(&'b mut self, chunks: &[&'b [u8]], y: usize) -> &'b [u8] {
        let (page, channels, stride) = (self.page, self.channels, self.page.stride());
        let as_stored = self.packed || page.bits == 8 && self.predictor == 1 && self.format == 1;
        if as_stored && chunks.len() == 1 && page.interleaved == channels && !self.inverted {
            return &chunks[0][y * stride..][..stride];
        }
        for (at, chunk) in chunks.iter().enumerate() {
            let mut samples = &chunk[y * stride..][..stride];
            if !as_stored {
                self.narrow(samples);
                samples = &self.narrow;
            }
            let (plane, column) = (at / self.across, at % self.across);
            let length = if self.packed { stride } else { page.chunk_width * channels };
            let out = &mut self.row[column * length..][..length];
            if page.interleaved == channels {
                out.copy_from_slice(samples);
                continue;
            }
            for channel in 0..page.interleaved.min(channels) {
                let to = out.chunks_exact_mut(channels).zip(samples.chunks_exact(page.interleaved));
                to.for_each(|(to, from)| to[plane + channel] = from[channel]);
            }
        }
        if self.inverted {
            self.row.iter_mut().step_by(channels).for_each(|grey| *grey = !*grey);
        }
        &self.row
    }

    fn narrow(&mut self, stored: &[u8]) {
        let (bits, step) = (self.page.bits, self.page.interleaved);
        let (directory, level) = (self.page.directory, lookalike_simd::level());
        let predicted = self.predictor == HORIZONTAL_PREDICTOR;
        if bits == 8 {
            self.narrow.copy_from_slice(stored);
            if predicted {
                accumulate(&mut self.narrow, step);
            }
        } else if bits == 16 && self.format != FLOAT && !predicted {
            let big_endian = directory.is_big_endian();
            let high = |[first, second]: [u8; 2]| [if big_endian { first } else { second }];
            map_pixels(level, stored, &mut self.narrow, high);
        } else if bits % 8 != 0 {
            for (at, sample) in self.narrow.iter_mut().enumerate() {
                let byte = |index: usize| stored.get(at * bits / 8 + index).copied().unwrap_or(0);
                let window = u32::from_be_bytes([byte(0), byte(1), byte(2), 0]) << (at * bits % 8);
                *sample = ((window >> (32 - bits)) * 255 / ((1 << bits) - 1)) as u8;
            }
        } else if self.predictor == FLOAT_PREDICTOR {
            // Technical note 3: bytes are differenced, and grouped by their place in the number.
            stored.clone_into(&mut self.wide);
            accumulate(&mut self.wide, step);
            let count = self.narrow.len();
            for (at, sample) in self.narrow.iter_mut().enumerate() {
                let bytes = self.wide[at..].iter().step_by(count);
                *sample = float(bytes.fold(0, |high, &byte| high << 8 | u64::from(byte)), bits);
            }
        } else {
            let mut sums = vec![0u64; step];
            let pixels =
                self.narrow.chunks_exact_mut(step).zip(stored.chunks_exact(step * bits / 8));
            for (pixel, stored) in pixels {
                let values = stored.chunks_exact(bits / 8).map(|value| directory.number(value));
                for ((sample, sum), value) in pixel.iter_mut().zip(&mut sums).zip(values) {
                    *sum = if predicted { sum.wrapping_add(value) } else { value };
                    let high = (*sum >> (bits - 8)) as u8;
                    *sample = if self.format == FLOAT { float(*sum, bits) } else { high };
                }
            }
        }
        if self.format == SIGNED {
            self.narrow.iter_mut().for_each(|sample| *sample ^= 0x80);
        }
    }
}

/// Adds to each byte the one `step` before it.
fn accumulate(bytes: &mut [u8], step: usize) {
    fn in_registers<const STEP: usize>(bytes: &mut [u8]) {
        let mut sum = [0u8; STEP];
        for pixel in bytes.as_chunks_mut::<STEP>().0 {
            sum = std::array::from_fn(|channel| sum[channel].wrapping_add(pixel[channel]));
            *pixel = sum;
        }
    }
    match step {
        1 => in_registers::<1>(bytes),
        3 => in_registers::<3>(bytes),
        4 => in_registers::<4>(bytes),
        _ => {
            (step..bytes.len()).for_each(|at| bytes[at] = bytes[at].wrapping_add(bytes[at - step]))
        }
    }
}

/// The level of a floating-point sample, where 0 is black and 1 is white.
fn float(pattern: u64, bits: usize) -> u8 {
    let exponent_bits = match bits {
        16 => 5,
        24 => 7,
        32 => 8,
        _ => 11,
    };
    // Line the fields up with those of an `f64`, then correct the exponent's bias.
    let (negative, magnitude) = (pattern >> (bits - 1) & 1 == 1, pattern << (65 - bits));
    let bias = (1 << (exponent_bits - 1)) - 1;
    let value = f64::from_bits(magnitude >> (12 - exponent_bits)) * 2f64.powi(1023 - bias);
    if negative { 0 } else { (value * 255.0 + 0.5) as u8 }
}
