//! TIFF and BigTIFF, a band of strips or tiles at a time.
//!
//! The `tiff` crate reads neither palettes nor Group 3 faxes nor early LZW, so the layout is
//! handled here and most decompression is left to libraries.

mod compression;
mod page;
mod samples;

use self::page::{Compression, Page, tag};
use super::Header;
use crate::color::Profile;
use crate::ifd::Directory;
use crate::layout::Layout;
use crate::orientation::Orientation;
use crate::rows::Rows;
use crate::{Error, Result, metadata};

/// Whether a TIFF, or its head, is a camera's RAW file, whose first picture is only a preview.
pub fn is_raw(bytes: &[u8]) -> bool {
    const DNG_VERSION: u16 = 50706;
    const DNG_PRIVATE_DATA: u16 = 50740;
    let holds_sensor_data = |directory: Directory| {
        matches!(directory.integer(tag::PHOTOMETRIC), Some(32803 | 34892))
            || matches!(directory.integer(tag::COMPRESSION), Some(32767..=32772 | 34713 | 65000..))
    };
    // Canon's CR2 and Phase One's IIQ mark the header.
    matches!(bytes.get(8..11), Some(b"CR\x02" | b"III"))
        || Directory::first(bytes).is_some_and(|first| {
            let hides_picture = is_preview(first) && first.has(tag::SUB_DIRECTORIES);
            first.has(DNG_VERSION)
                || first.has(DNG_PRIVATE_DATA)
                || first.has(metadata::MAKE) && hides_picture
                || directories(first).any(holds_sensor_data)
        })
}

pub fn header(bytes: &[u8]) -> Result<Header<'_>> {
    let (directory, more_frames) = first_page(bytes)?;
    let page = Page::new(directory)?;
    Ok(Header {
        size: page.size,
        orientation: Orientation::from_exif(directory.integer(metadata::ORIENTATION).unwrap_or(1)),
        grey: page.photometric < 2,
        alpha: matches!(
            page.layout(),
            Ok((Layout::GreyAlpha | Layout::Rgba | Layout::Premultiplied, _))
        ),
        bit_depth: if page.photometric == 3 { 8 } else { page.bits as u8 },
        more_frames,
        profile: directory.bytes(tag::ICC_PROFILE).map(|icc| Profile::Icc(icc.into())),
        exif: Some(bytes.into()),
        xmp: None,
        memory: page.band_bytes(),
        uncompressed: page.compression == Compression::None,
    })
}

pub fn decode(bytes: &[u8], rows: &mut Rows) -> Result<()> {
    let page = Page::new(first_page(bytes)?.0)?;
    let (width, height) = rows.size();
    let (layout, channels) = page.layout()?;
    let (across, down) = (width.div_ceil(page.chunk_width), height.div_ceil(page.chunk_height));
    let chunks = page.chunks(bytes);
    if chunks.len() < across * down * page.planes {
        return Err(Error::damaged("strips or tiles are missing"));
    }
    let mut decompressor = compression::Decompressor::new(&page);
    let mut buffers = vec![Vec::new(); across * page.planes.min(channels)];
    let mut assembler = samples::Assembler::new(&page, &layout, channels, across);
    for band in 0..down {
        let wanted = page.chunk_height.min(height - band * page.chunk_height);
        let mut unpacked = Vec::new();
        for (at, buffer) in buffers.iter_mut().enumerate() {
            let (plane, column) = (at / across, at % across);
            let chunk = chunks[(plane * down + band) * across + column];
            unpacked.push(decompressor.unpack(chunk, wanted, buffer)?);
        }
        let found =
            unpacked.iter().map(|chunk| chunk.len() / page.stride()).fold(wanted, usize::min);
        (0..found).for_each(|y| rows.push(&layout, assembler.row(&unpacked, y)));
        if found < wanted {
            return Err(Error::damaged("a strip or tile is cut short"));
        }
    }
    Ok(())
}

/// The first picture that is no preview of another, and whether more follow.
fn first_page(bytes: &[u8]) -> Result<(Directory<'_>, bool)> {
    let first = Directory::first(bytes).ok_or_else(|| Error::damaged("no TIFF directory"))?;
    let mut pages = directories(first).filter(|&page| page.has(tag::WIDTH) && !is_preview(page));
    Ok((pages.next().unwrap_or(first), pages.next().is_some()))
}

fn directories(first: Directory) -> impl Iterator<Item = Directory> {
    first.chain().chain(first.children(tag::SUB_DIRECTORIES))
}

fn is_preview(directory: Directory) -> bool {
    directory.integer(tag::SUBFILE_TYPE).is_some_and(|flags| flags & 1 != 0)
}
