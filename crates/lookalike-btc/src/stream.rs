//! A coded picture.

use std::borrow::Cow;

use crate::{Bitmap, Header};

/// Three channels of some [`Space`](crate::Space).
pub type Color = [u8; 3];

/// The two colours of each block, in raster order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Quantizers {
    /// As the halftoning codecs keep them: the least and greatest value of each channel.
    Direct {
        /// The colour of a clear bit.
        low: Vec<Color>,
        /// The colour of a set bit.
        high: Vec<Color>,
    },
    /// As BTC keeps them: places in the picture's own palette.
    Indexed {
        /// Up to 256 colours.
        palette: Vec<Color>,
        /// The colour of a clear bit.
        low: Vec<u8>,
        /// The colour of a set bit.
        high: Vec<u8>,
    },
}

/// A coded picture: two colours a block and one bit a pixel.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stream {
    pub(crate) header: Header,
    pub(crate) quantizers: Quantizers,
    pub(crate) bitmap: Bitmap,
}

impl Stream {
    /// The size and format.
    pub fn header(&self) -> Header {
        self.header
    }

    /// The colours as they are stored.
    pub fn quantizers(&self) -> &Quantizers {
        &self.quantizers
    }

    /// The low and the high colour of each block, in the stream's space.
    pub fn colors(&self) -> [Cow<'_, [Color]>; 2] {
        match &self.quantizers {
            Quantizers::Direct { low, high } => [low.into(), high.into()],
            Quantizers::Indexed { palette, low, high } => [low, high]
                .map(|places| places.iter().map(|&place| palette[usize::from(place)]).collect()),
        }
    }

    /// The bit of each pixel.
    pub fn bitmap(&self) -> &Bitmap {
        &self.bitmap
    }

    /// The bitmap block by block: each block's bits in raster order, sixteen a word from the
    /// lowest bit up.
    pub fn patterns(&self) -> Vec<u16> {
        self.bitmap.patterns(self.header.format.block)
    }

    /// The picture's rows, in red, green and blue bytes.
    pub fn decode(&self) -> Vec<u8> {
        let Header { width, height, format } = self.header;
        let (width, side, columns) = (width as usize, self.header.side(), self.header.columns());
        let [low, high] = self.colors();
        let mut pixels = vec![[0; 3]; width * height as usize];
        for (row, band) in pixels.chunks_mut(width * side).enumerate() {
            let pairs: Vec<[Color; 2]> = (row * columns..(row + 1) * columns)
                .map(|block| [low[block], high[block]].map(|color| format.space.to_rgb(color)))
                .collect();
            for (y, line) in band.chunks_mut(width).enumerate() {
                let bits = self.bitmap.row(row * side + y);
                for (x, pixel) in line.iter_mut().enumerate() {
                    *pixel = pairs[x >> side.ilog2()][usize::from(bits[x / 8] >> (x % 8) & 1)];
                }
            }
        }
        pixels.into_flattened()
    }
}
