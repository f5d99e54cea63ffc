//! HEVC frames.

use heifer_hevc_dec::decoder::{DecodeOptions, decode_picture};
use heifer_hevc_dec::recon;

use super::frame::{Coding, Frame, Samples};
use crate::{Error, Result};

/// Decodes the first picture of an Annex B stream.
pub fn decode(stream: &[u8], max_pixels: u64) -> Result<recon::Frame> {
    decode_picture(stream, DecodeOptions { max_pixels, ..DecodeOptions::default() })
        .map_err(Error::damaged)
}

impl Frame for recon::Frame {
    fn coding(&self) -> Coding {
        Coding {
            size: (self.widths[0], self.heights[0]),
            chroma_format: self.chroma_format,
            bit_depth: self.bit_depth,
            matrix: self.matrix_coeffs.into(),
            full_range: self.full_range,
        }
    }

    fn row(&self, plane: usize, y: usize) -> Samples<'_> {
        let width = self.widths[plane] as usize;
        Samples::Wide(&self.planes[plane][y * width..][..width])
    }
}
