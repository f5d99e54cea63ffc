//! One bit a pixel.

use crate::{BlockSize, Header};

/// The bit of each pixel in whole blocks: set for the block's high colour.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bitmap {
    width: usize,
    /// Rows of whole bytes, the leftmost pixel in the lowest bit. Spare bits are clear.
    bytes: Vec<u8>,
}

impl Bitmap {
    pub(crate) fn byte_count(header: &Header) -> usize {
        let (width, height) = header.padded();
        width.div_ceil(8) * height
    }

    pub(crate) fn from_bytes(header: &Header, mut bytes: Vec<u8>) -> Self {
        let (width, _) = header.padded();
        if width % 8 != 0 {
            bytes.chunks_exact_mut(width.div_ceil(8)).for_each(|row| row[width / 8] &= 0x0f);
        }
        Self { width, bytes }
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Row `y`, eight pixels a byte, the leftmost in the lowest bit.
    pub fn row(&self, y: usize) -> &[u8] {
        let stride = self.width.div_ceil(8);
        &self.bytes[y * stride..][..stride]
    }

    /// Each block's bits in raster order, sixteen a word from the lowest bit up.
    pub(crate) fn patterns(&self, block: BlockSize) -> Vec<u16> {
        let (stride, columns) = (self.width.div_ceil(8), self.width / block.side());
        let mut words = Vec::with_capacity(self.bytes.len() / 2 + 1);
        for band in self.bytes.chunks_exact(stride * block.side()) {
            let word = |low: usize, high: usize| u16::from_le_bytes([band[low], band[high]]);
            match block {
                BlockSize::Four => {
                    let start = words.len();
                    let [a, b, c, d] = [0, 1, 2, 3].map(|y| &band[y * stride..][..stride]);
                    words.resize(start + 2 * stride, 0);
                    for (x, pair) in (0..stride).zip(words[start..].as_chunks_mut().0) {
                        let [a, b, c, d] = [a[x] as u16, b[x] as u16, c[x] as u16, d[x] as u16];
                        *pair = [
                            a & 15 | (b & 15) << 4 | (c & 15) << 8 | (d & 15) << 12,
                            a >> 4 | (b >> 4) << 4 | (c >> 4) << 8 | (d >> 4) << 12,
                        ];
                    }
                    words.truncate(start + columns);
                }
                BlockSize::Eight => (0..columns).for_each(|x| {
                    words.extend([0, 2, 4, 6].map(|y| word(y * stride + x, (y + 1) * stride + x)));
                }),
                BlockSize::Sixteen => (0..columns).for_each(|x| {
                    words.extend((0..16).map(|y| y * stride + 2 * x).map(|at| word(at, at + 1)));
                }),
            }
        }
        words
    }
}
