//! The four encoders. Each works on strips of the picture, so that threads can share it.

mod band;
mod diffusion;
mod extremes;
mod means;
mod ordered;
mod search;

use fearless_simd::{Level, dispatch, prelude::*, u8x32};
use fearless_simd_macros::simd;

use crate::{Bitmap, BlockSize, Codec, Color, Format, Header, Quantizers, Result, Stream, Threads};
use band::Band;
use extremes::Extremes;

/// The rows of pixels in a strip: whole blocks of any size.
const STRIP: usize = 64;

/// Where the work is done.
#[derive(Clone, Copy)]
struct Machine {
    level: Level,
    threads: Threads,
}

impl Stream {
    /// Encodes rows of red, green and blue bytes. The last column and row are repeated to fill
    /// their blocks.
    ///
    /// # Panics
    /// If `rgb` does not hold `width` by `height` pixels.
    pub fn encode(rgb: &[u8], width: u32, height: u32, format: Format) -> Result<Self> {
        Self::encode_on(lookalike_simd::level(), Threads::One, rgb, width, height, format)
    }

    /// [`Self::encode`] on the given vector instructions and threads, which never change the result.
    pub fn encode_on(
        level: Level,
        threads: Threads,
        rgb: &[u8],
        width: u32,
        height: u32,
        format: Format,
    ) -> Result<Self> {
        let header = Header::new(width, height, format)?;
        assert_eq!(rgb.len(), 3 * width as usize * height as usize, "three bytes a pixel");
        let mut bits = vec![0; Bitmap::byte_count(&header)];
        let encode = match format.block {
            BlockSize::Four => encode::<4>,
            BlockSize::Eight => encode::<8>,
            BlockSize::Sixteen => encode::<16>,
        };
        let quantizers = encode(Machine { level, threads }, rgb.as_chunks().0, header, &mut bits);
        Ok(Self { header, quantizers, bitmap: Bitmap::from_bytes(&header, bits) })
    }
}

fn encode<const SIDE: usize>(
    machine: Machine,
    pixels: &[Color],
    header: Header,
    bits: &mut [u8],
) -> Quantizers {
    let width = header.width as usize;
    let strips = pixels
        .chunks(STRIP * width)
        .map(|pixels| (pixels, Header { height: (pixels.len() / width) as u32, ..header }));
    let mut bits: Vec<_> = bits.chunks_mut(STRIP * header.padded().0.div_ceil(8)).collect();
    let halftone = match header.format.codec {
        Codec::Btc => {
            let means = machine.threads.map(strips.zip(bits), |((pixels, header), bits)| {
                means::split::<SIDE>(machine.level, Band::new(pixels, header), bits)
            });
            return means::indexed(machine, &means, header.format.space);
        }
        Codec::Edbtc => diffusion::halftone,
        Codec::Odbtc => ordered::halftone,
        Codec::Dbsbtc => search::halftone,
    };
    let strips = machine.threads.map(strips, |(pixels, header)| {
        Extremes::of::<SIDE>(machine.level, Band::new(pixels, header))
    });
    halftone(machine, &strips, &mut bits);
    let (low, high): (Vec<_>, Vec<_>) =
        strips.into_iter().map(|strip| (strip.low, strip.high)).unzip();
    Quantizers::Direct { low: low.concat(), high: high.concat() }
}

/// Packs rows of bytes, zero for a clear bit, into the rows of a bitmap.
fn pack(level: Level, flags: &[u8], width: usize, bits: &mut [u8]) {
    dispatch!(level, simd => pack_rows(simd, flags, width, bits));
}

#[simd]
fn pack_rows<S: Simd>(simd: S, flags: &[u8], width: usize, bits: &mut [u8]) {
    for (flags, row) in flags.chunks_exact(width).zip(bits.chunks_exact_mut(width.div_ceil(8))) {
        let (whole, rest) = flags.as_chunks::<32>();
        let (words, tail) = row.split_at_mut(4 * whole.len());
        for (flags, word) in whole.iter().zip(words.as_chunks_mut().0) {
            *word =
                (u8x32::load_array_ref(simd, flags).simd_ne(0).to_bitmask() as u32).to_le_bytes();
        }
        for (flags, byte) in rest.chunks(8).zip(tail) {
            *byte = flags.iter().rev().fold(0, |byte, &flag| byte << 1 | u8::from(flag != 0));
        }
    }
}
