//! One picture of a HEIF file, colour or alpha: a single coded frame, or a grid of them.

use heifer_isobmff::boxes::{ColorInfo, Property};
use heifer_isobmff::{HeifFile, ItemId};

use super::frame::{Coding, Frame, Painter};
use super::{av1, hevc};
use crate::format::frame_bytes;
use crate::{Error, Region, Result, limits};

type Tile = (Box<dyn Frame>, Painter);

/// Yields rows from the top, and holds only the row of tiles that they lie in.
pub struct Layer<'a> {
    file: &'a HeifFile<'a>,
    id: ItemId,
    pub size: (u32, u32),
    /// The part that is shown.
    pub window: Region,
    tiles: Vec<ItemId>,
    tile_size: (u32, u32),
    columns: usize,
    is_av1: bool,
    band: Option<(u32, Vec<Tile>)>,
    row: Vec<[u8; 3]>,
}

impl<'a> Layer<'a> {
    pub fn new(file: &'a HeifFile<'a>, id: ItemId) -> Result<Self> {
        let size_of = |id| file.image_size(id)?.ok_or_else(|| Error::damaged("no picture size"));
        let size = size_of(id)?;
        let (tiles, columns) = match &file.item(id)?.item_type.0 {
            b"grid" => (file.referenced_items(id, b"dimg").to_vec(), file.grid(id)?.columns.into()),
            b"iden" => (file.referenced_items(id, b"dimg").to_vec(), 1),
            _ => (vec![id], 1),
        };
        let &first = tiles.first().ok_or_else(|| Error::damaged("a grid has no tiles"))?;
        let is_av1 = match &file.item(first)?.item_type.0 {
            b"hvc1" => false,
            b"av01" => true,
            _ => return Err(Error::Unsupported("unusually coded HEIF")),
        };
        let tile_size = size_of(first)?;
        limits::check_picture(size.0, size.1, 0)?;
        limits::check_picture(tile_size.0, tile_size.1, 0)?;
        let (across, down) = (size.0.div_ceil(tile_size.0), size.1.div_ceil(tile_size.1));
        if columns < across as usize || tiles.len() < columns * down as usize {
            return Err(Error::damaged("the tiles do not cover the picture"));
        }
        let window = file.item_properties(id)?.find_map(|p| clean_aperture(p, size));
        let window = window.unwrap_or(Region { x: 0, y: 0, width: size.0, height: size.1 });
        let (band, row) = (None, Vec::new());
        Ok(Self { file, id, size, window, tiles, tile_size, columns, is_av1, band, row })
    }

    /// The picture's own properties, then those of its first tile.
    pub fn properties(&self) -> impl Iterator<Item = &'a Property> + use<'a> {
        let file = self.file;
        [self.id, self.tiles[0]].into_iter().flat_map(|id| file.item_properties(id)).flatten()
    }

    /// Bits in a sample, and whether there is only luma.
    pub fn depth_and_greyness(&self) -> (u8, bool) {
        let found = self.properties().find_map(|property| match property {
            Property::HevcConfig(hevc) => Some((hevc.bit_depth_luma, hevc.chroma_format == 0)),
            Property::Unknown(kind, av1) if &kind.0 == b"av1C" => {
                let flag = |bit: u8| av1.get(2).map_or(0, |flags| flags >> bit & 1);
                Some((8 + 2 * flag(6) + 2 * flag(5), flag(4) == 1))
            }
            _ => None,
        });
        found.unwrap_or((8, false))
    }

    /// What a row of tiles takes, with the decoder's working copy of one.
    pub fn memory(&self) -> u64 {
        let narrow = self.is_av1 && self.depth_and_greyness().0 == 8;
        let (kept, working) = if narrow { (3, 0) } else { (6, 2) };
        frame_bytes(self.tile_size, kept * self.across() + working)
    }

    /// Row `y` in RGB.
    pub fn row(&mut self, y: u32) -> Result<&[[u8; 3]]> {
        let (index, y) = (y / self.tile_size.1, y % self.tile_size.1);
        if self.band.as_ref().is_none_or(|(held, _)| *held != index) {
            self.band = None;
            let tiles = &self.tiles[index as usize * self.columns..][..self.across()];
            let frames = tiles.iter().map(|&tile| self.decode(tile));
            self.band = Some((index, frames.collect::<Result<_>>()?));
        }
        self.row.resize(self.size.0 as usize, [0; 3]);
        let tiles = self.band.iter_mut().flat_map(|(_, tiles)| tiles);
        for ((frame, painter), out) in tiles.zip(self.row.chunks_mut(self.tile_size.0 as usize)) {
            painter.paint(lookalike_simd::level(), frame.as_ref(), y as usize, out);
        }
        Ok(&self.row)
    }

    fn across(&self) -> usize {
        self.size.0.div_ceil(self.tile_size.0) as usize
    }

    fn decode(&self, tile: ItemId) -> Result<Tile> {
        // A coded frame may be padded to whole blocks, but may not outgrow what was budgeted.
        let (width, height) = self.tile_size;
        let max_pixels = frame_bytes((width + 128, height + 128), 1);
        let frame: Box<dyn Frame> = if self.is_av1 {
            Box::new(av1::decode(&self.file.item_data(tile)?, max_pixels)?)
        } else {
            Box::new(hevc::decode(&self.file.hevc_bitstream(tile)?, max_pixels)?)
        };
        let coding = frame.coding();
        if coding.size.0 < width || coding.size.1 < height {
            return Err(Error::damaged("a frame is smaller than the header says"));
        }
        // The container's word on the matrix and range overrides the bitstream's.
        let stated = self.properties().find_map(|property| match *property {
            Property::Color(ColorInfo::Nclx { matrix, full_range, .. }) => {
                Some(Coding { matrix, full_range, ..coding })
            }
            _ => None,
        });
        Ok((frame, Painter::new(stated.unwrap_or(coding))))
    }
}

/// The crop of a `clap` property (ISO 14496-12, 12.1.4), if it is one and lies in the picture.
fn clean_aperture(property: &Property, size: (u32, u32)) -> Option<Region> {
    let &Property::CleanAperture { width, height, horiz_offset, vert_offset } = property else {
        return None;
    };
    let span = |length: (u32, u32), offset: (i32, u32), whole: u32| {
        let length = (f64::from(length.0) / f64::from(length.1)).round();
        let start = f64::from(offset.0) / f64::from(offset.1) + (f64::from(whole) - length) / 2.0;
        let fits =
            length >= 1.0 && start >= -0.5 && start.floor().max(0.0) + length <= whole.into();
        fits.then_some((start as u32, length as u32))
    };
    let (x, width) = span(width, horiz_offset, size.0)?;
    let (y, height) = span(height, vert_offset, size.1)?;
    Some(Region { x, y, width, height })
}
