//! The frame header: the picture's size and components (T.81, B.2.2).

use crate::segment::{self, Segment, segments};
use crate::{Error, Result};

/// What a grey or YCbCr JPEG says of itself before its first scan.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Header {
    width: u16,
    height: u16,
    components: Vec<Component>,
    pub(crate) progressive: bool,
    /// Minimum coded units across and down, in a scan of several components.
    pub(crate) mcus: [usize; 2],
}

/// One channel. Pairs are across, then down.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Component {
    /// The blocks that show in the picture.
    pub blocks: [usize; 2],
    /// The channel has `sampling` samples for every `finest` pixels.
    sampling: [u8; 2],
    finest: [u8; 2],
    pub(crate) id: u8,
    pub(crate) quantizer_slot: u8,
}

impl Component {
    /// Samples for each pixel.
    pub fn density(&self) -> [f64; 2] {
        [0, 1].map(|axis| f64::from(self.sampling[axis]) / f64::from(self.finest[axis]))
    }

    /// Blocks in a minimum coded unit.
    pub(crate) fn sampling(&self) -> [usize; 2] {
        self.sampling.map(usize::from)
    }
}

impl Header {
    /// Reads the header, and tells the rare kinds of JPEG apart as [`Error::Unsupported`].
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        if !bytes.starts_with(&[0xFF, segment::START_OF_IMAGE]) {
            return Err(Error::NotJpeg);
        }
        let (mut header, mut jfif, mut adobe_transform) = (None, false, None);
        for Segment { marker, data } in segments(bytes) {
            match marker {
                segment::BASELINE | segment::EXTENDED | segment::PROGRESSIVE => {
                    header = Some(Self::of_frame(data, marker == segment::PROGRESSIVE)?);
                }
                0xC3 | 0xC5..=0xC7 | 0xF7 => {
                    return Err(Error::Unsupported("lossless or hierarchical coding"));
                }
                0xC9..=0xCB | 0xCD..=0xCF => return Err(Error::Unsupported("arithmetic coding")),
                segment::JFIF => jfif |= data.starts_with(b"JFIF\0"),
                segment::ADOBE if data.starts_with(b"Adobe") => adobe_transform = data.get(11),
                _ => {}
            }
        }
        let header = header.ok_or(Error::Malformed("the JPEG ends before its picture starts"))?;
        // The order of these tests is libjpeg's.
        let named_rgb = header.components.iter().map(|component| component.id).eq(*b"RGB");
        let rgb = !jfif && adobe_transform.map_or(named_rgb, |&transform| transform == 0);
        if rgb && header.components.len() == 3 {
            return Err(Error::Unsupported("RGB channels"));
        }
        Ok(header)
    }

    fn of_frame(data: &[u8], progressive: bool) -> Result<Self> {
        const BROKEN: Error = Error::Malformed("the JPEG's frame header is broken");
        let (&[precision, h1, h0, w1, w0, count], rest) = data.split_first_chunk().ok_or(BROKEN)?;
        let (width, height) = (u16::from_be_bytes([w1, w0]), u16::from_be_bytes([h1, h0]));
        let fields = rest.as_chunks::<3>().0.get(..count.into()).ok_or(BROKEN)?;
        let factors = |field: &[u8; 3]| [field[1] >> 4, field[1] & 15];
        let in_range = fields.iter().flat_map(factors).all(|factor| (1..=4).contains(&factor));
        if width == 0 || count == 0 || !in_range {
            return Err(BROKEN);
        } else if precision != 8 {
            return Err(Error::Unsupported("samples of other than 8 bits"));
        } else if height == 0 {
            return Err(Error::Unsupported("its height given after the picture"));
        } else if count != 1 && count != 3 {
            return Err(Error::Unsupported("channels other than grey or YCbCr"));
        }
        let size = [width, height].map(usize::from);
        let finest = fields.iter().map(factors).fold([1, 1], |[a, b], [c, d]| [a.max(c), b.max(d)]);
        let span = finest.map(|factor| 8 * usize::from(factor));
        let components = fields.iter().map(|field| {
            let sampling = factors(field);
            let blocks = [0, 1].map(|at| (size[at] * usize::from(sampling[at])).div_ceil(span[at]));
            Component { blocks, sampling, finest, id: field[0], quantizer_slot: field[2] }
        });
        let mcus = [0, 1].map(|axis| size[axis].div_ceil(span[axis]));
        Ok(Self { width, height, components: components.collect(), progressive, mcus })
    }

    /// The width as stored.
    pub fn width(&self) -> u32 {
        self.width.into()
    }

    /// The height as stored.
    pub fn height(&self) -> u32 {
        self.height.into()
    }

    /// Whether the coefficients come in several passes, and so must all be held to be read.
    pub fn is_progressive(&self) -> bool {
        self.progressive
    }

    /// Luma alone, or Y, Cb and Cr.
    pub fn components(&self) -> &[Component] {
        &self.components
    }
}
