//! What the index keeps of each picture for finding its copies.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use lookalike_picture::{Plane, Planes};

use super::alignment::Rectangle;
use super::frame::Frame;
use super::raster::Raster;

/// The side of the grey thumbnail.
pub(super) const SIDE: usize = 32;
/// The side of the grid of colours.
const COLOUR_SIDE: usize = 4;

/// A square grey thumbnail of a picture without its frame, and a few facts about it.
///
/// Every field is bytes, so the stored form is the same on every processor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Fingerprint {
    /// The width and height of the small picture.
    size: [u8; 2],
    /// The left, top, right and bottom of the picture inside its frame.
    inside: [u8; 4],
    /// The share of busy pixels inside the frame and outside it, out of 255.
    busy: [u8; 2],
    /// The levels that 0 and 255 in the thumbnail stand for.
    levels: [u8; 2],
    /// Mean Cb and Cr on a grid.
    chroma: [[[u8; COLOUR_SIDE]; COLOUR_SIDE]; 2],
    thumbnail: [u8; SIDE * SIDE],
}

impl Fingerprint {
    /// Changes whenever stored fingerprints must be made again.
    pub const VERSION: u32 = 4;
    /// The length of the stored form.
    pub const BYTES: usize = size_of::<Self>();

    /// The fingerprint of a small picture, as `Source::small` gives it.
    pub fn of(planes: &Planes) -> Self {
        let luma = &planes.y;
        let mut frame = Frame::of(luma);
        let (mut grey, [mut low, mut high]) = thumbnail_of(luma, &frame);
        // A light block on white is a page of text, whose margins are too faint to find reliably.
        if frame.area() < luma.samples.len() && low > 130 && luma.samples[0] > 225 {
            frame = frame.dropped(luma);
            (grey, [low, high]) = thumbnail_of(luma, &frame);
        }
        let gain = 255.0 / f32::from(high - low);
        let mut thumbnail = [0; SIDE * SIDE];
        for (byte, sample) in thumbnail.iter_mut().zip(&grey.samples) {
            // Adding 2^23 leaves the rounded value in the lowest bits.
            let level = ((sample - f32::from(low)) * gain).min(255.0);
            *byte = (level + 8_388_608.0).to_bits() as u8;
        }
        let (inside, area) = (frame.edges(), frame.area());
        let Frame { columns, rows, busy_inside, busy_outside } = frame;
        let share = |busy: u16, area: usize| (usize::from(busy) * 255 / area.max(1)) as u8;
        Self {
            size: [luma.width as u8, luma.height as u8],
            inside,
            busy: [share(busy_inside, area), share(busy_outside, luma.samples.len() - area)],
            levels: [low, high],
            chroma: [&planes.cb, &planes.cr].map(|plane| mean_grid(plane, &columns, &rows)),
            thumbnail,
        }
    }

    /// The stored form.
    pub fn to_bytes(&self) -> Vec<u8> {
        bytemuck::bytes_of(self).to_vec()
    }

    /// Reads the stored form; `None` if the bytes are no fingerprint.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let this: Self = bytemuck::try_pod_read_unaligned(bytes).ok()?;
        let ([width, height], [left, top, right, bottom]) = (this.size, this.inside);
        let fits = left < right && right <= width && top < bottom && bottom <= height;
        (fits && this.levels[0] < this.levels[1]).then_some(this)
    }

    /// The thumbnail, in the picture's own levels.
    pub(super) fn grey(&self) -> Raster {
        let [low, high] = self.levels.map(f32::from);
        let gain = (high - low) / 255.0;
        let samples = self.thumbnail.iter().map(|&byte| low + f32::from(byte) * gain).collect();
        Raster { width: SIDE, height: SIDE, samples }
    }

    /// Whether the thumbnail shows nothing to align by.
    pub(super) fn is_blank(&self) -> bool {
        self.levels[1] - self.levels[0] <= 4
    }

    /// The width and height of the small picture.
    pub(super) fn size(&self) -> [f32; 2] {
        self.size.map(f32::from)
    }

    /// The part of the picture that the thumbnail shows; the whole is the unit square.
    pub(super) fn inside(&self) -> Rectangle {
        let share = |at: usize| f32::from(self.inside[at]) / f32::from(self.size[at % 2]);
        Rectangle::from(std::array::from_fn(share))
    }

    /// The share of the picture, and of its surroundings, that is not flat.
    pub(super) fn busy(&self) -> [f32; 2] {
        self.busy.map(|share| f32::from(share) / 255.0)
    }

    /// Cb and Cr around a point of the thumbnail, 0 for grey.
    pub(super) fn colour_at(&self, point: [f32; 2]) -> [f32; 2] {
        let [x, y] = point.map(|at| ((at * COLOUR_SIDE as f32) as usize).min(COLOUR_SIDE - 1));
        self.chroma.map(|grid| f32::from(grid[y][x]) - 128.0)
    }

    /// How far from grey the most colourful part is.
    pub(super) fn colourfulness(&self) -> u8 {
        let cells = self.chroma.as_flattened().as_flattened();
        cells.iter().map(|cell| cell.abs_diff(128)).max().unwrap_or(0)
    }
}

/// The thumbnail of what is inside a frame, and two different levels that bound it.
fn thumbnail_of(luma: &Plane, frame: &Frame) -> (Raster, [u8; 2]) {
    let grey = Raster::of(luma, Rectangle::from(frame.edges().map(f32::from)), SIDE, SIDE);
    // Floats that are not negative sort as their bits do, and integers compare in vectors.
    let bits = grey.samples.iter().map(|sample| sample.to_bits() as i32);
    let range = bits.fold([i32::MAX, 0], |[low, high], bits| [low.min(bits), high.max(bits)]);
    let [low, high] = range.map(|bits| f32::from_bits(bits as u32));
    let high = ((high + 0.99) as u8).max(1);
    (grey, [(low as u8).min(high - 1), high])
}

/// Means over a grid, from four rows of each cell. The ranges count luma pixels.
fn mean_grid(
    chroma: &Plane,
    columns: &Range<usize>,
    rows: &Range<usize>,
) -> [[u8; COLOUR_SIDE]; COLOUR_SIDE] {
    std::array::from_fn(|cell_y| {
        std::array::from_fn(|cell_x| {
            let edge = |cell: usize| (columns.start + cell * columns.len() / COLOUR_SIDE) / 2;
            let (left, length) = (edge(cell_x), (edge(cell_x + 1) - edge(cell_x)).max(1));
            let row_sum = |part: usize| {
                let y =
                    (rows.start + (8 * cell_y + 2 * part + 1) * rows.len() / (8 * COLOUR_SIDE)) / 2;
                let row = &chroma.samples[y * chroma.width + left..][..length];
                usize::from(row.iter().map(|&sample| u16::from(sample)).sum::<u16>())
            };
            (((0..4).map(row_sum).sum::<usize>() + 2 * length) / (4 * length)) as u8
        })
    })
}
