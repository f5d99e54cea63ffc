//! The four encoders.

mod band;
mod diffusion;
mod extremes;
mod means;
mod ordered;
mod search;

use fearless_simd::{Level, dispatch, prelude::*, u8x32};
use fearless_simd_macros::simd;

use crate::{Bitmap, BlockSize, Codec, Format, Header, Quantizers, Result, Stream};
use band::Band;
use extremes::Extremes;

impl Stream {
    /// Encodes rows of red, green and blue bytes. The last column and row are repeated to fill
    /// their blocks.
    ///
    /// # Panics
    /// If `rgb` does not hold `width` by `height` pixels.
    pub fn encode(rgb: &[u8], width: u32, height: u32, format: Format) -> Result<Self> {
        Self::encode_on(lookalike_simd::level(), rgb, width, height, format)
    }

    /// [`Self::encode`] on the given vector instructions, which never change the result.
    pub fn encode_on(
        level: Level,
        rgb: &[u8],
        width: u32,
        height: u32,
        format: Format,
    ) -> Result<Self> {
        let header = Header::new(width, height, format)?;
        assert_eq!(rgb.len(), 3 * width as usize * height as usize, "three bytes a pixel");
        let band = Band::new(rgb.as_chunks().0, header);
        let mut bits = vec![0; Bitmap::byte_count(&header)];
        let quantizers = match format.block {
            BlockSize::Four => encode::<4>(level, band, &mut bits),
            BlockSize::Eight => encode::<8>(level, band, &mut bits),
            BlockSize::Sixteen => encode::<16>(level, band, &mut bits),
        };
        Ok(Self { header, quantizers, bitmap: Bitmap::from_bytes(&header, bits) })
    }
}

fn encode<const SIDE: usize>(level: Level, band: Band, bits: &mut [u8]) -> Quantizers {
    let halftone = match band.header.format.codec {
        Codec::Btc => return means::encode::<SIDE>(level, band, bits),
        Codec::Edbtc => diffusion::halftone,
        Codec::Odbtc => ordered::halftone,
        Codec::Dbsbtc => search::halftone,
    };
    let blocks = Extremes::of::<SIDE>(level, band);
    halftone(level, &blocks, bits);
    Quantizers::Direct { low: blocks.low, high: blocks.high }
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
