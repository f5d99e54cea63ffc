//! Unpacks one strip or tile.

use flate2::{Decompress, FlushDecompress};
use hayro_ccitt::{DecodeSettings, EncodingMode};

use super::page::{Compression, Page, tag};
use crate::format::jpeg;
use crate::format::lzw;
use crate::{Error, Result, memory};

/// Holds zlib's tables, which are costly to make for each of thousands of strips.
pub struct Decompressor<'a> {
    page: &'a Page<'a>,
    low_bit_first: bool,
    zlib: Option<Decompress>,
}

impl<'a> Decompressor<'a> {
    pub fn new(page: &'a Page) -> Self {
        let low_bit_first = page.directory.integer(tag::FILL_ORDER) == Some(2);
        Self { page, low_bit_first, zlib: None }
    }

    /// The chunk's first `rows` rows, or as much of them as it holds before any damage.
    pub fn unpack<'b>(
        &mut self,
        chunk: &'b [u8],
        rows: usize,
        buffer: &'b mut Vec<u8>,
    ) -> Result<&'b [u8]> {
        if self.page.compression == Compression::None && !self.low_bit_first {
            return Ok(chunk);
        }
        let reversed: Vec<u8>;
        let mut chunk = chunk;
        if self.low_bit_first && self.page.compression != Compression::Jpeg {
            reversed = chunk.iter().map(|byte| byte.reverse_bits()).collect();
            chunk = &reversed;
        }
        let length = lzw::START + rows * self.page.stride() + lzw::SLACK;
        if buffer.len() < length {
            *buffer = memory::zeroed(length)?;
        }
        let out = &mut buffer[lzw::START..length - lzw::SLACK];
        let filled = match self.page.compression {
            Compression::None => std::io::Read::read(&mut chunk, out).unwrap_or_default(),
            Compression::Lzw => lzw::decode_tiff(chunk, &mut buffer[..length]),
            Compression::Deflate => self.deflate(chunk, out),
            Compression::PackBits => pack_bits(chunk, out),
            Compression::Jpeg => self.jpeg(chunk, out)?,
            Compression::Runs | Compression::Group3 | Compression::Group4 => self.fax(chunk, out),
        };
        Ok(&buffer[lzw::START..][..filled])
    }

    fn deflate(&mut self, chunk: &[u8], out: &mut [u8]) -> usize {
        let decoder = self.zlib.get_or_insert_with(|| Decompress::new(true));
        decoder.reset(true);
        // An error shows as a short count.
        let _ = decoder.decompress(chunk, out, FlushDecompress::Finish);
        decoder.total_out() as usize
    }

    fn jpeg(&self, chunk: &[u8], out: &mut [u8]) -> Result<usize> {
        // Shared tables are a JPEG of their own: drop its end marker and the chunk's start marker.
        let file = match (self.page.directory.bytes(tag::JPEG_TABLES), chunk) {
            (Some([tables @ .., _, _]), [_, _, scan @ ..]) => [tables, scan].concat(),
            _ => chunk.to_vec(),
        };
        let (mut decoder, channels) = jpeg::open(&file, self.page.photometric == 6)?;
        let (width, height) = decoder.output_dimensions().unwrap_or_default();
        let page = self.page;
        if width != page.chunk_width
            || width * channels != page.stride()
            || height > 2 * page.chunk_height + 16
        {
            return Err(Error::damaged("a JPEG does not fit its strip or tile"));
        }
        let pixels = decoder.decode().map_err(Error::damaged)?;
        Ok(std::io::Read::read(&mut &*pixels, out).unwrap_or_default())
    }

    fn fax(&self, chunk: &[u8], out: &mut [u8]) -> usize {
        let (page, stride) = (self.page, self.page.stride());
        let two_dimensional = page.directory.integer(tag::T4_OPTIONS).unwrap_or(0) & 1 == 1;
        let settings = DecodeSettings {
            columns: page.chunk_width as u32,
            rows: (out.len() / stride) as u32,
            end_of_block: page.compression != Compression::Runs,
            end_of_line: page.compression == Compression::Group3,
            rows_are_byte_aligned: page.compression == Compression::Runs,
            encoding: match page.compression {
                Compression::Group4 => EncodingMode::Group4,
                Compression::Group3 if two_dimensional => EncodingMode::Group3_2D,
                _ => EncodingMode::Group3_1D,
            },
            strict: false,
            cancel: None,
        };
        let length = out.len();
        let mut lines = FaxLines(out.chunks_exact_mut(stride));
        // An error shows as a short count.
        let _ = hayro_ccitt::decode(chunk, &mut lines, &settings);
        length - lines.0.len() * stride
    }
}

/// Packs a fax's rows, with black as 1.
struct FaxLines<'a>(std::slice::ChunksExactMut<'a, u8>);

impl hayro_ccitt::Decoder for FaxLines<'_> {
    fn push_row(&mut self, changes: &[u32]) {
        let Some(line) = self.0.next() else { return };
        line.fill(0);
        let length = 8 * line.len();
        for run in changes.chunks(2) {
            let (start, end) = (run[0] as usize, run.get(1).map_or(length, |&end| end as usize));
            let end = end.min(length);
            if start < end {
                let (first, last) = (start / 8, (end - 1) / 8);
                let earlier = line[first];
                line[first..=last].fill(0xFF);
                line[last] &= 0xFF << (7 - (end - 1) % 8);
                line[first] = line[first] & 0xFF >> (start % 8) | earlier;
            }
        }
    }
}

/// TIFF 6.0, section 9.
fn pack_bits(mut chunk: &[u8], out: &mut [u8]) -> usize {
    let mut filled = 0;
    while let [code, rest @ ..] = chunk
        && !rest.is_empty()
        && filled < out.len()
    {
        let (code, room) = (usize::from(*code), &mut out[filled..]);
        let (read, written) = match code {
            0..128 => {
                let count = (code + 1).min(rest.len()).min(room.len());
                room[..count].copy_from_slice(&rest[..count]);
                (count, count)
            }
            128 => (0, 0),
            _ => {
                let count = (257 - code).min(room.len());
                room[..count].fill(rest[0]);
                (1, count)
            }
        };
        chunk = &rest[read..];
        filled += written;
    }
    filled
}
