//! The marker segments that a file consists of (T.81, B.1).

pub(crate) const BASELINE: u8 = 0xC0;
pub(crate) const EXTENDED: u8 = 0xC1;
pub(crate) const PROGRESSIVE: u8 = 0xC2;
pub(crate) const HUFFMAN_TABLES: u8 = 0xC4;
pub(crate) const START_OF_IMAGE: u8 = 0xD8;
pub(crate) const END_OF_IMAGE: u8 = 0xD9;
pub(crate) const START_OF_SCAN: u8 = 0xDA;
pub(crate) const QUANTIZERS: u8 = 0xDB;
pub(crate) const RESTART_INTERVAL: u8 = 0xDD;
pub(crate) const JFIF: u8 = 0xE0;
pub(crate) const ADOBE: u8 = 0xEE;

/// A marker and what it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Segment<'a> {
    /// The byte after `0xFF`, such as `0xE1` for EXIF.
    pub marker: u8,
    /// The bytes after the length.
    pub data: &'a [u8],
}

/// The segments of any kind of JPEG that come before its first scan.
pub fn segments(mut bytes: &[u8]) -> impl Iterator<Item = Segment<'_>> {
    std::iter::from_fn(move || take_segment(&mut bytes))
        .take_while(|segment| !matches!(segment.marker, START_OF_SCAN | END_OF_IMAGE))
}

/// Takes the next whole segment off the front. Like libjpeg, it passes over stray bytes.
pub(crate) fn take_segment<'a>(bytes: &mut &'a [u8]) -> Option<Segment<'a>> {
    let at = bytes.array_windows().position(|&[first, marker]| {
        first == 0xFF && matches!(marker, 0xC0..=0xCF | END_OF_IMAGE..=0xFE)
    })?;
    let marker = bytes[at + 1];
    let rest = &bytes[at + 2..];
    let (data, rest) = if marker == END_OF_IMAGE {
        rest.split_at(0)
    } else {
        let (length, rest) = rest.split_first_chunk()?;
        rest.split_at_checked(usize::from(u16::from_be_bytes(*length)).saturating_sub(2))?
    };
    *bytes = rest;
    Some(Segment { marker, data })
}
