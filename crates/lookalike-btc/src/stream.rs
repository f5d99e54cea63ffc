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
        let mut rgb = vec![0; 3 * self.header.width as usize * self.header.height as usize];
        self.decode_rows(0, &mut rgb);
        rgb
    }

    /// Fills `rgb` with whole rows of the picture, from row `first` on.
    ///
    /// # Panics
    /// If the picture has too few rows.
    pub fn decode_rows(&self, first: usize, rgb: &mut [u8]) {
        let (width, side) = (self.header.width as usize, self.header.side());
        let mut pairs = Vec::new();
        for (y, line) in (first..).zip(rgb.as_chunks_mut().0.chunks_exact_mut(width)) {
            if y == first || y % side == 0 {
                pairs = self.rgb_pairs(y / side);
            }
            // Four pixels never straddle blocks.
            let bits = self.bitmap.row(y);
            let four = |run: usize| -> [Color; 4] {
                let (pair, bits) =
                    (&pairs[run >> (side.ilog2() - 2)], bits[run / 2] >> (run % 2 * 4));
                std::array::from_fn(|x| pair[usize::from(bits >> x & 1)])
            };
            let (runs, rest) = line.as_chunks_mut();
            runs.iter_mut().enumerate().for_each(|(run, pixels)| *pixels = four(run));
            if !rest.is_empty() {
                rest.copy_from_slice(&four(width / 4)[..width % 4]);
            }
        }
    }

    /// The low and the high colour of each block in a row of them, in sRGB.
    fn rgb_pairs(&self, row: usize) -> Vec<[Color; 2]> {
        let (columns, space) = (self.header.columns(), self.header.format.space);
        let pair = |block: usize| match &self.quantizers {
            Quantizers::Direct { low, high } => [low[block], high[block]],
            Quantizers::Indexed { palette, low, high } => {
                [low[block], high[block]].map(|place| palette[usize::from(place)])
            }
        };
        (row * columns..(row + 1) * columns)
            .map(|at| pair(at).map(|color| space.to_rgb(color)))
            .collect()
    }
}
