//! TIFF's directories of tagged values, which EXIF and camera RAW files use too.
//!
//! Nothing is copied or parsed until asked for, and whatever lies outside the bytes is absent, so
//! the head of a file can be read as well as all of it.

/// One image file directory.
#[derive(Clone, Copy)]
pub(crate) struct Directory<'a> {
    bytes: &'a [u8],
    big_endian: bool,
    /// Bytes in an offset or count: 4, or 8 in BigTIFF.
    word: usize,
    entries: &'a [u8],
    next: u64,
}

impl<'a> Directory<'a> {
    /// The first directory of bytes that start with a TIFF header.
    pub fn first(bytes: &'a [u8]) -> Option<Self> {
        let (big_endian, word) = match bytes.first_chunk()? {
            b"II*\0" => (false, 4),
            b"MM\0*" => (true, 4),
            b"II+\0" => (false, 8),
            b"MM\0+" => (true, 8),
            _ => return None,
        };
        let file = Self { bytes, big_endian, word, entries: &[], next: 0 };
        file.at(file.number(bytes.get(word..2 * word)?))
    }

    /// This directory and those chained after it, up to a count that ends any loop.
    pub fn chain(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |directory| directory.at(directory.next)).take(64)
    }

    /// The directories that a tag points to.
    pub fn children(self, tag: u16) -> impl Iterator<Item = Self> {
        self.integers(tag).take(64).filter_map(move |offset| self.at(offset))
    }

    /// Whether numbers have their high byte first.
    pub fn is_big_endian(self) -> bool {
        self.big_endian
    }

    /// Whether the tag is there, wherever its values lie.
    pub fn has(self, tag: u16) -> bool {
        self.entry(tag).is_some()
    }

    /// A tag's values as they are stored.
    pub fn bytes(self, tag: u16) -> Option<&'a [u8]> {
        self.values(tag).map(|(_, bytes)| bytes)
    }

    /// A tag's whole numbers. A fraction counts as two.
    pub fn integers(self, tag: u16) -> impl ExactSizeIterator<Item = u64> {
        let (size, bytes) = self.values(tag).unwrap_or((1, &[]));
        bytes.chunks_exact(size).map(move |value| self.number(value))
    }

    /// A tag's first whole number.
    pub fn integer(self, tag: u16) -> Option<u32> {
        self.integers(tag).next().map(|value| value.try_into().unwrap_or(u32::MAX))
    }

    /// A tag's first fraction.
    pub fn fraction(self, tag: u16) -> Option<f32> {
        let mut parts = self.integers(tag);
        let (numerator, denominator) = (parts.next()?, parts.next()?);
        (denominator != 0).then(|| numerator as f32 / denominator as f32)
    }

    /// A tag's text without its padding, if any is left.
    pub fn text(self, tag: u16) -> Option<String> {
        let text = self.bytes(tag)?.split(|&byte| byte == 0).next()?.trim_ascii();
        (!text.is_empty()).then(|| String::from_utf8_lossy(text).into_owned())
    }

    /// A number in this file's byte order.
    pub fn number(self, bytes: &[u8]) -> u64 {
        let append = |number: u64, byte: &u8| number << 8 | u64::from(*byte);
        if self.big_endian { bytes.iter().fold(0, append) } else { bytes.iter().rfold(0, append) }
    }

    fn at(self, offset: u64) -> Option<Self> {
        let start = usize::try_from(offset).ok().filter(|&start| start != 0)?;
        let count_bytes = if self.word == 4 { 2 } else { 8 };
        let (count, rest) = self.bytes.get(start..)?.split_at_checked(count_bytes)?;
        let length = self.number(count).min(u16::MAX.into()) as usize * (4 + 2 * self.word);
        let (entries, rest) = rest.split_at(length.min(rest.len()));
        let next = rest.get(..self.word).map_or(0, |next| self.number(next));
        Some(Self { entries, next, ..self })
    }

    fn entry(self, tag: u16) -> Option<&'a [u8]> {
        let tag = if self.big_endian { tag.to_be_bytes() } else { tag.to_le_bytes() };
        self.entries.chunks_exact(4 + 2 * self.word).find(|entry| entry[..2] == tag)
    }

    /// The size of one number, and all of them.
    fn values(self, tag: u16) -> Option<(usize, &'a [u8])> {
        let entry = self.entry(tag)?;
        let (size, parts) = match self.number(&entry[2..4]) {
            1 | 2 | 6 | 7 => (1, 1),
            3 | 8 => (2, 1),
            4 | 9 | 13 => (4, 1),
            5 | 10 => (4, 2),
            16..=18 => (8, 1),
            _ => return None,
        };
        let (count, inline) = entry[4..].split_at(self.word);
        let length = usize::try_from(self.number(count)).ok()?.checked_mul(size * parts)?;
        let elsewhere = || self.bytes.get(self.number(inline).try_into().ok()?..)?.get(..length);
        Some((size, inline.get(..length).or_else(elsewhere)?))
    }
}
