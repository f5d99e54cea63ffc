//! The `.btc` file, as docs/btc-format.md lays it out.

use crate::{
    Bitmap, BlockSize, Codec, Color, Error, Format, Header, Quantizers, Result, Space, Stream,
};

const SIGNATURE: &[u8; 8] = b"\x89BTC\r\n\x1a\n";
const VERSION: u16 = 1;
const HEADER_BYTES: usize = 24;
const CUT_SHORT: Error = Error::Damaged("it is cut short");

/// Whether a file starts like a `.btc` file.
pub fn is_btc(head: &[u8]) -> bool {
    head.starts_with(SIGNATURE)
}

impl Header {
    /// Reads a file's first 24 bytes. The checksum is left to [`Stream::from_bytes`].
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        Ok(Layout::parse(bytes)?.header)
    }
}

/// All that a file's header says.
struct Layout {
    header: Header,
    /// Bytes a colour: 1 when all are grey, else 3.
    channels: usize,
    palette_colors: usize,
}

impl Layout {
    fn parse(bytes: &[u8]) -> Result<Self> {
        if !is_btc(bytes) {
            return Err(Error::NotBtc);
        }
        let head: &[u8; HEADER_BYTES] = bytes.first_chunk().ok_or(CUT_SHORT)?;
        let short = |at: usize| u16::from_le_bytes([head[at], head[at + 1]]);
        let long = |at: usize| u32::from(short(at)) | u32::from(short(at + 2)) << 16;
        if short(8) != VERSION {
            return Err(Error::Newer(short(8)));
        }
        let format = Format {
            codec: numbered(&Codec::NAMED, |codec| codec as u8 == head[10])?,
            block: numbered(&BlockSize::NAMED, |block| block as u8 == head[11])?,
            space: numbered(&Space::NAMED, |space| space as u8 == head[12])?,
        };
        let (channels, palette_colors) = (usize::from(head[13]), usize::from(short(14)));
        let palette_sizes = if format.codec == Codec::Btc { 1..=256 } else { 0..=0 };
        if !matches!(channels, 1 | 3) || !palette_sizes.contains(&palette_colors) {
            return Err(Error::Damaged("its count of channels or colours is impossible"));
        }
        Ok(Self { header: Header::new(long(16), long(20), format)?, channels, palette_colors })
    }

    /// The bytes of the palette, the low colours, the high colours and the bitmap.
    fn sections(&self) -> [usize; 4] {
        let color_bytes = if self.palette_colors == 0 { self.channels } else { 1 };
        let colors = self.header.columns() * self.header.rows() * color_bytes;
        [self.palette_colors * self.channels, colors, colors, Bitmap::byte_count(&self.header)]
    }

    fn colors(&self, bytes: &[u8]) -> Vec<Color> {
        match self.channels {
            1 => bytes.iter().map(|&level| self.header.format.space.grey(level)).collect(),
            _ => bytes.as_chunks().0.to_vec(),
        }
    }
}

fn numbered<T: Copy>(named: &[(&str, T)], is_it: impl Fn(T) -> bool) -> Result<T> {
    let found = named.iter().map(|&(_, value)| value).find(|&value| is_it(value));
    found.ok_or(Error::Damaged("its codec, block size or colour space is unknown"))
}

impl Stream {
    /// Reads a whole file, and checks its checksum.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let layout = Layout::parse(bytes)?;
        let length = HEADER_BYTES + layout.sections().iter().sum::<usize>();
        let (content, checksum) = bytes.split_at_checked(length).ok_or(CUT_SHORT)?;
        match checksum.len() {
            ..4 => return Err(CUT_SHORT),
            5.. => return Err(Error::Damaged("it is longer than its header says")),
            4 if checksum != crc32fast::hash(content).to_le_bytes() => {
                return Err(Error::Damaged("its checksum does not match"));
            }
            4 => {}
        }
        let mut rest = &content[HEADER_BYTES..];
        let [palette, low, high, bitmap] =
            layout.sections().map(|length| rest.split_off(..length).expect("measured above"));
        let quantizers = if palette.is_empty() {
            Quantizers::Direct { low: layout.colors(low), high: layout.colors(high) }
        } else {
            let last = low.iter().chain(high).fold(0, |last, &place| last.max(place));
            if usize::from(last) >= layout.palette_colors {
                return Err(Error::Damaged("a block names a colour outside the palette"));
            }
            let palette = layout.colors(palette);
            Quantizers::Indexed { palette, low: low.to_vec(), high: high.to_vec() }
        };
        let header = layout.header;
        Ok(Self { header, quantizers, bitmap: Bitmap::from_bytes(&header, bitmap.to_vec()) })
    }

    /// The `.btc` file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let Header { width, height, format: Format { codec, block, space } } = self.header;
        let (colors, palette_colors, places): (Vec<Color>, _, [&[u8]; 2]) = match &self.quantizers {
            Quantizers::Direct { low, high } => ([&low[..], high].concat(), 0, [&[], &[]]),
            Quantizers::Indexed { palette, low, high } => {
                (palette.clone(), palette.len() as u16, [low, high])
            }
        };
        let (channels, colors) = if colors.iter().all(|&color| space.is_grey(color)) {
            (1, colors.iter().map(|color| color[0]).collect())
        } else {
            (3, colors.into_flattened())
        };
        let mut bytes = [
            &SIGNATURE[..],
            &VERSION.to_le_bytes(),
            &[codec as u8, block as u8, space as u8, channels],
            &palette_colors.to_le_bytes(),
            &width.to_le_bytes(),
            &height.to_le_bytes(),
            &colors,
            places[0],
            places[1],
            self.bitmap.bytes(),
        ]
        .concat();
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }
}
