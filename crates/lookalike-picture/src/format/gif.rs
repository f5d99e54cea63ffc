//! The first frame of a GIF, on a transparent screen.

use super::{Header, frame_bytes, lzw};
use crate::layout::{Layout, Palette};
use crate::rows::{CUT_SHORT, Rows};
use crate::{Error, Result, memory};

const EXTENSION: u8 = 0x21;
const GRAPHIC_CONTROL: u8 = 0xF9;
const IMAGE: u8 = 0x2C;
const TRAILER: u8 = 0x3B;

/// What is left of a file.
struct Reader<'a>(&'a [u8]);

/// What a frame says before its codes.
struct Frame<'a> {
    left: usize,
    top: usize,
    width: usize,
    height: usize,
    interlaced: bool,
    colors: &'a [[u8; 3]],
    transparent: Option<u8>,
    index_bits: u8,
}

pub fn header(bytes: &[u8]) -> Result<Header<'_>> {
    let (mut reader, [width, height], frame) = open(bytes)?;
    reader.blocks().for_each(drop);
    // Browsers enlarge a screen that is too small for its first frame.
    let size = [width.max(frame.left + frame.width), height.max(frame.top + frame.height)];
    Ok(Header {
        size: (size[0] as u32, size[1] as u32),
        alpha: frame.transparent.is_some(),
        bit_depth: 8,
        more_frames: reader.frame(&[]).is_some(),
        memory: frame_bytes((frame.width as u32, frame.height as u32), 1),
        ..Header::default()
    })
}

pub fn decode(bytes: &[u8], rows: &mut Rows) -> Result<()> {
    let (mut reader, _, frame) = open(bytes)?;
    let color = |index: usize| {
        let [r, g, b] = frame.colors.get(index).copied().unwrap_or_default();
        [r, g, b, if frame.transparent == Some(index as u8) { 0 } else { 255 }]
    };
    let palette = Layout::Indexed(Palette::new(8, color));
    let mut codes = Vec::with_capacity(reader.0.len());
    reader.blocks().for_each(|block| codes.extend_from_slice(block));
    let pixels = frame.width * frame.height;
    let mut buffer = memory::zeroed(lzw::START + pixels + lzw::SLACK)?;
    let count = lzw::decode_gif(&codes, frame.index_bits, &mut buffer);
    let indices = &buffer[lzw::START..][..count];
    if count < frame.width.min(pixels) {
        return Err(Error::damaged(CUT_SHORT));
    }

    let (channels, (width, height)) = (palette.opaque_channels(), rows.size());
    let mut row = vec![255; width * channels];
    for y in 0..height {
        let inside = &mut row[frame.left * channels..][..frame.width * channels];
        match y.checked_sub(frame.top).filter(|&y| y < frame.height) {
            Some(y) => {
                let line = frame.line(indices, y).ok_or_else(|| Error::damaged(CUT_SHORT))?;
                palette.convert(lookalike_simd::level(), line, inside);
            }
            None => inside.fill(255),
        }
        rows.push(&Layout::of_channels(channels), &row);
    }
    if count == pixels { Ok(()) } else { Err(Error::damaged(CUT_SHORT)) }
}

/// The screen's size and the first frame, with a reader at that frame's codes.
fn open(bytes: &[u8]) -> Result<(Reader<'_>, [usize; 2], Frame<'_>)> {
    let mut reader = Reader(bytes);
    let mut read = || {
        let _signature = reader.take::<6>()?;
        let screen = [reader.number()?, reader.number()?];
        let [flags, _background, _aspect] = reader.take()?;
        let colors = reader.colors(flags)?;
        Some((screen, reader.frame(colors)?))
    };
    let (screen, frame) = read().ok_or_else(|| Error::damaged("the GIF has no frame"))?;
    if frame.colors.is_empty() || !(1..=11).contains(&frame.index_bits) {
        return Err(Error::damaged("the GIF has no colours or an impossible code size"));
    }
    Ok((reader, screen, frame))
}

impl<'a> Reader<'a> {
    fn take<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.0.split_off(..N)?.try_into().ok()
    }

    fn number(&mut self) -> Option<usize> {
        self.take().map(|bytes| u16::from_le_bytes(bytes).into())
    }

    fn colors(&mut self, flags: u8) -> Option<&'a [[u8; 3]]> {
        let count: usize = if flags & 0x80 == 0 { 0 } else { 2 << (flags & 7) };
        Some(self.0.split_off(..3 * count)?.as_chunks().0)
    }

    /// The sub-blocks up to the empty one. The last of a file that is cut short is short too.
    fn blocks(&mut self) -> impl Iterator<Item = &'a [u8]> {
        std::iter::from_fn(move || {
            let [length] = self.take().filter(|&length| length != [0])?;
            self.0.split_off(..self.0.len().min(length.into()))
        })
    }

    /// The next frame. Stray bytes between blocks are passed over.
    fn frame(&mut self, global: &'a [[u8; 3]]) -> Option<Frame<'a>> {
        let mut transparent = None;
        loop {
            match self.take()? {
                [IMAGE] => break,
                [TRAILER] => return None,
                [EXTENSION] => {
                    let [label] = self.take()?;
                    for block in self.blocks() {
                        if let (GRAPHIC_CONTROL, &[flags, _, _, index, ..]) = (label, block) {
                            transparent = (flags & 1 == 1).then_some(index);
                        }
                    }
                }
                _ => {}
            }
        }
        let [left, top, width, height] =
            [self.number()?, self.number()?, self.number()?, self.number()?];
        let [flags] = self.take()?;
        let (local, [index_bits]) = (self.colors(flags)?, self.take()?);
        let (interlaced, colors) =
            (flags & 0x40 != 0, if local.is_empty() { global } else { local });
        Some(Frame { left, top, width, height, interlaced, colors, transparent, index_bits })
    }
}

impl Frame<'_> {
    /// A row's indices. Where an interlaced frame lacks them, an earlier pass stands in.
    fn line<'a>(&self, indices: &'a [u8], y: usize) -> Option<&'a [u8]> {
        let stored = |place: usize| indices.get(place * self.width..(place + 1) * self.width);
        if !self.interlaced {
            return stored(y);
        }
        // The passes hold every eighth row, then the rest of every fourth, second and first.
        let place = |y: usize| match y.trailing_zeros() {
            3.. => y / 8,
            zeros => self.height.div_ceil(2 << zeros) + y / (2 << zeros),
        };
        [1, 2, 4, 8].into_iter().find_map(|step| stored(place(y - y % step)))
    }
}
